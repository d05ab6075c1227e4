package a2a_test

import (
	"encoding/json"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2aclient"
	"github.com/a2aproject/a2a-go/v2/a2acompat/a2av0"

	"assay.example/assay/internal/access"
	"assay.example/assay/internal/app"
	"assay.example/assay/internal/audit"
	"assay.example/assay/internal/testkit"
)

// door is a real server with the sample's feeds and assets.
type door struct {
	*testkit.Served
	app *app.App
	t   *testing.T
}

func open(t *testing.T, settings ...string) door {
	t.Helper()
	a := testkit.AddSampleAssets(t, testkit.WithSample(t, append(settings, "embedding_model=off")...))
	// The call that builds the graph names more feeds in its coverage than later ones do.
	testkit.Must(t, a.Reindex(t.Context()))
	return serve(t, a)
}

func serve(t *testing.T, a *app.App) door {
	t.Helper()
	return door{testkit.Serve(t, a), a, t}
}

// lastWrite returns the name and the kind of whoever made it.
func (d door) lastWrite() string {
	log, err := d.app.AuditLog(d.t.Context())
	testkit.Must(d.t, err)
	newest, _, err := log.List(d.t.Context(), audit.Filter{}, 0, 1)
	testkit.Must(d.t, err)
	return newest[0].Author.Name + " " + newest[0].Author.Kind
}

// slowly is a question whose model does not answer until it is released.
const slowly = "Slowly, what tools does APT41 use?"

func openWithModel(t *testing.T) (d door, released *atomic.Bool) {
	t.Helper()
	released = &atomic.Bool{}
	model := testkit.NewModelServer(t, func(r testkit.ModelRequest) testkit.ModelAnswer {
		return testkit.ModelAnswer{Text: "DONE", Hang: strings.Contains(r.Last().Text, "Slowly") && !released.Load()}
	})
	return open(t, model.Settings()...), released
}

type bearer string

func (b bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+string(b))
	return http.DefaultTransport.RoundTrip(r)
}

var dialects = []a2a.AgentInterface{
	{ProtocolVersion: a2a.Version, ProtocolBinding: a2a.TransportProtocolJSONRPC},
	{ProtocolVersion: a2a.Version, ProtocolBinding: a2a.TransportProtocolHTTPJSON},
	{ProtocolVersion: a2av0.Version, ProtocolBinding: a2a.TransportProtocolJSONRPC},
	{ProtocolVersion: a2av0.Version, ProtocolBinding: a2a.TransportProtocolHTTPJSON},
}

// client is the SDK's.
type client struct {
	*a2aclient.Client
	t *testing.T
}

func (d door) in(dialect a2a.AgentInterface, agent string, role access.Role) client {
	web := &http.Client{Transport: bearer(d.Tokens[role])}
	dialect.URL = d.URL + "/a2a/" + agent
	c, err := a2aclient.NewFromEndpoints(d.t.Context(), []*a2a.AgentInterface{&dialect}, a2aclient.WithJSONRPCTransport(web), a2aclient.WithRESTTransport(web),
		a2av0.WithJSONRPCTransport(a2av0.JSONRPCTransportConfig{Client: web}), a2av0.WithRESTTransport(a2av0.RESTTransportConfig{Client: web}))
	testkit.Must(d.t, err)
	return client{c, d.t}
}

func (d door) client(agent string, role access.Role) client { return d.in(dialects[0], agent, role) }

func message(parts ...*a2a.Part) *a2a.SendMessageRequest {
	return &a2a.SendMessageRequest{Message: a2a.NewMessage(a2a.MessageRoleUser, parts...)}
}

func words(text string) *a2a.SendMessageRequest { return message(a2a.NewTextPart(text)) }

func data(text string) *a2a.Part {
	var value any
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		panic(err)
	}
	return a2a.NewDataPart(value)
}

func call(skill, arguments string) *a2a.SendMessageRequest {
	return message(data(`{"skill": "` + skill + `", "arguments": ` + arguments + `}`))
}

func atOnce(r *a2a.SendMessageRequest) *a2a.SendMessageRequest {
	r.Config = &a2a.SendMessageConfig{ReturnImmediately: true}
	return r
}

func (c client) send(r *a2a.SendMessageRequest) a2a.SendMessageResult {
	c.t.Helper()
	result, err := c.SendMessage(c.t.Context(), r)
	testkit.Must(c.t, err)
	return result
}

func (c client) task(r *a2a.SendMessageRequest) *a2a.Task {
	c.t.Helper()
	task, ok := c.send(r).(*a2a.Task)
	if !ok {
		c.t.Fatal("the reply is no task")
	}
	return task
}

func (c client) get(id a2a.TaskID) *a2a.Task {
	c.t.Helper()
	task, err := c.GetTask(c.t.Context(), &a2a.GetTaskRequest{ID: id})
	testkit.Must(c.t, err)
	return task
}

// end waits for a task to end or pause.
func (c client) end(id a2a.TaskID) *a2a.Task {
	c.t.Helper()
	for range c.SubscribeToTask(c.t.Context(), &a2a.SubscribeToTaskRequest{ID: id}) {
		continue // the error is that it has ended already
	}
	return c.get(id)
}

// resultOf returns the JSON of a reply, and how the request was understood.
func resultOf(t *testing.T, reply a2a.SendMessageResult) (result map[string]any, understood map[string]any) {
	t.Helper()
	var parts a2a.ContentParts
	switch r := reply.(type) {
	case *a2a.Message:
		parts, understood = r.Parts, r.Metadata
	case *a2a.Task:
		if r.Artifacts == nil {
			t.Fatalf("the task is %s: %s", r.Status.State, noteOf(r))
		}
		parts, understood = r.Artifacts[0].Parts, r.Artifacts[0].Metadata
	}
	result, _ = parts[len(parts)-1].Data().(map[string]any)
	return result, understood
}

func noteOf(task *a2a.Task) string {
	if task.Status.Message == nil {
		return ""
	}
	return task.Status.Message.Parts[0].Text()
}
