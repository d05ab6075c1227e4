package jobs

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"assay.example/assay/internal/db"
)

const (
	fetchEvery = 50 * time.Millisecond
	keepFailed = 7 * 24 * time.Hour
)

// shift runs River until nothing is due. Its caller has the turn, and so does
// what River's elected leader would. An election writes every few seconds, and
// a leader can tell a dead process's job from a slow one only by waiting.
func (r Runner) shift(ctx context.Context) error {
	if err := r.rescue(ctx); err != nil {
		return err
	}
	var busy atomic.Int64
	finished := make(chan struct{}, 1)
	client, err := river.NewClient(db.River(r.Workspace), r.config(func(ctx context.Context, _ *rivertype.JobRow, work func(context.Context) error) error {
		busy.Add(1)
		defer func() {
			if busy.Add(-1) == 0 {
				select {
				case finished <- struct{}{}:
				default:
				}
			}
		}()
		return work(ctx)
	}))
	if err != nil {
		return err
	}
	if err := client.Start(ctx); err != nil {
		return err
	}
	tick := time.NewTicker(lookEvery)
	defer tick.Stop()
	for more := true; more && err == nil; {
		select {
		case <-ctx.Done():
		case <-finished:
		case <-tick.C:
			_ = r.readSources(ctx) // Drain reads them again, and reports what fails
			err = r.admit(ctx)
		}
		if err == nil {
			more, err = r.any(ctx, `state = 'available'`)
			more = more || busy.Load() > 0
		}
	}
	if err := errors.Join(err, client.Stop(context.WithoutCancel(ctx))); err != nil {
		return err
	}
	_, err = r.Workspace.ExecContext(ctx, `DELETE FROM river_job
		WHERE state = 'completed' OR state IN ('cancelled', 'discarded') AND finalized_at < $1`, stamp(time.Now().Add(-keepFailed)))
	return err
}

func (r Runner) config(around river.WorkerMiddlewareFunc) *river.Config {
	config := &river.Config{
		Logger: slog.New(warnings{r.Log.Handler()}), Workers: river.NewWorkers(), Queues: map[string]river.QueueConfig{},
		Middleware: []rivertype.Middleware{around}, JobTimeout: -1,
		LeaderElectionDisabled: true, PollOnly: true, FetchCooldown: river.FetchCooldownMin, FetchPollInterval: fetchEvery,
	}
	for _, h := range r.Handlers {
		h.register(config.Workers)
		config.Queues[h.kind] = river.QueueConfig{MaxWorkers: h.atOnce}
	}
	return config
}

// rescue takes up the jobs that are marked as running, whose process must have
// died. One that has used its attempts may be what kills them, and is given up.
func (r Runner) rescue(ctx context.Context) error {
	_, err := r.Workspace.ExecContext(ctx, `UPDATE river_job SET state = 'discarded', finalized_at = attempted_at WHERE state = 'running' AND attempt >= max_attempts`)
	if err == nil {
		_, err = r.Workspace.ExecContext(ctx, `UPDATE river_job SET state = 'available' WHERE state IN ('running', 'retryable', 'scheduled')`)
	}
	return err
}

// admit lets River fetch the jobs that were put off during this shift. It fetches none before its time.
func (r Runner) admit(ctx context.Context) error {
	due, err := r.any(ctx, `state IN ('retryable', 'scheduled')`)
	if due {
		_, err = r.Workspace.ExecContext(ctx, `UPDATE river_job SET state = 'available' WHERE state IN ('retryable', 'scheduled')`)
	}
	return err
}

// warnings drops River's account of each start, stop and job, which quotes errors that may hold a user's text.
type warnings struct{ slog.Handler }

func (w warnings) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && w.Handler.Enabled(ctx, level)
}
