package bom

import "slices"

// Graph answers how each component of a document is pulled in.
type Graph struct {
	doc     *Document
	parents [][]int
	// children is shifted by one, to make room for Root.
	children [][]Edge
	// via is the previous step on a shortest path from the top, and direct is
	// that path's first component.
	via, direct []int
	production  []bool
}

const unreached = -2

// NewGraph indexes a document's edges, in time linear in their number.
func NewGraph(doc *Document) *Graph {
	n := len(doc.Components)
	g := &Graph{
		doc: doc, parents: make([][]int, n), direct: make([]int, n),
		via: slices.Repeat([]int{unreached}, n), production: make([]bool, n),
	}
	children := make([][]Edge, n+1)
	for _, e := range doc.Edges {
		children[e.From+1] = append(children[e.From+1], e)
		g.parents[e.To] = append(g.parents[e.To], e.From)
	}
	for i, parents := range g.parents {
		if len(parents) == 0 {
			g.parents[i] = []int{Root}
			children[0] = append(children[0], Edge{From: Root, To: i})
		}
	}
	// Production paths are walked first, so that they are the ones shown.
	g.children = children
	g.walk(true)
	g.walk(false)
	return g
}

func (g *Graph) walk(productionOnly bool) {
	seen := make([]bool, len(g.via))
	for queue := []int{Root}; len(queue) > 0; queue = queue[1:] {
		from := queue[0]
		for _, e := range g.children[from+1] {
			if seen[e.To] || productionOnly && (e.Dev || g.doc.Components[e.To].Dev) {
				continue
			}
			seen[e.To] = true
			queue = append(queue, e.To)
			if g.via[e.To] != unreached {
				continue
			}
			g.via[e.To], g.direct[e.To], g.production[e.To] = from, e.To, productionOnly
			if from != Root && !g.doc.Components[from].Grouping {
				g.direct[e.To] = g.direct[from]
			}
		}
	}
}

// IsDev reports whether only development needs a component: the file says so,
// or every path to it leads through something that only development needs.
func (g *Graph) IsDev(i int) bool {
	c := &g.doc.Components[i]
	return c.Dev || !c.Ships && g.via[i] != unreached && !g.production[i]
}

// Paths returns up to limit dependency paths to a component, one for each
// parent, from the direct dependency down to the component itself.
func (g *Graph) Paths(i, limit int) [][]string {
	var paths [][]string
	var used []int
	for _, parent := range append([]int{g.via[i]}, g.parents[i]...) {
		if len(paths) < limit && parent != unreached && !slices.Contains(used, parent) {
			used = append(used, parent)
			paths = append(paths, g.path(parent, i))
		}
	}
	return paths
}

// maxPathLength keeps a chain of any length from making output quadratic.
const maxPathLength = 12

func (g *Graph) path(parent, i int) []string {
	path := []string{g.doc.Components[i].Label()}
	for at := parent; at >= 0; at = g.via[at] {
		if len(path) == maxPathLength && g.direct[at] != at {
			path = append(path, "...", g.doc.Components[g.direct[at]].Label())
			break
		}
		if !g.doc.Components[at].Grouping {
			path = append(path, g.doc.Components[at].Label())
		}
	}
	slices.Reverse(path)
	return path
}

// Below marks the components that any of some others pull in.
func (g *Graph) Below(tops []int) []bool { return g.reach(tops, nil) }

// ReachedAvoiding marks the components that have a path from the top which
// passes through none of some others.
func (g *Graph) ReachedAvoiding(avoided []int) []bool {
	blocked := map[int]bool{}
	for _, i := range avoided {
		blocked[i] = true
	}
	return g.reach([]int{Root}, blocked)
}

func (g *Graph) reach(starts []int, blocked map[int]bool) []bool {
	reached := make([]bool, len(g.via))
	for queue := slices.Clone(starts); len(queue) > 0; queue = queue[1:] {
		for _, e := range g.children[queue[0]+1] {
			if !reached[e.To] && !blocked[queue[0]] {
				reached[e.To], queue = true, append(queue, e.To)
			}
		}
	}
	return reached
}
