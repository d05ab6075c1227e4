package inbox

import (
	"context"
	"slices"

	"assay.example/assay/internal/intel/edits"
)

// trace fills in what has become of items' edits, which are undone without the inbox's knowledge.
func (s Store) trace(ctx context.Context, items ...*Item) error {
	owners, ids := map[string]*Item{}, []string(nil)
	for _, it := range items {
		if it.Decision != nil {
			owners[it.ID], ids = it, append(ids, it.Decision.Edits...)
		}
	}
	if ids == nil {
		return nil
	}
	found, err := edits.Store{DB: s.DB}.Among(ctx, ids)
	for _, e := range found {
		it := owners[e.Origin.Item]
		it.Written = append(it.Written, e)
	}
	for _, it := range owners {
		it.Undone = it.Written != nil && !slices.ContainsFunc(it.Written, func(e *edits.Edit) bool { return e.Undone == nil })
	}
	return err
}
