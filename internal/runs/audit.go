package runs

import (
	"context"
	"database/sql"

	"assay.example/assay/internal/audit"
	"assay.example/assay/internal/db"
)

// The actions in the audit log. That of a run ends in its kind.
const (
	runAction   = "run."
	pruneAction = "runs.prune"
)

// logged does what save does, and appends the run's entry in the same transaction.
func logged(ctx context.Context, r *Run, save func(*sql.Tx) error) func(*sql.Tx) error {
	e := r.Entry()
	return func(tx *sql.Tx) error {
		if err := save(tx); err != nil {
			return err
		}
		seals, err := sealsOf(ctx, tx, r.ID)
		if err != nil {
			return err
		}
		e.Content = seals[r.ID].Sum(nil)
		return audit.Append(ctx, tx, e)
	}
}

// Entry is what the audit log says of the run, but for the digest of its rows.
func (r *Run) Entry() audit.Entry {
	e := audit.Entry{
		Action: runAction + r.Kind, Subject: r.ID, Verdict: audit.Verdict{Decision: r.Decision, Grounding: r.Grounding.Status},
		Facts: map[string]any{"started": r.Started.UnixMilli(), "evidence": len(r.Evidence)},
		Texts: map[string]string{"question": r.Question},
	}
	indicators := map[string]int{}
	for _, evidence := range r.Evidence {
		var result struct {
			audit.Verdict
			Complete bool `json:"complete"`
			Gate     struct {
				Result string `json:"result"`
			} `json:"gate"`
			Results []struct {
				Verdict string `json:"verdict"`
				Rule    string `json:"rule"`
			} `json:"results"`
		}
		if evidence.Tool != "triage" && evidence.Tool != "ioc_lookup" || db.FromJSON(&result).Scan(string(evidence.Result)) != nil {
			continue
		}
		if _, seen := e.Facts["complete"]; !seen && evidence.Tool == "triage" && result.Decision == r.Decision {
			e.Rule, e.Driver, e.Facts["complete"] = result.Rule, result.Driver, result.Complete
			if result.Gate.Result != "" {
				e.Facts["gate"] = result.Gate.Result
			}
		}
		for _, value := range result.Results {
			indicators[value.Verdict+" "+value.Rule]++
			e.Facts["indicators"] = indicators
		}
	}
	return e
}
