package cve

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"assay.example/assay/internal/db"
	"assay.example/assay/internal/feed"
	"assay.example/assay/internal/search"
	"assay.example/assay/internal/vuln/kev"
)

// Corpus is the CVEs that are not rejected, with what KEV says of them. Its size is 0 if neither feed is mirrored.
func Corpus(ctx context.Context, view *feed.View) search.Corpus {
	corpus := corpusOf(ctx, history{view: view, withKEV: true}, eachWithKEV)
	exploited, _ := view.Info(ctx, kev.Feed)
	corpus.Version += exploited.Build
	return corpus
}

// Descriptions is [Corpus] without KEV.
func Descriptions(ctx context.Context, view *feed.View) search.Corpus {
	return corpusOf(ctx, history{view: view}, eachCurrent)
}

// reading yields the documents with some ids, or all if those are nil.
type reading func(ctx context.Context, view *feed.View, ids []string, yield func(search.Document) error) error

func corpusOf(ctx context.Context, h history, each reading) search.Corpus {
	corpus := search.Corpus{Name: "CVEs", Mirrored: true, History: h}
	corpus.Each = func(ctx context.Context, yield func(search.Document) error) error {
		return each(ctx, h.view, nil, yield)
	}
	corpus.Read = func(ctx context.Context, ids []string) (found []search.Document, _ error) {
		err := each(ctx, h.view, ids, func(d search.Document) error {
			found = append(found, d)
			return nil
		})
		return found, err
	}
	for _, source := range Feeds {
		info, _ := h.view.Info(ctx, source)
		corpus.Version, corpus.Size = corpus.Version+info.Build+" ", max(corpus.Size, info.Records)
	}
	return corpus
}

// eachWithKEV adds CISA's names for the exploited flaws, which are also the ones that people most often mean.
func eachWithKEV(ctx context.Context, view *feed.View, ids []string, yield func(search.Document) error) error {
	const widelyCited = 100
	entries := map[string]*kev.Entry{}
	if ids != nil {
		entries = kev.Lookup(ctx, view, ids)
	} else {
		for _, entry := range kev.All(ctx, view) {
			entries[entry.CVE] = entry
		}
	}
	err := eachCurrent(ctx, view, ids, func(d search.Document) error {
		if entry := entries[d.ID]; entry != nil {
			d.Title, d.Keywords, d.Citations = cmp.Or(d.Title, entry.Name), d.Keywords+" "+entry.Name+" "+entry.Description, widelyCited
			delete(entries, d.ID)
		}
		return yield(d)
	})
	for _, id := range slices.Sorted(maps.Keys(entries)) {
		if entry := entries[id]; err == nil {
			err = yield(search.Document{ID: id, Title: entry.Name, Passages: []string{entry.Description}, Keywords: id, Citations: widelyCited})
		}
	}
	return cmp.Or(err, Unreadable(ctx, view, kev.Feed))
}

// eachCurrent yields NVD's records, and then those that only the CVE List has.
// It settles the differences between the two as [Record.merge] does.
func eachCurrent(ctx context.Context, view *feed.View, ids []string, yield func(search.Document) error) error {
	type listing struct {
		title           string
		revision        int64
		rejected, taken bool
	}
	listed := map[string]*listing{}
	if err := eachRow(ctx, view, List, ids, func(r *searchRow) error {
		listed[r.ID] = &listing{title: r.Title, revision: r.revision, rejected: r.rejected}
		return nil
	}); err != nil {
		return err
	}
	emit := func(r *searchRow) error {
		if r.rejected {
			return nil
		}
		r.Passages, r.Keywords, r.Date = []string{r.description}, r.ID+" "+r.Keywords, feed.ParseTime(r.published)
		return yield(r.Document)
	}
	if err := eachRow(ctx, view, NVD, ids, func(r *searchRow) error {
		if l := listed[r.ID]; l != nil {
			if l.rejected != r.rejected && l.revision > r.revision {
				return nil
			}
			l.taken, r.Title = true, cmp.Or(r.Title, l.title)
		}
		return emit(r)
	}); err != nil {
		return err
	}
	return eachRow(ctx, view, List, ids, func(r *searchRow) error {
		if listed[r.ID].taken {
			return nil
		}
		return emit(r)
	})
}

// eachRow reads a page at a time, so that other readers of the feed get their turn.
func eachRow(ctx context.Context, view *feed.View, source *feed.Feed, ids []string, each func(*searchRow) error) error {
	const page = 2000
	columns := func(r *searchRow) []any {
		return []any{&r.number, &r.ID, &r.revision, &r.rejected, &r.Title, &r.description, &r.published, &r.Citations, &r.Keywords}
	}
	chosen, args := ``, []any{}
	if ids != nil {
		chosen, args = `id IN (SELECT key FROM json_each(?)) AND`, []any{db.Set(ids)}
	}
	for after := int64(0); ; {
		var rows []searchRow
		view.Read(ctx, source, func(ctx context.Context, q db.Querier) (_ bool, err error) {
			rows, err = db.All(ctx, q, columns, `SELECT number, id, revision, rejected, title, description, published, sites, keywords
				FROM cves JOIN search_aids USING (number) WHERE `+chosen+` number > ? ORDER BY number LIMIT ?`, append(args, after, page)...)
			return false, err
		})
		if err := Unreadable(ctx, view, source); err != nil || len(rows) == 0 {
			return err
		}
		for i := range rows {
			if err := each(&rows[i]); err != nil {
				return err
			}
		}
		if after = rows[len(rows)-1].number; len(rows) < page {
			return nil
		}
	}
}

// Unreadable returns an error if one of the feeds has a file that could not be
// read, so that nothing is derived from a part of it.
func Unreadable(ctx context.Context, view *feed.View, feeds ...*feed.Feed) error {
	for _, f := range feeds {
		if c := view.CoverageOf(ctx, f); c.Status == feed.Failed && view.Has(f) {
			return cmp.Or(ctx.Err(), errors.New(c.Problem()))
		}
	}
	return ctx.Err()
}
