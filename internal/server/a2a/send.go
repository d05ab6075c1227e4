package a2a

import (
	"cmp"
	"context"
	"encoding/json"
	"iter"

	"github.com/a2aproject/a2a-go/v2/a2a"

	"assay.example/assay/internal/access"
	"assay.example/assay/internal/fault"
	"assay.example/assay/internal/server/a2a/tasks"
	"assay.example/assay/internal/tool"
)

// SendMessage waits for a task to end or pause, unless the caller says not to.
func (h handler) SendMessage(ctx context.Context, r *a2a.SendMessageRequest) (a2a.SendMessageResult, error) {
	reply, feed, err := h.accept(ctx, r)
	if err != nil {
		return nil, h.safe(ctx, err)
	} else if feed == nil {
		return reply, nil
	}
	config := cmp.Or(r.Config, &a2a.SendMessageConfig{})
	if !config.ReturnImmediately {
		for _, err := range feed.Changes(ctx) {
			if err != nil {
				return nil, h.safe(ctx, err)
			}
		}
	}
	return withHistory(feed.Record.Task, config.HistoryLength), nil
}

func (h handler) SendStreamingMessage(ctx context.Context, r *a2a.SendMessageRequest) iter.Seq2[a2a.Event, error] {
	return func(yield func(a2a.Event, error) bool) {
		switch reply, feed, err := h.accept(ctx, r); {
		case err != nil:
			yield(nil, h.safe(ctx, err))
		case feed == nil:
			yield(reply, nil)
		default:
			h.stream(ctx, feed, cmp.Or(r.Config, &a2a.SendMessageConfig{}).HistoryLength, yield)
		}
	}
}

func (h handler) stream(ctx context.Context, feed *tasks.Feed, historyLength *int, yield func(a2a.Event, error) bool) {
	if yield(withHistory(feed.Record.Task, historyLength), nil) {
		for event, err := range feed.Changes(ctx) {
			if !yield(event, h.safe(ctx, err)) {
				return
			}
		}
	}
}

// accept answers a look-up with a message, which stores nothing, and makes a task of any other request.
func (h handler) accept(ctx context.Context, sent *a2a.SendMessageRequest) (a2a.SendMessageResult, *tasks.Feed, error) {
	if err := checkMessage(sent); err != nil {
		return nil, nil, err
	} else if sent.Message.TaskID != "" {
		task, err := h.followUp(ctx, sent)
		return task, nil, err
	}
	message, caller := *sent.Message, access.CallerOf(ctx)
	message.ContextID = cmp.Or(message.ContextID, a2a.NewContextID())
	t, work, err := h.choose(ctx, &message)
	if err != nil {
		return nil, nil, err
	}
	if !isTask(t) && (sent.Config == nil || !sent.Config.ReturnImmediately) {
		reply, err := h.lookUp(ctx, t, work)
		if err != nil {
			return nil, nil, err
		}
		reply.ContextID = message.ContextID
		return reply, nil, nil
	}
	message.TaskID = a2a.NewTaskID()
	feed, err := h.runner.Start(ctx, &tasks.Record{
		Agent: h.name, Caller: caller, Work: work,
		Task: a2a.Task{ID: message.TaskID, ContextID: message.ContextID, History: []*a2a.Message{forHistory(&message)}, Metadata: map[string]any{"skill": t.Name}},
	})
	return nil, feed, err
}

// choose returns the call that a message asks for. What could never run is refused here, before anything is stored.
func (h handler) choose(ctx context.Context, message *a2a.Message) (t *tool.Tool, work tasks.Work, err error) {
	r, err := readRequest(message)
	if err != nil {
		return nil, work, err
	}
	if work.Skill, work.Arguments, err = h.understand(ctx, r); err != nil {
		return nil, work, err
	}
	if t, err = h.skill(work.Skill); err != nil {
		return nil, work, err
	}
	if work.Role, work.Writes = access.CallerOf(ctx).Role, t.Writes; r.AsAgent && work.Role.Has(access.Decide) {
		work.Role = access.Agent
	}
	if len(work.Arguments) > t.MaxInput {
		return nil, work, t.TooLarge()
	}
	if err := access.Require(ctx, t.Needs); err != nil {
		return nil, work, fault.Forbidden("%s: %w", t.Name, err)
	}
	if work.Escalate = r.Escalate; r.Escalate {
		err = mayEscalate(ctx, t)
	}
	return t, work, err
}

// forHistory leaves out the content of a large message, which would come back with every poll.
func forHistory(m *a2a.Message) *a2a.Message {
	const largest = 16 << 10
	if encoded, err := json.Marshal(m); err == nil && len(encoded) <= largest {
		return m
	}
	return &a2a.Message{ID: m.ID, Role: m.Role, TaskID: m.TaskID, ContextID: m.ContextID, Parts: a2a.ContentParts{a2a.NewTextPart("(too large to keep)")}}
}
