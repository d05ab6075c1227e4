package agent

import (
	"slices"
	"strings"

	"assay.example/assay/internal/intel/graph"
	"assay.example/assay/internal/plain"
)

// correlationTemplate answers whether and how two entities are linked.
var correlationTemplate = template{
	name: "correlation",
	applies: func(q *question) bool {
		relates := func(word string) bool { return strings.Contains(strings.ToLower(q.text), word) }
		return len(q.subjects) == 2 && q.subjects[0].kinds != nil &&
			(slices.ContainsFunc([]string{"connect", "relat", "link", "common", "overlap", "share", "compare", "same"}, relates) ||
				!slices.Equal(q.subjects[0].kinds, q.subjects[1].kinds) && (q.subjects[1].kinds != nil || relates(" use")))
	},
	plan:  planEntities,
	write: writeCorrelation,
}

func writeCorrelation(a *answer) {
	subjects := a.bySubject()
	left, right := subjects[0], subjects[1]
	a.Heading(2, left.name+" and "+right.name)
	if len(right.first.Entities) == 0 {
		a.say(left.cite+" "+right.cite, "No direct link between %s and %s is on record.", left.name, right.name)
		a.writeAbsence(right)
		return
	}
	for _, x := range left.first.Entities {
		for _, y := range right.first.Entities {
			a.writePair(left, right, x, y)
		}
	}
}

func (a *answer) writePair(left, right *findings, x, y graph.Found) {
	both := left.cite + " " + right.cite
	if x.Key == y.Key {
		a.say(both, "%s and %s are names for the same %s, %s (%s).", left.name, right.name, x.Kind, x.Name, x.Key)
		return
	}
	// Either side's page may have been cut before it reached the other.
	links := slices.Concat(left.links, right.links)
	if at := slices.IndexFunc(links, func(l link) bool { return l.Of == x.Key && l.Key == y.Key || l.Of == y.Key && l.Key == x.Key }); at >= 0 {
		l := links[at]
		if (l.Of == x.Key) != (l.Direction == "out") {
			x, y = y, x
		}
		a.say(l.cite, "A direct link is on record: %s (%s) %s %s (%s). %s", x.Name, x.Key, strings.ReplaceAll(l.Relation, "-", " "), y.Name, y.Key, l.Description)
		return
	}
	a.say(both, "No direct link between %s (%s) and %s (%s) is on record.", x.Name, x.Key, y.Name, y.Key)
	_, sections := sectionsOf(x, left.links, nil)
	shared := false
	for _, s := range sections {
		var names []string
		cite := ""
		for _, l := range s.links {
			if at := slices.IndexFunc(right.links, func(r link) bool { return r.Of == y.Key && r.Key == l.Key }); at >= 0 {
				names, cite = append(names, l.Name), l.cite+" "+right.links[at].cite
			}
		}
		if names != nil {
			a.Item("**" + s.title + " in common (" + plain.Number(len(names)) + "):** " + plain.Markdown(plain.Some(names, 15)) + ". " + cite)
			shared = true
		}
	}
	if shared {
		a.Paragraph("Widely used tools and techniques are shared by unrelated groups, so these alone show no connection.")
	}
}
