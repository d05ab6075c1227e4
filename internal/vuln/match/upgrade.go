package match

import (
	"slices"

	"assay.example/assay/internal/vuln/osv"
)

// versions is what choosing an upgrade needs to know about a component.
type versions struct {
	compare func(a, b string) int
	// fixes holds every version that any advisory names as fixed.
	fixes []string
	// later tests for each fixable flaw that only other versions have.
	later []func(version string) bool
}

func packageVersions(evaluator *osv.Evaluator, entries []entry, advisories map[string]*osv.Advisory) *versions {
	v := &versions{compare: evaluator.Compare}
	for _, en := range entries {
		if a := advisories[en.Advisory]; a != nil && a.Withdrawn == "" {
			if v.fixes = append(v.fixes, en.Fixes()...); !en.affects {
				v.later = append(v.later, func(version string) bool {
					return evaluator.Affects(en.Affected, version) && v.lowest(en.Fixes(), version, nil) != ""
				})
			}
		}
	}
	return v
}

// lowest returns the least of the candidates that is above a version and is
// not ruled out, or "".
func (v *versions) lowest(candidates []string, above string, ruledOut func(string) bool) (lowest string) {
	for _, c := range candidates {
		if v.compare(c, above) > 0 && (lowest == "" || v.compare(c, lowest) < 0) && (ruledOut == nil || !ruledOut(c)) {
			lowest = c
		}
	}
	return lowest
}

// findFix settles the first version that clears every advisory which has a
// fix. Advisories of one flaw often disagree by a release.
func (t *Target) findFix(evaluator *osv.Evaluator, m *Match, claims []*claim) {
	var fixable []entry
	var candidates []string
	installed := t.Ecosystem.Canonical(t.Version)
	for _, c := range claims {
		if at := slices.IndexFunc(c.entries, func(en entry) bool { return en.affects }); at >= 0 {
			installed = c.entries[at].version
		}
		if t.versions.lowest(c.fixes, installed, nil) != "" {
			fixable, candidates = append(fixable, c.entries...), append(candidates, c.fixes...)
		}
	}
	m.affects = func(version string) bool {
		return slices.ContainsFunc(fixable, func(en entry) bool { return evaluator.Affects(en.Affected, version) })
	}
	if m.Fixed = t.versions.lowest(candidates, installed, m.affects); m.Fixed == "" {
		m.LastAffected = lastAffected(evaluator, claims)
	}
}

// lastAffected returns where the affected versions end, or "" if they do not.
func lastAffected(evaluator *osv.Evaluator, claims []*claim) (last string) {
	for _, c := range claims {
		for _, en := range c.entries {
			for _, interval := range en.Intervals {
				if interval.Fixed+interval.LastAffected == "" {
					return ""
				}
				if interval.LastAffected != "" && (last == "" || evaluator.Compare(interval.LastAffected, last) > 0) {
					last = interval.LastAffected
				}
			}
		}
	}
	return last
}

// Beyond returns the highest last affected version among the matches that an
// upgrade, which may be "", does not get past.
func (t *Target) Beyond(matches []*Match, upgrade string) (beyond string) {
	for _, m := range matches {
		if last := m.LastAffected; last != "" && !t.IsClearedBy(m, upgrade) && (beyond == "" || t.versions.compare(last, beyond) > 0) {
			beyond = last
		}
	}
	return beyond
}

// Upgrade returns the lowest version that clears all of the matches that have
// a fix, and brings in no other flaw that has one. It is "" if none has a fix.
func (t *Target) Upgrade(matches []*Match) string {
	var floor string
	tests := slices.Clone(t.versions.later)
	for _, m := range matches {
		if m.Fixed == "" {
			continue
		}
		if tests = append(tests, m.affects); floor == "" || t.versions.compare(m.Fixed, floor) > 0 {
			floor = m.Fixed
		}
	}
	// What rules out one version mostly rules out the next, so it is tried first.
	isClear := func(version string) bool {
		at := slices.IndexFunc(tests, func(affects func(string) bool) bool { return affects(version) })
		if at > 0 {
			tests[0], tests[at] = tests[at], tests[0]
		}
		return at < 0
	}
	if floor == "" || isClear(floor) {
		return floor
	}
	higher := slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(t.versions.fixes))), func(v string) bool { return t.versions.compare(v, floor) <= 0 })
	slices.SortStableFunc(higher, t.versions.compare)
	if at := slices.IndexFunc(higher, isClear); at >= 0 {
		return higher[at]
	}
	return floor
}

// IsClearedBy reports whether an upgrade, which may be "", deals with a match.
func (t *Target) IsClearedBy(m *Match, upgrade string) bool {
	return upgrade != "" && !m.affects(upgrade) && (m.Fixed != "" || m.LastAffected != "" && t.versions.compare(upgrade, m.LastAffected) > 0)
}
