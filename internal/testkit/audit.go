package testkit

import (
	"database/sql"
	"fmt"
	"strings"
	"testing"

	"assay.example/assay/internal/app"
	"assay.example/assay/internal/db"
)

// Watch returns the actions that some work added to the audit log, and whether it changed the user's
// data in the workspace. A table counts as that unless it is named here as derived, a cache or a meter.
func Watch(t *testing.T, a *app.App, work func()) (actions string, changed bool) {
	t.Helper()
	workspace, err := a.Workspace.Open(t.Context())
	Must(t, err)
	dump := func() string {
		tables, err := db.Column[string](t.Context(), workspace, `SELECT name FROM sqlite_schema WHERE type = 'table'
			AND name NOT IN ('asset_assessments', 'asset_changes', 'report_state') AND name NOT LIKE 'audit%' AND name NOT LIKE 'event%' AND name NOT LIKE 'service%' AND name NOT LIKE 'model%'`)
		Must(t, err)
		var all strings.Builder
		for _, table := range tables {
			Must(t, db.Each(t.Context(), workspace, `SELECT * FROM `+table, nil, func(rows *sql.Rows) error {
				names, _ := rows.Columns()
				values, into := make([]any, len(names)), make([]any, len(names))
				for i := range values {
					into[i] = &values[i]
				}
				err := rows.Scan(into...)
				fmt.Fprintln(&all, table, values)
				return err
			}))
		}
		return all.String()
	}
	var last int64
	Must(t, workspace.QueryRowContext(t.Context(), `SELECT seq FROM audit_head`).Scan(&last))
	before := dump()
	work()
	added, err := db.Column[string](t.Context(), workspace, `SELECT action FROM audit_log WHERE seq > $1 ORDER BY seq`, last)
	Must(t, err)
	return strings.Join(added, " "), dump() != before
}
