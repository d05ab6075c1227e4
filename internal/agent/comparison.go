package agent

import (
	"slices"

	"assay.example/assay/internal/intel/graph"
	"assay.example/assay/internal/plain"
)

const campaignsRole = "campaigns"

func (q *question) compares() bool {
	return q.has("compare", "compared", "comparing", "comparison", "differ", "differs", "different", "difference", "differences", "versus", "vs")
}

// compared returns the two threats that a question sets side by side, if it does. Of namesakes, each is the best known.
func (a *answer) compared() (sides []*profile) {
	if !a.compares() {
		return nil
	}
	for _, f := range a.bySubject() {
		profiles := f.profiles()
		if at := slices.IndexFunc(profiles, func(p *profile) bool { return p.uses(graph.Technique) != nil }); at >= 0 {
			sides = append(sides, profiles[at])
		}
	}
	if len(sides) != 2 || sides[0].Key == sides[1].Key {
		return nil
	}
	return sides
}

// planCampaigns looks up what the two did in their campaigns, which counts as their own, as in a Navigator layer.
func planCampaigns(a *answer) (lookups []lookup) {
	for _, p := range a.compared() {
		for _, key := range p.campaigns() {
			l := graphLookup(key, "technique", "malware", "tool")
			l.role = campaignsRole
			lookups = append(lookups, l)
		}
	}
	return lookups
}

func (p *profile) campaigns() (keys []string) {
	for _, l := range p.linksOf(graph.Campaign) {
		if p.Kind == graph.Actor && l.Relation == "attributed-to" && !slices.Contains(keys, l.Key) {
			keys = append(keys, l.Key)
		}
	}
	return keys
}

// uses returns each thing of some kinds that a threat uses, once.
func (p *profile) uses(kinds ...graph.Kind) (used []link) {
	for _, l := range p.links {
		if slices.Contains(kinds, l.Kind) && l.Relation == graph.Uses && l.Direction == "out" && !slices.ContainsFunc(used, l.isLike) {
			used = append(used, l)
		}
	}
	return used
}

// writeComparison sorts the techniques and the software of two threats by whom they are on record for.
func (a *answer) writeComparison(sides []*profile) {
	x, y, campaigns := sides[0], sides[1], a.findingsOf(campaignsRole)
	cite := x.cite + " " + y.cite
	if slices.ContainsFunc(slices.Concat(a.bySubject(), campaigns), func(f *findings) bool { return f.cut }) {
		a.say(cite, "They have too many links to be set side by side here.")
		return
	}
	for _, f := range campaigns {
		cite += " " + f.cite
		for _, p := range sides {
			if slices.Contains(p.campaigns(), f.name) {
				p.links = append(p.links, f.links...)
			}
		}
	}
	write := func(what string, kinds ...graph.Kind) {
		if ofX, ofY := x.uses(kinds...), y.uses(kinds...); ofX != nil || ofY != nil {
			a.Heading(3, "Their "+what+" side by side, campaigns included")
			a.listUsed(cite, "On record for both", ofX, ofY, true)
			a.listUsed(cite, "On record for "+x.Name+" and not for "+y.Name, ofX, ofY, false)
			a.listUsed(cite, "On record for "+y.Name+" and not for "+x.Name, ofY, ofX, false)
		}
	}
	techniques, software := slices.Contains(a.wants, graph.Technique), slices.Contains(a.wants, graph.Malware) || slices.Contains(a.wants, graph.Tool)
	if software || !techniques {
		write("software", graph.Malware, graph.Tool)
	}
	if techniques || !software {
		if write("techniques", graph.Technique); graph.IsCatalogued(x.Key) && graph.IsCatalogued(y.Key) {
			a.Paragraph("To see them all in ATT&CK Navigator, run `assay graph export navigator " + x.Key + " " + y.Key + "`.")
		}
	}
}

// listUsed lists those of one side's links that the other shares, or those that it does not.
func (a *answer) listUsed(cite, title string, own, others []link, shared bool) {
	const shown = 25
	var names []string
	for _, l := range own {
		if slices.ContainsFunc(others, l.isLike) == shared {
			names = append(names, l.label())
		}
	}
	if names == nil {
		a.item(cite, "%s: none.", title)
	} else {
		a.item(cite, "%s (%d): %s.", title, len(names), plain.Some(names, shown))
	}
}
