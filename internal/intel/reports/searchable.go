package reports

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"assay.example/assay/internal/db"
	"assay.example/assay/internal/intel/tlp"
	"assay.example/assay/internal/search"
)

// Corpus is the reports, for search. It has no version until a first one is stored.
func (s Store) Corpus(ctx context.Context) (search.Corpus, error) {
	stamp, err := s.Stamp(ctx)
	return search.ByListing(search.Corpus{Name: "reports", Version: stamp, List: s.listDocuments, Read: s.readDocuments}), err
}

// edition is what tells whether an index has a report as it is now. The report's
// own version would not do, since that also changes when only its links do.
type edition struct {
	id, title, digest string
	level             tlp.Level
	published         time.Time
}

const editionColumns = `r.id, r.title, r.digest, r.tlp, r.published_at`

func (e *edition) columns() []any {
	return []any{&e.id, &e.title, &e.digest, &e.level, timeColumn{&e.published}}
}

func (e *edition) document() search.Document {
	return search.Document{
		ID: e.id, Version: fmt.Sprint(e.digest, " ", seconds(e.published), " ", e.title),
		Title: e.title, Date: e.published, Restricted: e.level.Restricted(),
	}
}

func (s Store) listDocuments(ctx context.Context) (all []search.Document, err error) {
	err = db.Each(ctx, s.DB, `SELECT `+editionColumns+` FROM reports r`+newestFirst, nil, func(rows *sql.Rows) error {
		var e edition
		err := rows.Scan(e.columns()...)
		all = append(all, e.document())
		return err
	})
	return all, err
}

// readDocuments takes one statement, so that no text is newer or older than its marking.
func (s Store) readDocuments(ctx context.Context, ids []string) ([]search.Document, error) {
	found := map[string]*search.Document{}
	// A report's own row has the position -1, and so comes before its passages.
	err := db.Each(ctx, s.DB, `SELECT `+editionColumns+`, -1 FROM reports r WHERE id`+inSet+`
		UNION ALL SELECT report_id, body, '', '', 0, position FROM report_passages WHERE report_id`+inSet+` ORDER BY 1, 6`,
		[]any{db.Set(ids)}, func(rows *sql.Rows) error {
			var e edition
			var position int
			if err := rows.Scan(append(e.columns(), &position)...); err != nil {
				return err
			}
			if position < 0 {
				found[e.id] = new(e.document())
			} else if d := found[e.id]; d != nil {
				d.Passages = append(d.Passages, e.title)
			}
			return nil
		})
	var documents []search.Document
	for _, id := range ids {
		if d := found[id]; d != nil {
			documents = append(documents, *d)
		}
	}
	return documents, err
}
