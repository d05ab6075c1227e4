package export

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"assay.example/assay/internal/fault"
	"assay.example/assay/internal/tool"
	"assay.example/assay/internal/vuln/report"
)

type vexStatement struct {
	Vulnerability struct {
		Name    string   `json:"name"`
		Aliases []string `json:"aliases,omitempty"`
	} `json:"vulnerability"`
	Products      []vexProduct `json:"products"`
	Status        string       `json:"status"`
	Notes         string       `json:"status_notes,omitempty"`
	Justification string       `json:"justification,omitempty"`
	Impact        string       `json:"impact_statement,omitempty"`
	Action        string       `json:"action_statement,omitempty"`
}

type vexProduct struct {
	ID            string            `json:"@id,omitempty"`
	Identifiers   map[string]string `json:"identifiers,omitempty"`
	Subcomponents []vexProduct      `json:"subcomponents,omitempty"`
}

// ErrNoStatement is the error for a report with no finding, since OpenVEX
// allows no document without a statement.
var ErrNoStatement = fault.Invalid("there is no finding to make a VEX statement about")

func renderOpenVEX(r *report.Report, o Options) ([]byte, error) {
	var statements []vexStatement
	seen, digest := map[string]bool{}, sha256.New()
	for _, f := range slices.Concat(r.Suppressed, r.Findings) { // among statements of one time, the last wins
		if f.Component == nil {
			return nil, fault.Invalid("VEX needs a product, and %s is named without one; give an SBOM, a lockfile or a package URL", f.ID)
		}
		if isUnidentified(f) {
			continue
		}
		s := statement(f, r)
		if key := fmt.Sprint(s); !seen[key] {
			seen[key], statements = true, append(statements, s)
			digest.Write([]byte(key))
		}
	}
	if statements == nil {
		return nil, ErrNoStatement
	}
	timestamp := r.Created.UTC().Format(time.RFC3339)
	return tool.EncodeIndented(object{
		"@context": "https://openvex.dev/ns/v0.2.0", "@id": fmt.Sprintf("https://openvex.dev/docs/public/vex-%x", sha256.Sum256(digest.Sum([]byte(timestamp)))),
		"author": cmp.Or(o.Author, "Unknown Author"), "timestamp": timestamp, "version": 1,
		"tooling": strings.TrimSpace("Assay " + o.Version + when(r.Sample, " (sample data)")), "statements": statements,
	})
}

func isUnidentified(f *report.Finding) bool {
	return f.Component != nil && f.Component.PURL+f.Component.CPE == ""
}

// LeftOutOfVEX names the findings whose components have neither a package URL
// nor a CPE, since VEX must not guess a product.
func LeftOutOfVEX(r *report.Report) (names []string) {
	for _, f := range slices.Concat(r.Findings, r.Suppressed) {
		if isUnidentified(f) {
			names = append(names, f.ID+" in "+f.Component.Label())
		}
	}
	return names
}

func statement(f *report.Finding, r *report.Report) (s vexStatement) {
	s.Vulnerability.Name = f.ID
	s.Vulnerability.Aliases = slices.DeleteFunc(slices.Clone(f.Aliases), func(id string) bool { return slices.Contains(f.Bundles, id) })
	s.Products = products(f, r)
	switch waiver := f.Suppression; {
	case waiver != nil && waiver.Status != report.Accepted:
		s.Status, s.Justification, s.Impact = waiver.Status, waiver.Justification, waiver.Reason
	case f.Match == report.Unconfirmed:
		s.Status, s.Notes = "under_investigation", strings.Join(f.Notes, " ")
	case waiver != nil:
		s.Status, s.Action = "affected", "The risk is "+suppression(waiver)
	default:
		s.Status, s.Action, s.Notes = "affected", f.Action, Decision(f)+", because "+f.Reason+"."
	}
	return s
}

// products names the component, within each input's subject where that has a purl.
func products(f *report.Finding, r *report.Report) []vexProduct {
	c := f.Component
	own := identified(cmp.Or(c.PURL, c.CPE))
	var subjects []string
	for _, l := range c.Locations {
		if at := slices.IndexFunc(r.Inputs, func(in report.Input) bool { return in.Name == l.File }); at >= 0 {
			subjects = append(subjects, r.Inputs[at].SubjectPURL)
		}
	}
	// A statement that was read in is never written out any wider.
	if f.Suppression != nil && len(f.Suppression.Products) > 0 {
		subjects = slices.Clone(f.Suppression.Products)
	}
	if slices.Sort(subjects); subjects == nil {
		return []vexProduct{own}
	}
	var all []vexProduct
	for _, subject := range slices.Compact(subjects) {
		p := own
		if subject != "" && subject != c.PURL {
			p = identified(subject)
			p.Subcomponents = []vexProduct{own}
		}
		all = append(all, p)
	}
	return all
}

func identified(identifier string) vexProduct {
	switch {
	case strings.HasPrefix(identifier, "pkg:"):
		return vexProduct{ID: identifier, Identifiers: map[string]string{"purl": identifier}}
	case strings.HasPrefix(identifier, "cpe:2.3:"):
		return vexProduct{Identifiers: map[string]string{"cpe23": identifier}}
	}
	return vexProduct{ID: identifier}
}
