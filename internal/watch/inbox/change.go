package inbox

import (
	"context"
	"database/sql"
	"math"
	"time"

	"assay.example/assay/internal/intel/edits"
	"assay.example/assay/internal/intel/graph"
	"assay.example/assay/internal/intel/indicator"
	"assay.example/assay/internal/intel/source"
	"assay.example/assay/internal/intel/threat"
	"assay.example/assay/internal/vuln"
	"assay.example/assay/observable"
)

// Change is one edit of the graph, with every name already looked up.
type Change struct {
	// Kind is that of an [edits.Edit], and decides which of the other fields count.
	Kind    string `json:"kind"`
	Summary string `json:"summary"`
	// Subject is a key in the graph, or an indicator's value.
	Subject  string        `json:"subject"`
	Relation string        `json:"relation,omitempty"`
	Object   string        `json:"object,omitempty"`
	Severity vuln.Severity `json:"severity,omitempty"`

	Type    observable.Type  `json:"type,omitempty"`
	Stance  indicator.Stance `json:"stance,omitempty"`
	Threats []string         `json:"threats,omitempty"`
	// Days is how long the stance holds, if it does not age as others do.
	Days int `json:"days,omitzero"`
}

// verified is the least confidence of an edit that a person approved.
const verified = 0.9

// apply makes the changes of some of an item's candidates, signed by the caller.
func (it *Item) apply(ctx context.Context, tx *sql.Tx, chosen []Candidate, least float64, rationale string) error {
	for _, c := range chosen {
		it.Decision.Chosen = append(it.Decision.Chosen, c.ID)
		if c.Change == nil {
			continue
		}
		e := edits.Edit{
			Kind: c.Change.Kind, Subject: c.Change.Subject, Summary: c.Change.Summary, Severity: c.Change.Severity, TLP: it.TLP,
			Confidence: max(int(math.Round(100*max(c.Confidence.Score, least))), 1), Rationale: rationale,
			Origin: &edits.Origin{Item: it.ID, Runs: it.Runs, Events: it.Events},
		}
		if len(c.For) > 0 {
			e.Rationale += " " + c.For[0].Text
		}
		if e.Kind == edits.Indicator {
			e.Subject = threat.KeyOf(graph.Indicator, e.Subject)
		}
		made, err := edits.MakeIn(ctx, tx, e, c.Change.rows(e))
		if err != nil {
			return err
		}
		it.Decision.Edits = append(it.Decision.Edits, made.ID)
	}
	return nil
}

func (c *Change) rows(e edits.Edit) func(*source.Writer) []source.Row {
	standing := graph.Standing{Confidence: &e.Confidence}
	switch c.Kind {
	case edits.Link:
		claim := graph.Claim{Subject: c.Subject, Relation: c.Relation, Object: c.Object, Description: e.Rationale, Detail: graph.Detail{Standing: standing}}
		return func(w *source.Writer) []source.Row { return []source.Row{claim.Row(w)} }
	case edits.Indicator:
		a := indicator.Assertion{Stance: c.Stance, Threats: c.Threats, Description: e.Rationale, Standing: standing}
		if c.Days > 0 {
			a.Expires = time.Now().AddDate(0, 0, c.Days)
		}
		return func(w *source.Writer) []source.Row {
			return []source.Row{a.Row(w, observable.Observable{Type: c.Type, Value: c.Subject})}
		}
	}
	return nil
}
