package search

import (
	"math"

	"assay.example/assay/internal/derived"
)

// keywordIndex lists, for each term, the passages that have it.
type keywordIndex struct {
	contents
	terms    derived.Dictionary
	postings derived.Lists[uint32]
	// impacts holds BM25's weight for each posting, before the term's rarity, in steps of impactStep.
	impacts []uint8
	// boosts multiplies each passage's score.
	boosts []float32
	// counts has how often each posting's term occurs, and digests a sum of each passage, for the next version to draw on.
	counts  []uint8
	digests []uint64
}

func (x *keywordIndex) LayOut(c *derived.Codec) {
	x.contents.LayOut(c)
	x.terms.LayOut(c)
	x.postings.LayOut(c)
	derived.Array(c, &x.impacts)
	derived.Array(c, &x.boosts)
	derived.Array(c, &x.counts)
	derived.Array(c, &x.digests)
}

// postingsOf returns a term's passages in order, with their impacts.
func (x *keywordIndex) postingsOf(term string) ([]uint32, []uint8) {
	number, found := x.terms.Find(term)
	if !found {
		return nil, nil
	}
	start, end := derived.Span(x.postings.Ends, number)
	return x.postings.Values[start:end], x.impacts[start:end]
}

func rarity(having, all int) float32 {
	return float32(math.Log1p((float64(all-having) + 0.5) / (float64(having) + 0.5)))
}
