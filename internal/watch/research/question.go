package research

import (
	"cmp"
	"context"
	"database/sql"
	"slices"

	"assay.example/assay/internal/audit"
	"assay.example/assay/internal/db"
	"assay.example/assay/internal/fault"
	"assay.example/assay/internal/intel/attribution"
	"assay.example/assay/internal/intel/indicator"
	"assay.example/assay/internal/plain"
	"assay.example/assay/internal/runs"
	"assay.example/assay/internal/toolset"
	"assay.example/assay/internal/vuln"
	"assay.example/assay/internal/watch/inbox"
	"assay.example/assay/observable"
)

// Doubt says why a run's answer is of low confidence, and is empty if it is not. It does not go by the
// answer's own score, which is no probability, and is under 0.7 for a plain fact that has one source.
func Doubt(run *runs.Run) string { return findingOf(run).Reservation }

func results[T any](run *runs.Run, tool string, each func(inbox.Evidence, *T)) {
	for _, e := range run.Evidence {
		if result := new(T); e.Tool == tool && db.FromJSON(result).Scan(string(e.Result)) == nil {
			each(inbox.Evidence{Run: run.ID, ID: e.ID}, result)
		}
	}
}

// findingOf makes a question for a person of a run. Its Reservation is the run's doubt.
func findingOf(run *runs.Run) inbox.Finding {
	research := cmp.Or(run.Research, &runs.Research{Summary: plain.Shorten(plain.Line(plain.Unmarked(run.Answer)), 400), Confidence: runs.Confidence{Support: 1}})
	parts := research.Confidence
	f := inbox.Finding{
		Type: inbox.Conflict, Topic: "question " + run.ID, Subject: run.ID, Question: observable.DefangText(plain.Shorten(plain.Line(run.Question), 400)),
		Stakes: inbox.Stakes{Witnessed: true}, TLP: run.Marking(),
		Candidates: []inbox.Candidate{{ID: "stands", Label: "The answer stands: " + research.Summary, Confidence: product(
			inbox.Part{Name: "support", Value: parts.Support, Why: "the share of its statements that are not about missing evidence"},
			inbox.Part{Name: "coverage", Value: parts.Coverage, Why: "the share of its feeds that were current"},
			inbox.Part{Name: "corroboration", Value: parts.Corroboration, Why: "by the number of its sources"},
		)}},
	}
	for _, point := range research.KeyFindings {
		f.Findings = append(f.Findings, inbox.Evidence{Text: point.Text, Run: run.ID, ID: append(point.Evidence, "")[0]})
	}
	switch {
	case run.Grounding.Status == runs.Suspect:
		f.Reservation = "The answer does not keep to its evidence."
	case run.Decision == string(vuln.Unknown) || parts.Support == 0:
		f.Reservation = "The evidence gave no answer."
	}
	if run.Decision == string(vuln.Act) {
		f.Type = inbox.HighImpact
	}
	results(run, "ioc_lookup", func(from inbox.Evidence, looked *toolset.LookupResult) {
		if len(looked.Results) != 1 || looked.Results[0].Result == nil {
			return
		}
		r, err := looked.Results[0].Restored()
		if err == nil && (r.Verdict == indicator.Suspicious || r.Verdict == indicator.Malicious && r.Dissent != nil) {
			review := value{r, observable.Defang(r.Type, r.Value), from}.review()
			f.Type, f.Candidates, f.Reservation = review.Type, review.Candidates, cmp.Or(review.Reservation, "It is only weakly reported.")
		}
	})
	results(run, "attribute_activity", func(from inbox.Evidence, result *toolset.AttributionResult) {
		if result.Outcome != attribution.Attributed && len(result.Candidates) > 0 {
			f.Type, f.Candidates, f.Reservation = inbox.Attribution, actorsOf(&result.Result, from), result.Summary
		}
	})
	return f
}

// mostQuestions keeps callers from burying the inbox.
const mostQuestions = 100

// Escalate puts a stored run before a person, whatever its confidence. A run has one item, however often it is escalated.
func Escalate(ctx context.Context, workspace *sql.DB, run *runs.Run, why string) (*inbox.Item, error) {
	f, store := findingOf(run), inbox.Store{DB: workspace}
	if f.Reservation = cmp.Or(f.Reservation, audit.Caller(ctx).Name+" asked for a person."); why != "" {
		f.Findings = slices.Insert(f.Findings, 0, inbox.Evidence{Text: why, Source: audit.Caller(ctx).Name, Run: run.ID})
	}
	var raised inbox.Raised
	err := store.Write(ctx, func(tx *sql.Tx) error {
		waiting, err := inbox.CountOpen(ctx, tx, "question ")
		if err == nil {
			raised, err = inbox.Raise(ctx, tx, f, inbox.Origin{Run: run.ID}, 0)
		}
		if err == nil && raised.Result == inbox.Escalated && waiting >= mostQuestions {
			return fault.Unavailable("%d questions are open already, which is the limit", mostQuestions)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return store.Get(ctx, raised.Item)
}
