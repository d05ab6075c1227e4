package detect

import (
	"context"
	"database/sql"

	"assay.example/assay/internal/db"
)

// StoriesOf returns, by id, the story of each of some reports that has been noticed, with an event or without.
func StoriesOf(ctx context.Context, workspace *sql.DB, reports []string) (map[string]string, error) {
	stories := map[string]string{}
	err := db.Each(ctx, workspace, `SELECT report_id, telling FROM event_stories WHERE report_id IN (SELECT key FROM json_each($1))`, []any{db.Set(reports)},
		func(rows *sql.Rows) error {
			var id string
			var t telling
			err := rows.Scan(&id, db.FromJSON(&t))
			stories[id] = t.Story
			return err
		})
	return stories, err
}
