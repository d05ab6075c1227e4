package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2aevent"
	"github.com/go-json-experiment/json"
)

// ErrRefused means that the agent read a request and found fault with it.
var ErrRefused = errors.New("the agent refused the request")

type refusal string

func (r refusal) Error() string { return cmp.Or(string(r), ErrRefused.Error()) }
func (refusal) Unwrap() error   { return ErrRefused }

// Reply is the content of an agent's message, or of its finished task.
type Reply []*a2a.Part

// Send sends one message and waits for the answer. A task that does not complete is an error, and is cancelled.
func (a *Agent) Send(ctx context.Context, part *a2a.Part) (_ Reply, err error) {
	defer surviveNulls(&err)
	ctx = unlogged(ctx)
	var task *a2a.Task
	defer func() { a.abandon(ctx, task) }()
	// Either way, the task's id is known early enough to cancel it.
	request := &a2a.SendMessageRequest{
		Message: a2a.NewMessage(a2a.MessageRoleUser, part), Config: &a2a.SendMessageConfig{ReturnImmediately: !a.Card.Capabilities.Streaming},
	}
	for event, err := range a.client.SendStreamingMessage(ctx, request) {
		if message, ok := event.(*a2a.Message); ok && err == nil {
			return replyOf(message), nil
		} else if errors.Is(err, a2a.ErrInvalidParams) {
			return nil, refusal(err.Error())
		}
		if err != nil && task == nil {
			return nil, withoutURL(err)
		} else if err != nil {
			break // the task may have outlived its stream
		}
		updated, err := apply(task, event)
		if err != nil {
			return nil, err
		}
		if task = updated; !isAtWork(task) {
			break
		}
	}
	if task == nil {
		return nil, errors.New("it sent no reply")
	}
	if task, err = a.poll(ctx, task); err != nil {
		return nil, withoutURL(err)
	}
	return outcomeOf(task)
}

func apply(task *a2a.Task, event a2a.Event) (*a2a.Task, error) {
	info := event.TaskInfo()
	return a2aevent.ApplyShallowUpdate(cmp.Or(task, &a2a.Task{ID: info.TaskID, ContextID: info.ContextID}), event)
}

func isAtWork(task *a2a.Task) bool {
	state := task.Status.State
	return !state.Terminal() && state != a2a.TaskStateInputRequired && state != a2a.TaskStateAuthRequired
}

// poll waits for a task to stop. With an error, it returns the last that it knew of it.
func (a *Agent) poll(ctx context.Context, task *a2a.Task) (*a2a.Task, error) {
	for pause := 20 * time.Millisecond; isAtWork(task); pause = min(2*pause, time.Second) {
		select {
		case <-ctx.Done():
			return task, context.Cause(ctx)
		case <-time.After(pause):
		}
		now, err := a.client.GetTask(ctx, &a2a.GetTaskRequest{ID: task.ID})
		if err != nil {
			return task, err
		}
		task = now
	}
	return task, nil
}

// abandon tells the agent that nobody waits for a task any longer.
func (a *Agent) abandon(ctx context.Context, task *a2a.Task) {
	if task != nil && !task.Status.State.Terminal() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
		defer cancel()
		_, _ = a.client.CancelTask(ctx, &a2a.CancelTaskRequest{ID: task.ID}) // a courtesy, which changes no result
	}
}

func outcomeOf(task *a2a.Task) (reply Reply, err error) {
	said := replyOf(task.Status.Message)
	switch state := task.Status.State; state {
	case a2a.TaskStateCompleted:
	case a2a.TaskStateRejected:
		return nil, refusal(said.Text())
	default:
		name := strings.ReplaceAll(strings.ToLower(strings.TrimPrefix(string(state), "TASK_STATE_")), "_", "-")
		return nil, fmt.Errorf("its task stopped as %s: %s", name, cmp.Or(said.Text(), "it gave no reason"))
	}
	for _, artifact := range task.Artifacts {
		if artifact != nil {
			reply = append(reply, artifact.Parts...)
		}
	}
	if reply == nil {
		return said, nil
	}
	return reply, nil
}

func replyOf(message *a2a.Message) Reply {
	if message == nil {
		return nil
	}
	return Reply(message.Parts)
}

// JSON returns the first part that holds data, or nil if none does.
func (r Reply) JSON() []byte {
	for _, part := range r {
		if part != nil && part.Data() != nil {
			encoded, _ := json.Marshal(part.Data(), json.Deterministic(true)) // it was read from JSON
			return encoded
		}
	}
	return nil
}

// Text returns the parts as lines. No file is opened or fetched.
func (r Reply) Text() string {
	var lines []string
	for _, part := range r {
		switch {
		case part == nil:
		case part.Data() != nil:
			lines = append(lines, string(Reply{part}.JSON()))
		case part.Raw() != nil || part.URL() != "":
			lines = append(lines, "(a file is left out)")
		default:
			lines = append(lines, part.Text())
		}
	}
	return strings.Join(lines, "\n")
}
