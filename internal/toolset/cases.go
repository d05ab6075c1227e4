package toolset

import (
	"cmp"
	"context"

	"github.com/google/jsonschema-go/jsonschema"

	"assay.example/assay/internal/cases"
	"assay.example/assay/internal/tool"
	"assay.example/assay/investigation"
	"assay.example/assay/investigation/middleware"
)

func caseTools(env *Env) tool.Catalogue {
	reads := func(name string) tool.Spec {
		return tool.Spec{Name: name, Toolset: "cases", Description: middleware.Descriptions[name], MaxInput: middleware.MaxArguments}
	}
	record, validate, apply := reads("case_record"), reads("case_relation_plan_validate"), reads("case_relation_plan_apply")
	record.Writes, record.OwnItems = true, itemsOf[investigation.Operation]("operations")
	validate.OwnItems = itemsOf[investigation.Proposal]("proposals")
	apply.Writes, apply.OwnItems = true, validate.OwnItems
	record.OnlyAdds, apply.OnlyAdds = true, true
	return tool.Catalogue{
		tool.New(reads("case_report"), env.ReportCase), tool.New(reads("case_explain"), env.ExplainCase),
		tool.New(reads("case_observables"), env.CaseObservables), tool.New(reads("case_findings"), env.CaseFindings),
		tool.New(reads("case_timeline"), env.CaseTimeline), tool.New(record, env.recordInCase),
		tool.New(reads("case_relation_context"), env.relationContext), tool.New(validate, env.validatePlan), tool.New(apply, env.applyPlan),
	}
}

func itemsOf[T any](list string) func() map[string]*jsonschema.Schema {
	return func() map[string]*jsonschema.Schema {
		return map[string]*jsonschema.Schema{list: middleware.Schema[T]()}
	}
}

// Cases returns the stored cases, and creates no workspace.
func (e *Env) Cases(ctx context.Context) (cases.Store, error) {
	workspace, err := e.Workspace.Existing(ctx)
	return cases.Store{DB: workspace}, err
}

// Case returns one whole case.
func (e *Env) Case(ctx context.Context, id string) (*cases.Case, error) {
	store, err := e.Cases(ctx)
	if err != nil {
		return nil, err
	}
	return store.Get(ctx, id)
}

// CheckCase refuses a run for a case that could not take it. No id is no case.
func (e *Env) CheckCase(ctx context.Context, id string) error {
	if id == "" {
		return nil
	}
	store, err := e.Cases(ctx)
	if err != nil {
		return err
	}
	header, err := store.Header(ctx, id)
	return cmp.Or(err, header.CheckOpen())
}

// UpdateCase edits an open case.
func (e *Env) UpdateCase(ctx context.Context, id, action string, edit cases.Edit) (*cases.Change, error) {
	store, err := e.Cases(ctx)
	if err != nil {
		return nil, err
	}
	return store.Update(ctx, id, action, edit)
}

// RetractFromCases withdraws what a source said from every case.
func (e *Env) RetractFromCases(ctx context.Context, source string) ([]cases.Shift, error) {
	store, err := e.Cases(ctx)
	if err != nil {
		return nil, err
	}
	return store.Retract(ctx, source)
}

// RestoreInCases undoes [Env.RetractFromCases].
func (e *Env) RestoreInCases(ctx context.Context, source string) ([]cases.Shift, error) {
	store, err := e.Cases(ctx)
	if err != nil {
		return nil, err
	}
	return store.Restore(ctx, source)
}

// OneCase is the part of a tool's input that names a case.
type OneCase struct {
	Case string `json:"case" min:"1" max:"64" jsonschema:"The case's id"`
}

// RecordInput is a batch for a case.
type RecordInput struct {
	OneCase
	Operations []investigation.Operation `json:"operations" min:"1" max:"1000" jsonschema:"Applied in order: all of them, or none"`
}

// RecordResult has what became of each operation, and of the verdict.
type RecordResult struct {
	cases.Shift
	Recorded []investigation.Recorded `json:"recorded"`
}

// recordInCase applies a batch as the caller.
func (e *Env) recordInCase(ctx context.Context, in RecordInput) (out RecordResult, err error) {
	store, err := e.Cases(ctx)
	if err != nil {
		return out, err
	}
	change, recorded, err := store.Record(ctx, in.Case, in.Operations)
	if err != nil {
		return out, err
	}
	return RecordResult{change.Shift(investigation.SummaryLength), recorded}, nil
}

// PlanInput is a plan of new edges.
type PlanInput struct {
	OneCase
	investigation.Plan
}

func (e *Env) validatePlan(ctx context.Context, in PlanInput) (*investigation.PlanResult, error) {
	c, err := e.Case(ctx, in.Case)
	if err != nil {
		return nil, err
	}
	return c.Facts.CheckPlan(in.Plan), nil
}

// ConfirmedPlanInput is a plan to apply.
type ConfirmedPlanInput struct {
	PlanInput
	Confirm bool `json:"confirm,omitzero" jsonschema:"Must be true"`
}

func (e *Env) applyPlan(ctx context.Context, in ConfirmedPlanInput) (result *investigation.PlanResult, err error) {
	_, err = e.UpdateCase(ctx, in.Case, "applied a plan of relations", func(c *cases.Case, w investigation.Writer) (err error) {
		result, err = c.Facts.ApplyPlan(w, in.Plan, in.Confirm)
		return cases.Refused(err)
	})
	return result, err
}
