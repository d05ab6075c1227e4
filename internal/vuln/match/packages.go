package match

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"assay.example/assay/internal/feed"
	"assay.example/assay/internal/vuln/ecosystem"
	"assay.example/assay/internal/vuln/osv"
)

// entry is what one advisory says about one target's package.
type entry struct {
	*osv.Affected
	// version is the target's, as this package name knows it.
	version  string
	affects  bool
	distance distance
}

func (m *Matcher) matchPackages(ctx context.Context, e ecosystem.Ecosystem, targets []*Target) {
	source := m.source(ctx, e, targets)
	if e == ecosystem.Maven {
		m.guessGroups(ctx, targets)
	}
	queries := make([][]ecosystem.Query, len(targets))
	wanted := make([]osv.Wanted, 0, len(targets))
	for i, t := range targets {
		queries[i] = t.Queries()
		for _, q := range queries[i] {
			wanted = append(wanted, osv.Wanted{Name: q.Name, Release: t.Release, Version: q.Version})
		}
	}
	byName := map[string][]*osv.Affected{}
	affected := source.Affecting(ctx, wanted)
	for i := range affected {
		key := e.Key(affected[i].Name)
		byName[key] = append(byName[key], &affected[i])
	}

	evaluator, entries, needed := osv.NewEvaluator(e), make([][]entry, len(targets)), map[string]bool{}
	for i, t := range targets {
		entries[i] = t.evaluate(evaluator, queries[i], byName)
		for _, en := range entries[i] {
			if en.affects || e.IsRPM() || startsLater(evaluator, en) {
				needed[en.Advisory] = true
			}
		}
	}
	advisories := make(map[string]*osv.Advisory, len(needed))
	for _, a := range source.Advisories(ctx, slices.Collect(maps.Keys(needed))) {
		advisories[a.ID] = a
	}
	if !m.canRelyOn(ctx, source, e, targets) {
		return
	}
	doubtBinaries(e, targets, byName)
	for i, t := range targets {
		if entries[i] != nil {
			t.fold(evaluator, entries[i], advisories)
		}
	}
}

func (m *Matcher) source(ctx context.Context, e ecosystem.Ecosystem, targets []*Target) osv.Source {
	if _, mirrored := m.View.Info(ctx, osv.Feed(e)); mirrored || !m.Live {
		return osv.InMirror(m.View, e)
	}
	var names []string
	for _, t := range targets {
		names = append(names, t.Name, t.Source)
	}
	return osv.OverAPI(m.View, e, names)
}

// evaluate returns every entry about the target, or nil if none affects it.
func (t *Target) evaluate(evaluator *osv.Evaluator, queries []ecosystem.Query, byName map[string][]*osv.Affected) []entry {
	var entries []entry
	for _, q := range queries {
		if byName[q.Name] != nil && !evaluator.Valid(q.Version) {
			t.Unchecked = "the version is not one that " + string(t.Ecosystem) + " allows"
			return nil
		}
		for _, a := range byName[q.Name] {
			if a.Release != "" && a.Release != t.Release && a.Release != t.Release+ecosystem.Extended {
				continue
			}
			en := entry{Affected: a, version: q.Version, affects: evaluator.Affects(a, q.Version)}
			if t.Ecosystem.IsRPM() {
				en.distance = distanceOf(a, q.Version)
			}
			if en.distance != unrelated {
				entries = append(entries, en)
			}
		}
	}
	for _, en := range entries {
		if !en.affects && len(en.Intervals) > 0 {
			t.ruledOut = append(t.ruledOut, en.Advisory)
		}
	}
	if !slices.ContainsFunc(entries, func(en entry) bool { return en.affects }) {
		return nil
	}
	return entries
}

// startsLater reports whether an upgrade could run into the advisory.
func startsLater(evaluator *osv.Evaluator, en entry) bool {
	return slices.ContainsFunc(en.Intervals, func(i osv.Interval) bool {
		return i.Introduced != "" && i.Fixed != "" && evaluator.Compare(i.Introduced, en.version) > 0
	})
}

// canRelyOn reports whether the source answered, and marks what it does not cover.
func (m *Matcher) canRelyOn(ctx context.Context, source osv.Source, e ecosystem.Ecosystem, targets []*Target) bool {
	coverage := source.Coverage(ctx)
	if !coverage.Current() && coverage.Status != feed.Stale {
		m.giveUp(targets, "there are no advisories for "+string(e)+" to check it against", coverage.Problem())
		return false
	}
	if coverage.Status == feed.Stale {
		m.noteGap(coverage.Problem())
	}
	byRelease := map[string][]*Target{}
	for _, t := range targets {
		byRelease[t.Release] = append(byRelease[t.Release], t)
	}
	for release, onRelease := range byRelease {
		if release != "" && !source.Covers(ctx, release) {
			reason := fmt.Sprintf("OSV gave no advisories at all for %s %s", e, release)
			m.giveUp(onRelease, reason, reason)
		}
	}
	return true
}
