package threat

import (
	"cmp"
	"strings"

	"assay.example/assay/internal/feed"
	"assay.example/assay/internal/intel/graph"
	"assay.example/assay/internal/intel/indicator"
	"assay.example/assay/internal/inventory"
	"assay.example/assay/internal/vuln/kev"
	"assay.example/assay/internal/vuln/report"
)

// KeyOf is the key of a node that no source gives an id: an asset, an indicator, or a threat that only lists name.
func KeyOf(kind graph.Kind, name string) string {
	switch kind {
	case graph.Asset:
		name = inventory.Key(name)
	case graph.Threat:
		name = graph.Normalise(name)
	}
	return string(kind) + "--" + name
}

func (j *Joiner) addNamed(kind graph.Kind, name string) string {
	key := KeyOf(kind, name)
	j.Add(graph.Entity{Key: key, Kind: kind, Name: name})
	return key
}

// A name that more entities have than this stands for none of them.
const mostNamesakes = 3

// AddIndicator ties a value to the threats that its source names.
func (j *Joiner) AddIndicator(c *indicator.Claim) {
	for _, name := range c.Threats {
		b := basisOf(c.Source, c.Standing, fromOtherSource)
		b.Dated = c.Latest()
		threats := j.named[graph.Normalise(name)]
		if threats == nil {
			threats, b.StatedOf = j.aliased[graph.Normalise(name)], name
		}
		if threats == nil || len(threats) > mostNamesakes {
			threats, b.StatedOf = []string{j.addNamed(graph.Threat, name)}, ""
		}
		b.Confidence /= len(threats)
		for _, threat := range threats {
			j.Join(j.addNamed(graph.Indicator, c.Listed), Indicates, threat, b, 1)
		}
	}
}

// AddKEV links each exploited flaw to its product.
func (j *Joiner) AddKEV(entries []*kev.Entry) {
	for _, e := range entries {
		if j.addCVE(e.CVE); e.Product != "" {
			product := j.addNamed(graph.Software, strings.TrimSpace(e.Vendor+" "+strings.TrimPrefix(e.Product, e.Vendor+" ")))
			j.Join(e.CVE, Affects, product, Basis{Source: kev.Feed.Name, Confidence: fromMITRE, Assumed: true, Dated: feed.ParseTime(e.Added)}, 1)
		}
	}
}

// Inventory is the source of the edges that lead to the user's assets.
const Inventory = "inventory"

// AddAsset adds an asset with its flawed software. Each asset has software nodes of its own, since a
// finding that is ruled out on one must not reach it by way of another.
func (j *Joiner) AddAsset(a *inventory.Assessment) {
	const sure, unconfirmed, urgencies = 100, 50, 5
	key, known := KeyOf(graph.Asset, a.Name), Basis{Source: Inventory, Confidence: sure, Dated: a.Assessed}
	j.Add(graph.Entity{Key: key, Kind: graph.Asset, Name: a.Name, Source: Inventory, Description: strings.Join(a.Facts(), ", ")})
	if a.Sector != "" {
		j.Join(key, InSector, j.addSector(a.Sector), known, 1)
	}
	for _, f := range a.Findings {
		if !f.Exposes() {
			continue
		}
		name, b := cmp.Or(f.Component, "unnamed software"), known
		software := KeyOf(graph.Software, inventory.Key(a.Name)+"/"+name)
		if j.kind(software) == "" {
			j.Add(graph.Entity{Key: software, Kind: graph.Software, Name: name})
			j.Join(software, InstalledOn, key, known, a.Weight())
		}
		if b.Finding = &f; f.Match == report.Unconfirmed {
			b.Confidence = unconfirmed
		}
		f.Aliases, f.Advice = nil, ""
		j.Add(graph.Entity{Key: f.ID, Kind: graph.Vulnerability, Name: f.ID})
		j.Join(f.ID, Affects, software, b, float64(f.Urgency()+1)/urgencies)
	}
}
