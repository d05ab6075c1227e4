package tasks_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/a2aproject/a2a-go/v2/a2a"

	"assay.example/assay/internal/access"
	"assay.example/assay/internal/fault"
	"assay.example/assay/internal/server/a2a/tasks"
	"assay.example/assay/internal/testkit"
)

// server is a runner whose tasks tell of a step, and then wait to be let through.
type server struct {
	*tasks.Runner
	t       *testing.T
	entered chan a2a.TaskID
	gate    chan struct{}
	calls   atomic.Int32
	// decided is the caller whose escalated tasks a person has decided.
	decided string
}

func newServer(t *testing.T, workspace *sql.DB) *server {
	s := &server{t: t, entered: make(chan a2a.TaskID, 2*tasks.MostOpen), gate: make(chan struct{})}
	s.Runner = tasks.NewRunner(tasks.Store{DB: workspace}, s, slog.New(slog.DiscardHandler))
	return s
}

func (s *server) Do(ctx context.Context, r *tasks.Record, tell func(string)) tasks.Outcome {
	if s.calls.Add(1); r.Work.Escalate {
		return tasks.Outcome{State: a2a.TaskStateInputRequired, WaitsOn: r.Caller.Name}
	}
	tell("begun")
	s.entered <- r.Task.ID
	select {
	case <-s.gate:
	case <-ctx.Done():
		return tasks.Outcome{State: a2a.TaskStateFailed}
	}
	return tasks.Outcome{State: a2a.TaskStateCompleted, Artifact: &a2a.Artifact{ID: "a", Parts: a2a.ContentParts{a2a.NewTextPart(string(r.Work.Arguments))}}}
}

func (s *server) Decided(_ context.Context, waitedOn []string) (map[string]func(*tasks.Record) tasks.Outcome, error) {
	decided := map[string]func(*tasks.Record) tasks.Outcome{}
	if slices.Contains(waitedOn, s.decided) {
		decided[s.decided] = func(r *tasks.Record) tasks.Outcome {
			return tasks.Outcome{State: a2a.TaskStateCompleted, Note: "decided " + r.WaitsOn}
		}
	}
	return decided, nil
}

func (s *server) keep() (stop func()) {
	ctx, cancel := context.WithCancel(access.With(s.t.Context(), access.Caller{Name: "assay", Role: access.Agent}))
	var group sync.WaitGroup
	group.Go(func() { s.Keep(ctx) })
	stop = func() { cancel(); group.Wait() }
	s.t.Cleanup(stop)
	return stop
}

func (s *server) open() *server { close(s.gate); return s }

func record(caller string, writes bool) *tasks.Record {
	return &tasks.Record{
		Agent: "graph", Caller: access.Caller{Name: caller, Role: access.Agent}, Task: a2a.Task{ID: a2a.NewTaskID(), ContextID: "of\x00" + caller},
		Work: tasks.Work{Skill: "skill", Arguments: []byte(`{"n":1}`), Writes: writes},
	}
}

func (s *server) start(caller string, writes bool) *tasks.Feed {
	feed, err := s.Start(s.t.Context(), record(caller, writes))
	testkit.Must(s.t, err)
	return feed
}

func (s *server) follow(id a2a.TaskID) *tasks.Feed {
	feed, err := s.Follow(s.t.Context(), id)
	testkit.Must(s.t, err)
	return feed
}

// story reads a feed to its end.
func (s *server) story(feed *tasks.Feed) string {
	var told []string
	for event, err := range feed.Changes(s.t.Context()) {
		testkit.Must(s.t, err)
		switch e := event.(type) {
		case *a2a.TaskArtifactUpdateEvent:
			told = append(told, e.Artifact.Parts[0].Text())
		case *a2a.TaskStatusUpdateEvent:
			if told = append(told, strings.TrimPrefix(string(e.Status.State), "TASK_STATE_")); e.Status.Message != nil {
				told = append(told, e.Status.Message.Parts[0].Text())
			}
		}
	}
	return strings.Join(told, " ")
}

func (s *server) end(id a2a.TaskID) a2a.Task {
	feed := s.follow(id)
	s.story(feed)
	return feed.Record.Task
}

// die leaves tasks as a killed server would once their leases have run out.
func die(t *testing.T, workspace *sql.DB) {
	_, err := workspace.Exec(`UPDATE a2a_tasks SET held_until = 0`)
	testkit.Must(t, err)
}

func TestATaskIsToldInOrderAndKept(t *testing.T) {
	testkit.OnBothEngines(t, func(t *testing.T, workspace *sql.DB) {
		s, other := newServer(t, workspace), newServer(t, workspace)
		feed := s.start("ann", false)
		id := <-s.entered
		late, elsewhere := s.follow(id), other.follow(id)
		s.open()
		for f, want := range map[*tasks.Feed]string{feed: `WORKING begun {"n":1} COMPLETED`, late: `{"n":1} COMPLETED`, elsewhere: `{"n":1} COMPLETED`} {
			if got := s.story(f); got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		}
		var writes int
		testkit.Must(t, workspace.QueryRow(`SELECT version FROM a2a_tasks`).Scan(&writes))
		if task := other.end(id); task.Artifacts[0].Parts[0].Text() != `{"n":1}` || writes != 2 {
			t.Errorf("after %d writes: %+v", writes, task)
		}
		if _, err := s.Follow(t.Context(), "no\x00such"); !errors.Is(err, a2a.ErrTaskNotFound) {
			t.Error(err)
		}
	})
}

func TestCancelling(t *testing.T) {
	testkit.OnBothEngines(t, func(t *testing.T, workspace *sql.DB) {
		s, other := newServer(t, workspace), newServer(t, workspace)
		for _, canceller := range []*server{s, other} {
			s.start("ann", false)
			id := <-s.entered
			for range 2 {
				if got, err := canceller.Cancel(t.Context(), id); err != nil || got.Task.Status.State != a2a.TaskStateCanceled {
					t.Fatal(got, err)
				}
			}
		}
		s.start("ann", true)
		write := <-s.entered
		if _, err := other.Cancel(t.Context(), write); !errors.Is(err, a2a.ErrTaskNotCancelable) {
			t.Error("another server's write:", err)
		}
		refused := make(chan error)
		go func() { _, err := s.Cancel(t.Context(), write); refused <- err }()
		s.open().keep()()
		if err := <-refused; !errors.Is(err, a2a.ErrTaskNotCancelable) || s.end(write).Status.State != a2a.TaskStateCompleted {
			t.Error("a write that had begun:", err)
		}
		page, err := s.List(t.Context(), "graph", access.Caller{Name: "ann"}, &a2a.ListTasksRequest{Status: a2a.TaskStateCanceled})
		if err != nil || page.TotalSize != 2 {
			t.Error("work that ended late undid a cancellation:", page, err)
		}
	})
}

func TestTheNumberAtWorkIsBounded(t *testing.T) {
	workspace, err := testkit.NewApp(t).Workspace.Open(t.Context())
	testkit.Must(t, err)
	s := newServer(t, workspace)
	refuses := func(caller string) {
		_, err := s.Start(t.Context(), record(caller, false))
		if kind, _ := fault.Of(err); kind != fault.NotNow {
			t.Fatalf("%s: %v", caller, err)
		}
	}
	large := record("ann", false)
	large.Work.Arguments = make([]byte, tasks.MostBytes+1)
	if _, err := s.Start(t.Context(), large); !strings.Contains(fmt.Sprint(err), "large requests") {
		t.Error(err)
	}
	for i := range tasks.MostOpen - 1 {
		if s.start(fmt.Sprint(i/tasks.MostPerCaller), false); i < tasks.MostAtOnce {
			<-s.entered
		} else if i == tasks.MostPerCaller {
			refuses("0")
		}
	}
	queued := s.start("ann", true).Record.Task.ID
	refuses("bob")
	if got, err := s.Cancel(t.Context(), queued); err != nil || got.Task.Status.State != a2a.TaskStateCanceled || s.calls.Load() != tasks.MostAtOnce {
		t.Errorf("a write that waits its turn: %v, %v, with %d at once", got, err, s.calls.Load())
	}
	last := s.start("bob", false).Record.Task.ID
	if s.open().end(last).Status.State != a2a.TaskStateCompleted {
		t.Error("the last in the queue did not complete")
	}
	s.keep()()
	refuses("bob")
}

func TestTasksOfAServerThatDied(t *testing.T) {
	testkit.OnBothEngines(t, func(t *testing.T, workspace *sql.DB) {
		dead := newServer(t, workspace)
		read, write := dead.start("ann", false).Record.Task.ID, dead.start("ann", true).Record.Task.ID
		first, second := newServer(t, workspace).open(), newServer(t, workspace).open()
		newServer(t, workspace).keep()()
		if state := first.follow(write).Record.Task.Status.State; state != a2a.TaskStateWorking {
			t.Fatal("a task that was still held is", state)
		}
		die(t, workspace)
		first.keep()
		second.keep()
		if task := first.end(read); task.Status.State != a2a.TaskStateCompleted || task.Artifacts[0].Parts[0].Text() != `{"n":1}` {
			t.Errorf("%+v", task)
		}
		// The write comes back to life too late.
		failed := first.end(write)
		dead.open().keep()()
		if task := first.end(write); task.Status.State != a2a.TaskStateFailed || !strings.Contains(failed.Status.Message.Parts[0].Text(), "not run again") {
			t.Errorf("%+v", task)
		}
		if calls := first.calls.Load() + second.calls.Load(); calls != 1 {
			t.Errorf("two servers made %d calls", calls)
		}
	})
}

func TestATaskThatOutlastsEveryServerIsGivenUp(t *testing.T) {
	testkit.OnBothEngines(t, func(t *testing.T, workspace *sql.DB) {
		t.Parallel()
		s := newServer(t, workspace)
		s.start("ann", false)
		var id a2a.TaskID
		for range 3 {
			stop := s.keep()
			id = <-s.entered
			waiting := s.follow(id)
			stop()
			if s.story(waiting); waiting.Record.Task.Status.State != a2a.TaskStateWorking {
				t.Fatalf("a shutdown left it %s", waiting.Record.Task.Status.State)
			}
			s = newServer(t, workspace)
		}
		s.keep()
		if got := s.end(id).Status; got.State != a2a.TaskStateFailed || !strings.Contains(got.Message.Parts[0].Text(), "stopped 3 times") {
			t.Error(got)
		}
	})
}

// list reads every page.
func (s *server) list(agent string, caller access.Caller, r a2a.ListTasksRequest) (ids []a2a.TaskID) {
	t := s.t
	for r.PageSize = 3; ; {
		page, err := s.List(t.Context(), agent, caller, &r)
		testkit.Must(t, err)
		for _, task := range page.Tasks {
			if ids = append(ids, task.ID); (task.Artifacts != nil) != r.IncludeArtifacts {
				t.Errorf("%+v has the artifacts %v", r, task.Artifacts)
			}
		}
		if r.PageToken = page.NextPageToken; r.PageToken == "" {
			if page.TotalSize != len(ids) {
				t.Errorf("the total is %d, of %d", page.TotalSize, len(ids))
			}
			return ids
		}
	}
}

func TestListingAndPruning(t *testing.T) {
	testkit.OnBothEngines(t, func(t *testing.T, workspace *sql.DB) {
		s, busy := newServer(t, workspace).open(), newServer(t, workspace)
		var anns []a2a.TaskID
		for range 7 {
			anns = append([]a2a.TaskID{s.end(s.start("ann", false).Record.Task.ID).ID}, anns...)
		}
		s.end(s.start("bob", false).Record.Task.ID)
		busy.start("bob", false)
		defer busy.keep()
		defer busy.open()
		list := s.list
		ann, admin, later := access.Caller{Name: "ann", Role: access.Analyst}, access.Caller{Name: "root", Role: access.Admin}, time.Now().Add(time.Hour)
		if got := list("graph", ann, a2a.ListTasksRequest{IncludeArtifacts: true}); !slices.Equal(got, anns) {
			t.Errorf("got %v, want %v", got, anns)
		}
		if got := fmt.Sprint(len(list("graph", admin, a2a.ListTasksRequest{})), len(list("research", admin, a2a.ListTasksRequest{})),
			len(list("graph", admin, a2a.ListTasksRequest{ContextID: "of\x00bob"})), len(list("graph", ann, a2a.ListTasksRequest{ContextID: "of\x00bob"})),
			len(list("graph", admin, a2a.ListTasksRequest{StatusTimestampAfter: &later}))); got != "9 0 2 0 0" {
			t.Error(got)
		}
		for _, r := range []a2a.ListTasksRequest{{PageSize: -1}, {PageSize: 101}, {PageToken: "next"}} {
			if _, err := s.List(t.Context(), "graph", ann, &r); !fault.IsInvalid(err) {
				t.Error(r, err)
			}
		}
		ctx := access.With(t.Context(), admin)
		if deleted, err := s.Prune(ctx, time.Now().Add(-time.Hour), 2); err != nil || deleted != 5 || !slices.Equal(list("graph", ann, a2a.ListTasksRequest{}), anns[:2]) {
			t.Error("beyond each caller's newest:", deleted, err)
		}
		if deleted, err := s.Prune(ctx, later, 2); err != nil || deleted != 3 || len(list("graph", admin, a2a.ListTasksRequest{Status: a2a.TaskStateWorking})) != 1 {
			t.Error("by age:", deleted, err)
		}
	})
}

func TestATaskWaitsForAPersonAsLongAsItTakes(t *testing.T) {
	testkit.OnBothEngines(t, func(t *testing.T, workspace *sql.DB) {
		s, next := newServer(t, workspace), newServer(t, workspace)
		waiting := func(caller string) a2a.TaskID {
			r := record(caller, false)
			r.Work.Escalate = true
			feed, err := s.Start(t.Context(), r)
			if testkit.Must(t, err); s.story(feed) != "INPUT_REQUIRED" {
				t.Fatal(feed.Record.Task.Status)
			}
			return r.Task.ID
		}
		decided, cancelled, undecided := waiting("ann"), waiting("ann"), waiting("bob")
		if deleted, err := s.Prune(t.Context(), time.Now().Add(time.Hour), 0); deleted != 0 || err != nil {
			t.Error("pruned", deleted, err)
		}
		_, err := s.Cancel(t.Context(), cancelled)
		testkit.Must(t, err)
		die(t, workspace)
		feed := s.follow(decided)
		next.decided = "ann"
		stop := next.keep()
		if got := s.story(feed); got != "COMPLETED decided ann" {
			t.Error(got)
		}
		stop()
		if a, b := s.follow(cancelled).Record.Task.Status.State, s.follow(undecided).Record.Task.Status.State; a != a2a.TaskStateCanceled || b != a2a.TaskStateInputRequired || next.calls.Load() > 0 {
			t.Error(a, b, next.calls.Load())
		}
	})
}
