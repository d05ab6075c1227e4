// Package osv mirrors OSV's advisories, one archive for each ecosystem, and
// evaluates their version ranges.
package osv

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"assay.example/assay/internal/feed"
	"assay.example/assay/internal/plain"
	"assay.example/assay/internal/vuln"
	"assay.example/assay/internal/vuln/ecosystem"
)

// Advisory is an OSV record without its packages.
type Advisory struct {
	ID string `json:"id"`
	// Aliases name the same flaw. Bundled are the separate CVEs that a distro's
	// advisory is about.
	Aliases    []string      `json:"aliases,omitempty"`
	Bundled    []string      `json:"bundled,omitempty"`
	Summary    string        `json:"summary,omitempty"`
	Withdrawn  string        `json:"withdrawn,omitempty"`
	Malicious  bool          `json:"malicious,omitzero"`
	Ratings    []vuln.Rating `json:"ratings,omitempty"`
	Weaknesses []string      `json:"weaknesses,omitempty"`
}

// IDs returns the advisory's own id and all that it names.
func (a *Advisory) IDs() []string { return slices.Concat([]string{a.ID}, a.Aliases, a.Bundled) }

// Record is an advisory with the packages that it affects.
type Record struct {
	Advisory
	Modified time.Time
	Affected []Affected
}

// Archive names the ecosystem of the record's packages. A record about several
// is kept once in each one's archive.
func (r *Record) Archive() string {
	if len(r.Affected) == 0 {
		return ""
	}
	return string(r.Affected[0].Ecosystem)
}

type published struct {
	ID        string   `json:"id"`
	Modified  string   `json:"modified"`
	Withdrawn string   `json:"withdrawn"`
	Aliases   []string `json:"aliases"`
	Upstream  []string `json:"upstream"`
	Related   []string `json:"related"`
	Summary   string   `json:"summary"`
	Details   string   `json:"details"`
	Affected  []struct {
		Package struct {
			Ecosystem string `json:"ecosystem"`
			Name      string `json:"name"`
		} `json:"package"`
		Ranges   []publishedRange `json:"ranges"`
		Versions []string         `json:"versions"`
		Severity []score          `json:"severity"`
		Specific jsontext.Value   `json:"database_specific"`
	} `json:"affected"`
	Severity []score        `json:"severity"`
	Specific jsontext.Value `json:"database_specific"`
}

type score struct {
	Score string `json:"score"`
}

// specific is what Assay uses of the free-form database_specific objects.
type specific struct {
	Severity   string   `json:"severity"`
	CWEs       []string `json:"cwe_ids"`
	Categories []string `json:"categories"`
}

func readSpecific(value jsontext.Value) (s specific) {
	if len(value) > 0 {
		_ = feed.Decode(value, &s) // any shape is valid here; one that differs is no use to us
	}
	return s
}

const maxSummary = 300

// Parse reads an OSV record. It keeps the packages of one ecosystem, or of all
// that Assay knows if only is empty.
func Parse(text []byte, only ecosystem.Ecosystem) (*Record, error) {
	var p published
	if err := feed.Decode(text, &p); err != nil {
		return nil, err
	}
	if p.ID == "" {
		return nil, errors.New("it has no id")
	}
	r := &Record{Modified: feed.ParseTime(p.Modified), Advisory: Advisory{
		ID: p.ID, Aliases: p.Aliases, Summary: plain.Shorten(strings.TrimSpace(cmp.Or(p.Summary, p.Details)), maxSummary),
	}}
	if withdrawn := feed.ParseTime(p.Withdrawn); withdrawn.Year() > 1970 {
		r.Withdrawn = withdrawn.Format(time.DateOnly)
	}
	own := readSpecific(p.Specific)
	r.Weaknesses = own.CWEs
	r.addRatings(append(p.Severity, score{own.Severity}))
	r.Malicious = r.saysMalware()

	distro := only.IsDistro()
	for _, a := range p.Affected {
		e, release := ecosystem.Split(a.Package.Ecosystem)
		if only != "" && e != only || e == "" || ecosystem.Named(string(e)) != e {
			continue
		}
		distro = distro || e.IsDistro()
		r.addRatings(a.Severity)
		r.Malicious = r.Malicious || e == ecosystem.Cargo && slices.Contains(readSpecific(a.Specific).Categories, "malicious")
		r.Affected = append(r.Affected, Affected{
			Advisory: r.ID, Ecosystem: e, Release: release, Name: a.Package.Name,
			Intervals: toIntervals(e, a.Ranges), listed: listVersions(e, a.Versions),
		})
	}
	if distro {
		r.bundle(&p)
	} else if len(p.Upstream) > 0 {
		r.Bundled = vuln.CVEs(p.Upstream)
	}
	return r, nil
}

// bundle finds the CVEs of a distro's record. One that is about a single CVE
// has it in its id. The others list theirs in upstream or, in older records,
// in aliases or related.
func (r *Record) bundle(p *published) {
	if at := strings.Index(r.ID, "CVE-"); at >= 0 && vuln.IsCVE(r.ID[at:]) {
		r.Aliases, r.Bundled = nil, []string{r.ID[at:]}
		return
	}
	if r.Bundled = vuln.CVEs(slices.Concat(p.Upstream, p.Aliases)); len(r.Bundled) == 0 {
		r.Bundled = vuln.CVEs(p.Related)
	}
	if r.Bundled = vuln.SortIDs(r.Bundled); len(r.Bundled) > 0 {
		r.Aliases = nil
	}
}

func (a *Advisory) addRatings(scores []score) {
	source, _, _ := strings.Cut(a.ID, "-")
	if source == "CVE" {
		source = "OSV"
	}
	for _, s := range scores {
		rating, ok := vuln.WordRating(s.Score, source)
		if !ok && s.Score != "" {
			rating, ok = vuln.VectorRating(s.Score, source)
		}
		if ok && !slices.Contains(a.Ratings, rating) {
			a.Ratings = append(a.Ratings, rating)
		}
	}
}
