// Package edits keeps what people and agents write into the graph. Each edit has its author, and can be undone.
package edits

import (
	"context"
	"crypto/rand"
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"time"

	"assay.example/assay/internal/audit"
	"assay.example/assay/internal/db"
	"assay.example/assay/internal/fault"
	"assay.example/assay/internal/intel/source"
	"assay.example/assay/internal/intel/tlp"
	"assay.example/assay/internal/vuln"
	"assay.example/assay/investigation"
)

// The sources of the claims that edits make: a person's, an agent's, and those that research accepted by itself.
const (
	Analyst  = "analyst"
	Agent    = "agent"
	Research = "research"
)

// Sources lists them.
var Sources = []string{Analyst, Agent, Research}

// IsSource reports whether a source holds edits.
func IsSource(name string) bool { return slices.Contains(Sources, name) }

// The kinds of edit.
const (
	Indicator  = "indicator"
	Link       = "link"
	Assessment = "assessment"
)

// Edit is one write.
type Edit struct {
	ID   string `json:"id"`
	Kind string `json:"kind"`
	// Subject is the key of the node that it is about, and Summary all of it in words.
	Subject string `json:"subject"`
	Summary string `json:"summary"`
	// Severity is an assessment's.
	Severity   vuln.Severity `json:"severity,omitempty"`
	Confidence int           `json:"confidence"`
	Rationale  string        `json:"rationale"`
	TLP        tlp.Level     `json:"tlp,omitempty"`
	// Warning says what speaks against it.
	Warning string     `json:"warning,omitempty"`
	Origin  *Origin    `json:"origin,omitempty"`
	Made    Signature  `json:"made"`
	Undone  *Signature `json:"undone,omitempty"`
}

// Origin is the item of the inbox that an edit came from, with the runs and events behind it.
type Origin struct {
	Item   string   `json:"item"`
	Runs   []string `json:"runs,omitempty"`
	Events []int64  `json:"events,omitempty"`
}

func (e *Edit) String() string {
	text := fmt.Sprintf("%s (%s, confidence %d, %s): %s", e.Summary, e.Made, e.Confidence, e.TLP.Label(), e.Rationale)
	if e.Undone != nil {
		return "Undone (" + e.Undone.String() + "): " + text
	}
	return text
}

// Signature is who did something, and when.
type Signature struct {
	Author string    `json:"author"`
	At     time.Time `json:"at"`
	// Agent is set if the author is no person.
	Agent bool `json:"agent,omitzero"`
}

func sign(ctx context.Context) Signature {
	caller := audit.Caller(ctx)
	return Signature{caller.Name, time.Now().UTC().Truncate(time.Second), caller.Kind != investigation.Person}
}

func (s Signature) name() string {
	if s.Agent {
		return "the agent " + s.Author
	}
	return s.Author
}

func (s Signature) String() string { return s.name() + ", " + s.At.Format(time.DateOnly) }

func (e *Edit) source() string {
	switch {
	case !e.Made.Agent:
		return Analyst
	case e.Origin != nil:
		return Research
	}
	return Agent
}

// Quote is the caller's rationale as its claims give it. An agent's names the agent.
func Quote(ctx context.Context, rationale string) string {
	if s := sign(ctx); s.Agent {
		return "According to " + s.name() + ": " + rationale
	}
	return rationale
}

// Store keeps edits in SQL that SQLite and PostgreSQL both accept. With no database it reads as empty.
type Store struct{ DB *sql.DB }

// Make stores an edit together with the claims that rows returns, if that is set.
func (s Store) Make(ctx context.Context, e Edit, rows func(*source.Writer) []source.Row) (made *Edit, err error) {
	err = db.InTransaction(ctx, s.DB, func(tx *sql.Tx) (err error) {
		made, err = MakeIn(ctx, tx, e, rows)
		return err
	})
	return made, err
}

// MakeIn is [Store.Make] within a transaction.
func MakeIn(ctx context.Context, tx *sql.Tx, e Edit, rows func(*source.Writer) []source.Row) (*Edit, error) {
	e.ID, e.Made = "e-"+strings.ToLower(rand.Text()[:10]), sign(ctx)
	// Some clocks are too coarse to tell the edits of one transaction apart.
	var batch int64
	if err := tx.QueryRowContext(ctx, `SELECT coalesce(max(id), 0) + 1 FROM batches`).Scan(&batch); err != nil {
		return nil, err
	}
	batch = max(batch, time.Now().UnixNano())
	if _, err := tx.ExecContext(ctx, `INSERT INTO graph_edits VALUES ($1, $2, $3, $4)`, e.ID, batch, db.Storable(e.Subject), db.JSON(e)); err != nil {
		return nil, err
	}
	if rows != nil {
		if err := source.PutRecord(ctx, tx, e.source(), batch, e.ID, e.TLP, rows); err != nil {
			return nil, err
		}
	}
	return &e, audit.Append(ctx, tx, e.entry("graph."+e.Kind))
}

// Undo takes an edit's claims away, and keeps the edit on record. An agent can undo only its own.
func (s Store) Undo(ctx context.Context, id string) (e *Edit, err error) {
	if s.DB == nil {
		return nil, unknown(id)
	}
	err = db.InTransaction(ctx, s.DB, func(tx *sql.Tx) error {
		e = &Edit{}
		return e.undo(ctx, tx, id)
	})
	return e, err
}

// UndoIn is [Store.Undo] within a transaction. It passes over an edit that was undone already, and reports whether it did not.
func UndoIn(ctx context.Context, tx *sql.Tx, id string) (undone bool, err error) {
	var e Edit
	if err = e.undo(ctx, tx, id); e.Undone != nil && fault.IsInvalid(err) {
		return false, nil
	}
	return err == nil, err
}

func unknown(id string) error {
	return fault.NotFound("there is no edit %.40q; `assay graph edits` lists them", id)
}

func (e *Edit) undo(ctx context.Context, tx *sql.Tx, id string) error {
	by := sign(ctx)
	// The write makes another undoing of this edit wait.
	batches, err := db.All(ctx, tx, func(batch *int64) []any { return []any{batch, db.FromJSON(e)} },
		`UPDATE graph_edits SET batch = batch WHERE id = $1 RETURNING batch, edit`, db.Storable(strings.ToLower(id)))
	switch {
	case err != nil:
		return err
	case batches == nil:
		return unknown(id)
	case e.Undone != nil:
		return fault.Invalid("%s was undone already (%s)", e.ID, e.Undone)
	case by.Agent && (!e.Made.Agent || by.Author != e.Made.Author):
		return fault.Invalid("%s was made by %s, and %s can undo only its own edits", e.ID, e.Made.name(), by.name())
	}
	e.Undone = &by
	if _, err := tx.ExecContext(ctx, `UPDATE graph_edits SET edit = $1 WHERE id = $2`, db.JSON(e), e.ID); err != nil {
		return err
	}
	if err := source.DeleteRecord(ctx, tx, e.source(), batches[0], e.ID); err != nil {
		return err
	}
	return audit.Append(ctx, tx, e.entry("graph.undo"))
}

func (e *Edit) entry(action string) audit.Entry {
	return audit.Entry{
		Action: action, Subject: e.ID, Verdict: audit.Verdict{Decision: string(e.Severity)},
		Facts: map[string]any{"confidence": e.Confidence, "tlp": e.TLP},
		Texts: map[string]string{"about": e.Subject, "summary": e.Summary, "reason": e.Rationale},
	}
}

// List returns the edits about some keys or, with nil, all of them; the newest first.
func (s Store) List(ctx context.Context, subjects []string) ([]*Edit, error) {
	if s.DB == nil {
		return nil, nil
	}
	condition, args := `TRUE`, []any{}
	if subjects != nil {
		condition, args = `subject IN (SELECT key FROM json_each($1))`, []any{db.Set(subjects)}
	}
	return db.All(ctx, s.DB, func(e **Edit) []any { return []any{db.FromJSON(e)} }, `SELECT edit FROM graph_edits WHERE `+condition+` ORDER BY batch DESC`, args...)
}

// Among returns the edits that have some ids, the oldest first.
func (s Store) Among(ctx context.Context, ids []string) ([]*Edit, error) {
	return db.All(ctx, s.DB, func(e **Edit) []any { return []any{db.FromJSON(e)} },
		`SELECT edit FROM graph_edits WHERE id IN (SELECT key FROM json_each($1)) ORDER BY batch`, db.Set(ids))
}

// Assessments returns, by key, the latest assessment of each that has one.
func (s Store) Assessments(ctx context.Context, subjects []string) (map[string]*Edit, error) {
	all, err := s.List(ctx, append([]string{}, subjects...))
	latest := map[string]*Edit{}
	for _, e := range all {
		if e.Kind == Assessment && e.Undone == nil && latest[e.Subject] == nil {
			latest[e.Subject] = e
		}
	}
	return latest, err
}
