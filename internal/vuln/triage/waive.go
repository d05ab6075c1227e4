package triage

import (
	"slices"

	"assay.example/assay/internal/plain"
	"assay.example/assay/internal/vuln/match"
	"assay.example/assay/internal/vuln/report"
)

// waive enters each finding as open or suppressed, and lists the fixes for the open.
func (t *triage) waive(findings []finding) {
	var open []finding
	for _, f := range findings {
		if !t.applyVEX(f) {
			t.Risks.Apply(f.Finding, t.Now)
		}
		if f.Suppression != nil {
			t.report.Suppressed = append(t.report.Suppressed, f.Finding)
			continue
		}
		open, t.report.Findings = append(open, f), append(t.report.Findings, f.Finding)
	}
	if t.report.Fixes = fixes(open); t.Baseline != nil {
		t.Baseline.Mark(t.report.Findings)
	}
	var missed []string
	for _, f := range open {
		if slices.Contains(f.Notes, missedByVEX) {
			missed = append(missed, f.ID)
		}
	}
	if missed != nil {
		t.report.Notes = append(t.report.Notes, "VEX statements name "+plain.Some(slices.Compact(missed), 5)+", but other products or versions than these.")
	}
}

const missedByVEX = "A VEX statement names this flaw, but another product or version."

// applyVEX reports whether statements suppress a finding everywhere. Where
// they cover only some of its places, it is split in two.
func (t *triage) applyVEX(f finding) bool {
	target, statements := f.flaw.target, t.VEX.About(f.flaw.IDs)
	if target == nil || statements == nil {
		return false
	}
	var covered, open []match.Occurrence
	var suppression *report.Suppression
	anyApplies := false
	for _, o := range target.Occurrences {
		s, applies := statements.Suppression(o.Doc, o.Graph, o.Index)
		if anyApplies = anyApplies || applies; s != nil {
			covered, suppression = append(covered, o), s.With(suppression)
		} else {
			open = append(open, o)
		}
	}
	if !anyApplies {
		f.Notes = append(f.Notes, missedByVEX)
	}
	if open == nil {
		f.Suppression = suppression
		return true
	}
	if covered != nil {
		part := *f.Finding
		part.Component, part.Suppression = component(target, covered), suppression
		t.report.Suppressed, f.Component = append(t.report.Suppressed, &part), component(target, open)
	}
	return false
}

// fixes groups findings by component, in the order of each one's most urgent.
func fixes(findings []finding) []report.Fix {
	var targets []*match.Target
	byTarget := map[*match.Target][]finding{}
	for _, f := range findings {
		if target := f.flaw.target; target != nil {
			if byTarget[target] == nil {
				targets = append(targets, target)
			}
			byTarget[target] = append(byTarget[target], f)
		}
	}
	all := make([]report.Fix, len(targets))
	for i, target := range targets {
		own := byTarget[target]
		matches := make([]*match.Match, len(own))
		for j, f := range own {
			matches[j] = f.flaw.Match
		}
		fix := report.Fix{Component: own[0].Component, Decision: own[0].Floor(), Upgrade: target.Upgrade(matches)}
		fix.Beyond = target.Beyond(matches, fix.Upgrade)
		fix.Remove = slices.ContainsFunc(own, func(f finding) bool { return f.Malicious })
		for _, f := range own {
			if target.IsClearedBy(f.flaw.Match, fix.Upgrade) {
				fix.Clears = append(fix.Clears, f.ID)
			} else {
				fix.Remains = append(fix.Remains, f.ID)
			}
		}
		all[i] = fix
	}
	return all
}
