package a2a_test

import (
	"database/sql"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/a2aproject/a2a-go/v2/a2a"

	"assay.example/assay/internal/access"
	"assay.example/assay/internal/runs"
	"assay.example/assay/internal/testkit"
	"assay.example/assay/internal/watch/inbox"
	"assay.example/assay/internal/watch/research"
)

const doubtful = "What tools does Velvet Marmot Quartet use?"

func escalating(question string) *a2a.SendMessageRequest {
	return message(a2a.NewTextPart(question), data(`{"escalate": true}`))
}

func itemOf(t *testing.T, task *a2a.Task) string {
	t.Helper()
	if task.Status.State != a2a.TaskStateInputRequired {
		t.Fatal(task.Status.State, answerOf(task))
	}
	return fmt.Sprint(task.Artifacts[0].Metadata["escalation"])
}

func TestAnEscalatedQuestionWaitsForAPerson(t *testing.T) {
	t.Parallel()
	d := open(t)
	c := d.client("research", access.Agent)
	approved, rejected := c.task(escalating(doubtful)), c.task(escalating("Who is Velvet Marmot Quartet?"))
	if !strings.Contains(noteOf(approved), itemOf(t, approved)) || !strings.Contains(answerOf(approved), "No evidence") {
		t.Error(noteOf(approved), answerOf(approved))
	}
	reply := words("approve")
	reply.Message.TaskID = approved.ID
	noted := c.task(reply)
	if _, item := d.Do(access.Reader, "POST /v1/tools/inbox_get", `{"id": "`+itemOf(t, noted)+`"}`); len(noted.History) != 2 || !strings.Contains(item, `"text":"approve"`) {
		t.Error(noted.History, item)
	}

	// One is decided while no server runs, and the other while a client follows it.
	d.Stop()
	reject, err := d.app.Catalogue().Find("inbox_reject")
	testkit.Must(t, err)
	_, err = reject.Call(d.app.As(t.Context(), access.Caller{Name: "ann", Role: access.Analyst}), []byte(`{"id": "`+itemOf(t, rejected)+`", "note": "[it](x) is ours"}`))
	testkit.Must(t, err)
	d = serve(t, d.app)
	c = d.client("research", access.Agent)
	if got := c.end(rejected.ID); got.Status.State != a2a.TaskStateCompleted || got.Artifacts[0].Metadata["decision"] != "rejected" ||
		!strings.Contains(answerOf(got), `rejected by ann. The answer is not confirmed. Their note: \[it\]`) || !strings.HasSuffix(answerOf(got), answerOf(rejected)) {
		t.Error(got.Status.State, answerOf(got))
	}
	var told []string
	for event, err := range c.SubscribeToTask(t.Context(), &a2a.SubscribeToTaskRequest{ID: approved.ID}) {
		switch testkit.Must(t, err); e := event.(type) {
		case *a2a.Task:
			byAgent, _ := d.Do(access.Agent, "POST /v1/tools/inbox_approve", `{"id": "`+itemOf(t, e)+`"}`)
			if status, body := d.Do(access.Analyst, "POST /v1/tools/inbox_approve", `{"id": "`+itemOf(t, e)+`"}`); status != http.StatusOK || byAgent != http.StatusForbidden {
				t.Fatal(byAgent, status, body)
			}
		case *a2a.TaskArtifactUpdateEvent:
			item, _ := e.Artifact.Parts[2].Data().(map[string]any)
			told = append(told, fmt.Sprint(item["status"], " ", e.Artifact.ID == approved.Artifacts[0].ID))
		case *a2a.TaskStatusUpdateEvent:
			told = append(told, string(e.Status.State))
		}
	}
	if got := strings.Join(told, ", "); got != "approved true, TASK_STATE_COMPLETED" || !strings.Contains(noteOf(c.get(approved.ID)), "approved by analyst. The answer stands") {
		t.Error(got, noteOf(c.get(approved.ID)))
	}
}

func TestWhatIsNotEscalated(t *testing.T) {
	d := open(t)
	c := d.client("research", access.Agent)
	for _, r := range []*a2a.SendMessageRequest{escalating("What tools does APT41 use?"), words(doubtful)} {
		if task := c.task(r); task.Status.State != a2a.TaskStateCompleted {
			t.Error(task.Status.State, noteOf(task))
		}
	}
	if _, err := d.client("research", access.Reader).SendMessage(t.Context(), escalating(doubtful)); !errors.Is(err, a2a.ErrUnauthorized) {
		t.Error(err)
	}
	if _, err := d.client("graph", access.Agent).SendMessage(t.Context(), escalating("List our assets")); !errors.Is(err, a2a.ErrInvalidParams) {
		t.Error(err)
	}
	for open := 0; ; open++ {
		if task := c.task(escalating(doubtful)); task.Status.State != a2a.TaskStateInputRequired || open > 1000 {
			if task.Status.State != a2a.TaskStateFailed || !strings.Contains(noteOf(task), "the limit") || !strings.Contains(answerOf(task), "No evidence") {
				t.Error("with a full inbox:", task.Status.State, noteOf(task))
			}
			return
		}
	}
}

func TestOnlyADecisionEndsTheWait(t *testing.T) {
	testkit.OnBothEngines(t, func(t *testing.T, workspace *sql.DB) {
		ctx, store := access.With(t.Context(), access.Caller{Name: "ann", Role: access.Analyst}), inbox.Store{DB: workspace}
		ruling := func() inbox.Ruling {
			item, err := research.Escalate(ctx, workspace, runs.Start("ask", doubtful), "")
			testkit.Must(t, err)
			return inbox.Ruling{OneItem: inbox.OneItem{ID: item.ID}}
		}
		waiting, deferred, rejected, unasked := ruling(), ruling(), ruling(), ruling()
		_, deferErr := store.Defer(ctx, inbox.Deferral{Ruling: deferred, Until: "3d"})
		_, rejectErr := store.Reject(ctx, rejected)
		_, approveErr := store.Approve(ctx, inbox.Approval{Ruling: unasked})
		testkit.Must(t, errors.Join(deferErr, rejectErr, approveErr, store.Sweep(ctx, time.Now().Add(48*time.Hour))))
		if got, err := store.DecidedAmong(ctx, []string{waiting.ID, deferred.ID, rejected.ID}); err != nil || len(got) != 1 || got[0].ID != rejected.ID {
			t.Error(got, err)
		}
	})
}
