package agent

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"assay.example/assay/internal/feed"
	"assay.example/assay/internal/intel/attack"
	"assay.example/assay/internal/intel/graph"
	"assay.example/assay/internal/plain"
	"assay.example/assay/internal/toolset"
	"assay.example/assay/internal/vuln"
)

// actorTemplate also takes a name that is unknown, where the question treats it as an actor's.
var actorTemplate = template{
	name: "threat_actor_profile",
	applies: func(q *question) bool {
		s := q.subjects[0]
		return s.is(graph.Actor) || s.kinds == nil && (slices.Contains(q.wants, graph.Tool) || slices.Contains(q.wants, graph.Actor))
	},
	plan:  planEntities,
	write: writeEntities,
}

var entityTemplate = template{name: "general", applies: func(*question) bool { return true }, plan: planEntities, write: writeEntities}

// Actors and software can be so many that they would crowd the rest off a page.
var neighbourGroups = [][]string{
	{"technique", "tactic", "mitigation", "detection", "weakness", "attack-pattern"},
	{"actor", "campaign", "vulnerability"},
	{"malware", "tool"},
}

func planEntities(q *question) (lookups []lookup) {
	for _, s := range q.subjects {
		if s.kinds == nil {
			lookups = append(lookups, graphLookup(plain.Shorten(s.name, 200)))
			continue
		}
		for _, kinds := range neighbourGroups {
			lookups = append(lookups, graphLookup(s.name, kinds...))
		}
	}
	return lookups
}

// findings is all the evidence on one subject.
type findings struct {
	name string
	// first is the result that has the entities, and cite its citation.
	first *toolset.GraphResult
	cite  string
	links []link
	// cut is set if some neighbours did not fit a page.
	cut bool
}

type link struct {
	graph.Neighbour
	cite string
}

func (a *answer) bySubject() (all []*findings) {
	for _, l := range a.lookups {
		in, _ := l.input.(toolset.GraphInput)
		result, ofGraph := l.value.(*toolset.GraphResult)
		if !ofGraph {
			continue
		}
		if len(all) == 0 || all[len(all)-1].name != in.Name {
			all = append(all, &findings{name: in.Name, first: result, cite: l.cite})
		}
		f := all[len(all)-1]
		f.cut = f.cut || result.NextCursor != ""
		for _, n := range result.Neighbours {
			f.links = append(f.links, link{n, l.cite})
		}
	}
	return all
}

func writeEntities(a *answer) {
	if a.negates {
		a.Paragraph("The sources record what was seen, never what was not, so this gives what is on record.")
	}
	for _, f := range a.bySubject() {
		if a.writeAbsence(f) {
			continue
		}
		if entities := f.first.Entities; len(entities) > 1 {
			names := make([]string, len(entities))
			for i, e := range entities {
				names[i] = fmt.Sprintf("%s (%s %s)", e.Name, e.Kind, e.Key)
			}
			a.say(f.cite, "%q names %d entities, which the sources keep apart: %s.", f.name, len(entities), strings.Join(names, ", "))
		}
		for _, e := range f.first.Entities {
			a.writeEntity(f, e)
		}
	}
}

// say writes a paragraph of untrusted text, with its citation.
func (a *answer) say(cite, format string, args ...any) {
	a.Paragraph(plain.Markdown(fmt.Sprintf(format, args...)) + " " + cite)
}

// writeAbsence reports whether nothing has the name, and says so.
func (a *answer) writeAbsence(f *findings) bool {
	if len(f.first.Entities) > 0 {
		return false
	}
	at := slices.IndexFunc(f.first.Coverage, func(c feed.Coverage) bool { return c.Feed == attack.Matrices.Name })
	if c := f.first.Coverage[at]; !c.Current() {
		a.decision = string(vuln.Unknown)
		a.say(f.cite, "No evidence on %q could be looked up: %s.", f.name, c.Problem())
		return true
	}
	similar := " Assay answers about a named actor, campaign, tool or technique, a CVE by its id, or a product with its version."
	if f.first.Similar != nil {
		similar = " Names that start the same way: " + strings.Join(f.first.Similar, ", ") + "."
	}
	a.say(f.cite, "No evidence: nothing in ATT&CK, CAPEC or CWE is called %q.%s", f.name, similar)
	return true
}

func (a *answer) writeEntity(f *findings, e graph.Found) {
	a.Heading(2, fmt.Sprintf("%s (%s %s)", e.Name, e.Kind, e.Key))
	switch {
	case e.Replaces != "":
		a.say(f.cite, "%s was revoked, and %s replaces it.", e.Replaces, e.Key)
	case e.Retired != "":
		a.say(f.cite, "This %s is %s, and no longer maintained.", e.Kind, e.Retired)
	case e.MatchedAs != "":
		a.say(f.cite, "%s is another name for %s.", e.MatchedAs, e.Name)
	}
	asked, rest := sectionsOf(e, f.links, a.wants)
	for _, s := range asked {
		a.writeSection(s, true, f.cite)
	}
	if len(asked) > 0 {
		a.Heading(3, "Background")
	}
	summary, _, _ := strings.Cut(e.Description, "\n")
	a.say(f.cite, "%s", cmp.Or(plain.Shorten(summary, 700), "The source gives no description."))
	if len(e.Aliases) > 0 {
		a.say(f.cite, "Also known as %s.", strings.Join(e.Aliases, ", "))
	}
	for _, s := range rest {
		a.writeSection(s, false, f.cite)
	}
	if f.cut {
		a.say(f.cite, "There are more links than one look-up returns; graph_query pages through them all.")
	}
}
