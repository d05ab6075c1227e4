package agent

import (
	"fmt"
	"slices"
	"strings"

	"assay.example/assay/internal/intel/graph"
	"assay.example/assay/internal/plain"
)

// joins returns the chains between two entities, which the question calls by the two names.
func joins(x, y *profile, xName, yName string) []chain {
	both := x.cite + " " + y.cite
	if x.Key == y.Key {
		text := fmt.Sprintf("%s and %s are names for the same %s, %s.", xName, yName, x.Kind, x.title())
		if x.Indirect || y.Indirect || !graph.IsCatalogued(x.Key) { // only a galaxy says so, and they fold groups together freely
			return []chain{{moderate, text, both, true}}
		}
		return []chain{{strong, text, both, true}}
	}
	chains := stated(x, y)
	for _, e := range x.counterparts {
		if y.includes(e.Key) {
			chains = append(chains, chain{moderate, fmt.Sprintf("%s files both under %s, though %s keeps them apart.", graph.SourceTitle(e.Source), e.Name, graph.SourceTitle(x.Source)), both, false})
		}
	}
	pairs := sharedLinks(x, y)
	// One program may have leaked or been sold; several point to a common supplier.
	rare := len(slices.DeleteFunc(slices.Clone(pairs), func(pair [2]link) bool { return !isRare(x, y, pair[0], graph.Malware) }))
	for _, pair := range pairs {
		if c := through(x, y, pair[0], pair[1]); c.strength != none {
			if isRare(x, y, pair[0], graph.Malware) && rare > 1 {
				c.strength = moderate
			}
			chains = append(chains, c)
		}
	}
	return append(chains, rareTechniques(x, y)...)
}

// sentence states a link of an entity with its subject first.
func (l link) sentence(of, other string) string {
	if l.Direction == "in" {
		of, other = other, of
	}
	return of + " " + strings.ReplaceAll(l.Relation, "-", " ") + " " + other
}

// stated returns the links that sources state between the two. Either side's page may have been cut before it reached the other.
func stated(x, y *profile) (chains []chain) {
	seen := map[string]bool{}
	for _, sides := range [][2]*profile{{x, y}, {y, x}} {
		for _, l := range sides[0].links {
			if !sides[1].includes(l.Key) || seen[l.Source+l.Relation] {
				continue
			}
			seen[l.Source+l.Relation] = true
			c := chain{strong, fmt.Sprintf("%s, per %s. %s", l.sentence(sides[0].title(), sides[1].title()), graph.SourceTitle(l.Source), l.Description), l.cite, true}
			if l.Derived || l.Relation == "similar" || l.Relation == "related-to" || l.Confidence != nil && *l.Confidence < 50 {
				c.strength = moderate
			}
			if l.TLP != "" {
				c.text += " (" + l.TLP.Label() + ")"
			}
			chains = append(chains, c)
		}
	}
	return chains
}

// sharedLinks pairs the links of the two that lead to the same thing.
func sharedLinks(x, y *profile) (pairs [][2]link) {
	seen := map[string]bool{}
	for _, l := range x.links {
		if at := slices.IndexFunc(y.links, func(other link) bool { return other.Key == l.Key }); at >= 0 && !seen[l.Key] && !x.includes(l.Key) && !y.includes(l.Key) {
			seen[l.Key], pairs = true, append(pairs, [2]link{l, y.links[at]})
		}
	}
	return pairs
}

// isRare reports whether two actors share something that few others use.
func isRare(x, y *profile, l link, kind graph.Kind) bool {
	return l.Kind == kind && !l.Common && x.Kind == graph.Actor && y.Kind == graph.Actor
}

// through weighs something that both are linked to.
func through(x, y *profile, fromX, fromY link) chain {
	c := chain{text: fromX.sentence(x.Name, fromX.Name) + "; " + fromY.sentence(y.Name, fromY.Name) + ".", cite: fromX.cite + " " + fromY.cite}
	switch {
	case fromX.Kind == graph.Campaign && (x.Kind == graph.Actor || y.Kind == graph.Actor):
		c.strength = strong
	case fromX.Kind == graph.Campaign, fromX.Kind == graph.Infrastructure:
		c.strength = moderate
	case isRare(x, y, fromX, graph.Malware):
		c.strength, c.text = weak, fmt.Sprintf("%s and %s both use %s. Only %s on record use it.", x.Name, y.Name, fromX.Name, plain.Count(fromX.UsedBy, "group"))
	case fromX.Kind == graph.Actor && x.Kind != graph.Technique && y.Kind != graph.Technique && x.Kind != graph.Tool && y.Kind != graph.Tool,
		fromX.Kind == graph.Malware && (x.Kind == graph.Actor) != (y.Kind == graph.Actor) && fromX.Relation == graph.Uses && fromY.Relation == graph.Uses:
		c.strength = weak
	}
	return c
}

// rareTechniques is one chain however many there are: anyone can take up a technique.
func rareTechniques(x, y *profile) []chain {
	var names []string
	cite := ""
	for _, pair := range sharedLinks(x, y) {
		if l := pair[0]; isRare(x, y, l, graph.Technique) {
			names, cite = append(names, l.label()), l.cite+" "+pair[1].cite
		}
	}
	if names == nil {
		return nil
	}
	return []chain{{strength: weak, text: "both use what few other groups do: " + plain.Some(names, 8) + ".", cite: cite}}
}

// inCommon lists, by kind, what the two share to no effect.
func inCommon(x, y *profile) (all []chain) {
	for _, s := range sectionTitles {
		var names []string
		cite := ""
		for _, pair := range sharedLinks(x, y) {
			if pair[0].Kind == s.kind && !isRare(x, y, pair[0], graph.Technique) && through(x, y, pair[0], pair[1]).strength == none {
				names, cite = append(names, pair[0].Name), pair[0].cite+" "+pair[1].cite
			}
		}
		if names != nil {
			all = append(all, chain{text: fmt.Sprintf("%s in common (%d), of %s and %s: %s.", s.title, len(names), x.Name, y.Name, plain.Some(names, 12)), cite: cite})
		}
	}
	return all
}
