package match

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"assay.example/assay/internal/vuln"
	"assay.example/assay/internal/vuln/ecosystem"
	"assay.example/assay/internal/vuln/osv"
	"assay.example/assay/internal/vuln/product"
)

// settleBanner marks a banner's matches as uncertain, unless the distro's own
// advisories show whether its build has the fix.
func (p productMatcher) settleBanner(ctx context.Context, t *Target, name product.Name, build product.Build) {
	if t.Service == nil {
		return
	}
	caveat := "seen in a banner, which the installed software may not match"
	if build.Distro != "" {
		caveat = "the banner shows a build by " + build.Distro + ", where the fix may be backported"
	}
	e := ecosystem.Named(build.Distro)
	fixes := p.distroFixes(ctx, e, name, build)
	evaluator, installed := osv.NewEvaluator(e), build.Upstream+"-"+build.Revision
	t.Matches = slices.DeleteFunc(t.Matches, func(m *Match) bool {
		known := fixes[m.CVEs[0]]
		later := slices.DeleteFunc(slices.Clone(known), func(fix string) bool { return evaluator.Compare(installed, fix) >= 0 })
		switch {
		case len(known) > 0 && len(later) == 0:
			t.Dismissed = append(t.Dismissed, Dismissal{m.CVEs[0], build.Distro + " fixed it in " + known[0] + ", and the banner shows " + installed})
			return true
		case len(known) > 0 && len(later) == len(known):
			m.Fixed, m.LastAffected, m.Caveat, m.affects = slices.MaxFunc(later, evaluator.Compare), "", "", func(string) bool { return false }
		default:
			m.Caveat = strings.TrimSuffix(caveat+"; "+m.Caveat, "; ")
		}
		return false
	})
}

// The source packages whose names differ from their products'.
var sourcePackages = map[string]string{"apache:http_server": "apache2", "isc:bind": "bind9", "exim:exim": "exim4", "dropbear_ssh_project:dropbear_ssh": "dropbear"}

// distroFixes returns, by CVE, the versions without epochs in which the distro
// fixed the banner's build. A release keeps one upstream version for life, so
// that version tells which release's advisories apply.
func (p productMatcher) distroFixes(ctx context.Context, e ecosystem.Ecosystem, name product.Name, build product.Build) map[string][]string {
	if build.Revision == "" || e != ecosystem.Debian && e != ecosystem.Ubuntu || !p.View.Has(osv.Feed(e)) {
		return nil
	}
	archive, release := osv.InMirror(p.View, e), e.ReleaseInVersion(build.Revision)
	byAdvisory := map[string][]string{}
	var ids []string
	for _, a := range archive.InEveryRelease(ctx, cmp.Or(sourcePackages[name.String()], name.Product)) {
		for _, fix := range a.Fixes() {
			_, fix = ecosystem.Epoch(fix)
			if (release == "" || a.Release == release) && strings.HasPrefix(fix, build.Upstream+"-") {
				ids, byAdvisory[a.Advisory] = append(ids, a.Advisory), append(byAdvisory[a.Advisory], fix)
			}
		}
	}
	fixes := map[string][]string{}
	for _, a := range archive.Advisories(ctx, ids) {
		for _, id := range vuln.CVEs(a.IDs()) {
			if a.Withdrawn == "" {
				fixes[id] = append(fixes[id], byAdvisory[a.ID]...)
			}
		}
	}
	return fixes
}
