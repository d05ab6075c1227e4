package search

import (
	"context"
	"encoding/binary"
	"slices"
	"sync"

	"assay.example/assay/internal/derived"
)

// EachOf yields those of some documents that exist, and stops at the first error.
func (c Corpus) EachOf(ctx context.Context, ids []string, yield func(Document) error) error {
	for some := range slices.Chunk(ids, readAtOnce) {
		documents, err := c.Read(ctx, some)
		if err != nil {
			return err
		}
		for _, d := range documents {
			if err := yield(d); err != nil {
				return err
			}
		}
	}
	return nil
}

// Recipe derives layers from a corpus, by some rules. Build gets either all the documents, or
// those that have changed and the whole file that its own is to lie on.
func Recipe[T any](corpus Corpus, rules string, build func(part Corpus, whole *T, earlier []*T) (*T, error)) derived.Recipe[*T] {
	return derived.Recipe[*T]{
		Version: corpus.Version + " " + rules, Kind: release() + " " + rules, History: corpus.History,
		Whole: func(earlier []*T) (*T, error) { return build(corpus, nil, earlier) },
		Changes: func(ids []string, whole *T, earlier []*T) (*T, error) {
			part := Corpus{Name: corpus.Name, Size: len(ids), Each: func(ctx context.Context, yield func(Document) error) error { return corpus.EachOf(ctx, ids, yield) }}
			return build(part, whole, earlier)
		},
	}
}

// ByListing gives a corpus that has a List and a Read its Each and its History.
func ByListing(c Corpus) Corpus {
	history := &listedHistory{list: c.List}
	c.History, c.Each = history, func(ctx context.Context, yield func(Document) error) error {
		listed, err := history.listed(ctx)
		if err != nil {
			return err
		}
		ids := make([]string, len(listed))
		for i, d := range listed {
			ids[i] = d.ID
		}
		return c.EachOf(ctx, ids, yield)
	}
	return c
}

// listedHistory's mark holds a digest of each document's id and version.
type listedHistory struct {
	list func(context.Context) ([]Document, error)

	mu sync.Mutex
	// The documents are listed once, so that a file holds none that its mark does not.
	documents []Document
}

func (h *listedHistory) listed(ctx context.Context) (_ []Document, err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.documents == nil {
		if h.documents, err = h.list(ctx); err != nil {
			h.documents = nil
		}
	}
	return h.documents, err
}

func editionOf(d Document) uint64 { return digestOf(d.ID + "\x00" + d.Version) }

func (h *listedHistory) Mark(ctx context.Context) (mark []byte, _ error) {
	listed, err := h.listed(ctx)
	for _, d := range listed {
		mark = binary.LittleEndian.AppendUint64(mark, editionOf(d))
	}
	return mark, err
}

// Since tells only of additions. Text that was deleted or replaced must not stay in any file.
func (h *listedHistory) Since(ctx context.Context, mark []byte) (added []string, known bool, _ error) {
	const size = 8
	marked := make(map[uint64]bool, len(mark)/size)
	for edition := range slices.Chunk(mark, size) {
		marked[binary.LittleEndian.Uint64(edition)] = true
	}
	listed, err := h.listed(ctx)
	for _, d := range listed {
		if !marked[editionOf(d)] {
			added = append(added, d.ID)
		}
	}
	return added, len(listed)-len(added) == len(marked), err
}
