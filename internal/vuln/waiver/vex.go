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
	"assay.example/assay/internal/vuln/bom"
	"assay.example/assay/internal/vuln/report"
)

// VEX is the statements of any number of OpenVEX documents. The zero value is empty.
type VEX struct {
	byID  map[string][]*statement
	count int
}

type statement struct {
	report.Suppression
	products []vexProduct
	at       time.Time
	position int
}

func (s *statement) suppresses() bool { return s.Status == "not_affected" || s.Status == "fixed" }

func compareTime(a, b *statement) int {
	return cmp.Or(a.at.Compare(b.at), cmp.Compare(a.position, b.position))
}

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
		v.index(s.Vulnerability, &statement{
			Suppression: report.Suppression{Status: s.Status, Justification: s.Justification, Reason: s.Impact, Owner: document.Author, Source: name},
			products:    s.Products, at: feed.ParseTime(cmp.Or(s.Updated, s.Timestamp, document.Timestamp)), position: v.count,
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
		v.byID[id] = append(v.byID[id], s)
	}
}

// IsSilentOn reports whether no statement names any of the ids.
func (v *VEX) IsSilentOn(ids []string) bool {
	return v.byID == nil || !slices.ContainsFunc(ids, func(id string) bool { return v.byID[strings.ToUpper(id)] != nil })
}

// Suppression returns what sets a flaw aside at one entry of a document, or
// nil. The latest statement about the entry wins, and one about a product
// counts only if nothing else pulls the entry in.
func (v *VEX) Suppression(ids []string, doc *bom.Document, graph *bom.Graph, index int) *report.Suppression {
	var statements []*statement
	for _, id := range ids {
		statements = append(statements, v.byID[strings.ToUpper(id)]...)
	}
	slices.SortFunc(statements, func(a, b *statement) int { return compareTime(b, a) })
	component := &doc.Components[index]
	var chosen *statement
	// holds reports whether the last word on the entry, under an ancestor, sets it aside.
	holds := func(ancestor int) bool {
		above := &bom.Component{Package: doc.Subject}
		if ancestor != bom.Root {
			above = &doc.Components[ancestor]
		}
		at := slices.IndexFunc(statements, func(s *statement) bool { return s.isAbout(component, above) })
		if at >= 0 && (chosen == nil || compareTime(statements[at], chosen) > 0) {
			chosen = statements[at]
		}
		return at >= 0 && statements[at].suppresses()
	}
	suppressed := map[int]bool{}
	for _, ancestor := range graph.Ancestors(index) {
		suppressed[ancestor] = holds(ancestor)
	}
	if chosen == nil || !chosen.suppresses() || !graph.OnlyUnder(index, func(ancestor int) bool { return suppressed[ancestor] }) {
		return nil
	}
	return &chosen.Suppression
}

func (s *statement) isAbout(component, above *bom.Component) bool {
	return slices.ContainsFunc(s.products, func(p vexProduct) bool {
		if len(p.Subcomponents) == 0 {
			return p.names(component) || p.names(above)
		}
		return p.names(above) && slices.ContainsFunc(p.Subcomponents, func(sub vexProduct) bool { return sub.names(component) })
	})
}
