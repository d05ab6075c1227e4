package app

import (
	"context"
	"path/filepath"

	"github.com/go-json-experiment/json/jsontext"

	"assay.example/assay/internal/access"
	"assay.example/assay/internal/sample"
	"assay.example/assay/internal/watch"
)

// ImportSample puts the built-in sample through the same importers and detectors as real data.
func (a *App) ImportSample(ctx context.Context) error {
	before, after := filepath.Join(a.Config.Home, "sample", "before"), filepath.Join(a.Config.Home, "sample", "after")
	replay := func(folder string) error { return a.ReplayDays(ctx, folder, func(ReplayedDay) error { return nil }) }
	if err := sample.WriteHistory(before, after); err != nil {
		return err
	}
	if err := replay(before); err != nil {
		return err
	}
	assets, err := sample.Assets()
	if err == nil {
		_, err = a.Env.UpdateAssets(ctx, assets)
	}
	operations := a.watch().Operations()
	for _, entry := range sample.Watchlist {
		if err == nil {
			_, err = operations.Call(ctx, "watch", watch.EntryInput{Kind: entry[0], Name: entry[1]})
		}
	}
	if err == nil {
		err = a.Notice(ctx)
	}
	if err == nil {
		err = replay(after)
	}
	if err == nil {
		_, err = operations.Call(a.As(ctx, access.Caller{Name: "mail-filter", Role: access.Agent}), "post_alerts", jsontext.Value(sample.Alerts))
	}
	if err == nil {
		err = a.WorkOff(ctx)
	}
	for _, step := range sample.Casework() {
		if err == nil {
			_, err = a.Catalogue().Call(a.As(ctx, access.Caller{Name: step.Agent, Role: access.Agent}), step.Operation, step.Input)
		}
	}
	return err
}
