package db

import (
	"context"
	"database/sql"
	"log/slog"

	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivermigrate"
	"modernc.org/sqlite"
)

// IsSQLite tells the two engines apart, for the little that they cannot share.
func IsSQLite(database *sql.DB) bool {
	_, is := database.Driver().(*sqlite.Driver)
	return is
}

// River returns the job queue's driver for a workspace. The one for SQLite
// advises a single connection, against SQLITE_BUSY. A workspace needs no such
// limit, since its transactions take the write lock first and wait for it.
func River(workspace *sql.DB) riverdriver.Driver[*sql.Tx] {
	if IsSQLite(workspace) {
		return riversqlite.New(workspace)
	}
	return riverdatabasesql.New(workspace)
}

// riverTables is the one migration that is not a file: River has its own SQL
// for each engine. A later version of its schema needs a migration of its own.
func riverTables() *goose.Migration {
	const version, riverVersion = 13, 8
	return goose.NewGoMigration(version, &goose.GoFunc{RunDB: func(ctx context.Context, workspace *sql.DB) error {
		migrator, err := rivermigrate.New(River(workspace), &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
		if err != nil {
			return err
		}
		_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, &rivermigrate.MigrateOpts{TargetVersion: riverVersion})
		return err
	}}, nil)
}
