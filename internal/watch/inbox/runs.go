package inbox

import (
	"context"
	"database/sql"

	"assay.example/assay/internal/runs"
	"assay.example/assay/internal/watch/events"
)

// Resume stores the run with which research went on from an approval. A second one is dropped.
func (s Store) Resume(ctx context.Context, id string, run *runs.Run) error {
	return s.attach(ctx, id, run, "resume", func(it *Item) *string { return &it.Decision.Resumed })
}

// Brief stores the run that gives an item's background. A second one is dropped.
func (s Store) Brief(ctx context.Context, id string, run *runs.Run) error {
	return s.attach(ctx, id, run, "brief", func(it *Item) *string { return &it.Briefing })
}

func (s Store) attach(ctx context.Context, id string, run *runs.Run, action string, field func(*Item) *string) error {
	save := runs.Saving(ctx, run)
	return s.Write(ctx, func(tx *sql.Tx) error {
		it, err := one(ctx, tx, id)
		if err != nil || *field(it) != "" {
			return err
		}
		if err := save(tx); err != nil {
			return err
		}
		*field(it) = run.ID
		return put(ctx, tx, it, record{action: action, event: events.EscalationUpdated})
	})
}
