package agent

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"assay.example/assay/internal/cases"
	"assay.example/assay/internal/cases/intake"
	"assay.example/assay/internal/db"
	"assay.example/assay/internal/intel/tlp"
	"assay.example/assay/internal/lazy"
	"assay.example/assay/internal/plain"
	"assay.example/assay/internal/runs"
	"assay.example/assay/internal/toolset"
	"assay.example/assay/internal/vuln"
	"assay.example/assay/internal/vuln/report"
	"assay.example/assay/investigation"
	"assay.example/assay/investigation/middleware"
	"assay.example/assay/observable"
)

// signature is what the agent signs its facts with.
const signature = "assay agent"

// Attach records a run in a case: its answer as evidence, and what its tools found as facts.
// It works through the middleware, and so has an agent's rights whoever asked for it.
func (a *Agent) Attach(ctx context.Context, id string, run *runs.Run) (*cases.Change, error) {
	m, answers, err := materialOf(run)
	if err != nil {
		return nil, fmt.Errorf("the run %s: %w", run.ID, err)
	}
	// The values are looked up anew, so that a source that was since retracted has no say.
	weigh, _, err := a.Env.LookUpFor(ctx, m, answers)
	if err != nil {
		return nil, err
	}
	return a.Env.UpdateCase(ctx, id, "attached the run "+run.ID, func(c *cases.Case, w investigation.Writer) error {
		weigh(c.Facts)
		config := middleware.Config{Agent: signature, Now: func() time.Time { return w.At }, From: c.Facts, AutoLink: true}
		found, err := middleware.Run(config, func(s *middleware.Session) error {
			_, err := s.Record(m.Operations()...)
			return err
		})
		if err != nil {
			return cases.Refused(err)
		}
		return cases.Refused(c.Facts.Merge(found))
	})
}

// ownTools read the inventory or the user's files. Even a result that finds nothing says what is there, or what went unchecked.
var ownTools = []string{"list_assets", "get_affected_assets", "get_attack_paths", "calculate_vulnerability_criticality", "sbom_ingest", "nmap_parse_xml"}

// namesOwn finds an asset in any other result, a search that is held to the assets, and a file among a triage's inputs.
var namesOwn = lazy.Regexp(`"kind":"asset"|"asset":[{"]|"assets":\[[{"]|"ours":true|"inputs":\[(?:\{[^{}]*\},)*\{"name":`)

// tellsOfOwnSystems reports whether evidence says what the user runs, which is no business of a case's every reader.
func tellsOfOwnSystems(e runs.Evidence) bool {
	return slices.Contains(ownTools, e.Tool) || namesOwn().Match(e.Result) || namesOwn().Match(e.Input)
}

// markingInCase is the marking of a run's answer, and of what its triages found.
func markingInCase(run *runs.Run) investigation.Marking {
	level := tlp.Strictest(run.Marking(), tlp.In(run.Question))
	if slices.ContainsFunc(run.Evidence, tellsOfOwnSystems) {
		level = tlp.Strictest(level, tlp.Amber)
	}
	return intake.Marking(level)
}

// materialOf also returns what providers answered, so that they need not be asked again.
func materialOf(run *runs.Run) (m *intake.Material, answers []toolset.Enriched, err error) {
	m = &intake.Material{}
	marking := markingInCase(run)
	answer := m.Evidence(investigation.Operation{
		EvidenceType: "run", Source: "run", ExternalID: run.ID, Title: run.Kind + ": " + run.Question, ContentText: run.Answer,
		OccurredAt: run.Started.UTC().Format(time.RFC3339), TLP: marking,
	})
	for _, e := range run.Evidence {
		var enriched toolset.EnrichResult
		var triaged report.Report
		switch e.Tool {
		case "ioc_lookup":
			observeAsked(m, run.Question, e)
		case "enrich_all":
			err = cmp.Or(err, db.FromJSON(&enriched).Scan(string(e.Result)))
			answers = append(answers, enriched.Results...)
		case "triage":
			err = cmp.Or(err, db.FromJSON(&triaged).Scan(string(e.Result)))
			recordTriage(m, &triaged, answer, marking)
		}
	}
	return m, answers, err
}

// observeAsked leaves out the values that the run came by in reports: they are not the case's.
func observeAsked(m *intake.Material, question string, lookup runs.Evidence) {
	for _, o := range observable.Extract(question) {
		if strings.Contains(string(lookup.Input), db.JSON(o.Value)) {
			m.Observe(o)
		}
	}
}

// recordTriage makes one finding of all the urgent flaws, since to be open to attack
// is not to have been attacked. Only a package that is malware is more than notable.
func recordTriage(m *intake.Material, r *report.Report, answer string, marking investigation.Marking) {
	const mostFlaws = 50
	var urgent []string
	for _, f := range r.Findings {
		switch id, isID := observable.Parse(f.ID); {
		case f.Suppression != nil:
		case f.Malicious:
			what := f.ID
			if f.Component != nil {
				what = f.Component.Label()
			}
			m.Finding(investigation.Operation{
				RuleID: "malicious-package", ExternalID: f.ID, Name: "A package is malware: " + plain.Line(what), Verdict: investigation.Malicious, TLP: marking,
			}, answer)
		case isID && len(urgent) < mostFlaws && (f.Floor() == vuln.Act || f.Floor() == vuln.Attend):
			urgent = append(urgent, m.ObserveMarked(id, marking))
		}
	}
	if urgent != nil {
		m.Finding(investigation.Operation{
			RuleID: "urgent-flaws", Name: "Triage found flaws that call for action", Verdict: investigation.Notable, TLP: marking,
		}, answer, urgent...)
	}
}
