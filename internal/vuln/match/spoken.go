package match

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"assay.example/assay/internal/plain"
	"assay.example/assay/internal/vuln/cve"
	"assay.example/assay/internal/vuln/ecosystem"
	"assay.example/assay/internal/vuln/osv"
	"assay.example/assay/internal/vuln/product"
)

// A vendor or a package is taken as meant if it has this share of a name's flaws.
const dominantShare = 0.8

// recognise finds the product in someone's words. If there is none, it says
// why the target cannot be checked.
func (p productMatcher) recognise(ctx context.Context, t *Target) []product.Name {
	words := strings.Fields(t.Name)
	for start := range words {
		names, ambiguous := p.productsNamed(ctx, words[start:], start > 0)
		switch phrase := strings.Join(words[start:], " "); {
		case t.Version != "" && p.isNamedWithVersion(ctx, words[start:], t.Version):
			t.Unchecked = "NVD lists " + phrase + " " + t.Version + " by build; add the build number, such as 10.0.17763.5000"
			return nil
		case ambiguous:
			t.Unchecked = "the name could mean " + listNames(names) + "; add the vendor or give a CPE"
			return nil
		case names != nil:
			t.Name = phrase
			return names
		}
		// A banner is all name, so "Acme Router httpd" is not Apache's httpd.
		if t.Service != nil && t.Service.Address != "" {
			break
		}
	}
	t.Unchecked = "no product or package of this name is known; give a CPE or a package URL"
	if similar := cve.StartingWith(ctx, p.View, words[len(words)-1]); similar != nil && t.Service == nil {
		t.Unchecked = "no product or package of this name is known; NVD has " + listNames(similar)
	}
	return nil
}

func listNames(names []product.Name) string {
	all := make([]string, len(names))
	for i, name := range names {
		all[i] = name.String()
	}
	return plain.Some(all, 4)
}

// isNamedWithVersion reports whether the version is part of a product's name, as in Windows 10.
func (p productMatcher) isNamedWithVersion(ctx context.Context, words []string, version string) bool {
	if _, err := strconv.Atoi(version); err != nil {
		return false
	}
	names, _ := p.productsNamed(ctx, append(slices.Clone(words), version), false)
	return names != nil || cve.StartingWith(ctx, p.View, strings.Join(words, "")+version) != nil
}

// productsNamed tries words as a nickname, as a vendor and its product, and as
// a product alone.
func (p productMatcher) productsNamed(ctx context.Context, words []string, afterOthers bool) (names []product.Name, ambiguous bool) {
	if name, ok := product.Spoken(strings.Join(words, " ")); ok {
		return []product.Name{name}, false
	}
	for split := 1; split < len(words); split++ {
		vendor := product.Key(strings.Join(words[:split], ""))
		for _, v := range cve.Vendors(ctx, p.View, strings.Join(words[split:], "_")) {
			if strings.HasPrefix(product.Key(v.Vendor), vendor) && (len(vendor) >= 4 || product.Key(v.Vendor) == vendor) {
				return []product.Name{v.Name}, false
			}
		}
	}
	// "Acme Server" must not become somebody else's product called "server".
	if afterOthers && slices.Contains(genericWords, strings.ToLower(words[0])) {
		return nil, false
	}
	total, vendors := 0, cve.Vendors(ctx, p.View, strings.Join(words, "_"))
	for _, v := range vendors {
		total, names = total+v.CVEs, append(names, v.Name)
	}
	if len(vendors) > 0 && float64(vendors[0].CVEs) >= dominantShare*float64(total) {
		return names[:1], false
	}
	return names, len(names) > 1
}

var genericWords = strings.Fields("server client agent core manager portal gateway firewall router os firmware suite platform app cms framework library plugin")

// mayBePackage reports whether typed words could name a package: they are no
// banner, and no well-known product.
func (t *Target) mayBePackage() bool {
	words := strings.Fields(t.Name)
	if !t.Spoken || t.Service != nil || len(words) == 0 || !strings.Contains(t.Version, ".") {
		return false
	}
	last := words[len(words)-1]
	_, known := product.Spoken(last)
	return !known && (len(words) == 1 || last == strings.ToLower(last) && !slices.Contains(genericWords, last))
}

// registries are where a package that is given only by name is looked for.
var registries = []ecosystem.Ecosystem{
	ecosystem.NPM, ecosystem.PyPI, ecosystem.Maven, ecosystem.Go, ecosystem.Cargo, ecosystem.RubyGems, ecosystem.NuGet, ecosystem.Packagist,
}

// recognisePackage takes a name for a package's if one package clearly leads
// in advisories under it.
func (p productMatcher) recognisePackage(ctx context.Context, t *Target) bool {
	words := strings.Fields(t.Name)
	name, total := words[len(words)-1], 0
	var best osv.Known
	var unread []string
	for _, e := range registries {
		if !p.View.Has(osv.Feed(e)) {
			unread = append(unread, string(e))
			continue
		}
		for _, known := range osv.InMirror(p.View, e).Called(ctx, name) {
			if total += known.Advisories; known.Advisories > best.Advisories {
				best = known
			}
		}
	}
	// A server and its client library can share a name; far more CVEs mark the server.
	vendors := cve.Vendors(ctx, p.View, strings.Join(words, "_"))
	if total == 0 || float64(best.Advisories) < dominantShare*float64(total) && best.Ecosystem != ecosystem.Maven ||
		len(vendors) > 0 && vendors[0].CVEs > 2*best.Advisories {
		if total == 0 && unread != nil {
			t.Undecided = "it could also be a package of " + plain.Some(unread, 4) + ", for which no advisories are mirrored"
		}
		return false
	}
	t.Ecosystem, t.Name = best.Ecosystem, best.Name
	return true
}

// isExact reports whether a typed version names one release. A bare number does
// only if it is a year.
func isExact(version string) bool {
	const earliestYear = 1990
	number, err := strconv.Atoi(version)
	return err != nil || number >= earliestYear
}
