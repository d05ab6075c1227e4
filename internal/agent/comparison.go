package agent

import (
	"slices"

	"assay.example/assay/internal/intel/graph"
	"assay.example/assay/internal/plain"
)

// writeDifferences lists the techniques that are on record for only one of two threats.
func (a *answer) writeDifferences(left, right *findings) {
	xs, ys := left.profiles(), right.profiles()
	if len(xs) != 1 || len(ys) != 1 || xs[0].Key == ys[0].Key || left.cut || right.cut {
		return
	}
	x, y := xs[0], ys[0]
	if x.techniques() == nil || y.techniques() == nil {
		return
	}
	a.Heading(3, "Where their techniques differ")
	for _, sides := range [][2]*profile{{x, y}, {y, x}} {
		others := sides[1].techniques()
		own := slices.DeleteFunc(sides[0].techniques(), func(l link) bool { return slices.ContainsFunc(others, l.isLike) })
		names := make([]string, len(own))
		for i, l := range own {
			names[i] = l.label()
		}
		if cite := x.cite + " " + y.cite; len(own) == 0 {
			a.item(cite, "Every technique on record for %s is also on record for %s.", sides[0].Name, sides[1].Name)
		} else {
			a.item(cite, "On record for %s and not for %s (%d): %s.", sides[0].Name, sides[1].Name, len(own), plain.Some(names, 40))
		}
	}
	if graph.IsCatalogued(x.Key) && graph.IsCatalogued(y.Key) {
		a.Paragraph("To see them all side by side in ATT&CK Navigator, run `assay graph export navigator " + x.Key + " " + y.Key + "`.")
	}
}

// techniques returns each that a threat uses, once.
func (p *profile) techniques() (used []link) {
	for _, l := range p.linksOf(graph.Technique) {
		if l.Relation == graph.Uses && !slices.ContainsFunc(used, l.isLike) {
			used = append(used, l)
		}
	}
	return used
}
