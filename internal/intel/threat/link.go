package threat

import (
	"fmt"
	"strings"
	"time"

	"assay.example/assay/internal/db"
	"assay.example/assay/internal/intel/graph"
	"assay.example/assay/internal/intel/tlp"
	"assay.example/assay/internal/inventory"
	"assay.example/assay/observable"
)

// Link is an edge in a result.
type Link struct {
	From     Ref    `json:"from"`
	Relation string `json:"relation"`
	To       Ref    `json:"to"`
	Basis
}

// Basis is what an edge rests on.
type Basis struct {
	Source string `json:"source"`
	// Confidence is from 0 to 100. It is Assumed, by the kind of source, unless that states one.
	Confidence int  `json:"confidence"`
	Assumed    bool `json:"confidence_assumed,omitzero"`
	// Derived is set if Assay drew the edge from the sentence in Text.
	Derived   bool      `json:"derived,omitzero"`
	FirstSeen time.Time `json:"first_seen,omitzero"`
	LastSeen  time.Time `json:"last_seen,omitzero"`
	// Dated is the day of the source's record.
	Dated time.Time `json:"dated,omitzero"`
	TLP   tlp.Level `json:"tlp,omitempty"`
	Note
}

// Note is the part of a basis that few edges have.
type Note struct {
	Text string `json:"text,omitempty"`
	// StatedOf is the source's own name for an end, where that is a counterpart of the node.
	StatedOf string `json:"stated_of,omitempty"`
	// Report is the id of the one that says so, and Technique that of the procedure.
	Report    string `json:"report,omitempty"`
	Technique string `json:"technique,omitempty"`
	// Finding is set from a vulnerability to software on an asset.
	Finding *inventory.Finding `json:"finding,omitempty"`
}

const (
	assumedFlag = 1 << iota
	derivedFlag
	levelShift = iota
)

var levels = []tlp.Level{"", tlp.Green, tlp.Amber, tlp.AmberStrict, tlp.Red}

const secondsInDay = 24 * 60 * 60

func dayOf(t time.Time) int32 { return int32(max(t.Unix(), 0) / secondsInDay) }

func timeOf(day int32) time.Time {
	if day == 0 {
		return time.Time{}
	}
	return time.Unix(int64(day)*secondsInDay, 0).UTC()
}

// Basis returns what an edge rests on.
func (g *Graph) Basis(e Edge) Basis {
	b := Basis{
		Source: g.Source(e), Confidence: int(g.confidences[e]), Assumed: g.flags[e]&assumedFlag != 0, Derived: g.flags[e]&derivedFlag != 0,
		FirstSeen: timeOf(g.days[3*e]), LastSeen: timeOf(g.days[3*e+1]), Dated: timeOf(g.days[3*e+2]), TLP: g.TLP(e),
	}
	if note := g.notes.At(int(e)); len(note) > 0 {
		_ = db.FromJSON(&b.Note).Scan(string(note)) // the builder wrote it
	}
	return b
}

// Source returns the name of the one that an edge comes from.
func (g *Graph) Source(e Edge) string { return string(g.words.At(int(g.sources[e]))) }

// TLP is the strictest marking of an edge and its ends. Clear is none.
func (g *Graph) TLP(e Edge) tlp.Level { return levels[g.flags[e]>>levelShift] }

// Marking is the strictest of a level and some edges', for a result that tells of them in words of its own.
func (g *Graph) Marking(level tlp.Level, edges map[Node]Edge) tlp.Level {
	for _, e := range edges {
		if g.TLP(e).Exceeds(level) {
			level = g.TLP(e)
		}
	}
	return level
}

// Link returns an edge with its ends.
func (g *Graph) Link(e Edge) Link {
	from, to := g.Ends(e)
	return Link{g.Ref(from), string(g.words.At(int(g.relations[e]))), g.Ref(to), g.Basis(e)}
}

// Label is a node's name for people: with its id if that is how they know it, and defanged.
func (r Ref) Label() string {
	switch {
	case r.Kind == graph.Indicator || r.Kind == graph.Report:
		return observable.DefangText(r.Name)
	case (r.Kind == graph.Technique || r.Kind == graph.Mitigation || r.Kind == graph.Detection) && graph.IsCatalogued(r.ID):
		return r.ID + " " + r.Name
	}
	return r.Name
}

// Labels returns that of each.
func Labels(refs []Ref) []string {
	all := make([]string, len(refs))
	for i, r := range refs {
		all[i] = r.Label()
	}
	return all
}

// Verb is the relation in words.
func (l Link) Verb() string { return strings.ReplaceAll(l.Relation, "-", " ") }

// String states the link, without its basis.
func (l Link) String() string { return l.From.Label() + " " + l.Verb() + " " + l.To.Label() }

// Credit names the source, and says how far to trust it.
func (b Basis) Credit() string {
	facts := []string{strings.TrimSpace(graph.SourceTitle(b.Source) + " " + b.Report)}
	if b.StatedOf != "" {
		facts = append(facts, "as "+b.StatedOf)
	}
	if b.Derived {
		facts = append(facts, "drawn from text")
	}
	if facts = append(facts, fmt.Sprint("confidence ", b.Confidence)); !b.Dated.IsZero() {
		facts = append(facts, b.Dated.Format(time.DateOnly))
	}
	if b.TLP != "" {
		facts = append(facts, b.TLP.Label())
	}
	return strings.Join(facts, ", ")
}

// Sentence states the link with its basis.
func (l Link) Sentence() string {
	if l.Text == "" {
		return l.String() + " " + l.Account() + "."
	}
	return l.String() + ": " + l.Account() + "."
}

// Account is the credit, and the source's words if there are any.
func (b Basis) Account() string {
	if b.Text == "" {
		return "(" + b.Credit() + ")"
	}
	return "“" + observable.DefangText(b.Text) + "” (" + b.Credit() + ")"
}
