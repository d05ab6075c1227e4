package toolset

import (
	"context"
	"database/sql"
	"time"

	"assay.example/assay/internal/audit"
	"assay.example/assay/internal/config"
	"assay.example/assay/internal/fault"
	"assay.example/assay/internal/inventory"
	"assay.example/assay/internal/vuln"
	"assay.example/assay/internal/vuln/waiver"
)

// RiskInput is a risk to accept.
type RiskInput struct {
	ID       string `json:"id" min:"1" max:"100" jsonschema:"A CVE's or an advisory's id"`
	Decision string `json:"decision" enum:"act attend track-star track" jsonschema:"The highest decision that is accepted, which is usually today's"`
	Owner    string `json:"owner" min:"1" max:"200" jsonschema:"Who answers for the risk"`
	Reason   string `json:"reason" min:"1" max:"4000" jsonschema:"Why it is acceptable"`
	Expires  string `json:"expires" max:"10" jsonschema:"The last day, as 2030-01-31 or 30d"`
	Package  string `json:"package,omitempty" max:"500" jsonschema:"Accept it only in this package, by name or package URL"`
	Asset    string `json:"asset,omitempty" max:"200" jsonschema:"The asset to keep it with"`
	Risks    string `json:"risks,omitempty" jsonschema:"With no asset: the content of the file to add it to"`
}

// AcceptedRisk is where a risk went.
type AcceptedRisk struct {
	Asset *UpdatedAsset `json:"asset,omitempty"`
	// Risks is the file's new content, for the repository and for the next triage.
	Risks string `json:"risks,omitempty"`
}

// ParseExpiry reads the last day of something, as a date or a span from today.
func ParseExpiry(text string) (time.Time, error) {
	today := time.Now().UTC().Truncate(24 * time.Hour)
	if span, err := config.ParseSpan(text); err == nil {
		return today.Add(span), nil
	}
	day, err := time.Parse(time.DateOnly, text)
	if err != nil || day.Before(today) {
		return day, fault.Invalid("the expiry %.40q is not a coming date such as 2030-01-31, or a span such as 30d", text)
	}
	return day, nil
}

func (e *Env) acceptRisk(ctx context.Context, in RiskInput) (_ *AcceptedRisk, err error) {
	risk := waiver.Risk{ID: vuln.CanonicalID(in.ID), Package: in.Package, Owner: in.Owner, Reason: in.Reason, Decision: vuln.ParseDecision(in.Decision)}
	if risk.Expires, err = ParseExpiry(in.Expires); err != nil {
		return nil, err
	} else if in.Asset != "" {
		updated, err := e.AcceptOnAsset(ctx, in.Asset, risk)
		return &AcceptedRisk{Asset: updated}, err
	}
	content, err := waiver.Append("risks", []byte(in.Risks), risk)
	if err != nil {
		return nil, err
	}
	workspace, err := e.Workspace.Open(ctx)
	if err != nil {
		return nil, err
	}
	return &AcceptedRisk{Risks: string(content)}, audit.Do(ctx, workspace, risk.Entry(), func(*sql.Tx) error { return nil })
}

// AcceptOnAsset adds a risk to those that an asset keeps.
func (e *Env) AcceptOnAsset(ctx context.Context, name string, risk waiver.Risk) (*UpdatedAsset, error) {
	store, err := e.Inventory(ctx)
	if err != nil {
		return nil, err
	}
	asset, err := store.Get(ctx, name)
	if err != nil {
		return nil, err
	}
	updated, err := e.UpdateAssets(ctx, []inventory.Update{{Asset: inventory.Asset{Name: asset.Name}, Accept: &risk}})
	if err != nil {
		return nil, err
	}
	return &updated[0], nil
}
