package watch

import (
	"cmp"
	"context"
	"slices"

	"assay.example/assay/internal/fault"
	"assay.example/assay/internal/intel/graph"
	"assay.example/assay/internal/watch/watchlist"
)

// EntryInput names an entry of the watchlist.
type EntryInput struct {
	Kind string `json:"kind" enum:"actor product sector" jsonschema:"What the name is of. An actor may also be a campaign, malware or a tool"`
	Name string `json:"name" min:"1" max:"100" jsonschema:"Such as Cozy Bear, Microsoft SharePoint or healthcare"`
}

// WatchlistResult has entries: all, or those that a call was about.
type WatchlistResult struct {
	Entries []watchlist.Resolved `json:"entries"`
	Changed bool                 `json:"changed,omitzero"`
}

func (w Watch) resolve(ctx context.Context, entries ...watchlist.Entry) []watchlist.Resolved {
	view := w.Env.Mirror.View()
	defer view.Close()
	return watchlist.Resolve(ctx, w.Env.MirroredGraph(ctx, view), entries)
}

func (w Watch) listWatchlist(ctx context.Context, _ struct{}) (*WatchlistResult, error) {
	workspace, err := w.Env.Workspace.Existing(ctx)
	if err != nil {
		return nil, err
	}
	entries, err := watchlist.Store{DB: workspace}.Entries(ctx)
	return &WatchlistResult{Entries: w.resolve(ctx, entries...)}, err
}

func (w Watch) toEdit(ctx context.Context, in EntryInput) (watchlist.Entry, watchlist.Store, error) {
	entry, err := watchlist.Parse(watchlist.Kind(in.Kind), in.Name)
	if err != nil {
		return entry, watchlist.Store{}, err
	}
	workspace, err := w.Env.Workspace.Open(ctx)
	return entry, watchlist.Store{DB: workspace}, err
}

func (w Watch) watch(ctx context.Context, in EntryInput) (*WatchlistResult, error) {
	entry, store, err := w.toEdit(ctx, in)
	if err != nil {
		return nil, err
	}
	added, err := store.Add(ctx, entry)
	return &WatchlistResult{Entries: w.resolve(ctx, entry), Changed: added}, err
}

// unwatch takes an actor by any of its names, if no entry has the very one.
func (w Watch) unwatch(ctx context.Context, in EntryInput) (*WatchlistResult, error) {
	entry, store, err := w.toEdit(ctx, in)
	if err != nil {
		return nil, err
	}
	entries, err := store.Entries(ctx)
	if err != nil {
		return nil, err
	}
	isIt := func(name string) bool { return graph.Normalise(name) == graph.Normalise(entry.Name) }
	entries = slices.DeleteFunc(entries, func(e watchlist.Entry) bool { return e.Kind != entry.Kind })
	if at := slices.IndexFunc(entries, func(e watchlist.Entry) bool { return isIt(e.Name) }); at >= 0 {
		entries = entries[at : at+1]
	}
	named := slices.DeleteFunc(w.resolve(ctx, entries...), func(r watchlist.Resolved) bool { return !isIt(r.Name) && !slices.ContainsFunc(r.KnownAs, isIt) })
	if len(named) == 0 {
		return nil, fault.NotFound("the %s is not on the watchlist; `assay watch` lists what is", entry)
	}
	for _, r := range named {
		err = cmp.Or(err, store.Remove(ctx, r.Entry))
	}
	return &WatchlistResult{Entries: named, Changed: true}, err
}
