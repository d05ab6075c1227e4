package cve

import (
	"cmp"
	"context"
	"time"

	"assay.example/assay/internal/db"
	"assay.example/assay/internal/feed"
	"assay.example/assay/internal/plain"
)

// Published returns, by id, the day of each CVE that was published between two, either of which may be zero.
func Published(ctx context.Context, view *feed.View, since, until time.Time) map[string]string {
	return PublishedIn(ctx, view, Feeds, since, until)
}

// PublishedIn is [Published] by some of the feeds.
func PublishedIn(ctx context.Context, view *feed.View, sources []*feed.Feed, since, until time.Time) map[string]string {
	days := map[string]string{}
	for _, source := range sources {
		view.Read(ctx, source, func(ctx context.Context, q db.Querier) (bool, error) {
			rows, err := db.All(ctx, q, func(r *[2]string) []any { return []any{&r[0], &r[1]} },
				`SELECT id, published FROM search_aids CROSS JOIN cves USING (number) WHERE published BETWEEN ? AND ?`, cmp.Or(plain.Day(since), "0"), cmp.Or(plain.Day(until), "9"))
			for _, r := range rows {
				days[r[0]] = cmp.Or(days[r[0]], r[1])
			}
			return rows != nil, err
		})
	}
	return days
}
