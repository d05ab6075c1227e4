package lockfile

import (
	"slices"
	"strings"
)

// splitPythonName splits a requirement into the name that starts it and the rest.
func splitPythonName(requirement string) (name, rest string) {
	rest = strings.TrimLeftFunc(requirement, func(r rune) bool {
		return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '-' || r == '_' || r == '.'
	})
	return requirement[:len(requirement)-len(rest)], rest
}

// pythonReference is how uv.lock and pylock.toml point at another package. It
// has a version only where the name is locked at several.
type pythonReference struct{ Name, Version string }

func (r pythonReference) keys() []string {
	return []string{strings.TrimSpace(r.Name + " " + r.Version), r.Name}
}

// isDevGroup is for tools whose groups are meant for development, though some
// projects keep one for production.
func isDevGroup(group string) bool { return group != "main" && !strings.HasPrefix(group, "prod") }

// soundsLikeDevGroup is for files that list development groups and optional
// features alike. When in doubt it says no, which hides nothing.
func soundsLikeDevGroup(group string) bool {
	return slices.Contains([]string{
		"dev", "develop", "development", "test", "tests", "testing", "lint", "linting", "doc", "docs", "typing", "coverage", "tox",
	}, group)
}
