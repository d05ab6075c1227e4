package db

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
)

// Each migration is written once, in SQL that SQLite and PostgreSQL both accept.
//
//go:embed migrations/*.sql
var migrations embed.FS

// OpenWorkspace opens the SQLite workspace at path, creating or migrating it
// as needed. Several processes may have it open at once.
func OpenWorkspace(ctx context.Context, path string) (*sql.DB, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	// SQLite does not wait its turn when it switches a new file to WAL, and
	// goose does not lock on SQLite, so processes take turns to open.
	turn := flock.New(path + ".lock")
	if _, err := turn.TryLockContext(ctx, time.Millisecond); err != nil {
		return nil, err
	}
	defer turn.Close()

	if err := createPrivate(path); err != nil {
		return nil, err
	}
	workspace, err := OpenSQLite(path, "_txlock=immediate",
		"_pragma=busy_timeout(15000)", "_pragma=journal_mode(WAL)", "_pragma=foreign_keys(ON)")
	if err != nil {
		return nil, err
	}
	if err := Migrate(ctx, workspace, goose.DialectSQLite3); err != nil {
		return nil, errors.Join(fmt.Errorf("workspace %s: %w", path, err), workspace.Close())
	}
	return workspace, nil
}

// createPrivate keeps other local users out; SQLite would follow the umask.
func createPrivate(path string) error {
	f, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return f.Close()
}

// Migrate brings a workspace up to this release's schema. One that a newer
// release has migrated is refused, untouched.
func Migrate(ctx context.Context, workspace *sql.DB, dialect goose.Dialect) error {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(dialect, workspace, files,
		goose.WithTableName("schema_versions"), goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	current, latest, err := provider.GetVersions(ctx)
	switch {
	case err != nil:
		return err
	case current > latest:
		return fmt.Errorf("its schema is version %d and this release knows %d; upgrade Assay", current, latest)
	case current < latest:
		_, err = provider.Up(ctx)
	}
	return err
}
