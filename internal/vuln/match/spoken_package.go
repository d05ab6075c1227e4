package match

import (
	"context"
	"slices"
	"strings"

	"assay.example/assay/internal/plain"
	"assay.example/assay/internal/vuln/cve"
	"assay.example/assay/internal/vuln/ecosystem"
	"assay.example/assay/internal/vuln/osv"
	"assay.example/assay/internal/vuln/product"
)

// registries are where a package that is given only by name is looked for.
var registries = []ecosystem.Ecosystem{
	ecosystem.NPM, ecosystem.PyPI, ecosystem.Go, ecosystem.Cargo, ecosystem.RubyGems, ecosystem.NuGet, ecosystem.Packagist, ecosystem.Maven,
}

// From version 2, these go by a name that in Maven belongs to version 1.
var secondEditions = map[string]string{"log4j": "log4j-core", "log4j2": "log4j-core", "struts": "struts2-core"}

// packageName returns what typed words could be called in a registry, or "" for
// a banner or a well-known product.
func (t *Target) packageName() string {
	words := strings.Fields(t.Name)
	if !t.Spoken || t.Service != nil || len(words) == 0 || !strings.Contains(t.Version, ".") {
		return ""
	}
	last := words[len(words)-1]
	if artifact := secondEditions[strings.ToLower(last)]; artifact != "" && product.Compare(t.Version, "2") >= 0 {
		return artifact
	}
	_, known := product.Spoken(last)
	if _, wholeKnown := product.Spoken(t.Name); known || wholeKnown || len(words) > 1 && slices.Contains(genericWords, strings.ToLower(last)) {
		return ""
	}
	return last
}

func (t *Target) mayBePackage() bool { return t.packageName() != "" }

// recognisePackage takes a name for a package's if one package clearly leads in
// advisories under it. Otherwise it notes the reading that is not checked.
func (p productMatcher) recognisePackage(ctx context.Context, t *Target) bool {
	name, total := t.packageName(), 0
	var best osv.Known
	var unread []string
	for _, e := range registries {
		if !p.View.Has(osv.Feed(e)) {
			unread = append(unread, string(e))
		} else if e != ecosystem.Maven || total == 0 { // some group has an artifact of almost any name
			for _, known := range osv.InMirror(p.View, e).Called(ctx, name) {
				if total += known.Advisories; known.Advisories > best.Advisories {
					best = known
				}
			}
		}
	}
	// A server and its client library can share a name; far more CVEs mark the server.
	vendors := cve.Vendors(ctx, p.View, name)
	switch {
	case total == 0 && unread != nil && !strings.Contains(t.Name, " "):
		t.Undecided = "it could also be a package of " + plain.Some(unread, 4) + ", for which no advisories are mirrored"
	case total == 0:
	case float64(best.Advisories) < dominantShare*float64(total) && best.Ecosystem != ecosystem.Maven, len(vendors) > 0 && vendors[0].CVEs > 2*best.Advisories:
		t.Undecided = "it could also be the " + string(best.Ecosystem) + " package " + best.Name + "; put the ecosystem first to check that"
	default:
		t.Ecosystem, t.Name = best.Ecosystem, best.Name
		return true
	}
	return false
}
