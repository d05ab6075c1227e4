package jobs

import (
	"context"
	"database/sql"
	"errors"

	"github.com/gofrs/flock"

	"assay.example/assay/internal/db"
)

// takeTurn makes this the one runner at work on the workspace, or returns nil
// if another is. The lock ends with its process, however that dies.
func takeTurn(ctx context.Context, workspace *sql.DB) (release func() error, err error) {
	if !db.IsSQLite(workspace) {
		return takeAdvisoryLock(ctx, workspace)
	}
	var path string
	if err := workspace.QueryRowContext(ctx, `SELECT file FROM pragma_database_list WHERE name = 'main'`).Scan(&path); err != nil {
		return nil, err
	}
	lock := flock.New(path + ".jobs.lock")
	if taken, err := lock.TryLock(); !taken {
		return nil, err
	}
	return lock.Close, nil
}

func takeAdvisoryLock(ctx context.Context, workspace *sql.DB) (release func() error, err error) {
	// The table's id keeps workspaces in different schemas apart.
	const key = `'river_job'::regclass::oid::bigint`
	session, err := workspace.Conn(ctx)
	if err != nil {
		return nil, err
	}
	ctx = context.WithoutCancel(ctx) // a connection must not go back to the pool with the lock
	var taken bool
	if err := session.QueryRowContext(ctx, `SELECT pg_try_advisory_lock(`+key+`)`).Scan(&taken); !taken {
		return nil, errors.Join(err, session.Close())
	}
	return func() error {
		_, err := session.ExecContext(ctx, `SELECT pg_advisory_unlock(`+key+`)`)
		return errors.Join(err, session.Close())
	}, nil
}
