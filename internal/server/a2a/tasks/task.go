// Package tasks runs A2A tasks in the background, and keeps them in the
// workspace so that they outlive their connection and their server.
package tasks

import (
	"time"

	"github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/go-json-experiment/json/jsontext"

	"assay.example/assay/internal/access"
)

// Record is a task, with what only the server knows of it.
type Record struct {
	Task   a2a.Task
	Agent  string
	Caller access.Caller
	Work   Work
	// Run is the id of the run that the task made, if it made one.
	Run string
	// WaitsOn names what a person must decide before the task can end.
	WaitsOn string

	version int
}

// Work is the call that a task makes.
type Work struct {
	Skill     string         `json:"skill,omitempty"`
	Arguments jsontext.Value `json:"arguments,omitzero"`
	// Role is the one that the call is made with, which may be less than the caller's.
	Role access.Role `json:"role,omitempty"`
	// Writes rules out a second attempt, and giving up on the first.
	Writes bool `json:"writes,omitzero"`
	// Escalate has an answer of low confidence wait for a person.
	Escalate bool `json:"escalate,omitzero"`
	// Restarts counts the attempts that were cut short.
	Restarts int `json:"restarts,omitzero"`
}

// Outcome is how a task's work ended.
type Outcome struct {
	State a2a.TaskState
	// Note is for the caller to read.
	Note string
	// Artifact replaces the task's earlier one.
	Artifact *a2a.Artifact
	Run      string
	// WaitsOn goes with the state input-required.
	WaitsOn string
}

// VisibleTo reports whether a caller may know of the task.
func (r *Record) VisibleTo(c access.Caller) bool {
	return c.Name == r.Caller.Name || c.Role.Has(access.Administer)
}

func (r *Record) atWork() bool { return r.Task.Status.State == a2a.TaskStateWorking }

func (r *Record) setStatus(state a2a.TaskState, note string) {
	now := time.Now().UTC().Truncate(time.Millisecond)
	r.Task.Status = a2a.TaskStatus{State: state, Timestamp: &now}
	if note != "" {
		r.Task.Status.Message = a2a.NewMessageForTask(a2a.MessageRoleAgent, &r.Task, a2a.NewTextPart(note))
	}
}

// after returns the record as an outcome leaves it.
func (r *Record) after(o Outcome) *Record {
	next := *r
	next.setStatus(o.State, o.Note)
	if next.Work, next.WaitsOn = (Work{}), o.WaitsOn; o.Artifact != nil {
		next.Task.Artifacts, next.Run = []*a2a.Artifact{o.Artifact}, o.Run
	}
	return &next
}

// events returns what tells a follower of this state of the task.
func (r *Record) events() (events []a2a.Event) {
	t := &r.Task
	for _, artifact := range t.Artifacts {
		events = append(events, &a2a.TaskArtifactUpdateEvent{TaskID: t.ID, ContextID: t.ContextID, Artifact: artifact, LastChunk: true})
	}
	return append(events, &a2a.TaskStatusUpdateEvent{TaskID: t.ID, ContextID: t.ContextID, Status: t.Status})
}
