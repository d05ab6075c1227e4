package toolset

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"assay.example/assay/internal/cases"
	"assay.example/assay/internal/fault"
	"assay.example/assay/internal/feed"
	"assay.example/assay/internal/inventory"
	"assay.example/assay/internal/tool"
	"assay.example/assay/internal/vuln/cve"
	"assay.example/assay/internal/vuln/epss"
	"assay.example/assay/internal/vuln/exploit"
	"assay.example/assay/internal/vuln/kev"
	"assay.example/assay/internal/vuln/osv"
	"assay.example/assay/internal/vuln/report"
	"assay.example/assay/internal/vuln/triage"
)

// Inventory returns the store for reading. It creates no workspace.
func (e *Env) Inventory(ctx context.Context) (inventory.Store, error) {
	workspace, err := e.Workspace.Existing(ctx)
	return inventory.Store{DB: workspace}, err
}

func (e *Env) assessor() *inventory.Assessor {
	return part(e, func() *inventory.Assessor {
		advance := progressOn(e.Mirror, "inventory")
		return &inventory.Assessor{Mirror: e.advisoryState, Triage: e.decide, Progress: func(done, total int) { advance("assessing", int64(done), int64(total)) }}
	})
}

// decide is a triage without the techniques, in a view of its own.
func (e *Env) decide(ctx context.Context, request triage.Request) (*report.Report, error) {
	view := e.Mirror.View()
	defer view.Close()
	request.Now = time.Now()
	return triage.Run(ctx, view, request)
}

// advisoryState changes with anything that could change a triage of the same input.
func (e *Env) advisoryState(ctx context.Context) string {
	view := e.Mirror.View()
	defer view.Close()
	// Going online lets a triage fetch what it lacked.
	state := []string{inventory.Rules, fmt.Sprint(e.Config.Offline)}
	if build, ok := debug.ReadBuildInfo(); ok {
		state = append(state, build.Main.Version)
	}
	for _, f := range mirrored(view, slices.Concat([]*feed.Feed{kev.Feed, epss.Feed}, exploit.Feeds, cve.Feeds, osv.Feeds())...) {
		condition := view.Peek(ctx, f)
		state = append(state, fmt.Sprint(condition.Info.Build, condition.State))
	}
	return digest(state...)
}

// Reassess stores the findings of each asset that has changed, or whose feeds have.
func (e *Env) Reassess(ctx context.Context) error {
	if leads, err := e.Leads(ctx); !leads {
		return err
	}
	store, err := e.Inventory(ctx)
	// A first pass may fetch feeds, and so leave itself behind.
	for pass := 0; pass < 2 && err == nil; pass++ {
		err = e.assessor().Save(ctx, store)
	}
	return err
}

// InventoryVersion changes whenever any asset's findings may have. It is empty if there is no asset.
func (e *Env) InventoryVersion(ctx context.Context) (string, error) {
	store, err := e.Inventory(ctx)
	if err != nil {
		return "", err
	}
	return e.assessor().Version(ctx, store)
}

// Assessments returns every asset with all its findings, the most urgent first.
func (e *Env) Assessments(ctx context.Context) ([]*inventory.Assessment, error) {
	return e.assessmentsIn(ctx, Scope{}, nil)
}

// UpdatedAsset is what an update did, and where that leaves the asset.
type UpdatedAsset struct {
	inventory.Outcome
	Assessment inventory.Summary `json:"assessment"`
}

// UpdateAssets makes all the updates or none, and assesses what they changed.
func (e *Env) UpdateAssets(ctx context.Context, updates []inventory.Update) (updated []UpdatedAsset, err error) {
	workspace, err := e.Workspace.Open(ctx)
	if err != nil {
		return nil, err
	}
	defer e.AssetsChanged()
	outcomes, err := inventory.Store{DB: workspace}.Apply(ctx, updates)
	if err == nil {
		err = e.Reassess(ctx)
	}
	if err != nil {
		return nil, err
	}
	assets, err := e.assessmentsIn(ctx, Scope{}, map[string]bool{})
	summaries := map[string]inventory.Summary{}
	for _, a := range assets {
		summaries[a.Name] = a.Summary
	}
	for _, o := range outcomes {
		updated = append(updated, UpdatedAsset{o, summaries[o.Name]})
	}
	return updated, err
}

// RemoveAsset deletes an asset. Its history goes too, so only a person may.
func (e *Env) RemoveAsset(ctx context.Context, name string) (inventory.Asset, error) {
	if err := cases.NeedPerson(ctx, "remove an asset"); err != nil {
		return inventory.Asset{}, err
	}
	store, err := e.Inventory(ctx)
	if err != nil {
		return inventory.Asset{}, err
	}
	defer e.AssetsChanged()
	return store.Remove(ctx, name)
}

var errNoComponents = errors.New("no components")

// AssetReport triages an asset in full, with the inputs that it has or, unless the day is empty, had at the end of that.
func (e *Env) AssetReport(ctx context.Context, name, day string) (inventory.Asset, *report.Report, error) {
	at, err := parseDay(day)
	if err != nil {
		return inventory.Asset{}, nil, err
	} else if day != "" {
		at = at.AddDate(0, 0, 1)
	}
	store, err := e.Inventory(ctx)
	if err != nil {
		return inventory.Asset{}, nil, err
	}
	asset, err := store.Get(ctx, name)
	if err != nil {
		return asset, nil, err
	}
	request, err := store.Request(ctx, asset, at)
	if err == nil && request.Documents == nil {
		err = fault.Invalid("%s has %w%s; `assay inventory add` takes an SBOM, a scan or words", asset.Name, errNoComponents, map[bool]string{false: " as of then"}[at.IsZero()])
	}
	if err != nil {
		return asset, nil, err
	}
	view := e.Mirror.View()
	defer view.Close()
	r, err := Triage(ctx, view, request)
	if err == nil && day != "" {
		r.Notes = append(r.Notes, "These are the components that it had at the end of "+day+" UTC, judged by today's feeds.")
	}
	return asset, r, err
}

// AssetsInput chooses assets.
type AssetsInput struct {
	Scope
	tool.Paging
}

// AssetsResult has one page of assets, the most urgent first.
type AssetsResult struct {
	Assets []*inventory.Assessment `json:"assets"`
	tool.Page
	feed.Covered
}

// ListAssets is the tool list_assets.
func (e *Env) ListAssets(ctx context.Context, view *feed.View, in AssetsInput) (*AssetsResult, error) {
	pager, err := tool.NewPager(in.Paging)
	if err != nil {
		return nil, err
	}
	all, err := e.assessmentsIn(ctx, in.Scope, map[string]bool{})
	noteCoverage(view, all)
	all = tool.Take(pager, all)
	return &AssetsResult{Assets: all, Page: pager.Page}, err
}

// noteCoverage moves the assets' accounts of their feeds into a view's, one for each feed.
func noteCoverage(view *feed.View, assets []*inventory.Assessment) {
	byFeed := map[string]feed.Coverage{}
	for _, a := range assets {
		for _, c := range a.Coverage {
			if known, ok := byFeed[c.Feed]; !ok || known.Status == feed.NoEntry {
				byFeed[c.Feed] = c
			}
		}
		a.Coverage = nil
	}
	for _, c := range view.Covered().Coverage {
		delete(byFeed, c.Feed)
	}
	for _, c := range byFeed {
		view.Note(c)
	}
}
