package inbox

import (
	"context"
	"database/sql"
	"slices"

	"assay.example/assay/internal/intel/tlp"
	"assay.example/assay/internal/watch/events"
)

// join adds a finding to the item that waits on its topic. New evidence settles the item if it is
// enough, and otherwise opens an expired one again. Only a higher priority ends a deferral, or alerts anyone a second time.
func (it *Item) join(ctx context.Context, tx *sql.Tx, f Finding, from Origin) (Raised, error) {
	it.note(from)
	it.Stakes, it.TLP = it.Stakes.with(f.Stakes), tlp.Strictest(it.TLP, f.TLP)
	r := record{action: "join"}
	if slices.ContainsFunc(f.Candidates, func(c Candidate) bool { return hasNew(c.Sources, it.sourcesFor(c.ID)) }) {
		if it.merge(f); it.isSure() {
			return it.accept(ctx, tx)
		}
		if r.event = events.EscalationUpdated; it.Status == Expired {
			it.open(now())
		}
	}
	if priority, _ := it.priority(); priority.Rank() > it.Priority.Rank() {
		if r.event = events.EscalationOpened; it.Status != Open {
			it.open(now())
		}
	}
	return Raised{Joined, it.ID, it.Question}, put(ctx, tx, it, r)
}

func (it *Item) merge(f Finding) {
	it.Revision++
	if f.Reservation != "" {
		it.Reservation = f.Reservation
	}
	if !it.Several {
		// What an earlier event rested on is no new evidence when it comes back.
		f.Candidates = slices.Clone(f.Candidates)
		f.Candidates[0].Sources = union(f.Candidates[0].Sources, it.sourcesFor(""))
		it.Type, it.Question, it.Findings, it.Candidates = f.Type, f.Question, f.Findings, f.Candidates
		return
	}
	it.Findings = append(it.Findings, f.Findings[:min(len(f.Findings), max(mostOrigins-len(it.Findings), 0))]...)
	for _, c := range f.Candidates {
		if at := slices.IndexFunc(it.Candidates, func(old Candidate) bool { return old.ID == c.ID }); at >= 0 {
			c.Sources = union(c.Sources, it.Candidates[at].Sources)
			it.Candidates[at] = c
		} else if len(it.Candidates) < mostCandidates {
			it.Candidates = append(it.Candidates, c)
		}
	}
}

// Repeat notes, on an item that still waits, an event that told its story again. tx is from [Store.Write].
func Repeat(ctx context.Context, tx *sql.Tx, id string, event int64) (Raised, error) {
	it, err := one(ctx, tx, id)
	if err != nil {
		return Raised{}, err
	} else if !it.Status.Waits() {
		return Raised{Held, it.ID, it.Question}, nil
	}
	return it.join(ctx, tx, Finding{}, Origin{Event: event})
}
