package lockfile

import (
	"slices"
	"strings"
)

// entry is a package as a lockfile lists it.
type entry struct {
	name, version, skip string
	line                int
	dev                 bool
	// member marks one of the project's own packages.
	member bool
}

// The reasons, common to several formats, why an entry has no registry version.
const (
	skipRevision = "a revision in version control, not a release"
	skipLocal    = "a local path, not a release"
	skipURL      = "a direct download, not a release"
)

// skipFor gives the reason that belongs to whichever source an entry names.
func skipFor(revision, local, url bool) string {
	switch {
	case revision:
		return skipRevision
	case local:
		return skipLocal
	case url:
		return skipURL
	}
	return ""
}

// onlyDevGroups reports whether there are groups and all are for development.
func onlyDevGroups(groups []string, isDev func(string) bool) bool {
	return len(groups) > 0 && !slices.ContainsFunc(groups, func(group string) bool { return !isDev(group) })
}

// withoutCredentials keeps a token in a dependency's URL out of reports.
func withoutCredentials(s string) string {
	scheme, rest, isURL := strings.Cut(s, "://")
	host, _, _ := strings.Cut(rest, "/")
	if at := strings.LastIndexByte(host, '@'); isURL && at >= 0 {
		return scheme + "://" + rest[at+1:]
	}
	return s
}
