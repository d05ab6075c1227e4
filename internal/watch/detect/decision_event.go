package detect

import (
	"cmp"
	"fmt"
	"slices"

	"assay.example/assay/internal/plain"
	"assay.example/assay/internal/vuln"
	"assay.example/assay/internal/watch/events"
	"assay.example/assay/internal/watch/relevance"
)

// inventorySource is the source of the events that come from the assets' triage.
const inventorySource = "inventory"

// aboutShifts makes one event of a flaw's changes on all assets, and folds their causes into it.
func aboutShifts(shifts []shift, causes []*relevance.Candidate, turn int64) *relevance.Candidate {
	slices.SortFunc(shifts, func(a, b shift) int {
		return cmp.Or(b.severity.Rank()-a.severity.Rank(), b.To.Urgency()-a.To.Urgency(), cmp.Compare(a.Asset, b.Asset))
	})
	lead := shifts[0]
	c, d := aboutFlaw(events.DecisionChanged, lead.id, turn, lead.To), &events.Decision{To: lead.To, Why: lead.why}
	c.Source, c.Severity, c.Details = inventorySource, lead.severity, events.Details{Decision: d}
	var alike, reopened []string
	for i, s := range shifts {
		if i < relevance.MaxListed {
			d.Assets, c.Relevance.Assets = append(d.Assets, s.AssetChange), append(c.Relevance.Assets, s.Asset)
		}
		if s.To == lead.To {
			alike = append(alike, s.Asset)
		}
		if s.Reopened {
			reopened = append(reopened, s.Asset)
		}
	}
	c.Title = lead.headline(plain.Some(alike, 3))
	if reopened != nil {
		c.Relevance.Reasons = []string{"the risk that was accepted on " + plain.Some(reopened, 3) + " is open again"}
	} else if lead.To == vuln.None {
		c.Relevance.Reasons = []string{"you had it on " + plain.Some(alike, 3)}
	}
	if lead.severity == events.Info {
		return c
	}
	for _, cause := range causes {
		cause.Folded, d.Causes, c.Severity = true, append(d.Causes, cause.Type), c.Severity.AtLeast(cause.Severity)
		c.Details.Vulnerability, c.Details.Text = cmp.Or(c.Details.Vulnerability, cause.Details.Vulnerability), cmp.Or(c.Details.Text, cause.Details.Text)
	}
	return c
}

func (s shift) headline(assets string) string {
	switch {
	case s.To == vuln.None:
		return fmt.Sprintf("%s is gone from %s; it was %s", s.id, assets, s.From.Title())
	case s.From == vuln.None:
		return fmt.Sprintf("%s is new on %s, at %s: %s", s.id, assets, s.To.Title(), s.why)
	case s.From == s.To:
		return fmt.Sprintf("%s is open again on %s, at %s: the acceptance of its risk has ended", s.id, assets, s.To.Title())
	}
	return fmt.Sprintf("%s went from %s to %s on %s: %s", s.id, s.From.Title(), s.To.Title(), assets, s.why)
}
