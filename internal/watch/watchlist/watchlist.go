// Package watchlist keeps the actors, products and sectors that the user wants to hear of.
package watchlist

import (
	"context"
	"database/sql"
	"strings"

	"assay.example/assay/internal/audit"
	"assay.example/assay/internal/db"
	"assay.example/assay/internal/fault"
	"assay.example/assay/internal/intel/graph"
	"assay.example/assay/internal/intel/sector"
	"assay.example/assay/internal/plain"
)

// Kind is what an entry names.
type Kind string

// The kinds. An actor may also be a campaign, malware or a tool.
const (
	Actor   Kind = "actor"
	Product Kind = "product"
	Sector  Kind = "sector"
)

const mostEntries = 1000

// Entry is one thing that is watched.
type Entry struct {
	Kind Kind   `json:"kind"`
	Name string `json:"name"`
}

func (e Entry) String() string { return string(e.Kind) + " " + e.Name }

// Parse reads an entry as people type it. A sector gets its usual name.
func Parse(kind Kind, name string) (Entry, error) {
	e := Entry{kind, plain.Line(db.Storable(name))}
	switch {
	case e.key() == "":
		return e, fault.Invalid("a name on the watchlist needs a letter or a digit")
	case e.Kind != Sector:
		return e, nil
	}
	named := sector.In(e.Name)
	if len(named) != 1 {
		var known []string
		for _, s := range sector.All() {
			known = append(known, s.Name)
		}
		return e, fault.Invalid("%q is not one sector; they are %s", e.Name, strings.Join(known, ", "))
	}
	return Entry{Sector, named[0].Name}, nil
}

func (e Entry) key() string { return graph.Normalise(e.Name) }

// Store keeps the list in SQL that SQLite and PostgreSQL both accept. With no database it reads as empty.
type Store struct{ DB *sql.DB }

// Entries returns the whole list.
func (s Store) Entries(ctx context.Context) ([]Entry, error) {
	if s.DB == nil {
		return nil, nil
	}
	return db.All(ctx, s.DB, func(e *Entry) []any { return []any{&e.Kind, &e.Name} }, `SELECT kind, name FROM watchlist ORDER BY kind, key`)
}

func (e Entry) logged(action string) audit.Entry {
	return audit.Entry{Action: action, Name: e.key(), Facts: map[string]any{"kind": e.Kind}}
}

// Add puts an entry on the list, and reports whether it was new.
func (s Store) Add(ctx context.Context, e Entry) (bool, error) {
	var others int
	if err := s.DB.QueryRowContext(ctx, `SELECT count(*) FROM watchlist WHERE kind <> $1 OR key <> $2`, string(e.Kind), e.key()).Scan(&others); err != nil {
		return false, err
	} else if others >= mostEntries {
		return false, fault.Invalid("the watchlist is at its limit of %d entries", mostEntries)
	}
	added, err := audit.ExecIfAny(ctx, s.DB, e.logged("watchlist.add"),
		`INSERT INTO watchlist VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, string(e.Kind), e.key(), e.Name)
	return added > 0, err
}

// Remove takes an entry off the list.
func (s Store) Remove(ctx context.Context, e Entry) error {
	_, err := audit.ExecIfAny(ctx, s.DB, e.logged("watchlist.remove"), `DELETE FROM watchlist WHERE kind = $1 AND key = $2`, string(e.Kind), e.key())
	return err
}
