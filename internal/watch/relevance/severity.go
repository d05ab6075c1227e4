package relevance

import (
	"cmp"

	"assay.example/assay/internal/inventory"
	"assay.example/assay/internal/vuln"
	"assay.example/assay/internal/watch/events"
)

// standing is the ways in which an event concerns the user.
type standing struct{ onAsset, watched, inCase bool }

// starts has the severity of each type for someone whom it does not concern. The others start at info.
var starts = map[events.Type]events.Severity{
	events.KEVAdded: events.Medium, events.KEVRansomware: events.Medium, events.ExploitPublished: events.Low, events.ActorActivity: events.Low,
}

// severity holds the rules of docs/watch.md.
func (s standing) severity(e events.Event) events.Severity {
	start, ceiling := starts[e.Type], events.High
	switch v := e.Details.Vulnerability; {
	case e.Type == events.DecisionChanged:
		return e.Severity
	case e.Type == events.SensorAlert:
		// A sensor's word alone is never critical.
		start, ceiling = events.Severities[min(cmp.Or(e.Severity, events.Medium).Rank(), events.High.Rank())], events.Critical
	case e.Type == events.CVEPublished && v.Severity.Rank() >= vuln.High.Rank():
		start = events.Low
	}
	rank := start.Rank()
	for _, concerns := range []bool{s.onAsset, s.watched} {
		if concerns {
			rank++
		}
	}
	if s.inCase {
		rank = max(rank+1, events.High.Rank())
	}
	return events.Severities[min(rank, ceiling.Rank())]
}

// OfChange is the severity of a change of decision on an asset. Without fresh evidence, a
// rise to Attend is a score that has drifted over a line, as some do every day.
func OfChange(asset inventory.Asset, c events.AssetChange, freshEvidence bool) events.Severity {
	switch {
	case c.To.Urgency() < c.From.Urgency():
		return events.Info
	case c.To == vuln.Act && (asset.Exposure == inventory.Internet || asset.Criticality == inventory.Critical):
		return events.Critical
	case c.To == vuln.Act:
		return events.High
	case c.Reopened || c.To == vuln.Attend && (freshEvidence || c.From == vuln.None):
		return events.Medium
	}
	return events.Low
}
