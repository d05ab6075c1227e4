package feed

import (
	"context"

	"assay.example/assay/internal/db"
)

// Rows is [db.All] on a feed. If the feed is missing or fails there are no
// rows, and the view's coverage says why.
func Rows[T any](ctx context.Context, v *View, f *Feed, columns func(*T) []any, query string, args ...any) (rows []T) {
	v.Read(ctx, f, func(ctx context.Context, q db.Querier) (found bool, err error) {
		rows, err = db.All(ctx, q, columns, query, args...)
		return len(rows) > 0, err
	})
	return rows
}

// Documents is [Rows] for a query that returns one column of JSON.
func Documents[T any](ctx context.Context, v *View, f *Feed, query string, args ...any) []T {
	return Rows(ctx, v, f, func(row *T) []any { return []any{db.FromJSON(row)} }, query, args...)
}
