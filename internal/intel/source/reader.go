package source

import (
	"context"
	"database/sql"

	"assay.example/assay/internal/db"
	"assay.example/assay/internal/feed"
)

// Workspace is the name under which the user's own data appears in a result's coverage.
const Workspace = "workspace"

// Reader reads some feeds, and the workspace if it has one, as one store. A
// read returns no error: what could not be read is in the view's coverage.
type Reader struct {
	View  *feed.View
	Feeds []*feed.Feed
	// DB is nil if there is no workspace to read.
	DB *sql.DB
	// Hidden names the mirror's sources that the user has retracted.
	Hidden []string
	// Without names the workspace's sources to leave out.
	Without []string
}

// NewReader returns a reader of the feeds and the workspace.
func NewReader(ctx context.Context, view *feed.View, workspace *db.Workspace, feeds []*feed.Feed) Reader {
	r := Reader{View: view, Feeds: feeds}
	var err error
	if r.DB, err = workspace.Existing(ctx); r.DB != nil {
		r.Hidden, err = db.Column[string](ctx, r.DB, `SELECT name FROM sources WHERE hidden`)
	}
	if err != nil {
		view.NoteFailure(Workspace, err)
	}
	return r
}

// Each runs a query on each feed, and then on the workspace, for which row gets
// a nil feed. The arguments are $2 and on.
func (r Reader) Each(ctx context.Context, row func(*feed.Feed, *sql.Rows) error, query string, args ...any) {
	read := func(ctx context.Context, f *feed.Feed, q db.Querier, hidden []string) (found bool, err error) {
		err = db.Each(ctx, q, query, append([]any{db.Set(hidden)}, args...), func(rows *sql.Rows) error {
			found = true
			return row(f, rows)
		})
		return found, err
	}
	for _, f := range r.Feeds {
		r.View.Read(ctx, f, func(ctx context.Context, q db.Querier) (bool, error) { return read(ctx, f, q, r.Hidden) })
	}
	if r.DB != nil {
		if found, err := read(ctx, nil, r.DB, r.Without); err != nil {
			r.View.NoteFailure(Workspace, err)
		} else if found {
			r.View.NoteLive(Workspace, found, nil)
		}
	}
}

// Rows is [Reader.Each] that scans each row into the fields that columns names.
func Rows[T any](ctx context.Context, r Reader, columns func(*T) []any, query string, args ...any) (all []T) {
	r.Each(ctx, func(_ *feed.Feed, rows *sql.Rows) error {
		var row T
		err := rows.Scan(columns(&row)...)
		if err == nil {
			all = append(all, row)
		}
		return err
	}, query, args...)
	return all
}

// Version says which record a row belongs to, and which version of it.
type Version struct {
	Source, Ref     string
	Revision, Batch int64
}

// VersionColumns selects what [Version.Columns] scans.
const VersionColumns = ` source, ref, revision, batch `

// Columns returns the fields to scan into.
func (v *Version) Columns() []any { return []any{&v.Source, &v.Ref, &v.Revision, &v.Batch} }

// Latest drops the rows of every version of a record but its last.
func Latest[T any](rows []T, version func(*T) *Version) []T {
	type record struct{ source, ref string }
	latest := make(map[record]Version, len(rows))
	for i := range rows {
		v := version(&rows[i])
		if known, ok := latest[record{v.Source, v.Ref}]; !ok || v.Revision > known.Revision || v.Revision == known.Revision && v.Batch > known.Batch {
			latest[record{v.Source, v.Ref}] = *v
		}
	}
	kept := rows[:0]
	for i := range rows {
		if v := version(&rows[i]); latest[record{v.Source, v.Ref}] == *v {
			kept = append(kept, rows[i])
		}
	}
	return kept
}
