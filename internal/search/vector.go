package search

import (
	"math"
	"math/bits"
	"slices"

	"assay.example/assay/internal/derived"

	"gonum.org/v1/gonum/blas/gonum"

	"assay.example/assay/internal/search/embed"
)

// vectorIndex has a vector for each passage, twice: as one bit for each
// dimension, which is quick to scan, and as one byte, to rank what the scan finds.
type vectorIndex struct {
	contents
	model []uint8
	// centre is the mean vector. A bit tells on which side of it a passage lies.
	centre []float32
	bits   []uint64
	values []int8
	// scales brings each vector to length 1. It is 0 for a passage that has no vector.
	scales []float32

	// With a table: each passage's distinct tokens, and each token's rarity.
	tokens   derived.Lists[uint32]
	rarities []float32
	// A digest of each passage, so that no text is taken apart, or sent to an endpoint, twice.
	digests []uint64
}

func (x *vectorIndex) LayOut(c *derived.Codec) {
	x.contents.LayOut(c)
	derived.Array(c, &x.model)
	derived.Array(c, &x.centre)
	derived.Array(c, &x.bits)
	derived.Array(c, &x.values)
	derived.Array(c, &x.scales)
	x.tokens.LayOut(c)
	derived.Array(c, &x.rarities)
	derived.Array(c, &x.digests)
}

// shortlist is how many passages the scan of bits hands on.
const shortlist = 2000

var blas gonum.Implementation

func dot(a, b []float32) float32 { return blas.Sdot(len(a), a, 1, b, 1) }

func normalise(v []float32) []float32 {
	if length := math.Sqrt(float64(dot(v, v))); length > 0 {
		blas.Sscal(len(v), float32(1/length), v, 1)
	}
	return v
}

func distinctTokens(table *embed.Table, scratch []uint32, text string) []uint32 {
	tokens := table.AppendTokens(scratch[:0], text)
	slices.Sort(tokens)
	return slices.Compact(tokens)
}

// pool sets v to the sum of the tokens' vectors. Unless the model has weighed
// them itself, each counts by how rare it is.
func pool(table *embed.Table, tokens []uint32, rarity func(uint32) float32, v []float32) []float32 {
	clear(v)
	for _, token := range tokens {
		weight := rarity(token)
		if table.Weighted {
			weight = 1
		}
		blas.Saxpy(len(v), weight, table.Vector(token), 1, v, 1)
	}
	return normalise(v)
}

func (x *vectorIndex) rarityOf(token uint32) float32 { return x.rarities[token] }

func (x *vectorIndex) wordsPerVector() int { return (len(x.centre) + 63) / 64 }

func (x *vectorIndex) valuesOf(passage int) []int8 {
	return x.values[passage*len(x.centre):][:len(x.centre)]
}

func (x *vectorIndex) cosine(v []float32, passage int) (sum float32) {
	for i, value := range x.valuesOf(passage) {
		sum += v[i] * float32(value)
	}
	return sum * x.scales[passage]
}

func (x *vectorIndex) appendBits(words []uint64, v []float32) []uint64 {
	start := len(words)
	words = append(words, make([]uint64, x.wordsPerVector())...)
	for i, value := range v {
		words[start+i/64] |= uint64(math.Float32bits(x.centre[i]-value)>>31) << (i % 64)
	}
	return words
}

// nearest returns the admitted passages whose vectors are closest to v.
func (x *vectorIndex) nearest(v []float32, admitted []bool, q Query, limit int) []scored {
	wanted := x.appendBits(nil, v)
	// Distances are stored plus one, so that 0 is a passage that is out of the question.
	distances, tally := make([]uint16, len(x.scales)), make([]int, len(x.centre)+2)
	for passage, scale := range x.scales {
		if scale == 0 || !isAmong(admitted, passage) {
			continue
		}
		distance := 1
		for i, word := range x.bits[passage*len(wanted):][:len(wanted)] {
			distance += bits.OnesCount64(word ^ wanted[i])
		}
		distances[passage] = uint16(distance)
		tally[distance]++
	}
	furthest := 0
	for count := 0; count < shortlist && furthest < len(tally)-1; count += tally[furthest] {
		furthest++
	}
	scores := make([]float32, len(x.scales))
	for passage, distance := range distances {
		if distance != 0 && int(distance) <= furthest {
			scores[passage] = x.cosine(v, passage)
		}
	}
	return x.best(scores, nil, limit, q.PerDocument)
}
