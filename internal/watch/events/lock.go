package events

import (
	"context"
	"database/sql"
)

// Lock makes every other writer of events wait for a transaction, as [Append] does. It is
// for one that writes to the audit log before it knows which events it has.
func Lock(ctx context.Context, tx *sql.Tx) error {
	_, err := tx.ExecContext(ctx, `UPDATE event_head SET seq = seq`)
	return err
}
