package testkit

import (
	"context"
	"iter"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"

	"github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2acompat/a2av0"
	"github.com/a2aproject/a2a-go/v2/a2asrv"

	"assay.example/assay/internal/remote"
)

// OutsideAgent is someone else's A2A agent, on the official SDK's server. It makes a task of every message.
type OutsideAgent struct {
	// Interface is the one that its card offers; by default, JSON-RPC in 1.0 at its own address.
	Interface a2a.AgentInterface
	NoStreams bool
	// Run gives the state that a task stops in, and its artifact or its reason.
	Run func(ctx context.Context, text, authorization string) (a2a.TaskState, string)
}

// Serve starts the agent on loopback, and returns its URL.
func (a OutsideAgent) Serve(t *testing.T) string {
	t.Helper()
	mux := http.NewServeMux()
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	offered, handler := a.Interface, a2asrv.NewHandler(a)
	if offered.ProtocolVersion == "" {
		offered.ProtocolVersion, offered.ProtocolBinding = a2a.Version, a2a.TransportProtocolJSONRPC
	}
	if offered.URL == "" {
		offered.URL = server.URL
	}
	mux.Handle("/", map[string]func(a2asrv.RequestHandler, ...a2asrv.TransportOption) http.Handler{
		"1.0JSONRPC": a2asrv.NewJSONRPCHandler, "1.0HTTP+JSON": a2asrv.NewRESTHandler, "0.3JSONRPC": a2av0.NewJSONRPCHandler, "0.3HTTP+JSON": a2av0.NewRESTHandler,
	}[string(offered.ProtocolVersion)+string(offered.ProtocolBinding)](handler))
	mux.Handle(remote.CardPath, a2asrv.NewStaticAgentCardHandler(&a2a.AgentCard{
		Name: "Librarian", Description: "Knows the wiki.", Skills: []a2a.AgentSkill{{ID: "find", Name: "Find a page"}},
		SupportedInterfaces: []*a2a.AgentInterface{&offered}, Capabilities: a2a.AgentCapabilities{Streaming: !a.NoStreams},
	}))
	return server.URL
}

// Execute is for the SDK.
func (a OutsideAgent) Execute(ctx context.Context, task *a2asrv.ExecutorContext) iter.Seq2[a2a.Event, error] {
	return func(yield func(a2a.Event, error) bool) {
		if !yield(a2a.NewSubmittedTask(task, task.Message), nil) {
			return
		}
		authorization, _ := task.ServiceParams.Get("Authorization")
		state, text := a.Run(ctx, task.Message.Parts[0].Text(), append(authorization, "")[0])
		if state != a2a.TaskStateCompleted {
			yield(a2a.NewStatusUpdateEvent(task, state, a2a.NewMessage(a2a.MessageRoleAgent, a2a.NewTextPart(text))), nil)
		} else if yield(a2a.NewArtifactEvent(task, a2a.NewTextPart(text)), nil) {
			yield(a2a.NewStatusUpdateEvent(task, state, nil), nil)
		}
	}
}

// Cancel is for the SDK.
func (OutsideAgent) Cancel(_ context.Context, task *a2asrv.ExecutorContext) iter.Seq2[a2a.Event, error] {
	return func(yield func(a2a.Event, error) bool) {
		yield(a2a.NewStatusUpdateEvent(task, a2a.TaskStateCanceled, nil), nil)
	}
}

// AgentsSetting writes a file of outside agents, and returns the setting that names it.
func AgentsSetting(t *testing.T, content string) string {
	t.Helper()
	return "a2a_agents=" + filepath.Join(Files{"agents.json": content}.Write(t), "agents.json")
}
