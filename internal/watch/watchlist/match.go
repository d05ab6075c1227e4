package watchlist

import (
	"context"
	"slices"
	"strings"

	"assay.example/assay/internal/intel/graph"
	"assay.example/assay/internal/intel/sector"
	"assay.example/assay/internal/vuln/product"
)

// Resolved is an entry with what the threat graph knows of it now.
type Resolved struct {
	Entry
	// KnownAs has an actor's other names. One that the graph lacks is Unknown, and is looked for as words.
	KnownAs []string `json:"known_as,omitempty"`
	Unknown bool     `json:"unknown,omitzero"`
	// Similar has names in the graph that are like an unknown one.
	Similar []string `json:"similar,omitempty"`

	// terms are the graph's keys and normalised names that stand for the entry.
	terms []string
}

var threatKinds = []graph.Kind{graph.Actor, graph.Campaign, graph.Malware, graph.Tool}

// Resolve looks entries up.
func Resolve(ctx context.Context, threats graph.Reader, entries []Entry) (all []Resolved) {
	for _, e := range entries {
		all = append(all, resolve(ctx, threats, e))
	}
	return all
}

func resolve(ctx context.Context, threats graph.Reader, e Entry) Resolved {
	r := Resolved{Entry: e}
	switch e.Kind {
	case Sector:
		r.terms = []string{sector.Key(e.Name)}
	case Actor:
		found, similar := threats.Find(ctx, e.Name)
		found = slices.DeleteFunc(found, func(f graph.Found) bool { return !slices.Contains(threatKinds, f.Kind) })
		r.Unknown, r.Similar, r.terms = len(found) == 0, similar, []string{e.key()}
		for _, f := range found {
			r.terms = append(r.terms, f.Key)
			for _, name := range append([]string{f.Name}, f.Aliases...) {
				if term := graph.Normalise(name); !slices.Contains(r.terms, term) {
					r.terms, r.KnownAs = append(r.terms, term), append(r.KnownAs, name)
				}
			}
		}
	}
	return r
}

// Topic is what a change is about.
type Topic struct {
	// Keys are in the threat graph, and Threats are names of actors and malware.
	Keys, Threats []string
	// Products are a vendor and a product each.
	Products []string
	// Text is a title or a lead, in which products and unknown actors are looked for.
	Text string
}

// Matcher finds the entries that a topic is about, in time that does not grow with the list.
type Matcher struct {
	byTerm map[string][]Entry
	// byWord holds what is looked for in words, under its first word and under all its words joined.
	byWord map[string][]Entry
}

// NewMatcher indexes entries.
func NewMatcher(entries []Resolved) *Matcher {
	m := &Matcher{byTerm: map[string][]Entry{}, byWord: map[string][]Entry{}}
	for _, r := range entries {
		for _, term := range r.terms {
			m.byTerm[term] = append(m.byTerm[term], r.Entry)
		}
		if words := product.Words(r.Name); len(words) > 0 && (r.Kind == Product || r.Unknown) {
			for _, word := range slices.Compact([]string{words[0], strings.Join(words, "")}) {
				m.byWord[word] = append(m.byWord[word], r.Entry)
			}
		}
	}
	return m
}

// Match returns the entries that a topic is about.
func (m *Matcher) Match(t Topic) (matched []Entry) {
	for _, key := range t.Keys {
		matched = append(matched, m.byTerm[key]...)
	}
	for _, name := range t.Threats {
		matched = append(matched, m.byTerm[graph.Normalise(name)]...)
	}
	for _, name := range t.Products {
		matched = append(matched, slices.DeleteFunc(m.namedIn(name), func(e Entry) bool { return e.Kind != Product })...)
	}
	matched = append(matched, m.namedIn(t.Text)...)
	slices.SortFunc(matched, func(a, b Entry) int { return strings.Compare(a.String(), b.String()) })
	return slices.Compact(matched)
}

// namedIn takes a product's words in any order, since sources put other words between a vendor and its product.
func (m *Matcher) namedIn(text string) (named []Entry) {
	if len(m.byWord) == 0 {
		return nil
	}
	words := product.Words(text)
	lacks := func(word string) bool { return !slices.Contains(words, word) }
	for i, word := range words {
		candidates := m.byWord[word]
		if i > 0 {
			candidates = slices.Concat(candidates, m.byWord[words[i-1]+word])
		}
		for _, e := range candidates {
			if e.Kind == Product && !slices.ContainsFunc(product.Words(e.Name), lacks) || product.Mentions(text, e.Name) {
				named = append(named, e)
			}
		}
	}
	return named
}
