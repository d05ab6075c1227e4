package a2a_test

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/a2aproject/a2a-go/v2/a2a"

	"assay.example/assay/internal/access"
	"assay.example/assay/internal/server/a2a/tasks"
	"assay.example/assay/internal/testkit"
)

func answerOf(task *a2a.Task) string {
	if task.Artifacts == nil {
		return fmt.Sprint(task.Status.State, noteOf(task))
	}
	return task.Artifacts[0].Parts[0].Text()
}

func TestAQuestionStreamsItsSteps(t *testing.T) {
	d := open(t)
	for _, dialect := range dialects {
		var told []string
		for event, err := range d.in(dialect, "research", access.Reader).SendStreamingMessage(t.Context(), words("What tools does APT41 use?")) {
			testkit.Must(t, err)
			switch e := event.(type) {
			case *a2a.Task:
				told = append(told, "task")
			case *a2a.TaskStatusUpdateEvent:
				step, _, _ := strings.Cut(noteOf(&a2a.Task{Status: e.Status}), ":")
				told = append(told, step+strings.TrimPrefix(string(e.Status.State), "TASK_STATE"))
			case *a2a.TaskArtifactUpdateEvent:
				run, _ := e.Artifact.Parts[1].Data().(map[string]any)
				told = append(told, fmt.Sprint(run["template"], " ", run["answer"] == e.Artifact.Parts[0].Text()))
			}
		}
		if got := strings.Join(told, ", "); got != "task, recognise_WORKING, plan_WORKING, look up_WORKING, answer_WORKING, threat_actor_profile true, _COMPLETED" {
			t.Errorf("%v: %s", dialect, got)
		}
	}
}

func TestAContextIsOneCallersConversation(t *testing.T) {
	d := open(t)
	first := d.client("research", access.Reader).task(words("Who is APT41?"))
	d.Stop()
	d = serve(t, d.app)
	follow := func(role access.Role, contextID string) string {
		r := words("What tools does it use?")
		r.Message.ContextID = contextID
		return answerOf(d.client("research", role).task(r))
	}
	if same, other, stranger := follow(access.Reader, first.ContextID), follow(access.Reader, ""), follow(access.Admin, first.ContextID); !strings.Contains(same, "Mimikatz") ||
		strings.Contains(other+stranger, "Mimikatz") {
		t.Errorf("%s\n%s\n%s", same, other, stranger)
	}
	workspace, err := d.app.Workspace.Open(t.Context())
	testkit.Must(t, err)
	_, err = workspace.Exec(`DELETE FROM runs`)
	if got := follow(access.Reader, first.ContextID); err != nil || !strings.Contains(got, "No evidence") {
		t.Error("after its runs were pruned:", got, err)
	}
	chosen := message(a2a.NewTextPart("Who is APT41?"), data(`{"arguments": {"tools": ["kev_check"]}}`))
	if got := answerOf(d.client("research", access.Reader).task(chosen)); !strings.Contains(got, "not among the tools") {
		t.Error(got)
	}
}

func TestATaskIsItsCallersAndAnAdmins(t *testing.T) {
	d, _ := openWithModel(t)
	owner, ctx := d.client("research", access.Reader), t.Context()
	working, done := owner.task(atOnce(words(slowly))), owner.task(words("Who is APT41?"))
	for _, stranger := range []client{d.client("research", access.Analyst), d.client("graph", access.Reader)} {
		for _, id := range []a2a.TaskID{working.ID, done.ID} {
			_, getErr := stranger.GetTask(ctx, &a2a.GetTaskRequest{ID: id})
			_, cancelErr := stranger.CancelTask(ctx, &a2a.CancelTaskRequest{ID: id})
			for _, err := range stranger.SubscribeToTask(ctx, &a2a.SubscribeToTaskRequest{ID: id}) {
				if !errors.Is(err, a2a.ErrTaskNotFound) || !errors.Is(getErr, a2a.ErrTaskNotFound) || !errors.Is(cancelErr, a2a.ErrTaskNotFound) {
					t.Fatal(getErr, cancelErr, err)
				}
			}
		}
		if page, err := stranger.ListTasks(ctx, &a2a.ListTasksRequest{}); err != nil || page.TotalSize != 0 {
			t.Error(page, err)
		}
	}
	admin := d.client("research", access.Admin)
	if page, err := admin.ListTasks(ctx, &a2a.ListTasksRequest{}); err != nil || len(page.Tasks) != 2 || page.Tasks[1].History[0].Parts[0].Text() != slowly {
		t.Error(page, err)
	}
	if _, err := admin.CancelTask(ctx, &a2a.CancelTaskRequest{ID: working.ID}); err != nil || owner.get(working.ID).Status.State != a2a.TaskStateCanceled {
		t.Error(err)
	}
	if _, err := owner.CancelTask(ctx, &a2a.CancelTaskRequest{ID: done.ID}); !errors.Is(err, a2a.ErrTaskNotCancelable) {
		t.Error(err)
	}
}

func TestTasksSurviveARestart(t *testing.T) {
	t.Parallel()
	d, released := openWithModel(t)
	c := d.client("research", access.Reader)
	done, working := c.task(words("Who is APT41?")), c.task(atOnce(words(slowly)))
	d.Stop()
	released.Store(true)
	c = serve(t, d.app).client("research", access.Reader)
	if got := c.get(done.ID); answerOf(got) != answerOf(done) {
		t.Error(answerOf(got))
	}
	if got := c.end(working.ID); got.Status.State != a2a.TaskStateCompleted || !strings.Contains(answerOf(got), "Mimikatz") {
		t.Error(answerOf(got))
	}
}

func TestOverloadIsRefused(t *testing.T) {
	t.Parallel()
	d, _ := openWithModel(t)
	c := d.client("research", access.Reader)
	for range tasks.MostPerCaller {
		c.task(atOnce(words(slowly)))
	}
	const request = `{"message": {"messageId": "1", "role": "ROLE_USER", "parts": [{"text": "Who is APT41?"}]}}`
	for path, body := range map[string]string{"/message:send": request, "": `{"jsonrpc": "2.0", "id": 1, "method": "SendMessage", "params": ` + request + `}`} {
		if status, said := d.Do(access.Reader, "POST /a2a/research"+path, body, "A2A-Version: 1.0"); status != http.StatusServiceUnavailable || !strings.Contains(said, "64 tasks") {
			t.Error(status, said)
		}
	}
	// Questions that wait for a model hold up no analysis.
	resultOf(t, d.client("graph", access.Agent).send(call("detect_threat_communities", `{}`)))
}

func TestAFailureTellsNothingInternal(t *testing.T) {
	d := open(t)
	workspace, err := d.app.Workspace.Open(t.Context())
	testkit.Must(t, err)
	c := d.client("research", access.Reader)
	_, err = workspace.Exec(`ALTER TABLE run_steps RENAME TO gone`)
	testkit.Must(t, err)
	if task := c.task(words("Who is APT41?")); task.Status.State != a2a.TaskStateFailed || !strings.Contains(noteOf(task), "urn:assay:error:") || strings.Contains(noteOf(task), "run_steps") {
		t.Error(answerOf(task))
	}
	_, err = workspace.Exec(`DROP TABLE a2a_tasks`)
	testkit.Must(t, err)
	if _, err := c.SendMessage(t.Context(), words("Who is APT41?")); !errors.Is(err, a2a.ErrInternalError) || strings.Contains(err.Error(), "a2a_tasks") {
		t.Error(err)
	}
}
