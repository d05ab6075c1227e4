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

// A vendor is taken as meant if it has this share of a product name's CVEs.
const dominantShare = 0.8

// recognise finds the product in someone's words. If there is none, it makes
// the target a package of that name, or says why it cannot be checked.
func (p productMatcher) recognise(ctx context.Context, t *Target) []product.Name {
	words := strings.Fields(t.Name)
	if t.Service == nil && p.recognisePackage(ctx, t, words) {
		return nil
	}
	for start := range words {
		names, ambiguous := p.productsNamed(ctx, words[start:], words[:start])
		if ambiguous {
			makers := make([]string, len(names))
			for i, name := range names {
				makers[i] = name.String()
			}
			t.Unchecked = "the name could mean " + plain.Some(makers, 4) + "; add the vendor or give a CPE"
			return nil
		}
		if names != nil {
			t.Name = strings.Join(words[start:], " ")
			return names
		}
		// A banner is all name, so "Acme Router httpd" is not Apache's httpd.
		if t.Service != nil && t.Service.Address != "" {
			break
		}
	}
	t.Unchecked = "no product or package of this name is known; give a CPE or a package URL"
	return nil
}

// productsNamed tries words as a nickname, as a vendor and its product, and as
// a product alone.
func (p productMatcher) productsNamed(ctx context.Context, words, before []string) (names []product.Name, ambiguous bool) {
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
	if len(before) > 0 && slices.Contains(genericWords, strings.ToLower(words[0])) {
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

// recognisePackage takes a name for a package's if exactly one mirrored
// ecosystem has advisories for it, and no well-known product goes by it.
func (p productMatcher) recognisePackage(ctx context.Context, t *Target, words []string) bool {
	name := words[len(words)-1]
	if _, known := product.Spoken(name); known {
		return false
	}
	candidates := slices.DeleteFunc(ecosystem.All(), func(e ecosystem.Ecosystem) bool {
		return e.IsDistro() || e == "Bitnami" || !p.View.Has(osv.Feed(e))
	})
	if len(words) > 1 {
		stated := ecosystem.Named(words[len(words)-2]) // "npm lodash 4.17.15"
		candidates = slices.DeleteFunc(candidates, func(e ecosystem.Ecosystem) bool { return e != stated })
	}
	flaws := 0
	candidates = slices.DeleteFunc(candidates, func(e ecosystem.Ecosystem) bool {
		n := len(osv.InMirror(p.View, e).InEveryRelease(ctx, name))
		flaws += n
		return n == 0
	})
	if len(candidates) != 1 {
		return false
	}
	// A server and its client library can share a name; far more CVEs mark the server.
	if vendors := cve.Vendors(ctx, p.View, name); len(words) == 1 && len(vendors) > 0 && vendors[0].CVEs > 2*flaws {
		return false
	}
	t.Ecosystem, t.Name, t.Spoken = candidates[0], name, false
	return true
}
