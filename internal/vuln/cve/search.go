package cve

import (
	"strings"

	"assay.example/assay/internal/search"
)

// searchRow is what the mirror keeps of a record for search.
type searchRow struct {
	search.Document
	number, revision       int64
	rejected               bool
	description, published string
}

func (d *Detail) searchRow(revision int64) *searchRow {
	return &searchRow{
		Document: search.Document{ID: d.ID, Title: d.Title, Keywords: d.keywords(), Citations: d.citingSites()},
		revision: revision, rejected: d.Rejected, description: d.Description, published: d.Published,
	}
}

// A record can list thousands of versions.
const maxKeywords = 400

// keywords returns the affected products and versions, which a description often leaves out.
func (d *Detail) keywords() string {
	var all []string
	seen := map[string]bool{"": true, "*": true, "-": true, "0": true, "n/a": true}
	add := func(keywords ...string) {
		for _, keyword := range keywords {
			if !seen[keyword] && len(all) < maxKeywords {
				all, seen[keyword] = append(all, keyword), true
			}
		}
	}
	for _, a := range d.Products {
		add(a.Vendor, a.Product)
	}
	for _, a := range d.Products {
		for _, r := range a.Rules {
			add(r.Version, r.From, r.After, r.Through, r.Before)
		}
		for _, s := range a.Statements {
			for _, r := range s.Versions {
				add(r.Version, r.LessThan, r.LessThanOrEqual)
			}
		}
	}
	return strings.Join(all, " ")
}

// citingSites counts the hosts among the references, as a sign of how widely the flaw is known.
func (d *Detail) citingSites() int {
	hosts := map[string]bool{}
	for _, r := range d.References {
		_, address, _ := strings.Cut(r.URL, "//")
		host, _, _ := strings.Cut(address, "/")
		hosts[host] = true
	}
	return len(hosts)
}
