package tasks

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"time"

	"github.com/a2aproject/a2a-go/v2/a2a"

	"assay.example/assay/internal/audit"
	"assay.example/assay/internal/db"
)

// Store keeps tasks, in SQL that SQLite and PostgreSQL both accept.
type Store struct{ DB *sql.DB }

// errOvertaken means that the task has changed since it was read.
var errOvertaken = errors.New("the task was changed meanwhile")

// packed is db.PackedJSON by the JSON library that the SDK's types are written for.
func packed(v any) []byte {
	encoded, _ := json.Marshal(v) // all of it was read from JSON, or is plain text
	return db.Pack(encoded)
}

// save stores a new task, or a change to the version that was read.
func (s Store) save(ctx context.Context, r *Record, heldUntil time.Time) error {
	bare := r.Task
	bare.Artifacts = nil
	statement, args := `UPDATE a2a_tasks SET state = $2, updated_at = $3, version = $4, held_until = $5, run_id = $6, task = $7, artifacts = $8, work = $9,
		waits_on = $10 WHERE id = $1 AND version = $4 - 1`, []any{
		string(bare.ID), string(bare.Status.State), bare.Status.Timestamp.UnixMilli(), r.version + 1, heldUntil.UnixMilli(), r.Run,
		packed(bare), packed(r.Task.Artifacts), db.PackedJSON(r.Work), r.WaitsOn,
	}
	if r.version == 0 {
		statement, args = `INSERT INTO a2a_tasks (id, state, updated_at, version, held_until, run_id, task, artifacts, work, waits_on, agent, caller, role, context_id)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14)`, append(args, r.Agent, r.Caller.Name, string(r.Caller.Role), db.Storable(bare.ContextID))
	}
	result, err := s.DB.ExecContext(ctx, statement, args...)
	if err != nil {
		return err
	}
	if changed, err := result.RowsAffected(); err != nil || changed == 0 {
		return errors.Join(err, errOvertaken)
	}
	r.version++
	return nil
}

// whole is the large columns, for a reader that needs both.
const whole = `artifacts, work`

func (s Store) query(ctx context.Context, large, clause string, args ...any) (all []*Record, err error) {
	err = db.Each(ctx, s.DB, `SELECT agent, caller, role, run_id, waits_on, version, task, `+large+` FROM a2a_tasks `+clause, args, func(rows *sql.Rows) error {
		var task, artifacts, work []byte
		r := &Record{}
		all = append(all, r)
		if err := rows.Scan(&r.Agent, &r.Caller.Name, &r.Caller.Role, &r.Run, &r.WaitsOn, &r.version, &task, &artifacts, &work); err != nil {
			return err
		}
		return errors.Join(unpack(task, &r.Task), unpack(artifacts, &r.Task.Artifacts), unpack(work, &r.Work))
	})
	return all, err
}

func unpack(column []byte, into any) error {
	if column == nil {
		return nil
	}
	encoded, err := db.Unpack(column)
	if err != nil {
		return err
	}
	return json.Unmarshal(encoded, into)
}

func (s Store) get(ctx context.Context, id a2a.TaskID) (*Record, error) {
	found, err := s.query(ctx, whole, `WHERE id = $1`, db.Storable(string(id)))
	if err != nil {
		return nil, err
	} else if found == nil {
		return nil, a2a.ErrTaskNotFound
	}
	return found[0], nil
}

// LastRun returns the newest run of a caller's conversation that is still kept, or nothing.
func (s Store) LastRun(ctx context.Context, caller, contextID string) (run string, err error) {
	err = s.DB.QueryRowContext(ctx, `SELECT runs.id FROM a2a_tasks JOIN runs ON runs.id = run_id WHERE context_id = $1 AND caller = $2
		ORDER BY runs.started_at DESC, a2a_tasks.id DESC LIMIT 1`, db.Storable(contextID), caller).Scan(&run)
	if errors.Is(err, sql.ErrNoRows) {
		return "", nil
	}
	return run, err
}

// hold says until when a server answers for some tasks.
func (s Store) hold(ctx context.Context, ids []string, until time.Time) error {
	_, err := s.DB.ExecContext(ctx, `UPDATE a2a_tasks SET held_until = $1 WHERE id IN (SELECT key FROM json_each($2))`, until.UnixMilli(), db.Set(ids))
	return err
}

// orphans returns the tasks at work that no server answers for.
func (s Store) orphans(ctx context.Context, now time.Time) ([]a2a.TaskID, error) {
	return db.Column[a2a.TaskID](ctx, s.DB, `SELECT id FROM a2a_tasks WHERE state = $1 AND held_until < $2 ORDER BY id`, string(a2a.TaskStateWorking), now.UnixMilli())
}

type wait struct {
	task a2a.TaskID
	on   string
}

func (s Store) waits(ctx context.Context) ([]wait, error) {
	return db.All(ctx, s.DB, func(w *wait) []any { return []any{&w.task, &w.on} }, `SELECT id, waits_on FROM a2a_tasks WHERE state = $1`, string(a2a.TaskStateInputRequired))
}

// Prune deletes the tasks that ended before a time, and those beyond each caller's newest.
func (s Store) Prune(ctx context.Context, before time.Time, perCaller int) (deleted int64, err error) {
	const batch = 5000 // so that other writers never wait long
	ids, err := db.Column[string](ctx, s.DB, `SELECT id FROM (
			SELECT id, updated_at, row_number() OVER (PARTITION BY caller ORDER BY updated_at DESC, id DESC) AS place FROM a2a_tasks WHERE state NOT IN ($1, $2)
		) AS ended WHERE updated_at < $3 OR place > $4`, string(a2a.TaskStateWorking), string(a2a.TaskStateInputRequired), before.UnixMilli(), perCaller)
	for ; len(ids) > 0 && err == nil; ids = ids[min(len(ids), batch):] {
		some := ids[:min(len(ids), batch)]
		entry := audit.Entry{Action: "task.prune", Facts: map[string]any{"deleted": len(some)}}
		if err = audit.Exec(ctx, s.DB, entry, `DELETE FROM a2a_tasks WHERE id IN (SELECT key FROM json_each($1))`, db.Set(some)); err == nil {
			deleted += int64(len(some))
		}
	}
	return deleted, err
}
