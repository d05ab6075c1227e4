package search

import (
	"cmp"
	"math"
	"slices"

	"assay.example/assay/internal/derived"
	"assay.example/assay/internal/search/embed"
)

const (
	// A table's vectors of unrelated texts reach about this likeness.
	chanceLikeness = 0.35
	// maxAligned is how many of a query's tokens, the rarest, are compared one by one.
	maxAligned = 16
)

// meaning is a query as a model sees it.
type meaning struct {
	vector []float32
	// The rest is set for a model that runs in the process.
	table  *embed.Table
	tokens []uint32
	rarity func(token uint32) float32
}

// search ranks the nearest passages of some layers, together with others that were found by keyword.
func (m meaning) search(layers []*vectorIndex, q Query, limit int, others []Hit) []Hit {
	var found []Hit
	var tokens derived.Lists[uint32]
	var candidates []scored
	add := func(x *vectorIndex, s scored) scored {
		if found = append(found, x.hit(s, Vector)); m.table != nil {
			tokens.Add(x.tokens.At(s.passage))
		}
		return scored{passage: len(found) - 1, score: s.score}
	}
	currents := make([][]bool, len(layers))
	for i, x := range layers {
		if currents[i] = x.current(derived.Replaced(layers, i)); len(x.centre) > 0 {
			for _, s := range x.nearest(m.vector, x.admitted(q, currents[i]), q, limit) {
				candidates = keep(candidates, add(x, s), limit)
			}
		}
	}
	for _, other := range others {
		if slices.ContainsFunc(candidates, func(c scored) bool { return found[c.passage].isSamePassage(other) }) {
			continue
		}
		for i, x := range layers {
			if s, has := x.locate(other); has && isAmong(currents[i], s.passage) && x.scales[s.passage] != 0 {
				s.score = x.cosine(m.vector, s.passage)
				candidates = append(candidates, add(x, s))
			}
		}
	}
	var hits []Hit
	for _, s := range m.order(candidates, &tokens) {
		found[s.passage].Score = float64(s.score)
		hits = append(hits, found[s.passage])
	}
	return hits
}

// order puts the likest candidates first. With a table it needs their tokens, and drops those that are alike only by chance.
func (m meaning) order(candidates []scored, tokens *derived.Lists[uint32]) []scored {
	if m.table != nil {
		m.align(candidates, tokens)
		candidates = slices.DeleteFunc(candidates, func(s scored) bool { return s.score < chanceLikeness })
	}
	slices.SortStableFunc(candidates, func(a, b scored) int { return cmp.Compare(b.score, a.score) })
	return candidates
}

// align refines the scores. A sum blurs a text's tokens, so each token of the
// query is also set against the passage's token that is most like it.
func (m meaning) align(candidates []scored, tokens *derived.Lists[uint32]) {
	const alignedShare = 0.7
	slices.SortStableFunc(m.tokens, func(a, b uint32) int { return cmp.Compare(m.rarity(b), m.rarity(a)) })
	var asked [][]float32
	var weights []float32
	for _, token := range m.tokens[:min(len(m.tokens), maxAligned)] {
		asked, weights = append(asked, normalise(slices.Clone(m.table.Vector(token)))), append(weights, m.rarity(token))
	}
	likeness, closest := map[uint32]*[maxAligned]float32{}, make([]float32, len(asked))
	for c, s := range candidates {
		clear(closest)
		for _, token := range tokens.At(s.passage) {
			like := likeness[token]
			if like == nil {
				like = likenessTo(asked, m.table.Vector(token))
				likeness[token] = like
			}
			for i := range closest {
				closest[i] = max(closest[i], like[i])
			}
		}
		aligned := dot(closest, weights) / blas.Sasum(len(weights), weights, 1)
		candidates[c].score = alignedShare*aligned + (1-alignedShare)*s.score
	}
}

func likenessTo(units [][]float32, v []float32) *[maxAligned]float32 {
	var like [maxAligned]float32
	if length := float32(math.Sqrt(float64(dot(v, v)))); length > 0 {
		for i, unit := range units {
			like[i] = dot(unit, v) / length
		}
	}
	return &like
}
