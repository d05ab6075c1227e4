package a2a

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"strings"

	"github.com/a2aproject/a2a-go/v2/a2a"

	"assay.example/assay/internal/access"
	"assay.example/assay/internal/fault"
	"assay.example/assay/internal/plain"
	"assay.example/assay/internal/runs"
	"assay.example/assay/internal/server/a2a/tasks"
	"assay.example/assay/internal/tool"
	"assay.example/assay/internal/watch/inbox"
	"assay.example/assay/internal/watch/research"
)

// mayEscalate refuses at once what escalate_run would refuse only after the work was done.
func mayEscalate(ctx context.Context, t *tool.Tool) error {
	if t.Name != ask {
		return fault.Invalid("only a question to the research agent can be escalated")
	} else if err := access.Require(ctx, access.Write); err != nil {
		return fault.Forbidden("escalate: %w", err)
	}
	return nil
}

// escalateIfDoubtful makes a completed question wait for a person, if its answer is of low confidence.
func (w worker) escalateIfDoubtful(ctx context.Context, answered tasks.Outcome) tasks.Outcome {
	item, err := w.escalate(ctx, answered.Run)
	switch {
	case err != nil:
		answered.State, answered.Note = a2a.TaskStateFailed, "The answer was not put before a person: "+w.failure(ctx, err).Note
	case item != nil:
		answered.State, answered.WaitsOn = a2a.TaskStateInputRequired, item.ID
		answered.Note = fmt.Sprintf("%s It waits for a person to decide %s in the inbox.", item.Reservation, item.ID)
		answered.Artifact.Metadata["escalation"] = item.ID
	}
	return answered
}

func (w worker) escalate(ctx context.Context, id string) (_ *inbox.Item, err error) {
	defer fault.Recover(&err)
	// The run that a caller gets lacks the evidence's results, which the doubt rests on.
	run, err := runs.Store{DB: w.workspace}.Get(ctx, id)
	if err != nil || research.Doubt(run) == "" {
		return nil, err
	}
	result, err := w.app.Catalogue().Call(ctx, "escalate_run", runs.OneRun{Run: id})
	item, _ := result.Value.(*inbox.Item)
	return item, err
}

// followUp passes a further message on to the person whom a task waits for. No other task takes one.
func (h handler) followUp(ctx context.Context, sent *a2a.SendMessageRequest) (*a2a.Task, error) {
	m := sent.Message
	record, err := h.visible(ctx, m.TaskID)
	switch {
	case err != nil:
		return nil, err
	case m.ContextID != "" && m.ContextID != record.Task.ContextID:
		return nil, fault.Invalid("the task is in another context")
	case record.WaitsOn == "":
		return nil, a2a.NewError(a2a.ErrUnsupportedOperation, "the task takes no further message; to go on, send one with its contextId and no taskId")
	}
	r, err := readRequest(m)
	if err != nil {
		return nil, err
	}
	if _, err := h.catalogue.Call(ctx, "inbox_note", inbox.NewNote{OneItem: inbox.OneItem{ID: record.WaitsOn}, Text: r.text}); err != nil {
		return nil, err
	}
	kept := a2a.NewMessageForTask(a2a.MessageRoleUser, &record.Task, a2a.NewTextPart(r.text))
	kept.ID = m.ID
	record, err = h.runner.Append(ctx, kept, "The message is now a note on "+record.WaitsOn+", which only a person can decide.")
	if err != nil {
		return nil, err
	}
	return withHistory(record.Task, cmp.Or(sent.Config, &a2a.SendMessageConfig{}).HistoryLength), nil
}

func (w worker) Decided(ctx context.Context, ids []string) (map[string]func(*tasks.Record) tasks.Outcome, error) {
	items, err := inbox.Store{DB: w.workspace}.DecidedAmong(ctx, ids)
	ends := map[string]func(*tasks.Record) tasks.Outcome{}
	for _, item := range items {
		ends[item.ID] = func(r *tasks.Record) tasks.Outcome { return afterDecision(r, item) }
	}
	return ends, err
}

// afterDecision puts the decision ahead of the answer in one text, so that nobody reads a rejected answer without it.
func afterDecision(r *tasks.Record, item *inbox.Item) tasks.Outcome {
	said := []string{fmt.Sprintf("%s was %s by %s.", item.ID, item.Status, item.Decision.By)}
	for _, chosen := range item.Chosen() {
		said = append(said, strings.TrimSuffix(chosen.Label, ".")+".")
	}
	if item.Status == inbox.Rejected {
		said = append(said, "The answer is not confirmed.")
	}
	if item.Decision.Note != "" {
		said = append(said, "Their note: "+item.Decision.Note)
	}
	note, artifact := plain.Line(strings.Join(said, " ")), *r.Task.Artifacts[0]
	encoded, _ := tool.Encode(item) // it was read from JSON
	artifact.Parts = a2a.ContentParts{markdownPart(plain.Markdown(note) + "\n\n" + artifact.Parts[0].Text()), artifact.Parts[1], dataPart(objectOf(encoded))}
	artifact.Metadata = maps.Clone(artifact.Metadata)
	artifact.Metadata["decision"] = string(item.Status)
	return tasks.Outcome{State: a2a.TaskStateCompleted, Note: note, Artifact: &artifact, Run: r.Run}
}
