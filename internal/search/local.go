package search

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	"assay.example/assay/internal/derived"
	"assay.example/assay/internal/search/embed"
)

// Local is the [Index] that keeps its files in a folder. It is safe for
// concurrent use, and other processes may use the folder at the same time.
type Local struct {
	Dir string
	// Model is asked only when vectors are needed.
	Model    func(context.Context) (*embed.Model, error)
	Progress embed.Progress

	shelves sync.Map
}

type shelves struct {
	keywords derived.Layers[keywordIndex, *keywordIndex]
	vectors  derived.Layers[vectorIndex, *vectorIndex]
	table    derived.Shelf[storedTable, *storedTable]
}

func (l *Local) shelvesOf(name string) *shelves {
	s, name := &shelves{}, strings.ToLower(name)
	s.keywords.Place(l.Dir, name+".words", false)
	s.vectors.Place(l.Dir, name+".vectors", true)
	s.table.Dir, s.table.Name = l.Dir, name+".table"
	stored, _ := l.shelves.LoadOrStore(name, s)
	s, _ = stored.(*shelves)
	return s
}

// Close releases the files.
func (l *Local) Close() (err error) {
	for _, stored := range l.shelves.Range {
		s, _ := stored.(*shelves)
		err = errors.Join(err, s.keywords.Close(), s.vectors.Close(), s.table.Close())
	}
	return err
}

// ErrNoVectors marks the failures that leave a corpus searchable by keyword.
var ErrNoVectors = errors.New("search by meaning is not available")

// Update implements [Index].
func (l *Local) Update(ctx context.Context, corpus Corpus) error {
	if corpus.Mirrored && l.anotherSyncs(ctx) {
		return nil
	}
	s := l.shelvesOf(corpus.Name)
	if err := s.keywords.Update(ctx, l.keywordRecipe(ctx, corpus)); err != nil {
		return err
	}
	model, err := l.Model(ctx)
	if err == nil {
		err = s.vectors.Update(ctx, l.vectorRecipe(ctx, corpus, model, math.MaxInt))
	}
	if err != nil {
		return cmp.Or(ctx.Err(), fmt.Errorf("%w: %w", ErrNoVectors, err))
	}
	return nil
}

// Purge deletes the files of a corpus's other versions, even if the present one could not be built.
func (l *Local) Purge(ctx context.Context, corpus Corpus) error {
	s, vectors := l.shelvesOf(corpus.Name), ""
	if model, err := l.Model(ctx); err == nil {
		vectors = l.vectorRecipe(ctx, corpus, model, 0).Version
	}
	return errors.Join(s.keywords.KeepOnly(ctx, l.keywordRecipe(ctx, corpus).Version), s.vectors.KeepOnly(ctx, vectors))
}

// A search waits for an endpoint to embed this many new passages, and no more.
const searchBudget = 16 * embed.Batch

// Search implements [Index].
func (l *Local) Search(ctx context.Context, corpus Corpus, q Query) (*Result, error) {
	s, err := begin(corpus, q)
	if err != nil {
		return nil, err
	}
	return s.answer(ctx, l)
}

func (l *Local) readKeywords(ctx context.Context, corpus Corpus, use func(keywords)) error {
	return l.shelvesOf(corpus.Name).keywords.Read(ctx, l.keywordRecipe(ctx, corpus), func(layers []*keywordIndex) error {
		use(keywordsIn(layers...))
		return nil
	})
}

func (l *Local) byKeyword(ctx context.Context, s *searching) (hits []Hit, err error) {
	willDo := func() bool { return l.makesDo(ctx, s) }
	err = l.shelvesOf(s.corpus.Name).keywords.ReadOrEarlier(ctx, l.keywordRecipe(ctx, s.corpus), willDo, func(layers []*keywordIndex) error {
		k := keywordsIn(layers...)
		hits, s.result.Absent = k.search(s.phrase, k.rarityOf, s.query, s.depth)
		return nil
	})
	return hits, err
}

func (l *Local) byMeaning(ctx context.Context, s *searching, others []Hit) ([]Hit, error) {
	model, err := l.Model(ctx)
	if err != nil {
		return nil, err
	}
	m, err := s.meaning(ctx, model)
	if err != nil {
		return nil, err
	}
	return l.searchVectors(ctx, s, s.corpus, model, m, others)
}

func (l *Local) searchVectors(ctx context.Context, s *searching, corpus Corpus, model *embed.Model, m meaning, others []Hit) (hits []Hit, err error) {
	willDo := func() bool { return l.makesDo(ctx, s) }
	err = l.shelvesOf(corpus.Name).vectors.ReadOrEarlier(ctx, l.vectorRecipe(ctx, corpus, model, searchBudget), willDo, func(layers []*vectorIndex) error {
		switch {
		case m.table != nil:
			m.rarity = layers[0].rarityOf
			m.vector = pool(m.table, m.tokens, m.rarity, make([]float32, m.table.Dimensions()))
		case slices.ContainsFunc(layers, func(x *vectorIndex) bool { return len(x.centre) > 0 && len(x.centre) != len(m.vector) }):
			return errResized
		case !model.Endpoint.OnMachine() && slices.ContainsFunc(layers, func(x *vectorIndex) bool { return slices.Contains(x.scales, 0) }):
			s.noteUnembedded()
		}
		hits, s.result.Model = m.search(layers, s.query, s.depth, others), model.Name
		return nil
	})
	return hits, err
}

func (l *Local) keywordRecipe(ctx context.Context, corpus Corpus) derived.Recipe[*keywordIndex] {
	return Recipe(corpus, "", func(part Corpus, whole *keywordIndex, earlier []*keywordIndex) (*keywordIndex, error) {
		return buildKeywords(ctx, l.metered(part, "indexing"), whole, earlier)
	})
}

func (l *Local) vectorRecipe(ctx context.Context, corpus Corpus, model *embed.Model, budget int) derived.Recipe[*vectorIndex] {
	return Recipe(corpus, model.ID, func(part Corpus, whole *vectorIndex, earlier []*vectorIndex) (*vectorIndex, error) {
		if model.Table != nil {
			return buildFromTable(ctx, l.metered(part, "embedding"), model, whole, firstOrEmpty(earlier))
		} else if whole != nil {
			earlier = append(earlier, whole)
		}
		return buildFromEndpoint(ctx, part, model, earlier, budget, l.advance)
	})
}

func (l *Local) advance(activity string, done, total int64) {
	if l.Progress != nil {
		l.Progress(activity, done, total)
	}
}

func (l *Local) metered(corpus Corpus, activity string) Corpus {
	const step = 1000
	each, done := corpus.Each, int64(0)
	corpus.Each = func(ctx context.Context, yield func(Document) error) error {
		return each(ctx, func(d Document) error {
			if done++; done%step == 0 {
				l.advance(activity+" "+corpus.Name, done, int64(corpus.Size))
			}
			return yield(d)
		})
	}
	return corpus
}
