package detect

import (
	"cmp"
	"maps"
	"slices"

	"assay.example/assay/internal/feed"
	"assay.example/assay/internal/inventory"
	"assay.example/assay/internal/vuln"
	"assay.example/assay/internal/vuln/report"
	"assay.example/assay/internal/watch/events"
	"assay.example/assay/internal/watch/relevance"
)

// posture is the memory of one asset.
type posture struct {
	// Feeds has those that its triage wanted, and whether each could be read.
	Feeds map[string]bool `json:"feeds"`
	// Flaws has each one's decision, by id. Accepted has the ids of those whose risk was accepted.
	Flaws    map[string]vuln.Decision `json:"flaws"`
	Accepted map[string]bool          `json:"accepted,omitempty"`
}

// shift is a change of decision on one asset.
type shift struct {
	events.AssetChange
	id, why  string
	severity events.Severity
}

// assess stores the assets' findings if they may have changed, and returns their version.
func (p *pass) assess() (string, error) {
	version, err := p.env.InventoryVersion(p.ctx)
	last, hadAssets := p.marks[inventorySource]
	if hadAssets {
		version = cmp.Or(version, "empty")
	}
	if err == nil && version != last.stamp {
		err = p.env.Reassess(p.ctx)
	}
	return version, err
}

// decisions returns one event for each flaw whose decision has changed on any asset.
func (p *pass) decisions(version string, causes signals) (found []*relevance.Candidate, mark []statement, err error) {
	mark, err = look(p, inventorySource, version, func(last *map[string]posture, _ bool) error {
		assets, err := p.interests.Assets()
		if err != nil {
			return err
		}
		now, byFlaw := make(map[string]posture, len(assets)), map[string][]shift{}
		for _, a := range assets {
			key := inventory.Key(a.Name)
			before, known := (*last)[key]
			var shifts []shift
			now[key], shifts = before.compare(a)
			for _, s := range shifts {
				// What a feed's arrival or loss does to a triage is no change in the world.
				if known && (before.hasFeedsOf(now[key]) || causes[s.id] != nil) {
					s.severity = relevance.OfChange(a.Asset, s.AssetChange, causes.areFreshOn(s.id))
					byFlaw[s.id] = append(byFlaw[s.id], s)
				}
			}
		}
		for _, id := range slices.Sorted(maps.Keys(byFlaw)) {
			found = append(found, aboutShifts(byFlaw[id], causes[id], p.marks[inventorySource].turn))
		}
		*last = now
		return p.interests.Judge(p.ctx, found...)
	})
	return found, mark, err
}

// compare returns the asset's posture now, and the changes since this one that are worth an event.
func (p posture) compare(a *inventory.Assessment) (now posture, shifts []shift) {
	now = posture{Feeds: map[string]bool{}, Flaws: map[string]vuln.Decision{}, Accepted: map[string]bool{}}
	for _, c := range a.Coverage {
		now.Feeds[c.Feed] = c.Status != feed.NotQueried && c.Status != feed.Failed
	}
	gone := maps.Clone(p.Flaws)
	// The open findings come first, by urgency, so the first of a flaw speaks for the asset.
	for _, f := range a.Findings {
		if _, seen := now.Flaws[f.ID]; seen {
			continue
		}
		// A feed that is stale makes a decision unknown, and leaves its floor as it was.
		c := events.AssetChange{Asset: a.Name, Component: f.Component, From: vuln.None, To: cmp.Or(f.AtLeast, f.Decision), Fixed: f.Fixed}
		for _, id := range append(slices.Clone(f.Aliases), f.ID) {
			if decision, had := p.Flaws[id]; had {
				c.From, c.Reopened = decision, p.Accepted[id]
				delete(gone, id)
			}
		}
		if now.Flaws[f.ID] = c.To; f.Suppressed == report.Accepted {
			now.Accepted[f.ID] = true
		}
		if f.Suppressed == "" && isNews(c) {
			shifts = append(shifts, shift{AssetChange: c, id: f.ID, why: f.Reason})
		}
	}
	for id, decision := range gone {
		if c := (events.AssetChange{Asset: a.Name, From: decision, To: vuln.None}); isNews(c) {
			shifts = append(shifts, shift{AssetChange: c, id: id, why: "its triage no longer finds the flaw"})
		}
	}
	return now, shifts
}

// isNews passes over a fall from a decision that asked nothing of anyone.
func isNews(c events.AssetChange) bool {
	return c.Reopened && c.To != vuln.None || c.To.Urgency() > c.From.Urgency() || c.To != c.From && c.From.Urgency() >= vuln.Attend.Urgency()
}

// hasFeedsOf reports whether no feed that both triages wanted has come or gone between them.
func (p posture) hasFeedsOf(now posture) bool {
	for name, isRead := range now.Feeds {
		if wasRead, wanted := p.Feeds[name]; wanted && wasRead != isRead {
			return false
		}
	}
	return true
}
