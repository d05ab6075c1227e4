package jobs_test

import (
	"context"
	"database/sql"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/riverqueue/river"

	"assay.example/assay/internal/db"
	"assay.example/assay/internal/jobs"
	"assay.example/assay/internal/testkit"
)

type numbered struct{ N int }

func (numbered) Kind() string                 { return "numbered_job" }
func (numbered) InsertOpts() river.InsertOpts { return river.InsertOpts{MaxAttempts: 2} }

func runner(workspace *sql.DB, work func(context.Context, *river.Job[numbered]) error, sources ...jobs.Source) jobs.Runner {
	return jobs.Runner{Workspace: workspace, Log: slog.New(slog.DiscardHandler), Sources: sources, Handlers: []jobs.Handler{jobs.Handle(4, time.Minute, work)}}
}

func insert(ctx context.Context, workspace *sql.DB, args ...river.JobArgs) error {
	return db.InTransaction(ctx, workspace, func(tx *sql.Tx) error { return jobs.Insert(ctx, workspace, tx, args...) })
}

func wantBacklog(t *testing.T, workspace *sql.DB, want ...jobs.Backlog) {
	t.Helper()
	got, err := jobs.Backlogs(t.Context(), workspace)
	testkit.Must(t, err)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestRivalRunnersWorkEachCommittedJobOnce(t *testing.T) {
	testkit.OnBothEngines(t, func(t *testing.T, workspace *sql.DB) {
		var runs [200]atomic.Int32
		undone := errors.New("undone")
		if err := db.InTransaction(t.Context(), workspace, func(tx *sql.Tx) error {
			return errors.Join(jobs.Insert(t.Context(), workspace, tx, numbered{0}), undone)
		}); !errors.Is(err, undone) {
			t.Fatal(err)
		}
		r := runner(workspace, func(ctx context.Context, job *river.Job[numbered]) error {
			if runs[job.Args.N].Add(1); job.Args.N < 100 {
				return insert(ctx, workspace, numbered{job.Args.N + 100})
			}
			return nil
		})
		var group sync.WaitGroup
		for rival := range 4 {
			group.Go(func() {
				var some []river.JobArgs
				for n := range 25 {
					some = append(some, numbered{rival*25 + n})
				}
				if err := errors.Join(insert(t.Context(), workspace, some...), r.Drain(t.Context())); err != nil {
					t.Error(err)
				}
			})
		}
		group.Wait()
		for n := range runs {
			if runs[n].Load() != 1 {
				t.Errorf("job %d ran %d times", n, runs[n].Load())
			}
		}
		wantBacklog(t, workspace)
	})
}

func TestADeadProcessesJobIsTakenUpAtOnce(t *testing.T) {
	testkit.OnBothEngines(t, func(t *testing.T, workspace *sql.DB) {
		testkit.Must(t, insert(t.Context(), workspace, numbered{1}, numbered{2}))
		_, err := workspace.ExecContext(t.Context(), `UPDATE river_job SET state = 'running', attempt = id, attempted_at = $1`, time.Now().UTC().Format(time.DateTime))
		testkit.Must(t, err)
		var sum atomic.Int64
		testkit.Must(t, runner(workspace, func(_ context.Context, job *river.Job[numbered]) error {
			sum.Add(int64(job.Args.N))
			return nil
		}).Drain(t.Context()))
		if sum.Load() != 1 {
			t.Errorf("the jobs that ran add up to %d; only the first has an attempt left", sum.Load())
		}
		wantBacklog(t, workspace, jobs.Backlog{Kind: "numbered_job", Failed: 1})
	})
}

func TestAJobThatIsPutOffWaitsForItsTime(t *testing.T) {
	testkit.OnBothEngines(t, func(t *testing.T, workspace *sql.DB) {
		testkit.Must(t, insert(t.Context(), workspace, numbered{}))
		var runs atomic.Int64
		r := runner(workspace, func(context.Context, *river.Job[numbered]) error {
			if runs.Add(1) == 1 {
				return river.JobSnooze(time.Hour)
			}
			return nil
		})
		testkit.Must(t, errors.Join(r.Drain(t.Context()), r.Drain(t.Context())))
		wantBacklog(t, workspace, jobs.Backlog{Kind: "numbered_job", Waiting: 1})
		_, err := workspace.ExecContext(t.Context(), `UPDATE river_job SET scheduled_at = created_at`)
		testkit.Must(t, errors.Join(err, r.Drain(t.Context())))
		wantBacklog(t, workspace)
	})
}

func TestAServerRetries(t *testing.T) {
	testkit.OnBothEngines(t, func(t *testing.T, workspace *sql.DB) {
		ctx, stop := context.WithTimeout(t.Context(), time.Minute)
		defer stop()
		var once sync.Once
		var attempt atomic.Int64
		runner(workspace, func(_ context.Context, job *river.Job[numbered]) error {
			if attempt.Store(int64(job.Attempt)); job.Attempt == 1 {
				return errors.New("not yet")
			}
			stop()
			return nil
		}, func(ctx context.Context) (err error) {
			once.Do(func() { err = insert(ctx, workspace, numbered{}) })
			return err
		}).Serve(ctx)
		if attempt.Load() != 2 {
			t.Errorf("the last attempt was number %d", attempt.Load())
		}
	})
}

func TestABrokenSourceHoldsUpNoJob(t *testing.T) {
	testkit.OnBothEngines(t, func(t *testing.T, workspace *sql.DB) {
		testkit.Must(t, insert(t.Context(), workspace, numbered{}))
		broken := errors.New("broken")
		r := runner(workspace, func(context.Context, *river.Job[numbered]) error { return nil }, func(context.Context) error { return broken })
		if err := r.Drain(t.Context()); !errors.Is(err, broken) {
			t.Errorf("got %v", err)
		}
		wantBacklog(t, workspace)
	})
}

func TestAnIdleRunnerWritesNothing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "workspace.db")
	workspace, err := db.OpenWorkspace(t.Context(), path)
	testkit.Must(t, err)
	defer workspace.Close()
	r := runner(workspace, func(context.Context, *river.Job[numbered]) error { return river.JobSnooze(time.Hour) })
	testkit.Must(t, errors.Join(insert(t.Context(), workspace, numbered{}), r.Drain(t.Context())))
	before, err := os.ReadFile(path + "-wal")
	testkit.Must(t, errors.Join(err, r.Drain(t.Context())))
	if after, _ := os.ReadFile(path + "-wal"); string(after) != string(before) {
		t.Error("the log of writes changed")
	}
}
