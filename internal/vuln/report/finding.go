package report

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"assay.example/assay/internal/vuln"
	"assay.example/assay/internal/vuln/ecosystem"
	"assay.example/assay/internal/vuln/epss"
	"assay.example/assay/internal/vuln/exploit"
)

// How sure a match is.
const (
	Confirmed   = "confirmed"
	Unconfirmed = "unconfirmed"
)

// How a finding compares with a baseline.
const (
	New   = "new"
	Worse = "worse"
	Known = "known"
)

// Finding is one flaw in one component, or a flaw that was named by its id.
type Finding struct {
	// ID is the CVE where there is one. Aliases are all that was folded into it.
	ID      string   `json:"id"`
	Aliases []string `json:"aliases"`
	// Bundles are those of the aliases that are about other flaws too.
	Bundles  []string      `json:"bundles,omitempty"`
	Title    string        `json:"title,omitempty"`
	Decision vuln.Decision `json:"decision"`
	AtLeast  vuln.Decision `json:"at_least,omitempty"`
	Rule     string        `json:"rule"`
	Reason   string        `json:"reason"`
	Severity vuln.Severity `json:"severity"`
	// Rating is where Severity comes from.
	Rating    *vuln.Rating `json:"rating,omitempty"`
	Component *Component   `json:"component,omitempty"`
	Match     string       `json:"match"`
	Fixed     string       `json:"fixed,omitempty"`
	// LastAffected is given when no fix is recorded, but the affected versions end.
	LastAffected string `json:"last_affected,omitempty"`
	Action       string `json:"action"`

	Malicious     bool        `json:"malicious,omitzero"`
	KEV           *KEV        `json:"kev,omitempty"`
	EPSS          *epss.Score `json:"epss,omitempty"`
	PublicExploit bool        `json:"public_exploit"`
	// Exploits holds the strongest of ExploitTotal references.
	Exploits     []exploit.Reference `json:"exploits,omitempty"`
	ExploitTotal int                 `json:"exploit_total,omitzero"`
	Weaknesses   []string            `json:"weaknesses,omitempty"`
	Attack       *Attack             `json:"attack,omitempty"`
	SSVC         *SSVC               `json:"ssvc,omitempty"`
	Deadline     *Deadline           `json:"bod_26_04,omitempty"`
	// Affects lists known fixes, for a flaw that was named without a component.
	Affects []Affects `json:"affects,omitempty"`

	Baseline    string       `json:"baseline,omitempty"`
	Suppression *Suppression `json:"suppression,omitempty"`
	Notes       []string     `json:"notes,omitempty"`
}

// Floor is the finding's decision or, if that is unknown, the least it can be.
func (f *Finding) Floor() vuln.Decision { return cmp.Or(f.AtLeast, f.Decision) }

// IDs returns the id and the aliases.
func (f *Finding) IDs() []string { return append([]string{f.ID}, f.Aliases...) }

// Component is a package or a product, with every place where it was found.
type Component struct {
	Name      string              `json:"name"`
	Version   string              `json:"version"`
	Ecosystem ecosystem.Ecosystem `json:"ecosystem,omitempty"`
	PURL      string              `json:"purl,omitempty"`
	CPE       string              `json:"cpe,omitempty"`
	Dev       bool                `json:"dev,omitzero"`
	// Locations holds the first few of LocationTotal.
	Locations     []Location `json:"locations,omitempty"`
	LocationTotal int        `json:"location_total,omitzero"`
}

// Label is the name and the version, or "" for no component.
func (c *Component) Label() string {
	if c == nil {
		return ""
	}
	return strings.TrimSpace(c.Name + " " + c.Version)
}

// Location is a place in an input.
type Location struct {
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitzero"`
	Address string `json:"address,omitempty"`
	// Paths lead from a direct dependency down to the component.
	Paths [][]string `json:"paths,omitempty"`
}

func (l Location) String() string {
	switch {
	case l.Address != "":
		return l.Address
	case l.Line > 0:
		return l.File + ":" + strconv.Itoa(l.Line)
	}
	return l.File
}

// KEV is the part of CISA's entry that bears on a decision.
type KEV struct {
	Added          string `json:"date_added"`
	Due            string `json:"due_date"`
	Ransomware     bool   `json:"ransomware"`
	RequiredAction string `json:"required_action"`
}

// Affects is a package or a product that a flaw is in, and its fixed versions.
type Affects struct {
	Name      string   `json:"name"`
	Ecosystem string   `json:"ecosystem,omitempty"`
	Fixed     []string `json:"fixed"`
}

// Attack is how a flaw is used, in ATT&CK's terms.
type Attack struct {
	// Techniques holds the first of Total, the curated before the inferred.
	Techniques  []Technique  `json:"techniques"`
	Total       int          `json:"total"`
	Mitigations []Mitigation `json:"mitigations"`
}

// Technique is an ATT&CK technique that is linked to a flaw.
type Technique struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Inferred is set when no one mapped this flaw, only its kind of weakness.
	Inferred bool `json:"inferred"`
	// Basis is the curated mapping's role, or the chain through CWE and CAPEC.
	Basis string `json:"basis"`
}

// Mitigation is an ATT&CK mitigation of some of a flaw's techniques.
type Mitigation struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

// SSVC is the row of CISA's table that a finding falls in.
type SSVC struct {
	Exploitation    Point `json:"exploitation"`
	Automatable     Point `json:"automatable"`
	TechnicalImpact Point `json:"technical_impact"`
	Mission         Point `json:"mission_wellbeing"`
}

// Point is one input to a table, and where it came from.
type Point struct {
	Value   string `json:"value"`
	Source  string `json:"source,omitempty"`
	Assumed bool   `json:"assumed,omitzero"`
}

func (p Point) String() string {
	if p.Assumed {
		return p.Value + " (assumed)"
	}
	return p.Value
}

// Deadline is the time that BOD 26-04 allows for a fix.
type Deadline struct {
	// Days is absent when the fix can wait for the next upgrade.
	Days           int    `json:"days,omitzero"`
	ForensicTriage bool   `json:"forensic_triage"`
	Text           string `json:"text"`
	Exposed        Point  `json:"exposed"`
	// Assumed names the inputs that were not known.
	Assumed []string `json:"assumed,omitempty"`
}

// Suppression is the statement or the accepted risk that sets a finding aside.
type Suppression struct {
	// Status is "not_affected" or "fixed", from VEX, or "accepted".
	Status        string `json:"status"`
	Justification string `json:"justification,omitempty"`
	Reason        string `json:"reason,omitempty"`
	Owner         string `json:"owner,omitempty"`
	Expires       string `json:"expires,omitempty"`
	Source        string `json:"source"`
	// Products are those within which alone a statement holds.
	Products []string `json:"products,omitempty"`
}

// With returns a suppression that also has the products of another, which may be nil.
func (s *Suppression) With(other *Suppression) *Suppression {
	both := *s
	if other != nil {
		both.Products = slices.Compact(slices.Sorted(slices.Values(slices.Concat(s.Products, other.Products))))
	}
	return &both
}

// Accepted is the status of an accepted risk.
const Accepted = "accepted"
