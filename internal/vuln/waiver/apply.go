package waiver

import (
	"cmp"
	"slices"
	"strings"

	"assay.example/assay/internal/vuln"
	"assay.example/assay/internal/vuln/bom"
	"assay.example/assay/internal/vuln/report"
)

// Statements is what VEX says about one flaw, the latest first.
type Statements struct {
	vex  *VEX
	list []*statement
}

// About returns the statements on a flaw, or nil if there are none.
func (v *VEX) About(ids []string) *Statements {
	if v.byID == nil {
		return nil
	}
	var list []*statement
	cves := vuln.CVEs(ids)
	for _, id := range ids {
		for _, s := range v.byID[strings.ToUpper(id)] {
			// Two CVEs can share a distro's advisory as an alias.
			if s.cves == nil || cves == nil || slices.ContainsFunc(s.cves, func(cve string) bool { return slices.Contains(cves, cve) }) {
				list = append(list, s)
			}
		}
	}
	if list == nil {
		return nil
	}
	slices.SortFunc(list, func(a, b *statement) int { return cmp.Or(b.at.Compare(a.at), cmp.Compare(b.position, a.position)) })
	return &Statements{v, slices.Compact(list)}
}

// Suppression returns what sets the flaw aside at one entry of a document, or
// nil; and whether any statement is about that entry. Statements about products
// count only if nothing else pulls the entry in.
func (ss *Statements) Suppression(doc *bom.Document, graph *bom.Graph, index int) (_ *report.Suppression, applies bool) {
	in, component := ss.vex.scopeOf(doc, graph), &doc.Components[index]
	var products []*vexProduct
	var suppression report.Suppression
	for _, s := range ss.list {
		for i := range s.products {
			p := &s.products[i]
			itself := len(p.Subcomponents) == 0 && p.names(component)
			switch {
			case !itself && (!p.covers(component) || !in.isUnder(p, index)):
				continue
			case !s.suppresses(): // it overrides all that came before it
				return nil, true
			case itself:
				return &s.Suppression, true
			case products == nil:
				suppression = s.Suppression
			}
			products, suppression.Products = append(products, p), append(suppression.Products, p.identifier())
			if in.isOnlyUnder(products, index) {
				return &suppression, true
			}
		}
	}
	return nil, products != nil
}

// scope remembers where products stand in one document's graph, so that the
// graph is walked once for each product and not once for each finding.
type scope struct {
	doc     *bom.Document
	graph   *bom.Graph
	parents []int
	// The three maps are by products' identifiers.
	places       map[string][]int
	below, apart map[string][]bool
}

func (v *VEX) scopeOf(doc *bom.Document, graph *bom.Graph) *scope {
	if v.scopes == nil {
		v.scopes = map[*bom.Graph]*scope{}
	}
	if v.scopes[graph] == nil {
		s := &scope{doc: doc, graph: graph, places: map[string][]int{}, below: map[string][]bool{}, apart: map[string][]bool{}}
		for _, e := range doc.Edges {
			if e.From != bom.Root {
				s.parents = append(s.parents, e.From)
			}
		}
		slices.Sort(s.parents)
		s.parents, v.scopes[graph] = slices.Compact(s.parents), s
	}
	return v.scopes[graph]
}

func (s *scope) placesOf(p *vexProduct) []int {
	places, known := s.places[p.identifier()]
	if known {
		return places
	}
	if p.names(&bom.Component{Package: s.doc.Subject}) {
		places = []int{bom.Root}
	}
	for _, i := range s.parents {
		if p.names(&s.doc.Components[i]) {
			places = append(places, i)
		}
	}
	s.places[p.identifier()] = places
	return places
}

func (s *scope) isUnder(p *vexProduct, index int) bool {
	places := s.placesOf(p)
	if len(places) == 0 || places[0] == bom.Root {
		return len(places) > 0
	}
	if s.below[p.identifier()] == nil {
		s.below[p.identifier()] = s.graph.Below(places)
	}
	return s.below[p.identifier()][index]
}

func (s *scope) isOnlyUnder(products []*vexProduct, index int) bool {
	var identifiers []string
	for _, p := range products {
		identifiers = append(identifiers, p.identifier())
	}
	key := strings.Join(identifiers, " ")
	if s.apart[key] == nil {
		var places []int
		for _, p := range products {
			places = append(places, s.placesOf(p)...)
		}
		s.apart[key] = s.graph.ReachedAvoiding(places)
	}
	return !s.apart[key][index]
}
