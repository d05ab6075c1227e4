package vuln

import (
	"slices"
	"strings"
)

// Decision says how urgently to deal with a finding or a whole report.
type Decision string

// The decisions. None and Unknown are not rungs: None means that nothing was
// found in what was checked, Unknown that the evidence allows no decision.
const (
	None      Decision = "none"
	Track     Decision = "track"
	TrackStar Decision = "track-star"
	Attend    Decision = "attend"
	Act       Decision = "act"
	Unknown   Decision = "unknown"
)

// Rungs lists the decisions that a policy can reach, the most urgent first.
var Rungs = []Decision{Act, Attend, TrackStar, Track}

// ParseDecision reads a decision in any letter case, and Track* as people write it.
func ParseDecision(text string) Decision {
	return Decision(strings.NewReplacer("*", "-star", "_", "-").Replace(strings.ToLower(strings.TrimSpace(text))))
}

// Urgency orders the rungs, from 1 for Track up. Anything else is 0.
func (d Decision) Urgency() int {
	if i := slices.Index(Rungs, d); i >= 0 {
		return len(Rungs) - i
	}
	return 0
}

// Title is the decision as people write it.
func (d Decision) Title() string {
	if d == TrackStar {
		return "Track*"
	}
	if d == "" {
		return ""
	}
	return strings.ToUpper(string(d[:1])) + string(d[1:])
}
