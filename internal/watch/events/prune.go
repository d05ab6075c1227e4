package events

import (
	"context"
	"database/sql"
	"time"

	"assay.example/assay/internal/db"
)

// Pruned returns the number of the last event that retention has removed, or 0.
func (l Log) Pruned(ctx context.Context) (seq int64, err error) {
	err = l.DB.QueryRowContext(ctx, `SELECT pruned FROM event_head`).Scan(&seq)
	return seq, err
}

// Prune removes the events that were logged before a time, and those that every
// consumer has had and that are not among the newest most. With none it writes nothing.
func (l Log) Prune(ctx context.Context, before time.Time, most int64) error {
	// Other writers get their turn after so many.
	const chunk = 10_000
	var head, pruned, consumed, firstKept int64
	err := l.DB.QueryRowContext(ctx, `SELECT h.seq, pruned, coalesce((SELECT min(seq) FROM event_cursors), h.seq),
		coalesce((SELECT seq FROM events WHERE logged_at >= $1 ORDER BY seq LIMIT 1), h.seq + 1) FROM event_head h`,
		before.UnixMilli()).Scan(&head, &pruned, &consumed, &firstKept)
	for last := max(firstKept-1, min(head-most, consumed)); err == nil && pruned < last; {
		pruned = min(pruned+chunk, last)
		err = db.InTransaction(ctx, l.DB, func(tx *sql.Tx) error {
			_, err := tx.ExecContext(ctx, `UPDATE event_head SET pruned = $1 WHERE pruned < $1`, pruned)
			if err == nil {
				_, err = tx.ExecContext(ctx, `DELETE FROM events WHERE seq <= $1`, pruned)
			}
			return err
		})
	}
	return err
}
