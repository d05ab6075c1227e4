package lockfile

import (
	"cmp"
	"strings"

	"assay.example/assay/internal/lazy"
)

// SkipOtherFile marks the entry for a line that includes another file.
const SkipOtherFile = "names another file; give that one too"

var (
	pipOption = lazy.Regexp(`^(--[a-z][a-z-]*|-[rceif])[ =]*(.*)$`)
	pipClause = lazy.Regexp(`^\s*(===?|~=|!=|<=?|>=?)\s*(\w[\w.*+!-]*|\$\{\w+\})\s*$`)
	pipPath   = lazy.Regexp(`^(file:.*|\.{1,2}(\[.*\])?|(\.{1,2}|[A-Za-z]:)[/\\].*|[\w./\\${}+-]*(/[\w.-]*|\.whl|\.zip|\.tar\.gz|\.tgz|\.tar\.bz2)(\[.*\])?)$`)
	pipURL    = lazy.Regexp(`^([a-z][a-z+]*://|git\+|git@)\S+$`)
)

// parsePipLine reads a line without its comment. An option that installs
// nothing gives an entry with no name.
func parsePipLine(code string) (e entry, ok bool) {
	if strings.HasPrefix(code, "-") {
		return parsePipOption(code)
	}
	code, _, _ = strings.Cut(code, " --") // hashes and build settings
	code, _, _ = strings.Cut(code, ";")   // the environment marker
	code = strings.TrimSpace(code)

	name, rest := splitPythonName(code)
	if rest = strings.TrimSpace(rest); strings.HasPrefix(rest, "[") {
		_, rest, ok = strings.Cut(rest, "]")
		if rest = strings.TrimSpace(rest); !ok {
			return e, false
		}
	}
	if location, named := strings.CutPrefix(rest, "@"); named && name != "" {
		if e, ok = parsePipLocation(strings.TrimSpace(location)); ok {
			e.name = name
			return e, true
		}
	}
	if !strings.HasPrefix(rest, "==") { // spares the usual line two patterns
		if e, ok = parsePipLocation(code); ok {
			return e, true
		}
	}
	version, ok := pipVersion(rest)
	return entry{name: name, version: version}, ok && name != "" && strings.Trim(name, "-_.") == name
}

func parsePipOption(code string) (e entry, ok bool) {
	match := pipOption().FindStringSubmatch(code)
	if match == nil {
		return e, false
	}
	switch option, value := match[1], match[2]; option {
	case "-r", "--requirement", "-c", "--constraint":
		return entry{name: value, skip: SkipOtherFile}, value != ""
	case "-e", "--editable":
		e, _ = parsePipLocation(value)
		return entry{name: e.name, skip: cmp.Or(e.skip, skipLocal)}, value != ""
	}
	return e, true
}

// parsePipLocation reads a URL or a path, which is named by its "#egg=" if any.
func parsePipLocation(location string) (e entry, ok bool) {
	address, fragment, _ := strings.Cut(location, "#")
	_, egg, _ := strings.Cut(fragment, "egg=")
	egg, _ = splitPythonName(egg)
	isURL := pipURL().MatchString(address)
	address, _, _ = strings.Cut(address, "?") // a query may hold a token
	e.name = cmp.Or(egg, address, location)
	e.skip = skipFor(isURL && hasAnyPrefix(address, "git", "hg+", "svn", "bzr+"), pipPath().MatchString(address), isURL)
	return e, e.skip != ""
}

// pipVersion returns the release that specifiers pin, or else their text.
func pipVersion(specifiers string) (version string, ok bool) {
	if strings.HasPrefix(specifiers, "(") && strings.HasSuffix(specifiers, ")") {
		specifiers = strings.TrimSpace(specifiers[1 : len(specifiers)-1])
	}
	if specifiers == "" {
		return "", true
	}
	for clause := range strings.SplitSeq(strings.TrimSuffix(specifiers, ","), ",") {
		match := pipClause().FindStringSubmatch(clause)
		if match == nil {
			return "", false
		}
		if strings.HasPrefix(match[1], "==") && !strings.Contains(match[2], "*") {
			version = match[2]
		}
	}
	return cmp.Or(version, strings.ReplaceAll(specifiers, " ", "")), true
}
