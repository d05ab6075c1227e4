package match

import (
	"slices"
	"strings"

	"assay.example/assay/internal/lazy"
	"assay.example/assay/internal/vuln/ecosystem"
	"assay.example/assay/internal/vuln/osv"
)

// An RPM release has parallel lines of one package: module streams, and minor
// releases with extended support. Advisories do not name the line, so it is
// read from how close a fix's version is to the installed one.
type distance int

const (
	sameMinorRelease distance = iota - 1
	sameLine
	sameMajor
	otherStream
	unrelated
)

var minorTag = lazy.Regexp(`\.el\d+_\d+`)

func distanceOf(a *osv.Affected, installed string) distance {
	nearest := unrelated
	for _, fix := range a.Fixes() {
		nearest = min(nearest, distanceBetween(fix, installed))
	}
	if strings.HasSuffix(a.Release, ecosystem.Extended) && nearest != sameMinorRelease {
		return unrelated
	}
	if a.Fixes() == nil {
		return sameLine
	}
	return nearest
}

func distanceBetween(fix, installed string) distance {
	modular := strings.Contains(installed, ".module")
	numbers := func(version string) []string {
		_, version = ecosystem.Epoch(version)
		return append(strings.FieldsFunc(version, func(r rune) bool { return r == '.' || r == '-' }), "", "")
	}
	switch tag, a, b := minorTag().FindString(installed), numbers(fix), numbers(installed); {
	case modular != strings.Contains(fix, ".module"):
		return unrelated
	case !modular && tag != "" && tag == minorTag().FindString(fix):
		return sameMinorRelease
	case !modular || a[0] == b[0] && a[1] == b[1]:
		return sameLine
	case a[0] == b[0]:
		return sameMajor
	}
	return otherStream
}

// nearestLines drops the claims on a CVE for which a nearer line has an advisory.
func nearestLines(claims []*claim, entries []entry, advisories map[string]*osv.Advisory) []*claim {
	nearest := map[string]distance{}
	for _, en := range entries {
		if a := advisories[en.Advisory]; a != nil && a.Withdrawn == "" {
			for _, id := range a.IDs() {
				if known, ok := nearest[id]; !ok || en.distance < known {
					nearest[id] = en.distance
				}
			}
		}
	}
	return slices.DeleteFunc(claims, func(c *claim) bool {
		id := append(slices.Clone(c.cves), c.advisory.ID)[0]
		return c.entries != nil && !slices.ContainsFunc(c.entries, func(en entry) bool { return en.affects && en.distance == nearest[id] })
	})
}
