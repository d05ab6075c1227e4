package match

import (
	"cmp"
	"slices"
	"strings"

	"assay.example/assay/internal/vuln"
	"assay.example/assay/internal/vuln/ecosystem"
	"assay.example/assay/internal/vuln/osv"
)

// Evidence is what advisories say about a flaw.
type Evidence struct {
	Summary    string
	Ratings    []vuln.Rating
	Weaknesses []string
	Malicious  bool
}

// Add takes in one more advisory. A bundle's rating is that of its worst CVE,
// so it says nothing about the others.
func (e *Evidence) Add(a *osv.Advisory) {
	e.Malicious = e.Malicious || a.Malicious
	if len(a.Bundled) > 1 {
		return
	}
	// GitHub's summaries are titles; most others are the start of a description.
	if e.Summary == "" || a.Summary != "" && strings.HasPrefix(a.ID, "GHSA-") && len(a.Summary) < len(e.Summary) {
		e.Summary = a.Summary
	}
	e.Ratings, e.Weaknesses = append(e.Ratings, a.Ratings...), append(e.Weaknesses, a.Weaknesses...)
}

// claim is one advisory's word that a target has one flaw.
type claim struct {
	advisory *osv.Advisory
	cves     []string
	// entries is empty for a scanner's finding, which has only its fixes.
	entries []entry
	fixes   []string
}

func (c *claim) isBundle() bool { return len(c.advisory.Bundled) > 0 && cveInID(c.advisory.ID) == "" }

func cveInID(id string) string {
	if at := strings.Index(id, "CVE-"); at >= 0 && vuln.IsCVE(id[at:]) {
		return id[at:]
	}
	return ""
}

// fold turns the advisories that affect a target into one match for each flaw.
func (t *Target) fold(evaluator *osv.Evaluator, entries []entry, advisories map[string]*osv.Advisory) {
	t.versions = packageVersions(evaluator, entries, advisories)
	for _, claims := range groupByFlaw(t.claims(entries, advisories)) {
		t.Matches = append(t.Matches, t.match(evaluator, claims))
	}
}

func (t *Target) claims(entries []entry, advisories map[string]*osv.Advisory) []*claim {
	byAdvisory, hasOwnRecord := map[string][]entry{}, map[string]bool{}
	var affecting []string
	for _, en := range entries {
		byAdvisory[en.Advisory], hasOwnRecord[cveInID(en.Advisory)] = append(byAdvisory[en.Advisory], en), true
		if en.affects {
			affecting = append(affecting, en.Advisory)
		}
	}
	slices.Sort(affecting)
	var claims []*claim
	stillOpen := map[string]bool{}
	for _, id := range slices.Compact(affecting) {
		a := advisories[id]
		if a.Withdrawn != "" {
			t.Dismissed = append(t.Dismissed, Dismissal{id, "the advisory was withdrawn on " + a.Withdrawn})
			continue
		}
		var fixes []string
		for _, en := range byAdvisory[id] {
			fixes = append(fixes, en.Fixes()...)
		}
		claims, stillOpen[cveInID(id)] = append(claims, splitBundle(claim{advisory: a, entries: byAdvisory[id], fixes: fixes})...), true
	}
	// A distro's record of one CVE is more exact than an advisory that bundles it.
	claims = slices.DeleteFunc(claims, func(c *claim) bool { return c.isBundle() && hasOwnRecord[c.cves[0]] && !stillOpen[c.cves[0]] })
	if t.Ecosystem.IsRPM() {
		claims = nearestLines(claims, entries, advisories)
	}
	for _, r := range t.Reported {
		if r.Ignored {
			t.Dismissed = append(t.Dismissed, Dismissal{r.ID, "the scanner's own settings ignore it"})
			continue
		}
		a := &osv.Advisory{ID: r.ID, Aliases: r.Aliases, Bundled: r.Bundled, Summary: r.Summary, Ratings: r.Ratings, Malicious: r.Malicious}
		claims = append(claims, splitBundle(claim{advisory: a, fixes: r.Fixes})...)
	}
	return claims
}

func splitBundle(c claim) []*claim {
	if c.cves = vuln.SortIDs(vuln.CVEs(append([]string{c.advisory.ID}, c.advisory.Aliases...))); len(c.cves) > 0 || len(c.advisory.Bundled) == 0 {
		return []*claim{&c}
	}
	claims := make([]*claim, len(c.advisory.Bundled))
	for i, cve := range c.advisory.Bundled {
		claims[i] = &claim{advisory: c.advisory, cves: []string{cve}, entries: c.entries, fixes: c.fixes}
	}
	return claims
}

// groupByFlaw joins claims that share an id. Two CVEs that each have an
// advisory to themselves stay apart, even if a third advisory names both.
func groupByFlaw(claims []*claim) [][]*claim {
	precision := func(c *claim) int {
		if len(c.cves) == 0 {
			return 1 << 30
		}
		return len(c.cves)
	}
	slices.SortStableFunc(claims, func(a, b *claim) int { return cmp.Compare(precision(a), precision(b)) })
	var groups [][]*claim
	groupsOf := map[string][]int{}
	for _, c := range claims {
		ids := append([]string{c.advisory.ID}, c.advisory.Aliases...)
		joinBy := c.cves
		if len(joinBy) == 0 {
			joinBy = ids
		}
		var joined []int
		for _, id := range joinBy {
			joined = append(joined, groupsOf[id]...)
		}
		slices.Sort(joined)
		if joined = slices.Compact(joined); joined == nil {
			groups, joined = append(groups, nil), []int{len(groups)}
		}
		for _, g := range joined {
			groups[g] = append(groups[g], c)
		}
		for _, id := range slices.Concat(ids, c.cves) {
			if groupsOf[id] == nil {
				groupsOf[id] = joined[:1]
			}
		}
	}
	return withOwnCVEs(groups, groupsOf)
}

// withOwnCVEs leaves each CVE in one group only.
func withOwnCVEs(groups [][]*claim, groupsOf map[string][]int) [][]*claim {
	for g, claims := range groups {
		for i, c := range claims {
			if len(c.cves) > 1 {
				own := *c
				own.cves = slices.DeleteFunc(slices.Clone(c.cves), func(cve string) bool { return groupsOf[cve][0] != g })
				claims[i] = &own
			}
		}
	}
	return groups
}

func (t *Target) match(evaluator *osv.Evaluator, claims []*claim) *Match {
	m := &Match{Caveat: t.Caveat}
	for _, c := range claims {
		m.CVEs, m.IDs = append(m.CVEs, c.cves...), append(append(m.IDs, c.cves...), c.advisory.ID)
		m.IDs = append(m.IDs, slices.DeleteFunc(slices.Clone(c.advisory.Aliases), vuln.IsCVE)...)
		m.Vouched = m.Vouched || cveInID(c.advisory.ID) == "" && !c.isBundle()
		if m.Add(c.advisory); len(c.advisory.Bundled) > 1 {
			m.Bundles = append(m.Bundles, c.advisory.ID)
		}
		if c.entries != nil && !slices.ContainsFunc(c.entries, func(en entry) bool { return en.distance != otherStream }) {
			m.Caveat = "only another module stream has an advisory for it"
		}
	}
	m.IDs, m.CVEs = vuln.SortIDs(m.IDs), vuln.SortIDs(m.CVEs)
	if own := slices.DeleteFunc(slices.Clone(claims), (*claim).isBundle); len(own) > 0 {
		claims = own
	}
	t.findFix(evaluator, m, claims)
	if t.Ecosystem == ecosystem.Go && isUntagged(t.Version, m.Fixed) {
		m.Caveat = "a v0.0.0 pseudo-version does not show which release it was built from"
	}
	return m
}

// isUntagged reports whether a Go version says too little to place it before a
// fix. Modules that were long untagged start at v0.1.0, so there the order holds.
func isUntagged(version, fixed string) bool {
	return strings.HasPrefix(strings.TrimPrefix(version, "v"), "0.0.0-") && fixed != "" && !strings.HasPrefix(fixed, "0.")
}
