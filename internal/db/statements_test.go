package db_test

import (
	"database/sql"
	"fmt"
	"path/filepath"
	"testing"

	"assay.example/assay/internal/db"
	"assay.example/assay/internal/testkit"
)

func TestAKeptStatementBehavesAsANewOne(t *testing.T) {
	ctx, path := t.Context(), filepath.Join(t.TempDir(), "a.db")
	database, err := db.OpenSQLite(path)
	testkit.Must(t, err)
	defer database.Close()
	database.SetMaxOpenConns(1)
	exec := func(on *sql.DB, statement string, args ...any) error {
		_, err := on.ExecContext(ctx, statement, args...)
		return err
	}
	const insert, above = `INSERT INTO n (a) VALUES ($1)`, `SELECT a FROM n WHERE a > $1 ORDER BY a`
	testkit.Must(t, exec(database, `CREATE TABLE n (a INTEGER UNIQUE); INSERT INTO n VALUES (1)`))
	if exec(database, insert, 1) == nil || exec(database, insert, 2) != nil || exec(database, insert, 3) != nil {
		t.Error("a statement that failed once is not as good as new")
	}

	var pairs []string
	testkit.Must(t, db.InTransaction(ctx, database, func(tx *sql.Tx) error {
		return db.Each(ctx, tx, above, []any{0}, func(rows *sql.Rows) error {
			var a int
			testkit.Must(t, rows.Scan(&a))
			later, err := db.Column[int](ctx, tx, above, a)
			pairs = append(pairs, fmt.Sprint(a, later))
			return err
		})
	}))
	if fmt.Sprint(pairs) != "[1 [2 3] 2 [3] 3 []]" {
		t.Errorf("within its own rows: %v", pairs)
	}

	// Rows that are left unread must not keep the file locked, nor a change of the schema go unseen.
	var a, b int
	testkit.Must(t, database.QueryRowContext(ctx, `SELECT * FROM n`).Scan(&a))
	other, err := db.OpenSQLite(path)
	testkit.Must(t, err)
	defer other.Close()
	testkit.Must(t, exec(other, `ALTER TABLE n ADD COLUMN b INTEGER DEFAULT 7`))
	if err := database.QueryRowContext(ctx, `SELECT * FROM n`).Scan(&a, &b); err != nil || b != 7 {
		t.Errorf("%d, %v", b, err)
	}
}
