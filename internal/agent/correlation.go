package agent

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"assay.example/assay/internal/intel/graph"
	"assay.example/assay/internal/plain"
	"assay.example/assay/internal/toolset"
)

// correlationTemplate answers whether and how two entities are linked.
var correlationTemplate = template{
	name: "correlation",
	applies: func(q *question) bool {
		relates := func(word string) bool { return strings.Contains(strings.ToLower(q.text), word) }
		yesOrNo := slices.Contains([]string{"does", "do", "did", "is", "are", "was", "has", "have"}, strings.ToLower(strings.Fields(q.text)[0]))
		return len(q.subjects) == 2 && (q.subjects[0].kinds != nil || q.subjects[1].kinds != nil) &&
			(yesOrNo || q.compares() || q.subjects[0].is(graph.Tactic) || q.subjects[1].is(graph.Tactic) ||
				slices.ContainsFunc([]string{"connect", "relat", "link", "common", "overlap", "share", "same", "how does"}, relates))
	},
	plan: func(q *question) []lookup {
		lookups := planEntities(q)
		for _, s := range q.subjects {
			lookups = append(lookups, newestReports(s.name, 100))
		}
		return lookups
	},
	follow: []func(*answer) []lookup{planCampaigns},
	write:  writeCorrelation,
}

// strength is how much a chain of evidence shows.
type strength int

const (
	none strength = iota
	weak
	moderate
	strong
)

func (s strength) String() string { return []string{"none", "weak", "moderate", "strong"}[s] }

// chain is one way in which the evidence joins two things.
type chain struct {
	strength
	text, cite string
	// direct is set if a source states the link itself.
	direct bool
}

func writeCorrelation(a *answer) {
	subjects := a.bySubject()
	left, right := subjects[0], subjects[len(subjects)-1]
	a.Heading(2, left.name+" and "+right.name)
	both := left.cite + " " + right.cite
	if a.writeAbsence(left) || a.writeAbsence(right) {
		a.say(both, "So no direct link between %s and %s can be shown, or ruled out.", left.name, right.name)
		return
	}
	var chains, common []chain
	for _, x := range left.profiles() {
		for _, y := range right.profiles() {
			if a.writeTechniquesUnder(x, y) || a.writeTechniquesUnder(y, x) {
				return
			}
			chains = append(chains, joins(x, y, left.name, right.name)...)
			common = append(common, inCommon(x, y)...)
		}
	}
	chains = append(chains, a.sharedReports()...)
	slices.SortStableFunc(chains, func(x, y chain) int { return cmp.Compare(y.strength, x.strength) })
	best := append(chains, chain{})[0]
	if slices.ContainsFunc(chains, func(c chain) bool { return c.direct }) {
		a.field(both, "Strength", fmt.Sprintf("%s. A direct link is on record.", best.strength))
		common = nil
	} else {
		a.field(both, "Strength", fmt.Sprintf("%s. No direct link between %s and %s is on record.", best.strength, titles(left), titles(right)))
	}
	if chains != nil {
		a.Heading(3, "Chain of evidence")
	}
	for _, c := range slices.Compact(chains) {
		a.item(c.cite, "%s%s: %s", strings.ToUpper(c.String()[:1]), c.String()[1:], c.text)
	}
	// A comparison lists what they share too.
	if sides := a.compared(); sides != nil {
		a.writeComparison(sides)
		return
	}
	if common != nil {
		a.Heading(3, "Shared, but no connection")
		a.Paragraph("Many unrelated groups use these, so they count for nothing.")
	}
	for _, c := range common {
		a.item(c.cite, "%s", c.text)
	}
}

func titles(f *findings) string {
	var all []string
	for _, p := range f.profiles() {
		all = append(all, p.title())
	}
	return strings.Join(all, " or ")
}

// writeTechniquesUnder reports whether a user has techniques that belong to a
// tactic or a parent technique, and lists them.
func (a *answer) writeTechniquesUnder(user, parent *profile) bool {
	if parent.Kind != graph.Tactic && parent.Kind != graph.Technique || stated(user, parent) != nil {
		return false
	}
	s := section{kind: graph.Technique, title: plain.Markdown(user.Name + "'s techniques under " + parent.Name)}
	for _, l := range user.linksOf(graph.Technique) {
		if l.Relation == graph.Uses && slices.ContainsFunc(parent.links, func(p link) bool { return p.Key == l.Key && p.Direction == "in" }) {
			s.links = append(s.links, l)
		}
	}
	if s.links != nil {
		a.writeSection(s, true, "")
	}
	return s.links != nil
}

// sharedReports finds the stored reports that mention both subjects.
func (a *answer) sharedReports() []chain {
	lists := results[*toolset.ReportsResult](a, "")
	if len(lists) < 2 {
		return nil
	}
	var titles []string
	for _, r := range lists[0].result.Reports {
		if slices.ContainsFunc(lists[1].result.Reports, func(other toolset.ListedReport) bool { return other.ID == r.ID }) {
			titles = append(titles, describeReport(r.Report))
		}
	}
	if titles == nil {
		return nil
	}
	text := fmt.Sprintf("both are mentioned in %s, which may only name them side by side: %s.", plain.Count(len(titles), "report"), plain.Some(titles, 3))
	return []chain{{strength: weak, text: text, cite: lists[0].cite + " " + lists[1].cite}}
}
