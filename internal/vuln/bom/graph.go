package bom

import "slices"

// Graph answers how each component of a document is pulled in.
type Graph struct {
	doc     *Document
	parents [][]int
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
	children := make([][]Edge, n+1) // shifted by one to make room for Root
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
	g.walk(children, true)
	g.walk(children, false)
	return g
}

func (g *Graph) walk(children [][]Edge, productionOnly bool) {
	seen := make([]bool, len(g.via))
	for queue := []int{Root}; len(queue) > 0; queue = queue[1:] {
		from := queue[0]
		for _, e := range children[from+1] {
			if seen[e.To] || productionOnly && e.Dev {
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
// or every path to it takes a development edge.
func (g *Graph) IsDev(i int) bool {
	return g.doc.Components[i].Dev || g.via[i] != unreached && !g.production[i]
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

// Ancestors returns everything that pulls a component in, [Root] included.
func (g *Graph) Ancestors(i int) []int {
	found, seen := []int{Root, i}, map[int]bool{Root: true, i: true}
	for next := 1; next < len(found); next++ {
		for _, parent := range g.parents[found[next]] {
			if !seen[parent] {
				found, seen[parent] = append(found, parent), true
			}
		}
	}
	return slices.Delete(found, 1, 2)
}

// OnlyUnder reports whether every path to a component passes through an
// ancestor, which may be [Root], that satisfies is.
func (g *Graph) OnlyUnder(i int, is func(ancestor int) bool) bool {
	if is(Root) {
		return true
	}
	seen, found := map[int]bool{i: true}, false
	for queue := []int{i}; len(queue) > 0; queue = queue[1:] {
		for _, parent := range g.parents[queue[0]] {
			switch {
			case parent == Root:
				return false
			case seen[parent]:
			case is(parent):
				found = true
			default:
				queue = append(queue, parent)
			}
			seen[parent] = true
		}
	}
	return found
}
