package search

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"assay.example/assay/internal/search/engine"
)

// listing is what one version of a corpus has.
type listing struct {
	version string
	// prefix starts the names of the corpus's tables.
	prefix       string
	all, public  *manifest
	restricted   map[string]bool
	withheldSum  int64
	withholdsAny bool
}

// manifest is what a table should hold.
type manifest [engine.Buckets]struct {
	entries []engine.Entry
	sum     int64
}

func (m *manifest) add(e engine.Entry) (check int64) {
	bucket, check := e.Place()
	m[bucket].entries, m[bucket].sum = append(m[bucket].entries, e), m[bucket].sum+check
	return check
}

func entryOf(d Document) engine.Entry {
	return engine.Entry{ID: d.ID, Version: fmt.Sprintf("%x", digestOf(d.Version))}
}

// list reads a corpus's list once for each version.
func (r *Remote) list(ctx context.Context, corpus Corpus) (*listing, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if l := r.listings[corpus.Name]; l != nil && l.version == corpus.Version {
		return l, nil
	}
	owner, err := r.Owner(ctx)
	if err != nil {
		return nil, err
	}
	documents, err := corpus.List(ctx)
	if err != nil {
		return nil, err
	}
	l := &listing{version: corpus.Version, prefix: "assay_" + owner + "_" + strings.ToLower(corpus.Name) + "_", all: &manifest{}, public: &manifest{}, restricted: map[string]bool{}}
	for _, d := range documents {
		entry := entryOf(d)
		if check := l.all.add(entry); d.Restricted {
			l.restricted[d.ID], l.withheldSum = true, l.withheldSum+check
		} else {
			l.public.add(entry)
		}
	}
	if l.withholdsAny = len(l.restricted) > 0 && !r.Cleared; r.listings == nil {
		r.listings = map[string]*listing{}
	}
	r.listings[corpus.Name] = l
	return l, nil
}

// readAtOnce is how many documents are held in memory together.
const readAtOnce = 200

// withheld is the part of a corpus that the engine may not have. Its version changes only when that part does.
func (l *listing) withheld(corpus Corpus) Corpus {
	part := Corpus{Name: "restricted-" + corpus.Name}
	var ids map[string]bool
	if l.withholdsAny {
		ids, part.Version, part.Size = l.restricted, fmt.Sprint(l.withheldSum), len(l.restricted)
	}
	part.Each = func(ctx context.Context, yield func(Document) error) error {
		return corpus.EachOf(ctx, slices.Sorted(maps.Keys(ids)), yield)
	}
	return part
}
