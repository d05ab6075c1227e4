package lockfile

import (
	"bytes"
	"slices"
	"strings"

	"assay.example/assay/internal/vuln/bom"
)

// opening returns the first line that is not blank, a comment or YAML's "---".
// Going by it keeps prose that quotes a lockfile from being taken for one.
func opening(t *bom.Text) string {
	for raw := range bytes.Lines(t.Head()) {
		line := string(bytes.TrimSpace(raw[:min(len(raw), 4096)]))
		if line != "" && line != "---" && !hasAnyPrefix(line, "#", "//") {
			return line
		}
	}
	return ""
}

// hasBanner reports whether the comments that start the text hold a phrase.
func hasBanner(t *bom.Text, phrase string) bool {
	for line := range bytes.Lines(t.Head()) {
		if line = bytes.TrimSpace(line); len(line) > 0 && line[0] != '#' {
			break
		}
		if bytes.Contains(line, []byte(phrase)) {
			return true
		}
	}
	return false
}

// hasLine reports whether a line near the top starts with one of the prefixes.
func hasLine(t *bom.Text, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool {
		return bytes.HasPrefix(t.Bytes, []byte(prefix)) || t.Mentions("\n"+prefix)
	})
}

func hasAnyPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}

func containsAny(s string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}

// indentation splits a line into the number of leading spaces and its content.
func indentation(line string) (int, string) {
	return len(line) - len(strings.TrimLeft(line, " ")), strings.TrimSpace(line)
}
