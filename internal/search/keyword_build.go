package search

import (
	"context"
	"math"
	"slices"
	"strings"

	"assay.example/assay/internal/derived"
	"assay.example/assay/internal/search/engine"
)

const (
	saturation, lengthBias = engine.Saturation, engine.LengthBias
	impactStep             = (saturation + 1) / math.MaxUint8

	// A document's first words say what it is about, so they count for more.
	leadWords             = 15
	wordCount, leadCount  = 3, 5
	citationWeight        = 0.1
	mostCitationsThatTell = 30
)

// keywordBuilder collects each passage's terms, and then turns the lists around.
type keywordBuilder struct {
	index   keywordIndex
	numbers map[string]uint32
	// known holds the terms of each word as it is written.
	known map[string][]uint32

	terms   derived.Lists[uint32]
	counts  []uint8
	lengths []float32
	// tally counts the terms of the passage at hand, which present lists.
	tally   []uint8
	present []uint32
}

func newKeywordBuilder() *keywordBuilder {
	return &keywordBuilder{numbers: map[string]uint32{}, known: map[string][]uint32{}}
}

// buildKeywords takes the usual length of a passage from the whole index, if this one is to lie on that.
func buildKeywords(ctx context.Context, corpus Corpus, whole *keywordIndex, earlier []*keywordIndex) (*keywordIndex, error) {
	b, known := newKeywordBuilder(), termsIn(firstOrEmpty(earlier))
	// Growing by appending would copy these several times, and double the peak of memory.
	room := len(known.countsOf) + len(known.countsOf)/20
	b.terms.Values, b.counts = make([]uint32, 0, room), make([]uint8, 0, room)
	err := corpus.Each(ctx, func(d Document) error {
		b.index.add(d)
		for i := range d.Passages {
			digest := digestOfPassage(d, i)
			if b.index.digests = append(b.index.digests, digest); b.copyPassage(known, d.ID, i, digest) {
				b.endPassage(d)
			} else {
				b.addPassage(d, i)
			}
		}
		return ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	if whole != nil {
		return b.invert(float32(max(len(whole.impacts), 1)) / float32(max(whole.passages(), 1))), nil
	}
	return b.invert(float32(len(b.terms.Values)) / float32(len(b.lengths))), nil
}

func (b *keywordBuilder) addPassage(d Document, i int) {
	text, length := d.Title+"\n"+d.Passages[i], 0
	for word := range words(text) {
		count := uint8(wordCount)
		if length++; i == 0 && length <= leadWords {
			count = leadCount
		}
		for _, term := range b.termsOf(word) {
			b.count(term, count)
		}
	}
	for _, indicator := range indicatorsOf(text) {
		b.countOnce(b.number(indicator))
	}
	for word := range words(d.Keywords) {
		for _, term := range b.termsOf(word) {
			b.countOnce(term)
		}
	}
	b.terms.Values = append(b.terms.Values, b.present...)
	for _, term := range b.present {
		b.counts, b.tally[term] = append(b.counts, b.tally[term]), 0
	}
	b.present = b.present[:0]
	b.endPassage(d)
}

func (b *keywordBuilder) endPassage(d Document) {
	b.terms.Add(nil)
	b.lengths = append(b.lengths, float32(len(b.terms.At(len(b.lengths)))))
	b.index.boosts = append(b.index.boosts, 1+citationWeight*float32(math.Log1p(float64(min(d.Citations, mostCitationsThatTell)))))
}

func (b *keywordBuilder) count(term uint32, count uint8) {
	if b.tally[term] == 0 {
		b.present = append(b.present, term)
	}
	b.tally[term] += min(count, math.MaxUint8-b.tally[term])
}

func (b *keywordBuilder) countOnce(term uint32) {
	if b.tally[term] == 0 {
		b.count(term, wordCount)
	}
}

func (b *keywordBuilder) termsOf(word string) []uint32 {
	numbers, known := b.known[word]
	if !known {
		for _, term := range firstDistinct(append(termsOf(word), humpsOf(word)...)) {
			numbers = append(numbers, b.number(term))
		}
		b.known[strings.Clone(word)] = numbers
	}
	return numbers
}

func (b *keywordBuilder) number(term string) uint32 {
	number, known := b.numbers[term]
	if !known {
		number = uint32(len(b.numbers))
		b.numbers[strings.Clone(term)], b.tally = number, append(b.tally, 0)
		b.index.terms.Add([]byte(term))
	}
	return number
}

// invert takes the usual length of a passage, in distinct terms.
func (b *keywordBuilder) invert(usual float32) *keywordIndex {
	x := b.index
	x.IDs.Sort()
	x.terms.Sort()
	x.postings, x.counts = transpose(b.terms, b.counts, len(b.numbers))
	norms := make([]float32, len(b.lengths))
	for passage, length := range b.lengths {
		norms[passage] = saturation * (1 - lengthBias + lengthBias*length/usual)
	}
	x.impacts = make([]uint8, len(x.counts))
	for i, passage := range x.postings.Values {
		count := float32(x.counts[i]) / wordCount
		x.impacts[i] = max(uint8(count*(saturation+1)/(count+norms[passage])/impactStep), 1)
	}
	return &x
}

// transpose lists, for each of some values, the lists that have it. Each entry keeps its count.
func transpose(lists derived.Lists[uint32], counts []uint8, values int) (derived.Lists[uint32], []uint8) {
	turned, turnedCounts := derived.Lists[uint32]{Values: make([]uint32, len(counts)), Ends: make([]uint32, values)}, make([]uint8, len(counts))
	for _, value := range lists.Values {
		turned.Ends[value]++
	}
	for value := 1; value < values; value++ {
		turned.Ends[value] += turned.Ends[value-1]
	}
	next := slices.Concat([]uint32{0}, turned.Ends)
	for list := range lists.Ends {
		for at, end := derived.Span(lists.Ends, list); at < end; at++ {
			value := lists.Values[at]
			turned.Values[next[value]], turnedCounts[next[value]] = uint32(list), counts[at]
			next[value]++
		}
	}
	return turned, turnedCounts
}
