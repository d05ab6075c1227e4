package cve

import (
	"cmp"
	"context"
	"slices"

	"assay.example/assay/internal/db"
	"assay.example/assay/internal/feed"
	"assay.example/assay/internal/search"
)

// Hit is a CVE that matches a search.
type Hit struct {
	ID    string
	Score float64
}

// Search ranks the CVEs that are not rejected by BM25 on their id, title and description.
func Search(ctx context.Context, view *feed.View, text string, limit int) []Hit {
	var hits []Hit
	for _, source := range Feeds {
		info, _ := view.Info(ctx, source)
		view.Read(ctx, source, func(ctx context.Context, q db.Querier) (bool, error) {
			expression, err := search.Expression(ctx, q, "words", info.Records, text)
			if err != nil || expression == "" {
				return false, err
			}
			// Ranking first and joining after reads only the best rows.
			found, err := db.All(ctx, q, func(h *Hit) []any { return []any{&h.ID, &h.Score} },
				`SELECT id, -score FROM (SELECT rowid, rank AS score FROM words(?1) ORDER BY rank LIMIT 2 * ?2 + 50) AS best
				CROSS JOIN cves ON number = best.rowid WHERE NOT rejected ORDER BY score LIMIT ?2`, expression, limit)
			hits = append(hits, found...)
			return len(found) > 0, err
		})
	}
	slices.SortStableFunc(hits, func(a, b Hit) int { return cmp.Compare(b.Score, a.Score) })
	seen := map[string]bool{}
	hits = slices.DeleteFunc(hits, func(h Hit) bool {
		repeated := seen[h.ID]
		seen[h.ID] = true
		return repeated
	})
	return hits[:min(len(hits), limit)]
}
