package inbox

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"time"

	"assay.example/assay/internal/access"
	"assay.example/assay/internal/audit"
	"assay.example/assay/internal/config"
	"assay.example/assay/internal/fault"
	"assay.example/assay/internal/jobs"
	"assay.example/assay/internal/plain"
	"assay.example/assay/internal/watch/events"
)

// OneItem names an item.
type OneItem struct {
	ID string `json:"id" min:"1" max:"40" jsonschema:"The item's id, such as i-12"`
}

// Ruling is what every decision takes.
type Ruling struct {
	OneItem
	Note     string `json:"note,omitempty" max:"2000" jsonschema:"Why"`
	Revision int    `json:"revision,omitzero" min:"1" jsonschema:"The revision that you read; the decision is refused if the candidates have changed since"`
}

// Approval chooses among an item's candidates.
type Approval struct {
	Ruling
	Candidates []string `json:"candidates,omitempty" max:"100" jsonschema:"The ids of those that are right. Needed if they compete; otherwise all are taken"`
}

// Deferral puts an item off.
type Deferral struct {
	Ruling
	Until string `json:"until" min:"1" max:"40" jsonschema:"A day or a time in UTC, such as 2030-01-31, or a span, such as 3d or 12h"`
}

// Assignment gives an item to someone.
type Assignment struct {
	OneItem
	Assignee string `json:"assignee,omitempty" max:"100" jsonschema:"A person's name; without one, the item is nobody's"`
}

// NewNote is a note for an item.
type NewNote struct {
	OneItem
	Text string `json:"text" min:"1" max:"2000" jsonschema:"The note"`
}

// change commits what edit does to an item, with its record, or nothing.
func (s Store) change(ctx context.Context, id string, r record, edit func(*sql.Tx, *Item) error) (it *Item, err error) {
	if s.DB == nil {
		return nil, missing(id)
	}
	err = s.Write(ctx, func(tx *sql.Tx) (err error) {
		if it, err = one(ctx, tx, id); err != nil {
			return err
		}
		if err := edit(tx, it); err != nil {
			return err
		}
		return put(ctx, tx, it, r)
	})
	if err != nil {
		return nil, err
	}
	it.age(now())
	return it, nil
}

// decide is change for a person, on an item that still waits. Of two who decide at once, the second is told of the first.
func (s Store) decide(ctx context.Context, in Ruling, r record, edit func(*sql.Tx, *Item) error) (*Item, error) {
	if err := access.Require(ctx, access.Decide); err != nil {
		return nil, err
	}
	if in.Note != "" {
		r.texts["note"] = in.Note
	}
	return s.change(ctx, in.ID, r, func(tx *sql.Tx, it *Item) error {
		switch {
		case !it.Status.Waits():
			return fault.Conflict("%s was %s already, by %s at %s", it.ID, it.Status, it.Decision.By, it.Decision.At.Format(time.RFC3339))
		case in.Revision != 0 && in.Revision != it.Revision:
			return fault.Conflict("%s has new evidence since revision %d; read it again", it.ID, in.Revision)
		}
		return edit(tx, it)
	})
}

func (it *Item) end(ctx context.Context, status Status, note string) {
	it.Status, it.Decision = status, &Decision{By: audit.Caller(ctx).Name, At: now(), Note: note}
	it.DeferredUntil, it.AlertsAgain = time.Time{}, time.Time{}
}

// Resumption is the job that goes on with the research of an approved item.
type Resumption struct {
	Item string `json:"item"`
}

// Kind names the job.
func (Resumption) Kind() string { return "resume_research" }

// Approve applies the chosen candidates' changes, and has research go on from them.
func (s Store) Approve(ctx context.Context, in Approval) (*Item, error) {
	r := record{"approve", events.EscalationDecided, map[string]string{}}
	return s.decide(ctx, in.Ruling, r, func(tx *sql.Tx, it *Item) error {
		chosen, err := it.choose(in.Candidates)
		if err != nil {
			return err
		}
		it.end(ctx, Approved, in.Note)
		if err := it.apply(ctx, tx, chosen, verified, strings.TrimSpace(fmt.Sprintf("Approved as %s. %s", it.ID, in.Note))); err != nil {
			return err
		}
		if r.texts["chosen"] = strings.Join(it.Decision.Chosen, " "); chosen[0].Next == "" {
			return nil
		}
		return jobs.Insert(ctx, s.DB, tx, Resumption{it.ID})
	})
}

func (it *Item) choose(ids []string) (chosen []Candidate, err error) {
	var known []string
	for _, c := range it.Candidates {
		if known = append(known, c.ID); len(ids) == 0 || slices.ContainsFunc(ids, c.isCalled) {
			chosen = append(chosen, c)
		}
	}
	for _, id := range ids {
		if !slices.ContainsFunc(chosen, func(c Candidate) bool { return c.isCalled(id) }) {
			return nil, fault.Invalid("%s has no candidate %.60q; it has %s", it.ID, id, plain.Some(known, 20))
		}
	}
	if len(chosen) > 1 && !it.Several {
		return nil, fault.Invalid("the candidates of %s compete; choose one of %s", it.ID, plain.Some(known, 20))
	}
	return chosen, nil
}

func (c Candidate) isCalled(id string) bool { return strings.EqualFold(c.ID, id) }

// Reject changes nothing in the graph, and keeps the question from coming back without new evidence.
func (s Store) Reject(ctx context.Context, in Ruling) (*Item, error) {
	return s.decide(ctx, in, record{"reject", events.EscalationDecided, map[string]string{}}, func(_ *sql.Tx, it *Item) error {
		it.end(ctx, Rejected, in.Note)
		return nil
	})
}

// Defer takes an item off the list until a time, when it opens anew.
func (s Store) Defer(ctx context.Context, in Deferral) (*Item, error) {
	until, err := parseUntil(in.Until)
	if err != nil {
		return nil, err
	}
	r := record{"defer", events.EscalationUpdated, map[string]string{"until": until.Format(time.RFC3339)}}
	return s.decide(ctx, in.Ruling, r, func(_ *sql.Tx, it *Item) error {
		it.open(until)
		if it.Status, it.DeferredUntil = Deferred, until; in.Note == "" {
			return nil
		}
		return it.addNote(ctx, in.Note)
	})
}

func parseUntil(text string) (until time.Time, err error) {
	if span, err := config.ParseSpan(text); err == nil {
		until = now().Add(span)
	} else if until, err = time.Parse(time.DateOnly, text); err != nil {
		if until, err = time.Parse(time.RFC3339, text); err != nil {
			return until, fault.Invalid("%.40q is neither a day, such as 2030-01-31, nor a span, such as 3d", text)
		}
	}
	if !until.After(now()) || until.After(now().AddDate(1, 0, 0)) {
		return until, fault.Invalid("an item is deferred to a time within the next year, which %.40q is not", text)
	}
	return until.UTC().Truncate(time.Millisecond), nil
}

// Assign says whose an item is. Anyone may still decide it.
func (s Store) Assign(ctx context.Context, in Assignment) (*Item, error) {
	r := record{"assign", events.EscalationUpdated, map[string]string{"assignee": in.Assignee}}
	return s.decide(ctx, Ruling{OneItem: in.OneItem}, r, func(_ *sql.Tx, it *Item) error {
		it.Assignee = strings.TrimSpace(in.Assignee)
		return nil
	})
}

// AddNote writes on an item, decided or not.
func (s Store) AddNote(ctx context.Context, in NewNote) (*Item, error) {
	return s.change(ctx, in.ID, record{action: "note", texts: map[string]string{"note": in.Text}}, func(_ *sql.Tx, it *Item) error {
		return it.addNote(ctx, in.Text)
	})
}

func (it *Item) addNote(ctx context.Context, text string) error {
	const mostNotes = 200
	if text = strings.TrimSpace(text); text == "" {
		return fault.Invalid("a note needs some text")
	} else if len(it.Notes) >= mostNotes {
		return fault.Conflict("%s has %d notes, which is the limit", it.ID, mostNotes)
	}
	it.Notes = append(it.Notes, Note{audit.Caller(ctx).Name, now(), text})
	return nil
}
