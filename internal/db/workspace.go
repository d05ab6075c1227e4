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
	"sync"
	"time"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
)

// Each migration is written once, in SQL that SQLite and PostgreSQL both accept.
//
//go:embed migrations/*.sql
var migrations embed.FS

// Workspace is the user's database, opened on first use.
type Workspace struct {
	Path string

	mu sync.Mutex
	db *sql.DB
}

// Open returns the database, and creates it if there is none.
func (w *Workspace) Open(ctx context.Context) (_ *sql.DB, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.db == nil {
		w.db, err = OpenWorkspace(ctx, w.Path)
	}
	return w.db, err
}

// Existing is [Workspace.Open] for a reader: with no workspace yet it returns nil.
func (w *Workspace) Existing(ctx context.Context) (*sql.DB, error) {
	if _, err := os.Stat(w.Path); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return w.Open(ctx)
}

// Close closes the database if it was opened.
func (w *Workspace) Close() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.db == nil {
		return nil
	}
	return w.db.Close()
}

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
	// Opening a connection means parsing the whole schema, so a server keeps what it has needed.
	workspace.SetMaxIdleConns(32)
	workspace.SetConnMaxIdleTime(5 * time.Second)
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
		goose.WithTableName("schema_versions"), goose.WithDisableGlobalRegistry(true), goose.WithGoMigrations(riverTables()))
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
