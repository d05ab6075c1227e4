// Package cases keeps investigations in the workspace, in SQL that SQLite and
// PostgreSQL both accept. Facts are only ever added, so every verdict can be explained later.
package cases

import (
	"context"
	"time"

	"assay.example/assay/internal/audit"
	"assay.example/assay/internal/fault"
	"assay.example/assay/internal/intel/tlp"
	"assay.example/assay/internal/lazy"
	"assay.example/assay/investigation"
)

// Status says whether a case takes more facts.
type Status string

// The statuses.
const (
	Open   Status = "open"
	Closed Status = "closed"
	Merged Status = "merged"
)

// Header is what is known of a case beside its facts.
type Header struct {
	ID       string `json:"case"`
	Title    string `json:"title,omitempty"`
	Status   Status `json:"status"`
	Assignee string `json:"assignee,omitempty"`
	// Outcome is why the case was closed, or the case that it was merged into.
	Outcome   string    `json:"outcome,omitempty"`
	OpenedAt  time.Time `json:"opened_at"`
	ChangedAt time.Time `json:"changed_at"`
	// TLP is the strictest marking on the case or on any of its facts.
	TLP tlp.Level `json:"tlp"`
}

// Listed is a case without its facts.
type Listed struct {
	Header
	Score   float64               `json:"score"`
	Verdict investigation.Verdict `json:"verdict"`
	// Pending counts the facts that wait for a person.
	Pending int `json:"pending"`
}

// Case is a stored investigation.
type Case struct {
	Header
	Facts *investigation.Investigation
}

// CheckOpen refuses a case that takes no more facts.
func (h Header) CheckOpen() error {
	switch h.Status {
	case Closed:
		return fault.Conflict("the case %s is closed; `assay case reopen %[1]s` opens it again", h.ID)
	case Merged:
		return fault.Conflict("the case %s was merged into %s; go on there", h.ID, h.Outcome)
	}
	return nil
}

var validID = lazy.Regexp(`^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$`)

// CheckID refuses what cannot be a case's id. Ids that differ only in letter case are the same.
func CheckID(id string) error {
	if !validID().MatchString(id) {
		return fault.Invalid("%.80q cannot be a case's id; use up to 64 letters, digits, dots, hyphens and underscores, such as phish-0131", id)
	}
	return nil
}

// NeedPerson refuses any other caller.
func NeedPerson(ctx context.Context, to string) error {
	if caller := audit.Caller(ctx); caller.Kind != investigation.Person {
		return fault.Forbidden("only a person can %s, and %s is none", to, caller.Name)
	}
	return nil
}

// ByRules returns the writer for what Assay's own rules make of a caller's input.
// An agent chose that input, so it gains no rights by it.
func ByRules(w investigation.Writer) investigation.Writer {
	if w.Author.Kind != investigation.Agent {
		w.Author = investigation.Author{Name: "assay", Kind: investigation.Program}
	}
	return w
}

// Refused marks what the investigation refuses as the caller's to put right.
func Refused(err error) error {
	if err == nil {
		return nil
	}
	return fault.Invalid("%w", err)
}
