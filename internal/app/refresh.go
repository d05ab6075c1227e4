package app

import (
	"context"
	"errors"
)

// Refresh brings all that is derived from the stores up to date: what reports name, the assets' findings, the events, and the indexes.
func (a *App) Refresh(ctx context.Context) error { return a.refresh(ctx, a.Reindex) }

// RefreshAfterAddition is [App.Refresh] without the indexes whose cost follows the whole workspace.
func (a *App) RefreshAfterAddition(ctx context.Context) error {
	return a.refresh(ctx, a.indexAfterAddition)
}

func (a *App) refreshAfterDeletion(ctx context.Context) error {
	return a.refresh(ctx, a.indexAfterDeletion)
}

func (a *App) refresh(ctx context.Context, index func(context.Context) error) error {
	if _, err := a.Env.RelinkReports(ctx); err != nil {
		return err
	}
	if err := a.Env.Reassess(ctx); err != nil {
		return err
	}
	return errors.Join(a.Notice(ctx), index(ctx))
}

// CatchUp stores the findings of any asset that is behind, so that they are computed only once. A
// failure is no error: whatever needs those findings computes them itself, and reports what goes wrong.
func (a *App) CatchUp(ctx context.Context) {
	if err := a.Env.Reassess(ctx); err != nil {
		a.Log.InfoContext(ctx, "the assets' findings were not stored", "error", err)
	}
}
