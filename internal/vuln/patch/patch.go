// Package patch gathers what is known about fixing a flaw, in any component.
package patch

import (
	"cmp"
	"slices"
	"strings"

	"assay.example/assay/internal/vuln/cve"
	"assay.example/assay/internal/vuln/osv"
	"assay.example/assay/internal/vuln/product"
	"assay.example/assay/internal/vuln/report"
)

// Affected lists the packages and products that have a flaw, each with the
// versions that fix it: upstream's first, then those that ship it. Detail may be nil.
func Affected(detail *cve.Detail, advisories []*osv.Record) []report.Affects {
	type ranked struct {
		report.Affects
		downstream bool
	}
	var all []*ranked
	known := map[[2]string]*ranked{}
	add := func(where, name string, fixes []string, downstream bool) {
		key := [2]string{where, product.Key(name)}
		if known[key] == nil {
			known[key] = &ranked{report.Affects{Name: name, Ecosystem: where}, downstream}
			all = append(all, known[key])
		}
		known[key].Fixed = append(known[key].Fixed, fixes...)
	}
	for _, r := range advisories {
		for _, a := range r.Affected {
			if r.Withdrawn == "" {
				add(strings.TrimSpace(string(a.Ecosystem)+" "+a.Release), a.Name, a.Fixes(), a.Ecosystem.IsDistro())
			}
		}
	}
	if detail != nil {
		// A product that the description does not name mostly just embeds the one that it does.
		description := product.Key(detail.Description)
		for i := range detail.Products {
			a := &detail.Products[i]
			add("", product.Renames(a.Name)[0].String(), a.Fixes(), !strings.Contains(description, product.Key(a.Product)))
		}
	}
	rank := func(r *ranked) int {
		switch {
		case len(r.Fixed) == 0:
			return 2
		case r.downstream:
			return 1
		}
		return 0
	}
	slices.SortStableFunc(all, func(a, b *ranked) int { return cmp.Compare(rank(a), rank(b)) })
	affected := make([]report.Affects, len(all))
	for i, r := range all {
		slices.SortFunc(r.Fixed, product.Compare)
		r.Fixed = slices.Compact(r.Fixed)
		affected[i] = r.Affects
	}
	return affected
}
