package tasks

import (
	"context"
	"errors"
	"time"

	"github.com/a2aproject/a2a-go/v2/a2a"
)

// Cancel ends a task that has not ended. A write that has begun is not interrupted, so "canceled" never hides one.
func (r *Runner) Cancel(ctx context.Context, id a2a.TaskID) (*Record, error) {
	l := r.find(id)
	if l != nil && l.writes {
		l.cancel(errCancelled)
		select {
		case <-l.ended:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	for {
		record, err := r.get(ctx, id)
		switch {
		case err != nil || record.Task.Status.State == a2a.TaskStateCanceled:
			return record, err
		case record.Task.Status.State.Terminal() || record.Work.Writes:
			return nil, a2a.ErrTaskNotCancelable
		}
		record = record.after(Outcome{State: a2a.TaskStateCanceled})
		if err = r.save(ctx, record, time.Time{}); errors.Is(err, errOvertaken) {
			continue
		} else if err == nil && l != nil {
			l.publish(record)
			l.cancel(errCancelled)
		}
		return record, err
	}
}

// Append adds a message to the history of a task that waits for a person. One that has ended meanwhile is returned as it is.
func (r *Runner) Append(ctx context.Context, m *a2a.Message, note string) (*Record, error) {
	for {
		record, err := r.get(ctx, m.TaskID)
		if err != nil || record.WaitsOn == "" {
			return record, err
		}
		record.Task.History = append(record.Task.History, m)
		record.setStatus(a2a.TaskStateInputRequired, note)
		if err := r.save(ctx, record, time.Time{}); !errors.Is(err, errOvertaken) {
			return record, err
		}
	}
}
