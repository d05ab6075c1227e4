// Package cve mirrors CVE records from NVD and from the CVE List, and reads
// the two as one.
package cve

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"assay.example/assay/internal/plain"
	"assay.example/assay/internal/vuln"
	"assay.example/assay/internal/vuln/product"
)

// Record is what deciding on a CVE needs to know about it.
type Record struct {
	ID          string               `json:"id"`
	Title       string               `json:"title,omitempty"`
	Description string               `json:"description,omitempty"`
	Status      string               `json:"status,omitempty"`
	Rejected    bool                 `json:"rejected,omitzero"`
	Published   string               `json:"published,omitempty"`
	Modified    time.Time            `json:"modified,omitzero"`
	Ratings     []vuln.Rating        `json:"ratings,omitempty"`
	Weaknesses  []string             `json:"weaknesses,omitempty"`
	Points      *vuln.DecisionPoints `json:"ssvc,omitempty"`
}

// Reference is a link in a record.
type Reference struct {
	URL  string   `json:"url"`
	Tags []string `json:"tags,omitempty"`
}

// IsFix reports whether a link is tagged as a patch or as the vendor's advice.
func (r Reference) IsFix() bool {
	return slices.ContainsFunc(r.Tags, func(tag string) bool {
		return slices.Contains([]string{"patch", "vendoradvisory", "mitigation", "releasenotes"}, product.Key(tag))
	})
}

// Detail is a record with the parts that only a closer look needs.
type Detail struct {
	Record
	References []Reference
	Products   []product.Applicability
}

// merge adds what another source says. The record that changed last has the
// say on rejection, since a CVE can be rejected and restored.
func (r *Record) merge(other *Record) {
	r.Title, r.Description = cmp.Or(r.Title, other.Title), cmp.Or(r.Description, other.Description)
	r.Published = cmp.Or(r.Published, other.Published)
	if other.Rejected != r.Rejected && other.Modified.After(r.Modified) {
		r.Rejected, r.Status, r.Description = other.Rejected, other.Status, other.Description
	}
	for _, rating := range other.Ratings {
		if !slices.ContainsFunc(r.Ratings, func(known vuln.Rating) bool { return known.Vector == rating.Vector }) {
			r.Ratings = append(r.Ratings, rating)
		}
	}
	r.addWeaknesses(other.Weaknesses...)
	r.addPoints(other.Points)
}

func (r *Record) addWeaknesses(ids ...string) {
	for _, id := range ids {
		// NVD also has the placeholders NVD-CWE-noinfo and NVD-CWE-Other.
		if strings.HasPrefix(id, "CWE-") && !slices.Contains(r.Weaknesses, id) {
			r.Weaknesses = append(r.Weaknesses, id)
		}
	}
}

func (r *Record) addPoints(points *vuln.DecisionPoints) {
	if points != nil && (r.Points == nil || points.AsOf > r.Points.AsOf) {
		r.Points = points
	}
}

func (d *Detail) addReferences(references []Reference) {
	seen := make(map[string]bool, len(d.References))
	for _, r := range d.References {
		seen[r.URL] = true
	}
	for _, r := range references {
		if plain.IsWebAddress(r.URL) && !seen[r.URL] {
			seen[r.URL] = true
			d.References = append(d.References, r)
		}
	}
}

// products collects a record's statements by product.
type products struct {
	cve   string
	list  []product.Applicability
	index map[product.Name]int
}

func (p *products) about(name product.Name) (a *product.Applicability, position int) {
	key := product.Name{Vendor: product.Key(name.Vendor), Product: product.Key(name.Product)}
	i, ok := p.index[key]
	if !ok {
		if p.index == nil {
			p.index = map[product.Name]int{}
		}
		i, p.index[key] = len(p.list), len(p.list)
		p.list = append(p.list, product.Applicability{CVE: p.cve, Name: name})
	}
	return &p.list[i], i
}

// stated is an entry of the "affected" list, which NVD copies from the CVE List.
type stated struct {
	Vendor  string   `json:"vendor"`
	Product string   `json:"product"`
	Package string   `json:"packageName"`
	CPEs    []string `json:"cpes"`
	product.Statement
}

// addStated takes one author's entries. The first author to speak of a product,
// which is the CNA, has the say on it.
func (p *products) addStated(entries []stated) {
	spokenOf := len(p.list)
	for _, entry := range entries {
		// An entry with a package and no versions is a distro's own build.
		if len(entry.Versions) == 0 && entry.Package != "" {
			continue
		}
		var names []product.Name
		if name, ok := product.FromCNA(entry.Vendor, cmp.Or(entry.Product, entry.Package)); ok {
			names = append(names, name)
		}
		for _, text := range entry.CPEs {
			if cpe, ok := product.ParseCPE(text); ok && entry.Package == "" && !slices.Contains(names, cpe.Name) {
				names = append(names, cpe.Name)
			}
		}
		for _, name := range names {
			if a, at := p.about(name); at >= spokenOf {
				a.Statements = append(a.Statements, entry.Statement)
			}
		}
	}
}

type localised struct {
	Lang  string `json:"lang"`
	Value string `json:"value"`
}

func english(texts []localised) string {
	for _, text := range texts {
		if strings.HasPrefix(text.Lang, "en") {
			return strings.TrimSpace(text.Value)
		}
	}
	return ""
}

type cvss struct {
	Version string   `json:"version"`
	Vector  string   `json:"vectorString"`
	Score   *float64 `json:"baseScore"`
}

func (r *Record) addScore(c *cvss, version, source string) {
	if c == nil {
		return
	}
	if c.Score != nil {
		r.Ratings = append(r.Ratings, vuln.ScoreRating(*c.Score, cmp.Or(c.Version, version), c.Vector, source))
	} else if rating, ok := vuln.VectorRating(c.Vector, source); ok {
		r.Ratings = append(r.Ratings, rating)
	}
}

type ssvc struct {
	Timestamp string              `json:"timestamp"`
	Options   []map[string]string `json:"options"`
}

func day(timestamp string) string {
	date, _, _ := strings.Cut(timestamp, "T")
	return date
}
