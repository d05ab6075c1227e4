package app

import (
	"context"
	"errors"
	"time"

	"assay.example/assay/internal/search"
)

// Reindex brings all that is derived from the stores up to date.
func (a *App) Reindex(ctx context.Context) error { return a.index(ctx, a.Env.Reindex) }

func (a *App) indexAfterDeletion(ctx context.Context) error {
	return a.index(ctx, a.Env.IndexAfterDeletion)
}

// index fails only if it is cancelled: the stores are whole without it, and a
// reader that finds an index behind tries again and reports what goes wrong.
func (a *App) index(ctx context.Context, update func(context.Context) error) error {
	switch err := update(ctx); {
	case err == nil || ctx.Err() != nil:
	case errors.Is(err, search.ErrNoVectors):
		a.Log.InfoContext(ctx, "search will go by keyword only", "error", err)
	default:
		a.Log.WarnContext(ctx, "the search index was not updated; `assay search --reindex` says why", "error", err)
	}
	return ctx.Err()
}

// indexAfterAddition never builds the graph, so a hundred writes in a row cause one
// rebuild and not a hundred. A server leaves the reports, too, to [App.keepIndexing].
func (a *App) indexAfterAddition(ctx context.Context) error {
	if !a.isIndexing.Load() {
		return a.index(ctx, a.Env.IndexReports)
	} else if err := a.Env.FeedEngine(ctx); err != nil && ctx.Err() == nil {
		a.Log.WarnContext(ctx, "the search engine was not updated", "error", err)
	}
	return nil
}

// keepIndexing catches up at the start, and then follows each change, by whichever process, once no more are coming. A reader that comes first builds what it needs.
func (a *App) keepIndexing(ctx context.Context) {
	// The graph is built from all that a write can change.
	var indexed, last string
	a.isIndexing.Store(true)
	defer a.isIndexing.Store(false)
	a.every(500*time.Millisecond, "indexing", func(ctx context.Context) (err error) {
		before := last
		if last, err = a.Env.ThreatsVersion(ctx); err != nil || last != before || last == indexed {
			return err
		}
		indexed = last
		return a.Reindex(ctx)
	})(ctx)
}
