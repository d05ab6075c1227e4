package events

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"time"

	"assay.example/assay/internal/db"
	"assay.example/assay/internal/intel/tlp"
)

// Append adds events to the log within the transaction of the change that they tell of, and returns those
// whose keys were new. On PostgreSQL every other writer of events then waits for that transaction, so take
// all other locks first, except the audit log's.
func Append(ctx context.Context, tx *sql.Tx, events ...Event) ([]Event, error) {
	if len(events) == 0 {
		return nil, nil
	}
	added, err := appendNew(ctx, tx, events)
	if err != nil {
		return nil, fmt.Errorf("the event log: %w", err)
	}
	return added, nil
}

func appendNew(ctx context.Context, tx *sql.Tx, events []Event) (added []Event, err error) {
	var head int64
	if err := tx.QueryRowContext(ctx, `UPDATE event_head SET seq = seq RETURNING seq`).Scan(&head); err != nil {
		return nil, err
	}
	insert, err := tx.PrepareContext(ctx, `INSERT INTO events VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10) ON CONFLICT (key) DO NOTHING`)
	if err != nil {
		return nil, err
	}
	defer insert.Close()
	now := time.Now().UTC().Truncate(time.Millisecond)
	for _, e := range events {
		if e.Key == "" || !slices.Contains(Types, e.Type) {
			return nil, fmt.Errorf("an event of type %q needs a known type and a key", e.Type)
		}
		e.Seq, e.Logged, e.At = head+1, now, cmp.Or(e.At, now).UTC()
		e.Severity, e.TLP = cmp.Or(e.Severity, Info), tlp.Strictest(e.TLP)
		result, err := insert.ExecContext(ctx, e.Seq, db.Storable(e.Key), string(e.Type), subjectKey(e.Subject), db.Storable(e.Source),
			db.Storable(e.Story), e.Severity.Rank(), e.Relevant(), now.UnixMilli(), db.JSON(e))
		if err != nil {
			return nil, err
		}
		if inserted, err := result.RowsAffected(); err != nil {
			return nil, err
		} else if inserted > 0 {
			head, added = e.Seq, append(added, e)
		}
	}
	_, err = tx.ExecContext(ctx, `UPDATE event_head SET seq = $1`, head)
	return added, err
}

func subjectKey(subject string) string { return strings.ToLower(db.Storable(subject)) }
