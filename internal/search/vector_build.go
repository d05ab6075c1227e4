package search

import (
	"context"
	"errors"
	"hash/fnv"
	"math"
	"slices"
	"strings"

	"assay.example/assay/internal/search/embed"
)

func embeddedText(d Document, passage int) string {
	return strings.TrimSpace(d.Title + "\n" + d.Passages[passage])
}

// buildFromTable reads the corpus first, since a token's weight depends on all of it. An
// index that is to lie on a whole one takes the weights from that, so that their vectors compare.
func buildFromTable(ctx context.Context, corpus Corpus, model *embed.Model, whole, earlier *vectorIndex) (*vectorIndex, error) {
	x, table := &vectorIndex{model: []byte(model.ID)}, model.Table
	if string(earlier.model) != model.ID {
		earlier = &vectorIndex{}
	}
	var tokens []uint32
	err := corpus.Each(ctx, func(d Document) error {
		x.add(d)
		for i := range d.Passages {
			digest := digestOfPassage(d, i)
			x.digests = append(x.digests, digest)
			if at, found := earlier.unchanged(earlier.digests, d.ID, i, digest); found {
				x.tokens.Add(earlier.tokens.At(at))
			} else {
				tokens = distinctTokens(table, tokens, embeddedText(d, i))
				x.tokens.Add(tokens)
			}
		}
		return ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	if whole != nil {
		x.rarities = slices.Clone(whole.rarities)
	} else {
		x.weighTokens(table)
	}
	x.allocate(table.Dimensions())
	v := make([]float32, table.Dimensions())
	for passage := range x.passages() {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		x.store(passage, pool(table, x.tokens.At(passage), x.rarityOf, v))
	}
	return x.finish(), nil
}

func (x *vectorIndex) weighTokens(table *embed.Table) {
	having := make([]int, table.Size())
	for _, token := range x.tokens.Values {
		having[token]++
	}
	for _, count := range having {
		x.rarities = append(x.rarities, rarity(count, x.passages()))
	}
}

var (
	errBehind  = errors.New("too many passages have no vector yet; run `assay search --reindex`")
	errResized = errors.New("the embeddings endpoint's vectors changed in length; if its model was replaced, delete the home's index folder")
)

// buildFromEndpoint asks only for the vectors that an earlier version lacks, and
// only if those are no more than budget. If the server fails, it returns what it has.
func buildFromEndpoint(ctx context.Context, corpus Corpus, model *embed.Model, earlier []*vectorIndex, budget int, progress embed.Progress) (*vectorIndex, error) {
	x, known := &vectorIndex{model: []byte(model.ID)}, byDigest(earlier, model)
	var lacking []int
	var texts []string
	err := corpus.Each(ctx, func(d Document) error {
		x.add(d)
		for i := range d.Passages {
			text := embeddedText(d, i)
			digest := digestOf(text)
			if _, found := known[digest]; !found && text != "" && (!d.Restricted || model.Endpoint.OnMachine()) {
				lacking, texts = append(lacking, len(x.digests)), append(texts, text)
			}
			x.digests = append(x.digests, digest)
		}
		if len(lacking) > budget {
			return errBehind
		}
		return ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	x.allocate(0)
	for _, old := range known {
		x.allocate(len(old.centre))
		break
	}
	for passage, digest := range x.digests {
		if old, found := known[digest]; found {
			copy(x.valuesOf(passage), old.valuesOf(old.passage))
			x.scales[passage] = old.scales[old.passage]
		}
	}
	done := 0
	for batch := range slices.Chunk(texts, embed.Batch) {
		if err = x.fetch(ctx, model.Endpoint, lacking[done:], batch); err != nil {
			break
		}
		done += len(batch)
		progress("embedding "+corpus.Name, int64(done), int64(len(texts)))
	}
	if err != nil && done == 0 {
		return nil, err
	}
	return x.finish(), err
}

func (x *vectorIndex) fetch(ctx context.Context, endpoint *embed.Endpoint, passages []int, texts []string) error {
	vectors, err := endpoint.Embed(ctx, texts)
	if err != nil {
		return err
	}
	if len(x.centre) == 0 {
		x.allocate(len(vectors[0]))
	} else if len(vectors[0]) != len(x.centre) {
		return errResized
	}
	for i, v := range vectors {
		x.store(passages[i], v)
	}
	return nil
}

func digestOf(text string) uint64 {
	digest := fnv.New64a()
	_, _ = digest.Write([]byte(text))
	return digest.Sum64()
}

type embedded struct {
	*vectorIndex
	passage int
}

// byDigest finds the passages that have a vector from a model.
func byDigest(indexes []*vectorIndex, model *embed.Model) map[uint64]embedded {
	known := map[uint64]embedded{}
	for _, x := range indexes {
		if string(x.model) != model.ID {
			continue
		}
		for passage, digest := range x.digests {
			if x.scales[passage] != 0 {
				known[digest] = embedded{x, passage}
			}
		}
	}
	return known
}

func (x *vectorIndex) allocate(dimensions int) {
	x.centre, x.values, x.scales = make([]float32, dimensions), make([]int8, dimensions*x.passages()), make([]float32, x.passages())
}

func (x *vectorIndex) store(passage int, v []float32) {
	x.scales[passage] = quantise(x.valuesOf(passage), v)
}

// quantise writes a vector as bytes, and returns what brings those to length 1, or 0 if it has no length.
func quantise(values []int8, v []float32) (scale float32) {
	largest := math.Abs(float64(v[blas.Isamax(len(v), v, 1)]))
	if largest == 0 {
		return 0
	}
	factor, squares := float32(math.MaxInt8/largest), 0
	for i, value := range v {
		rounded := int(value*factor+math.MaxInt8+0.5) - math.MaxInt8
		values[i], squares = int8(rounded), squares+rounded*rounded
	}
	return float32(1 / math.Sqrt(float64(max(squares, 1))))
}

// finish derives the bits from the bytes.
func (x *vectorIndex) finish() *vectorIndex {
	x.IDs.Sort()
	v, count := make([]float32, len(x.centre)), 0
	restore := func(passage int) []float32 {
		scale := x.scales[passage]
		for i, value := range x.valuesOf(passage) {
			v[i] = float32(value) * scale
		}
		return v
	}
	for passage, scale := range x.scales {
		if scale != 0 {
			count++
			blas.Saxpy(len(v), 1, restore(passage), 1, x.centre, 1)
		}
	}
	blas.Sscal(len(v), 1/float32(max(count, 1)), x.centre, 1)
	x.bits = make([]uint64, 0, len(x.scales)*x.wordsPerVector())
	for passage := range x.scales {
		x.bits = x.appendBits(x.bits, restore(passage))
	}
	return x
}
