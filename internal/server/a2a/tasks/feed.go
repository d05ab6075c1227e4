package tasks

import (
	"context"
	"iter"
	"sync"
	"time"

	"github.com/a2aproject/a2a-go/v2/a2a"
)

// live is a task that this process is at work on. Its steps are kept only here, so none costs a write.
type live struct {
	id     a2a.TaskID
	caller string
	writes bool
	bytes  int
	cancel context.CancelCauseFunc
	turns  chan struct{}
	ended  chan struct{}

	mu   sync.Mutex
	last *state
}

// state is a link in the chain of a task's states. Followers walk it at their own pace, so a slow one holds up nobody.
type state struct {
	record *Record
	// next is set before passed is closed.
	next   *state
	passed chan struct{}
}

func newLive(r *Record, cancel context.CancelCauseFunc) *live {
	return &live{
		id: r.Task.ID, caller: r.Caller.Name, writes: r.Work.Writes, bytes: len(r.Work.Arguments), cancel: cancel,
		ended: make(chan struct{}), last: &state{record: r, passed: make(chan struct{})},
	}
}

// publish adds a state, unless the task has stopped. The record must not change afterwards.
func (l *live) publish(r *Record) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if before := l.last; before.record.atWork() {
		l.last = &state{record: r, passed: make(chan struct{})}
		before.next = l.last
		close(before.passed)
	}
}

func (l *live) feed(r *Runner) *Feed {
	l.mu.Lock()
	defer l.mu.Unlock()
	return &Feed{Record: l.last.record, runner: r, live: l, at: l.last}
}

// Feed follows one task for one reader.
type Feed struct {
	// Record is the last state that was read.
	Record *Record

	runner *Runner
	live   *live
	at     *state
}

// Follow returns the feed of a task, wherever it is at work.
func (r *Runner) Follow(ctx context.Context, id a2a.TaskID) (*Feed, error) {
	if l := r.find(id); l != nil {
		return l.feed(r), nil
	}
	record, err := r.get(ctx, id)
	return &Feed{Record: record, runner: r}, err
}

// Changes yields the task's updates, up to one that ends it or makes it pause. They stop early when the server does.
func (f *Feed) Changes(ctx context.Context) iter.Seq2[a2a.Event, error] {
	return func(yield func(a2a.Event, error) bool) {
		wasAtWork := f.Record.atWork()
		for !f.Record.Task.Status.State.Terminal() && f.Record.atWork() == wasAtWork {
			before := f.Record
			if err := f.advance(ctx); err != nil {
				yield(nil, err)
				return
			} else if f.Record == before {
				return
			}
			for _, event := range f.Record.events() {
				if !yield(event, nil) {
					return
				}
			}
		}
	}
}

const pollInterval = 250 * time.Millisecond

// advance waits for the next state. A task that is not at work in this process is watched in the store.
func (f *Feed) advance(ctx context.Context) error {
	if f.live != nil && f.Record.atWork() {
		select {
		case <-f.at.passed:
		case <-f.live.ended:
		case <-ctx.Done():
			return ctx.Err()
		}
		if isClosed(f.at.passed) {
			f.at = f.at.next
			f.Record = f.at.record
			return nil
		}
	}
	for f.live = nil; ; {
		record, err := f.runner.get(ctx, f.Record.Task.ID)
		if err != nil {
			return err
		} else if record.version > f.Record.version {
			f.Record = record
			return nil
		}
		select {
		case <-time.After(pollInterval):
		case <-f.runner.stopped:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
