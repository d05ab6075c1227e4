// Package threat joins all that Assay knows into one graph: the sources'
// entities and claims, indicators, reports, and the user's own assets.
package threat

import (
	"iter"
	"maps"
	"slices"
	"sort"
	"unsafe"

	"assay.example/assay/internal/db"
	"assay.example/assay/internal/derived"
	"assay.example/assay/internal/intel/graph"
	"assay.example/assay/internal/intel/tlp"
)

// Node is a number that means something only in one [Graph].
type Node uint32

// Edge is such a number too.
type Edge uint32

// Kinds lists what a node can be. Nodes are numbered in this order, so that a node's neighbours of one kind lie side by side.
var Kinds = []graph.Kind{
	graph.Actor, graph.Campaign, graph.Malware, graph.Tool, graph.Threat, graph.Technique, graph.Vulnerability, graph.Software, graph.Asset, graph.Sector,
	graph.Tactic, graph.Mitigation, graph.Detection, graph.Report, graph.Indicator, graph.Infrastructure, graph.Identity, graph.Location,
}

// The relations that the joined graph adds to those of package graph.
const (
	// Runs leads from an actor to a campaign.
	Runs = "runs"
	// Enables leads from a vulnerability to what an attacker can do once it is exploited.
	Enables     = "enables"
	Affects     = "affects"
	InstalledOn = "installed-on"
	InSector    = "in-sector"
	Indicates   = "indicates"
	// A report Lists indicators, Mentions entities, and IsAbout the few that it dwells on.
	Lists    = "lists"
	Mentions = "mentions"
	IsAbout  = "is-about"
)

// Graph is read-only, and safe for concurrent use. It is a [derived.Layout].
type Graph struct {
	keys           derived.Dictionary
	names, details derived.Lists[uint8]
	kindEnds       []uint32
	markings       []uint8
	// folded holds the keys of counterparts and of revoked entities, and foldedInto their nodes.
	folded     derived.Dictionary
	foldedInto []uint32
	// users counts the actors that use each node, and then those that use anything.
	users []uint32
	ranks []float32

	// Edges are in the order of their two ends, and then the surest first.
	from, to, outEnds []uint32
	in                derived.Lists[uint32]
	// relations and sources are numbers in words.
	relations, sources []uint32
	words              derived.Lists[uint8]
	confidences, flags []uint8
	// costs is what each edge takes from a path's score.
	costs []int32
	// days holds three for each edge: first seen, last seen, and the date of the record.
	days  []int32
	notes derived.Lists[uint8]

	caveats derived.Lists[uint8]
	// NamesVersion is for whoever stores the graph: it stands for the sources that give the threats their names.
	NamesVersion []uint8
}

// Rules is part of a stored graph's version. Raise it with any change to what is built.
const Rules = "2"

// Caveats say where the lack of a path to an asset does not mean that there is none.
func (g *Graph) Caveats() (caveats []string) {
	for i := range g.caveats.Ends {
		caveats = append(caveats, string(g.caveats.At(i)))
	}
	return caveats
}

// LayOut implements [derived.Layout].
func (g *Graph) LayOut(c *derived.Codec) {
	for _, part := range []derived.Layout{&g.keys, &g.names, &g.details, &g.folded, &g.in, &g.words, &g.notes, &g.caveats} {
		part.LayOut(c)
	}
	for _, numbers := range []*[]uint32{&g.kindEnds, &g.foldedInto, &g.users, &g.from, &g.to, &g.outEnds, &g.relations, &g.sources} {
		derived.Array(c, numbers)
	}
	derived.Array(c, &g.NamesVersion)
	derived.Array(c, &g.markings)
	derived.Array(c, &g.ranks)
	derived.Array(c, &g.confidences)
	derived.Array(c, &g.flags)
	derived.Array(c, &g.costs)
	derived.Array(c, &g.days)
}

// Size returns the number of nodes and of edges.
func (g *Graph) Size() (nodes, edges int) { return len(g.outEnds), len(g.from) }

// Find returns the node with a key, or the one that took its place.
func (g *Graph) Find(key string) (Node, bool) {
	if at, found := g.folded.Find(key); found {
		return Node(g.foldedInto[at]), true
	}
	at, found := g.keys.Find(key)
	return Node(at), found
}

// Span is the nodes of one kind, or of several that follow each other in [Kinds].
type Span struct{ Start, End Node }

// Of returns the nodes from the first of some kinds to the last.
func (g *Graph) Of(kinds ...graph.Kind) Span {
	start, _ := derived.Span(g.kindEnds, slices.Index(Kinds, kinds[0]))
	return Span{Node(start), Node(g.kindEnds[slices.Index(Kinds, kinds[len(kinds)-1])])}
}

// All returns every node.
func (g *Graph) All() Span { return Span{0, Node(len(g.outEnds))} }

// Has reports whether a node is in the span.
func (s Span) Has(n Node) bool { return n >= s.Start && n < s.End }

// Nodes yields each.
func (s Span) Nodes(yield func(Node) bool) {
	for n := s.Start; n < s.End && yield(n); {
		n++
	}
}

// Kind returns what a node is.
func (g *Graph) Kind(n Node) graph.Kind {
	return Kinds[slices.IndexFunc(g.kindEnds, func(end uint32) bool { return uint32(n) < end })]
}

// Ref names a node in a result.
type Ref struct {
	ID   string     `json:"id"`
	Kind graph.Kind `json:"kind"`
	Name string     `json:"name"`
	// TLP is the node's own marking, which holds for its name too.
	TLP tlp.Level `json:"tlp,omitempty"`
}

// Ref returns a node's id and name.
func (g *Graph) Ref(n Node) Ref {
	return Ref{string(g.keys.At(int(n))), g.Kind(n), string(g.names.At(int(n))), levels[g.markings[n]]}
}

// Entity returns what the sources say of a node itself. A description is cut short.
func (g *Graph) Entity(n Node) (e graph.Entity) {
	if detail := g.details.At(int(n)); len(detail) > 0 {
		_ = db.FromJSON(&e).Scan(string(detail)) // the builder wrote it
	}
	ref := g.Ref(n)
	e.Key, e.Kind, e.Name = ref.ID, ref.Kind, ref.Name
	return e
}

// Users counts the actors that use a technique or software.
func (g *Graph) Users(n Node) int { return int(g.users[n]) }

// IsCommon reports whether so many actors use something that it joins none of them.
func (g *Graph) IsCommon(n Node) bool {
	return graph.IsCommon(g.Users(n), int(g.users[len(g.users)-1]))
}

// Rank is a node's PageRank among the threats: actors, campaigns, what they use and what they exploit.
func (g *Graph) Rank(n Node) float64 { return float64(g.ranks[n]) }

// Ends returns an edge's subject and object.
func (g *Graph) Ends(e Edge) (from, to Node) { return Node(g.from[e]), Node(g.to[e]) }

// Is reports whether an edge is of a relation. Every edge is of the empty one.
func (g *Graph) Is(e Edge, relation string) bool {
	word := g.words.At(int(g.relations[e]))
	return relation == "" || unsafe.String(unsafe.SliceData(word), len(word)) == relation
}

// Out yields the nodes in a span that a node has a relation to, each once and with its surest edge.
func (g *Graph) Out(n Node, relation string, s Span) iter.Seq2[Node, Edge] {
	return func(yield func(Node, Edge) bool) {
		first, end := g.towards(n, s)
		for e, last := first, s.End; e < end; e++ {
			if other := Node(g.to[e]); other != last && g.Is(e, relation) {
				if last = other; !yield(other, e) {
					return
				}
			}
		}
	}
}

// towards returns the run of edges from a node into a span.
func (g *Graph) towards(n Node, s Span) (first, end Edge) {
	start, stop := derived.Span(g.outEnds, int(n))
	skipped, _ := slices.BinarySearch(g.to[start:stop], uint32(s.Start))
	within, _ := slices.BinarySearch(g.to[start+skipped:stop], uint32(s.End))
	return Edge(start + skipped), Edge(start + skipped + within)
}

// In is [Graph.Out] for the nodes that have a relation to this one.
func (g *Graph) In(n Node, relation string, s Span) iter.Seq2[Node, Edge] {
	return func(yield func(Node, Edge) bool) {
		edges, last := g.in.At(int(n)), s.End
		for _, e := range edges[sort.Search(len(edges), func(i int) bool { return Node(g.from[edges[i]]) >= s.Start }):] {
			if other := Node(g.from[e]); other >= s.End {
				return
			} else if other != last && g.Is(Edge(e), relation) {
				if last = other; !yield(other, Edge(e)) {
					return
				}
			}
		}
	}
}

// Between returns every source's edges from one node to another, the surest first.
func (g *Graph) Between(from, to Node) (edges []Edge) {
	for e, end := g.towards(from, Span{to, to + 1}); e < end; e++ {
		edges = append(edges, e)
	}
	return edges
}

// WithCampaigns returns a node and, if it is an actor, its campaigns, whose deeds count as its own.
func (g *Graph) WithCampaigns(n Node) []Node {
	all := []Node{n}
	for campaign := range g.Out(n, Runs, g.Of(graph.Campaign)) {
		all = append(all, campaign)
	}
	return all
}

// Deeds is [Graph.Out] for an actor together with its campaigns.
func (g *Graph) Deeds(n Node, relation string, s Span) map[Node]Edge {
	deeds := map[Node]Edge{}
	for _, doer := range g.WithCampaigns(n) {
		for other, e := range g.Out(doer, relation, s) {
			if known, ok := deeds[other]; !ok || g.confidences[e] > g.confidences[known] {
				deeds[other] = e
			}
		}
	}
	return deeds
}

// Exploited returns the flaws that a threat exploits: by itself, in a campaign, or with software that few others use.
func (g *Graph) Exploited(n Node) map[Node]Edge {
	flaws := map[Node]Edge{}
	for _, software := range slices.Sorted(maps.Keys(g.Deeds(n, graph.Uses, g.Of(graph.Malware, graph.Tool)))) {
		if !g.IsCommon(software) {
			maps.Insert(flaws, g.Out(software, graph.Exploits, g.Of(graph.Vulnerability)))
		}
	}
	maps.Copy(flaws, g.Deeds(n, graph.Exploits, g.Of(graph.Vulnerability)))
	return flaws
}

// Doers returns the actors that have a relation to a node, by themselves or in a campaign.
func (g *Graph) Doers(n Node, relation string) map[Node]Edge {
	actors, doers := g.Of(graph.Actor), map[Node]Edge{}
	for campaign, e := range g.In(n, relation, g.Of(graph.Campaign)) {
		for actor := range g.In(campaign, Runs, actors) {
			doers[actor] = e
		}
	}
	maps.Insert(doers, g.In(n, relation, actors))
	return doers
}
