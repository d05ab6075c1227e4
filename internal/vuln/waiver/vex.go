// Package waiver sets findings aside on the user's word: VEX statements,
// accepted risks, and a baseline of what was already known.
package waiver

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"assay.example/assay/internal/fault"
	"assay.example/assay/internal/feed"
	"assay.example/assay/internal/vuln"
	"assay.example/assay/internal/vuln/bom"
	"assay.example/assay/internal/vuln/report"
)

// VEX is the statements of any number of OpenVEX documents. The zero value is empty.
type VEX struct {
	byID   map[string][]*statement
	count  int
	scopes map[*bom.Graph]*scope
}

type statement struct {
	report.Suppression
	products []vexProduct
	cves     []string
	at       time.Time
	position int
}

func (s *statement) suppresses() bool { return s.Status == "not_affected" || s.Status == "fixed" }

type vexStatement struct {
	Vulnerability named        `json:"vulnerability"`
	Products      []vexProduct `json:"products"`
	// Before version 0.2.0, subcomponents stood beside the products.
	Subcomponents []vexProduct `json:"subcomponents"`
	Status        string       `json:"status"`
	Justification string       `json:"justification"`
	Impact        string       `json:"impact_statement"`
	Timestamp     string       `json:"timestamp"`
	Updated       string       `json:"last_updated"`
}

// named is a vulnerability, which older documents give as a string.
type named struct {
	IRI     string   `json:"@id"`
	Name    string   `json:"name"`
	Aliases []string `json:"aliases"`
}

func (n *named) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	if d.PeekKind() == '"' {
		return json.UnmarshalDecode(d, &n.Name)
	}
	type fields named
	return json.UnmarshalDecode(d, (*fields)(n))
}

// Add reads one document.
func (v *VEX) Add(name string, content []byte) error {
	text, err := bom.NewText(content)
	if err != nil {
		return fault.Invalid("%s: %w", name, err)
	}
	// An export with no finding leaves an empty file.
	if len(text.Bytes) == 0 {
		return nil
	}
	var document struct {
		Author     string                      `json:"author"`
		Timestamp  string                      `json:"timestamp"`
		Statements []bom.Located[vexStatement] `json:"statements"`
	}
	if err := text.DecodeJSON(&document); err != nil {
		return fault.Invalid("%s: %w", name, err)
	}
	if document.Statements == nil {
		return fault.Invalid("%s: it is not an OpenVEX document; it has no statements", name)
	}
	for _, located := range document.Statements {
		s := located.Value
		if err := s.check(); err != nil {
			return fault.Invalid("%s: line %d: %w", name, text.LineAt(located.Offset), err)
		}
		for i := range s.Products {
			s.Products[i].Subcomponents = append(s.Products[i].Subcomponents, s.Subcomponents...)
		}
		v.count++
		stated := cmp.Or(s.Updated, s.Timestamp, document.Timestamp)
		at := feed.ParseTime(stated)
		// The latest statement wins, so a time that cannot be read must not count as the earliest.
		if stated != "" && at.IsZero() {
			return fault.Invalid("%s: line %d: %.40q is not a time such as 2030-01-31T12:00:00Z", name, text.LineAt(located.Offset), stated)
		}
		v.index(s.Vulnerability, &statement{
			Suppression: report.Suppression{Status: s.Status, Justification: s.Justification, Reason: s.Impact, Owner: document.Author, Source: name},
			products:    s.Products, at: at, position: v.count,
		})
	}
	return nil
}

func (s *vexStatement) check() error {
	s.Status = strings.ToLower(strings.TrimSpace(s.Status))
	switch {
	case s.Vulnerability.Name+s.Vulnerability.IRI == "":
		return fmt.Errorf("the %s statement names no vulnerability", s.Status)
	case !slices.Contains([]string{"not_affected", "affected", "fixed", "under_investigation"}, s.Status):
		return fmt.Errorf("the status %.40q is not not_affected, affected, fixed or under_investigation", s.Status)
	case s.Status == "not_affected" && s.Justification+s.Impact == "":
		return fmt.Errorf("not_affected for %.40s needs a justification or an impact_statement", s.Vulnerability.Name)
	}
	return nil
}

func (v *VEX) index(vulnerability named, s *statement) {
	if v.byID == nil {
		v.byID = map[string][]*statement{}
	}
	for _, id := range append(vulnerability.Aliases, vulnerability.Name, path.Base(vulnerability.IRI)) {
		id = strings.ToUpper(strings.TrimSpace(id))
		if v.byID[id] = append(v.byID[id], s); vuln.IsCVE(id) {
			s.cves = append(s.cves, id)
		}
	}
}
