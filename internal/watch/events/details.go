package events

import (
	"time"

	"assay.example/assay/internal/vuln"
	"assay.example/assay/observable"
)

// Details holds the parts that an event's type has.
type Details struct {
	Vulnerability *Vulnerability `json:"vulnerability,omitempty"`
	Decision      *Decision      `json:"decision,omitempty"`
	Report        *Report        `json:"report,omitempty"`
	// Indicators are the first of those that arrived, with the ones in open cases leading. IndicatorCount counts them all.
	Indicators     []observable.Observable `json:"indicators,omitempty"`
	IndicatorCount int                     `json:"indicator_count,omitzero"`
	// Text is the source's own account, or a feed's error.
	Text       string      `json:"text,omitempty"`
	Escalation *Escalation `json:"escalation,omitempty"`
}

// Vulnerability is what a feed said of the CVE that is the event's subject.
type Vulnerability struct {
	// Products are a vendor and a product each, in words.
	Products   []string      `json:"products,omitempty"`
	Severity   vuln.Severity `json:"severity,omitempty"`
	Score      float64       `json:"score,omitzero"`
	Ransomware bool          `json:"ransomware,omitzero"`
	// Due is the day by which CISA has federal agencies act.
	Due        string  `json:"due,omitempty"`
	Exploit    string  `json:"exploit,omitempty"`
	EPSSBefore float64 `json:"epss_before,omitzero"`
	EPSS       float64 `json:"epss,omitzero"`
	// NewModel is set if the two scores come from different models.
	NewModel bool `json:"new_model,omitzero"`
}

// Decision is how the decision on the flaw that is the event's subject changed, on every asset that has it.
type Decision struct {
	// To is the most urgent of the new decisions, and Why the reason for it.
	To  vuln.Decision `json:"to"`
	Why string        `json:"why"`
	// Causes are the changes in the feeds that came with it.
	Causes []Type        `json:"causes,omitempty"`
	Assets []AssetChange `json:"assets"`
}

// AssetChange is the change on one asset.
type AssetChange struct {
	Asset     string `json:"asset"`
	Component string `json:"component,omitempty"`
	// From is "none" for a flaw that the asset was not known to have.
	From  vuln.Decision `json:"from"`
	To    vuln.Decision `json:"to"`
	Fixed string        `json:"fixed,omitempty"`
	// Reopened is set if the risk had been accepted, and no longer is.
	Reopened bool `json:"reopened,omitzero"`
}

// Report is a stored report.
type Report struct {
	ID  string `json:"id"`
	URL string `json:"url,omitempty"`
}

// Escalation is the state of the escalation that is the event's subject.
type Escalation struct {
	Type     string    `json:"type"`
	Status   string    `json:"status"`
	Priority string    `json:"priority"`
	Expires  time.Time `json:"expires,omitzero"`
}
