package ecosystem

import (
	"slices"
	"strings"

	"assay.example/assay/internal/lazy"
)

var codenames = map[string]string{
	"jessie": "8", "stretch": "9", "buster": "10", "bullseye": "11", "bookworm": "12", "trixie": "13", "forky": "14",
	"trusty": "14.04", "xenial": "16.04", "bionic": "18.04", "focal": "20.04", "jammy": "22.04", "noble": "24.04",
	"oracular": "24.10", "plucky": "25.04", "questing": "25.10", "resolute": "26.04",
	"tumbleweed": "tumbleweed",
}

var (
	releaseNumber = lazy.Regexp(`(\d+)(?:(?:\.|[ -]?sp)(\d+))?`)
	// Debian's stable updates and RPM builds carry their release in the version.
	releaseTag = lazy.Regexp(`[+~]deb(\d+)u\d|[.+_]el(\d+)`)
)

// Release reduces any spelling of a distro's release ("debian-12.5",
// "bookworm", "v3.17", "15 SP5") to the one that advisories are filed under.
// It returns "" if text names none, or if e has no releases.
func (e Ecosystem) Release(text string) string {
	parts := e.traits().releaseParts
	if parts == 0 {
		return ""
	}
	text = strings.ToLower(text)
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r < 'a' || r > 'z' }) {
		if release, ok := codenames[word]; ok {
			return release
		}
	}
	number := releaseNumber().FindStringSubmatch(text)
	switch {
	case number == nil:
		return ""
	case parts == 1:
		return number[1]
	case number[2] == "":
		return number[1] + ".0"
	}
	return number[1] + "." + number[2]
}

// ReleaseInVersion returns the release that a package version's own tag names.
func (e Ecosystem) ReleaseInVersion(version string) string {
	if tag := releaseTag().FindStringSubmatch(version); tag != nil && (e == Debian || e.IsRPM()) {
		return e.Release(tag[1] + tag[2])
	}
	return ""
}

// Extended follows a release in advisories for its minor releases with extended support.
const Extended = " extended"

// Split reads an OSV ecosystem such as "Ubuntu:Pro:18.04:LTS". Product lines
// with packages of their own, which an SBOM does not tell apart from the main
// one, keep their full name as the release and so match nothing.
func Split(osvName string) (e Ecosystem, release string) {
	base, rest, _ := strings.Cut(osvName, ":")
	e = Ecosystem(base)
	switch e {
	case RedHat:
		line, version, _ := strings.Cut(rest, ":")
		if slices.Contains([]string{"rhel_eus", "rhel_e4s", "rhel_aus", "rhel_tus"}, line) {
			return e, e.Release(version) + Extended
		}
		if line != "enterprise_linux" && version != "" {
			return e, rest
		}
	case Ubuntu:
		if line := strings.TrimPrefix(rest, "Pro:"); line != "" && (line[0] < '0' || line[0] > '9') || strings.Contains(rest, ":for:") {
			return e, rest
		}
	case "SUSE", "openSUSE":
		if strings.Contains(rest, "Micro") || strings.Contains(rest, "Manager") {
			return e, rest
		}
	}
	return e, e.Release(rest)
}

// QueryName is how the OSV API spells e with a release. Where the spelling
// cannot be derived, it is the bare name, which covers every release.
func (e Ecosystem) QueryName(release string) string {
	switch e {
	case Debian, "AlmaLinux", "Rocky Linux", "Mageia", "Azure Linux":
		return string(e) + ":" + release
	case Alpine:
		return string(e) + ":v" + release
	}
	return string(e)
}
