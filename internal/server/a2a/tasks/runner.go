package tasks

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/a2aproject/a2a-go/v2/a2a"

	"assay.example/assay/internal/fault"
)

// The limits on tasks that have not ended. Those of an agent beyond [MostAtOnce] wait their turn.
const (
	MostAtOnce    = 8
	MostOpen      = 256
	MostPerCaller = 64
	// MostBytes is for the arguments of them all.
	MostBytes = 64 << 20
)

// Worker does what tasks are for.
type Worker interface {
	// Do makes a task's call, and may tell of its steps.
	Do(ctx context.Context, r *Record, tell func(step string)) Outcome
	// Decided returns, for each of the things that tasks wait on which a person has decided, how such a task ends.
	Decided(ctx context.Context, waitedOn []string) (map[string]func(*Record) Outcome, error)
}

// Runner has a worker do tasks. Several servers may each have one on the same workspace.
type Runner struct {
	Store
	worker Worker
	log    *slog.Logger
	// stopped is closed when the server begins to shut down.
	stopped chan struct{}
	group   sync.WaitGroup

	mu   sync.Mutex
	live map[a2a.TaskID]*live
	// turns are by agent, since one agent's tasks may wait for another's.
	turns map[string]chan struct{}
}

// NewRunner returns a runner, whose [Runner.Keep] must run for as long as it is in use.
func NewRunner(store Store, worker Worker, log *slog.Logger) *Runner {
	return &Runner{
		Store: store, worker: worker, log: log,
		turns: map[string]chan struct{}{}, stopped: make(chan struct{}), live: map[a2a.TaskID]*live{},
	}
}

var (
	errCancelled = errors.New("the task was cancelled")
	errStopping  = fault.Unavailable("the server is shutting down")
)

// Start stores a task and sets it to work. Only the context's values go with it.
func (r *Runner) Start(ctx context.Context, record *Record) (*Feed, error) {
	return r.start(ctx, record, "")
}

func (r *Runner) start(ctx context.Context, record *Record, note string) (*Feed, error) {
	record.setStatus(a2a.TaskStateWorking, note)
	ctx, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	l := newLive(record, cancel)
	if err := r.admit(l, record.Agent); err != nil {
		return nil, err
	}
	stored := *record
	if err := r.save(ctx, &stored, time.Now().Add(lease)); err != nil {
		r.drop(l)
		return nil, err
	}
	l.publish(&stored)
	feed := l.feed(r)
	go func() {
		defer r.drop(l)
		r.work(ctx, l, &stored)
	}()
	return feed, nil
}

func (r *Runner) admit(l *live, agent string) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	callers, bytes := 0, l.bytes
	for _, other := range r.live {
		if bytes += other.bytes; other.caller == l.caller {
			callers++
		}
	}
	switch {
	case isClosed(r.stopped):
		return errStopping
	case len(r.live) >= MostOpen:
		return fault.Unavailable("the server has %d tasks at work, which is its limit; try again later", MostOpen)
	case bytes > MostBytes:
		return fault.Unavailable("the server is at work on other large requests; try again later")
	case callers >= MostPerCaller:
		return fault.Unavailable("you have %d tasks at work, which is the limit; wait for one, or cancel it", MostPerCaller)
	}
	if r.turns[agent] == nil {
		r.turns[agent] = make(chan struct{}, MostAtOnce)
	}
	r.live[l.id], l.turns = l, r.turns[agent]
	r.group.Add(1)
	return nil
}

func (r *Runner) drop(l *live) {
	r.mu.Lock()
	delete(r.live, l.id)
	r.mu.Unlock()
	l.cancel(nil)
	close(l.ended)
	r.group.Done()
}

func (r *Runner) find(id a2a.TaskID) *live {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.live[id]
}

func (r *Runner) work(ctx context.Context, l *live, record *Record) {
	var outcome Outcome
	select {
	case <-ctx.Done():
	case l.turns <- struct{}{}:
		outcome = r.do(ctx, l, record)
		<-l.turns
	}
	switch cause := context.Cause(ctx); {
	case cause == nil, record.Work.Writes && outcome.State == a2a.TaskStateCompleted:
	case errors.Is(cause, errCancelled):
		outcome = Outcome{State: a2a.TaskStateCanceled}
	default:
		return // it is the next server's to take up
	}
	ended := record.after(outcome)
	if err := r.save(context.WithoutCancel(ctx), ended, time.Time{}); err == nil {
		l.publish(ended)
	} else if !errors.Is(err, errOvertaken) {
		// Its lease will run out, and it will count as cut short.
		r.log.ErrorContext(ctx, "the end of a task was not stored", "task", l.id, "cause", fault.Cause(err))
	}
}

func (r *Runner) do(ctx context.Context, l *live, record *Record) Outcome {
	if l.writes {
		ctx = context.WithoutCancel(ctx)
	}
	return r.worker.Do(ctx, record, func(step string) {
		now := *record
		now.setStatus(a2a.TaskStateWorking, step)
		l.publish(&now)
	})
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
