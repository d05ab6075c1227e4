// Package jobs runs durable work, with River, on the workspace database.
//
// A job is inserted in the transaction that calls for it, and runs at least
// once: a handler must record its effect so that a second run changes nothing.
// River's client runs only while something is due, so an idle queue only reads.
package jobs

import (
	"context"
	"database/sql"
	"log/slog"
	"time"

	"github.com/riverqueue/river"

	"assay.example/assay/internal/db"
)

// Handler works the jobs of one kind. Each kind has a River queue of its own,
// so that slow work holds up no other.
type Handler struct {
	kind     string
	atOnce   int
	register func(*river.Workers)
}

// Handle returns the handler of the jobs whose arguments are a T, whose Kind is
// lower-case words joined by underscores. After an error the job is tried again
// in 1 s, 16 s, 81 s and so on, up to the MaxAttempts of T's InsertOpts, or 25
// times. [river.JobCancel] and [river.JobSnooze] have their usual meaning.
func Handle[T river.JobArgs](atOnce int, timeout time.Duration, work func(context.Context, *river.Job[T]) error) Handler {
	var args T
	return Handler{kind: args.Kind(), atOnce: atOnce, register: func(workers *river.Workers) {
		river.AddWorker(workers, river.WorkFunc(func(ctx context.Context, job *river.Job[T]) error {
			ctx, cancel := context.WithTimeout(ctx, timeout)
			defer cancel()
			return work(ctx, job)
		}))
	}}
}

// A Source turns what is new, such as the events past a cursor, into jobs. It
// is called several times a second, by any number of processes, and must write
// nothing when nothing is new.
type Source func(context.Context) error

// Insert adds jobs, which exist once tx commits. tx is of the workspace.
func Insert(ctx context.Context, workspace *sql.DB, tx *sql.Tx, jobs ...river.JobArgs) error {
	if len(jobs) == 0 {
		return nil
	}
	client, err := river.NewClient(db.River(workspace), &river.Config{Logger: slog.New(slog.DiscardHandler), PollOnly: true})
	if err != nil {
		return err
	}
	rows := make([]river.InsertManyParams, len(jobs))
	for i, args := range jobs {
		rows[i] = river.InsertManyParams{Args: args, InsertOpts: &river.InsertOpts{Queue: args.Kind()}}
	}
	_, err = client.InsertManyTx(ctx, tx, rows)
	return err
}

// Backlog counts the jobs of one kind that are not done.
type Backlog struct {
	Kind    string `json:"kind"`
	Waiting int    `json:"waiting"`
	// Failed are those given up in the last week.
	Failed int `json:"failed"`
}

// Backlogs lists the kinds that have any.
func Backlogs(ctx context.Context, workspace *sql.DB) ([]Backlog, error) {
	return db.All(ctx, workspace, func(b *Backlog) []any { return []any{&b.Kind, &b.Waiting, &b.Failed} },
		`SELECT kind, count(*) - count(finalized_at), count(finalized_at) FROM river_job
		WHERE state <> 'completed' GROUP BY kind ORDER BY kind`)
}
