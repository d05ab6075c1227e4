package toolset

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"sync"

	"assay.example/assay/internal/fault"
	"assay.example/assay/internal/feed"
	"assay.example/assay/internal/search"
	"assay.example/assay/internal/search/embed"
	"assay.example/assay/internal/vuln/cve"
	"assay.example/assay/internal/vuln/nickname"
)

// newLocalIndex returns an index beside the mirror, with no model.
func newLocalIndex(mirror *feed.Mirror) *search.Local {
	return &search.Local{
		Dir: filepath.Join(filepath.Dir(mirror.Dir), "index"), Progress: progressOn(mirror, "search"),
		Model: func(context.Context) (*embed.Model, error) { return nil, embed.ErrOff },
	}
}

func progressOn(mirror *feed.Mirror, name string) embed.Progress {
	return func(activity string, done, total int64) {
		if mirror.Progress != nil {
			mirror.Progress.Advance(name, activity, done, total)
		}
	}
}

// EmbeddingModel returns the configured model, and fetches it if need be.
func (e *Env) EmbeddingModel(ctx context.Context) (*embed.Model, error) {
	return part(e, func() *embed.Loader {
		return &embed.Loader{Settings: e.Config.Embedding, Client: e.Mirror.Client, Progress: progressOn(e.Mirror, "model")}
	}).Model(ctx)
}

// LocalIndex returns the index in the home, which holds the CVEs and the nicknames.
func (e *Env) LocalIndex() *search.Local {
	return part(e, func() *search.Local {
		index := newLocalIndex(e.Mirror)
		index.Model = e.EmbeddingModel
		return index
	})
}

func (e *Env) embedsOutside() bool { return e.Config.Embedding.URL != nil }

// Nicknames returns the names of well-known flaws in a text. It fetches nothing and loads no model.
func (e *Env) Nicknames(ctx context.Context, text string) ([]nickname.Nickname, error) {
	view := e.Mirror.View()
	defer view.Close()
	return nickname.Find(ctx, view, e.LocalIndex(), text)
}

// IndexReports is the part of [Env.Reindex] whose cost follows what was added. The rest is built by whoever reads it next.
func (e *Env) IndexReports(ctx context.Context) error { return e.indexReports(ctx, true) }

// IndexAfterDeletion is [Env.IndexReports], and then leaves no file that was made from what is gone.
func (e *Env) IndexAfterDeletion(ctx context.Context) error {
	indexErr := e.IndexReports(ctx)
	view := e.Mirror.View()
	defer view.Close()
	graph, err := e.newThreats(ctx, view).version(ctx)
	reports, reportsErr := e.ReportCorpus(ctx)
	if reports.Version != "" {
		reportsErr = cmp.Or(reportsErr, e.LocalIndex().Purge(ctx, reports))
	}
	actors := actorTable(ctx, e.actorGraph(ctx, view))
	return cmp.Or(err, reportsErr, e.threatShelf().KeepOnly(ctx, graph), e.LocalIndex().DropEarlier(ctx, actors), indexErr)
}

// Reindex brings the indexes up to date. An error that is only
// [search.ErrNoVectors] leaves everything searchable by keyword.
func (e *Env) Reindex(ctx context.Context) error {
	view := e.Mirror.View()
	defer view.Close()
	// Those for search take as long as all the others, so two processors halve the wait.
	var others error
	var beside sync.WaitGroup
	beside.Go(func() {
		defer fault.Recover(&others)
		others = errors.Join(e.joinThreats(ctx, view), e.learnActors(ctx, view))
		_, err := e.Nicknames(ctx, "")
		others = errors.Join(others, err)
	})
	defer beside.Wait()
	var failures, noVectors error
	note := func(err error) {
		if errors.Is(err, search.ErrNoVectors) {
			noVectors = err
		} else {
			failures = errors.Join(failures, err)
		}
	}
	note(e.IndexReports(ctx))
	if cves := cve.Corpus(ctx, view); cves.Size > 0 {
		note(e.LocalIndex().Update(ctx, cves))
	}
	beside.Wait()
	return cmp.Or(errors.Join(failures, others), noVectors)
}
