package runs

import (
	"slices"

	"assay.example/assay/internal/fault"
	"assay.example/assay/internal/vuln/report"
)

// Report returns the triage that a run holds.
func (r *Run) Report() (*report.Report, error) {
	at := slices.IndexFunc(r.Evidence, func(e Evidence) bool { return e.Tool == "triage" })
	if at < 0 {
		return nil, fault.Invalid("the run %s holds no triage", r.ID)
	}
	held, err := report.Parse("run "+r.ID, r.Evidence[at].Result)
	if err == nil && r.Kind != "ask" {
		held.Explanation = r.Explanation()
	}
	return held, err
}

// Explanation is what a model made of a triage, if one was asked.
func (r *Run) Explanation() *report.Explanation {
	if r.Model == nil {
		return nil
	}
	return &report.Explanation{Model: r.Model.Name, Text: r.Model.Prose, Degraded: r.Model.Degraded}
}

// WithoutResults returns the run with its evidence listed, but not quoted: one result may take megabytes.
func (r *Run) WithoutResults() *Run {
	brief := *r
	brief.Evidence = slices.Clone(r.Evidence)
	for i := range brief.Evidence {
		brief.Evidence[i].Result = nil
	}
	return &brief
}
