// Package events is the ordered log of what changed, in SQL that SQLite and
// PostgreSQL both accept. It knows nothing of how a change is noticed.
package events

import (
	"slices"
	"strings"
	"time"

	"assay.example/assay/internal/intel/tlp"
)

// Event is one change. It states facts: what to make of them is for its readers to compute.
type Event struct {
	// Seq is the place in the log, from 1 and without gaps. [Append] sets it.
	Seq  int64 `json:"seq"`
	Type Type  `json:"type"`
	// Key identifies the change. The log keeps only the first event with a key.
	Key string `json:"key"`
	// Subject is the id of what changed: a CVE, a report, an actor's key, an escalation.
	Subject  string   `json:"subject"`
	Title    string   `json:"title"`
	Severity Severity `json:"severity"`
	// Source is the feed, publisher or sensor that told of the change.
	Source string `json:"source"`
	// At is when the change happened, as far as the source says. Logged is when Assay learnt of it.
	At     time.Time `json:"at"`
	Logged time.Time `json:"logged"`
	TLP    tlp.Level `json:"tlp"`
	// Story is shared by a report and its reposts, which count as one source.
	Story string `json:"story,omitempty"`
	// Folded is set if another event alerts to the same thing: the change of decision that this one
	// caused, or an earlier report of its story.
	Folded    bool      `json:"folded,omitzero"`
	Details   Details   `json:"details,omitzero"`
	Entities  []Entity  `json:"entities,omitempty"`
	Relevance Relevance `json:"relevance,omitzero"`
}

// Relevant reports whether the event concerns this user.
func (e Event) Relevant() bool { return len(e.Relevance.Reasons) > 0 }

// IsAlert reports whether the event is one to tell a person of, if it is severe enough for them.
func (e Event) IsAlert() bool {
	switch e.Type {
	case EscalationOpened, EscalationExpired, FeedFailed:
		return true
	case FindingAccepted, EscalationUpdated, EscalationDecided, FeedRecovered:
		return false
	}
	return e.Relevant() && !e.Folded
}

// Entity is something in the threat graph that an event names.
type Entity struct {
	Key  string `json:"key"`
	Kind string `json:"kind"`
	Name string `json:"name"`
}

// Relevance says why an event concerns this user, as things stood when it was logged.
type Relevance struct {
	// Reasons are short sentences. An event without one is not relevant.
	Reasons []string `json:"reasons,omitempty"`
	Assets  []string `json:"assets,omitempty"`
	Cases   []string `json:"cases,omitempty"`
	// Watched names the watchlist's entries that matched.
	Watched []string `json:"watched,omitempty"`
}

// Type is a kind of change.
type Type string

// The types.
const (
	CVEPublished     Type = "cve.published"
	KEVAdded         Type = "kev.added"
	KEVRansomware    Type = "kev.ransomware"
	ExploitPublished Type = "exploit.published"
	EPSSJumped       Type = "epss.jumped"
	DecisionChanged  Type = "decision.changed"
	ReportArrived    Type = "report.arrived"
	IndicatorArrived Type = "indicator.arrived"
	ActorActivity    Type = "actor.activity"
	SectorAlert      Type = "sector.alert"
	SensorAlert      Type = "sensor.alert"
	FeedFailed       Type = "feed.failed"
	FeedRecovered    Type = "feed.recovered"

	FindingAccepted   Type = "finding.accepted"
	EscalationOpened  Type = "escalation.opened"
	EscalationUpdated Type = "escalation.updated"
	EscalationDecided Type = "escalation.decided"
	EscalationExpired Type = "escalation.expired"
)

// OfTheWorld lists the types that tell of something outside Assay, and Types lists them all.
var (
	OfTheWorld = []Type{
		CVEPublished, KEVAdded, KEVRansomware, ExploitPublished, EPSSJumped, DecisionChanged,
		ReportArrived, IndicatorArrived, ActorActivity, SectorAlert, SensorAlert,
	}
	Types = slices.Concat(OfTheWorld, []Type{FeedFailed, FeedRecovered, FindingAccepted, EscalationOpened, EscalationUpdated, EscalationDecided, EscalationExpired})
)

// IsCalled reports whether a name is the type's, or its first word.
func (t Type) IsCalled(name string) bool {
	return strings.HasPrefix(string(t)+".", strings.ToLower(name)+".")
}

// Severity is how much a change matters.
type Severity string

// The severities.
const (
	Info     Severity = "info"
	Low      Severity = "low"
	Medium   Severity = "medium"
	High     Severity = "high"
	Critical Severity = "critical"
)

// Severities lists them from the least.
var Severities = []Severity{Info, Low, Medium, High, Critical}

// AtLeast returns the greater of two severities.
func (s Severity) AtLeast(other Severity) Severity { return Severities[max(s.Rank(), other.Rank())] }

// Rank orders severities, from 0 for Info.
func (s Severity) Rank() int { return max(slices.Index(Severities, s), 0) }
