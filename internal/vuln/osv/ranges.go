package osv

import (
	"cmp"
	"slices"
	"strings"

	"assay.example/assay/internal/vuln/ecosystem"
)

// Affected is the versions of one package that an advisory covers.
type Affected struct {
	Advisory  string              `json:"advisory"`
	Ecosystem ecosystem.Ecosystem `json:"ecosystem"`
	Release   string              `json:"release,omitempty"`
	Name      string              `json:"name"`
	Intervals []Interval          `json:"ranges"`
	// listed holds the versions that are named one by one, each between newlines.
	listed string
}

// Interval is one stretch of affected versions. An empty end is open.
type Interval struct {
	Introduced   string `json:"introduced,omitempty"`
	Fixed        string `json:"fixed,omitempty"`
	LastAffected string `json:"last_affected,omitempty"`
	// Limit ends the stretch without being a fix.
	Limit string `json:"limit,omitempty"`
	// Semver is set where the record asks for SemVer's order in an ecosystem
	// that has another.
	Semver bool `json:"semver,omitzero"`
}

type publishedRange struct {
	Type   string     `json:"type"`
	Events []Interval `json:"events"` // an event has the same names, one at a time
}

func listVersions(e ecosystem.Ecosystem, versions []string) string {
	if len(versions) == 0 {
		return ""
	}
	for i, v := range versions {
		versions[i] = e.Canonical(v)
	}
	return "\n" + strings.Join(versions, "\n") + "\n"
}

// Listed returns the versions that the advisory names one by one.
func (a *Affected) Listed() []string { return strings.Fields(a.listed) }

// toIntervals pairs up each range's events once, at import, so that matching
// only compares. Ranges of commits need the repository, and are left out.
func toIntervals(e ecosystem.Ecosystem, ranges []publishedRange) []Interval {
	var all []Interval
	for _, r := range ranges {
		if r.Type == "GIT" {
			continue
		}
		semver := r.Type == "SEMVER" && e != ecosystem.NPM && e != ecosystem.Go && e != ecosystem.Cargo
		order := e.Order()
		if semver {
			order = ecosystem.NPM.Order()
		}
		limit := highestLimit(r.Events, order)
		for _, interval := range pair(e, r.Events, order) {
			interval.Limit, interval.Semver = limit, semver
			all = append(all, interval)
		}
	}
	return all
}

func highestLimit(events []Interval, order *ecosystem.Order) (limit string) {
	for _, e := range events {
		if e.Limit == "*" {
			return ""
		}
		if e.Limit != "" && (limit == "" || order.Compare(e.Limit, limit) > 0) {
			limit = e.Limit
		}
	}
	return limit
}

type event struct {
	version string
	opens   bool
	fixes   bool
}

func pair(e ecosystem.Ecosystem, published []Interval, order *ecosystem.Order) []Interval {
	var events []event
	var intervals []Interval
	open := false
	for _, p := range published {
		version := cmp.Or(p.Introduced, p.Fixed, p.LastAffected)
		if p.Introduced == "0" { // before everything, pre-releases of 0 included
			intervals, open = []Interval{{}}, true
		} else if version != "" {
			events = append(events, event{e.Canonical(version), p.Introduced != "", p.Fixed != ""})
		}
	}
	slices.SortStableFunc(events, func(a, b event) int { return order.Compare(a.version, b.version) })
	for i := range events {
		// At one version, an open interval closes before the next one opens.
		if i+1 < len(events) && events[i].opens == open && events[i+1].opens != open &&
			order.Compare(events[i].version, events[i+1].version) == 0 {
			events[i], events[i+1] = events[i+1], events[i]
		}
		switch ev, last := events[i], len(intervals)-1; {
		case ev.opens && !open:
			intervals = append(intervals, Interval{Introduced: ev.version})
		case ev.fixes && open:
			intervals[last].Fixed = ev.version
		case !ev.opens && open:
			intervals[last].LastAffected = ev.version
		}
		open = events[i].opens
	}
	return intervals
}

// Evaluator judges versions against one ecosystem's advisories. It is not safe
// for concurrent use.
type Evaluator struct {
	*ecosystem.Order
	semver *ecosystem.Order
}

// NewEvaluator returns an evaluator for an ecosystem.
func NewEvaluator(e ecosystem.Ecosystem) *Evaluator {
	return &Evaluator{Order: e.Order(), semver: ecosystem.NPM.Order()}
}

// Affects reports whether a canonical version is among the affected ones.
func (ev *Evaluator) Affects(a *Affected, version string) bool {
	if strings.Contains(a.listed, "\n"+version+"\n") {
		return true
	}
	if len(a.Intervals) == 0 {
		// With only a list to go by, 1.0 must still find 1.0.0.
		return slices.ContainsFunc(a.Listed(), func(listed string) bool { return ev.Compare(listed, version) == 0 })
	}
	return slices.ContainsFunc(a.Intervals, func(i Interval) bool {
		order := ev.Order
		if i.Semver {
			order = ev.semver
		}
		return (i.Fixed == "" || order.Compare(version, i.Fixed) < 0) &&
			(i.LastAffected == "" || order.Compare(version, i.LastAffected) <= 0) &&
			(i.Limit == "" || order.Compare(version, i.Limit) < 0) &&
			(i.Introduced == "" || order.Compare(version, i.Introduced) >= 0)
	})
}

// Fixes returns the versions that the advisory names as fixed.
func (a *Affected) Fixes() []string {
	var fixes []string
	for _, i := range a.Intervals {
		if i.Fixed != "" {
			fixes = append(fixes, i.Fixed)
		}
	}
	return fixes
}
