package toolset

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"assay.example/assay/internal/access"
	"assay.example/assay/internal/fault"
	"assay.example/assay/internal/inventory"
	"assay.example/assay/internal/plain"
	"assay.example/assay/internal/tool"
	"assay.example/assay/internal/vuln/bom"
	"assay.example/assay/internal/vuln/input"
)

// Upkeep returns the operations that change the inventory, and read one asset. Purge follows a deletion.
func Upkeep(env *Env, purge func(context.Context) error) tool.Catalogue {
	const group = "inventory"
	apply := func(ctx context.Context, updates []inventory.Update, notes []string) (*UpdatedAssets, error) {
		updated, err := env.UpdateAssets(ctx, updates)
		if err != nil {
			return nil, err
		}
		return &UpdatedAssets{updated, notes}, nil
	}
	return tool.Catalogue{
		tool.New(tool.Spec{
			Name: "update_asset", Toolset: group, Writes: true, MaxInput: tool.MaxFiles, Timeout: time.Hour,
			Description: "Add an asset, or give one a new SBOM, scan or context. A new SBOM replaces its last one, and a new scan its last scan; the history keeps both.",
		}, func(ctx context.Context, in AssetUpdate) (*UpdatedAssets, error) {
			u, err := in.read(ctx)
			if err != nil {
				return nil, err
			}
			return apply(ctx, []inventory.Update{u}, nil)
		}),
		tool.New(tool.Spec{
			Name: "import_assets", Toolset: group, Writes: true, MaxInput: tool.MaxFiles, MaxResult: tool.MaxFiles, Timeout: time.Hour,
			Description: "Add many assets: one for each name in a CSV, or each host in an Nmap scan.",
		}, func(ctx context.Context, in AssetImport) (*UpdatedAssets, error) {
			updates, notes, err := in.read()
			if err != nil {
				return nil, err
			}
			return apply(ctx, updates, notes)
		}),
		tool.New(tool.Spec{Name: "get_asset", Toolset: group, Description: "Triage one asset in full."}, env.getAsset),
		tool.New(tool.Spec{Name: "asset_history", Toolset: group, Description: "List what has changed about an asset, the newest first."}, env.assetHistory),
		tool.New(tool.Spec{Name: "remove_asset", Toolset: group, Writes: true, Needs: access.Decide, Description: "Delete an asset, with its history."},
			func(ctx context.Context, in OneAsset) (inventory.Asset, error) {
				asset, err := env.RemoveAsset(ctx, in.Asset)
				return asset, cmp.Or(err, purge(ctx))
			}),
		tool.New(tool.Spec{
			Name: "accept_risk", Toolset: group, Writes: true, Needs: access.Decide, MaxInput: 1 << 20,
			Description: "Accept a vulnerability's risk until a date: on an asset, or in the text of a file of accepted risks. It lapses when the decision rises.",
		}, env.acceptRisk),
	}
}

// OneAsset is the part of an input that names an asset.
type OneAsset struct {
	Asset string `json:"asset" min:"1" max:"200" jsonschema:"The asset's name"`
}

// UpdatedAssets is what some updates did.
type UpdatedAssets struct {
	Assets []UpdatedAsset `json:"assets"`
	Notes  []string       `json:"notes,omitempty"`
}

// AssetUpdate is what to change about one asset.
type AssetUpdate struct {
	OneAsset
	inventory.Context
	Software string      `json:"software,omitempty" max:"20000" jsonschema:"Products with their versions, package URLs or CPEs, in words"`
	Files    []tool.File `json:"files,omitempty" max:"100" jsonschema:"SBOMs, lockfiles, scanners' reports, Nmap XML and OpenVEX documents"`
}

func (in AssetUpdate) read(ctx context.Context) (inventory.Update, error) {
	u := inventory.Update{Asset: inventory.Asset{Name: in.Asset, Context: in.Context}}
	if strings.TrimSpace(in.Software) != "" {
		doc, err := input.Words(in.Software)
		if err != nil {
			return u, err
		}
		u.Add(doc)
	}
	for _, f := range in.Files {
		name, content, err := f.Read()
		if err != nil {
			return u, err
		}
		switch doc, err := input.Parse(name, content); {
		case errors.Is(err, input.ErrVEX):
			if err := access.Require(ctx, access.Decide); err != nil {
				return u, fault.Forbidden("%s sets findings aside: %w", name, err)
			} else if err := u.AddFile(inventory.VEX, name, content); err != nil {
				return u, err
			}
		case err != nil:
			return u, err
		default:
			u.Add(doc)
		}
	}
	return u, nil
}

// AssetImport is a file of assets, and what they have in common.
type AssetImport struct {
	File tool.File `json:"file" jsonschema:"A CSV, or an Nmap scan"`
	inventory.Context
}

func (in AssetImport) read() ([]inventory.Update, []string, error) {
	name, content, err := in.File.Read()
	if err != nil {
		return nil, nil, err
	}
	return ReadAssets(name, content, in.Context, func(string) ([]*bom.Document, error) {
		return nil, fault.Invalid("only `assay inventory import` follows a path; send that file with update_asset")
	})
}

// ReadAssets reads a table or a scan. A table may name files, which readFile follows.
func ReadAssets(name string, content []byte, shared inventory.Context, readFile func(path string) ([]*bom.Document, error)) (_ []inventory.Update, notes []string, _ error) {
	if text, err := bom.NewText(content); err == nil && (text.Starts('<') || text.Starts('{')) {
		doc, err := input.Parse(name, content)
		if err != nil {
			return nil, nil, err
		} else if !inventory.IsScan(doc) {
			return nil, nil, fault.Invalid("%s describes one asset; add it with `assay inventory add NAME %[1]s`", name)
		}
		hosts := inventory.ByHost(doc, shared)
		if hosts == nil {
			err = fault.Invalid("%s has no host with an open port", name)
		}
		return hosts, nil, err
	}
	table, err := inventory.ReadTable(name, content, shared, readFile)
	if err != nil {
		return nil, nil, err
	} else if table.Ignored != nil {
		notes = []string{name + ": these columns were not read: " + plain.Some(table.Ignored, 10)}
	}
	return table.Updates, notes, nil
}

// AssetPage asks for a page of what is known of an asset.
type AssetPage struct {
	OneAsset
	tool.Paging
}

// AssetResult is an asset with a page of its triage.
type AssetResult struct {
	Asset inventory.Asset `json:"asset"`
	// Report is absent if nothing is known of what it runs.
	Report *TriageResult `json:"report,omitempty"`
	// Note says why.
	Note string `json:"note,omitempty"`
}

// AsOf is the part of an input that asks for an asset as it was.
type AsOf struct {
	At string `json:"at,omitempty" max:"10" jsonschema:"Take the components that the asset had at the end of this day, such as 2024-01-31, with today's feeds"`
}

// AssetInput asks for a page of an asset's triage.
type AssetInput struct {
	AssetPage
	AsOf
}

func (e *Env) getAsset(ctx context.Context, in AssetInput) (*AssetResult, error) {
	pager, err := tool.NewPager(in.Paging)
	if err != nil {
		return nil, err
	}
	asset, r, err := e.AssetReport(ctx, in.Asset, in.At)
	if errors.Is(err, errNoComponents) {
		return &AssetResult{Asset: asset, Note: err.Error()}, nil
	} else if err != nil {
		return nil, err
	}
	return &AssetResult{Asset: asset, Report: PageOf(*r, pager)}, nil
}

// AssetHistory is a page of an asset's changes.
type AssetHistory struct {
	Changes []inventory.Change `json:"changes"`
	tool.Page
}

func (e *Env) assetHistory(ctx context.Context, in AssetPage) (*AssetHistory, error) {
	store, err := e.Inventory(ctx)
	pager, pagerErr := tool.NewPager(in.Paging)
	if err = cmp.Or(err, pagerErr); err != nil {
		return nil, err
	}
	all, err := store.History(ctx, in.Asset)
	page := tool.Take(pager, all)
	return &AssetHistory{page, pager.Page}, err
}
