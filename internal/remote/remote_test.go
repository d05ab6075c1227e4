package remote_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/a2aproject/a2a-go/v2/a2a"

	"assay.example/assay/internal/egress"
	"assay.example/assay/internal/remote"
	"assay.example/assay/internal/testkit"
)

func ask(ctx context.Context, address, text string) (string, error) {
	u, _ := url.Parse(address)
	keys := []egress.Credential{{Host: u.Host, Header: "Authorization", Secret: "the-token"}}
	agent, err := remote.Dial(ctx, egress.New(egress.Options{Offline: true}), u, keys)
	if err != nil {
		return "", err
	}
	reply, err := agent.Send(ctx, a2a.NewTextPart(text))
	return reply.Text(), err
}

func TestEveryVersionAndBinding(t *testing.T) {
	for i := range 8 {
		agent := testkit.OutsideAgent{NoStreams: i&1 == 0, Interface: a2a.AgentInterface{
			ProtocolVersion: []a2a.ProtocolVersion{"1.0", "0.3"}[i>>1&1], ProtocolBinding: []a2a.TransportProtocol{"JSONRPC", "HTTP+JSON"}[i>>2],
		}}
		cancelled := make(chan bool)
		agent.Run = func(ctx context.Context, text, authorization string) (a2a.TaskState, string) {
			if text == "wait" {
				<-ctx.Done()
				close(cancelled)
			}
			return a2a.TaskState("TASK_STATE_" + text), "with " + authorization
		}
		address := agent.Serve(t)
		for state, want := range map[string]string{
			"COMPLETED": "with the-token <nil>", "FAILED": " its task stopped as failed: with the-token",
			"INPUT_REQUIRED": " its task stopped as input-required: with the-token", "REJECTED": " with the-token",
		} {
			if got, err := ask(t.Context(), address, state); fmt.Sprint(got, " ", err) != want || errors.Is(err, remote.ErrRefused) != (state == "REJECTED") {
				t.Errorf("%+v, %s: %q, %v", agent.Interface, state, got, err)
			}
		}
		ctx, giveUp := context.WithTimeout(t.Context(), 300*time.Millisecond)
		if _, err := ask(ctx, address, "wait"); err == nil {
			t.Error("a task that never ended gave no error")
		}
		giveUp()
		select {
		case <-cancelled:
		case <-time.After(20 * time.Second):
			t.Errorf("%+v: a task that nobody waits for was not cancelled", agent)
		}
	}
}

// scripted serves a card, in which HERE stands for its own URL, and one reply.
func scripted(t *testing.T, card string, reply http.HandlerFunc) string {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			_, _ = io.WriteString(w, strings.ReplaceAll(card, "HERE", "http://"+r.Host))
		} else {
			reply(w, r)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func result(text string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"jsonrpc": "2.0", "id": "1", "result": %s}`, text)
	}
}

const (
	oldCard = `{"name": "Old", "url": "HERE/rpc", "protocolVersion": "0.3.0"}`
	newCard = `{"supportedInterfaces": [null, {"url": "HERE", "protocolBinding": "JSONRPC", "protocolVersion": "1.0"}]}`
)

func TestNothingLeadsToAnotherServer(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Error("the other server was asked for", r.URL) }))
	defer other.Close()
	redirect := http.RedirectHandler(other.URL, http.StatusTemporaryRedirect)
	moved := httptest.NewServer(redirect)
	defer moved.Close()
	for address, says := range map[string]string{
		testkit.OutsideAgent{Interface: a2a.AgentInterface{URL: other.URL}}.Serve(t): "no other server",
		scripted(t, `{"url": "`+other.URL+`"}`, nil):                                 "no other server",
		scripted(t, newCard, redirect.ServeHTTP):                                     "redirected",
		moved.URL:                                                                    "redirected",
	} {
		if _, err := ask(t.Context(), address, "hello"); !strings.Contains(fmt.Sprint(err), says) {
			t.Errorf("want %q, got %v", says, err)
		}
	}
	file := `{"message": {"messageId": "1", "role": "ROLE_AGENT", "parts": [{"url": "` + other.URL + `"}, null, {"data": {"b": 1, "a": 2}}]}}`
	if got, err := ask(t.Context(), scripted(t, newCard, result(file)), "hello"); got != "(a file is left out)\n"+`{"a":2,"b":1}` {
		t.Error(got, err)
	}
}

func TestOddCardsAndReplies(t *testing.T) {
	const said = `{"kind": "message", "messageId": "1", "role": "agent", "parts": [{"kind": "text", "text": "hello"}]}`
	if got, err := ask(t.Context(), scripted(t, oldCard, result(said))+"/cards/old.json", "hello"); got != "hello" {
		t.Error("a 0.3 card that prefers no transport:", got, err)
	}
	for _, c := range [][2]string{
		{`<html>`, ""},
		{`null`, ""},
		{strings.Repeat(" ", 2<<20) + newCard, `{"message": {"parts": [{"text": "hello"}]}}`},
		{strings.Replace(newCard, "JSONRPC", "GRPC", 1), ""},
		{newCard, `null`},
		{newCard, `{"task": {"id": "1", "status": {"state": "TASK_STATE_CANCELED"}}}`},
		{oldCard, `{"kind": "task", "id": "1", "status": {"state": "failed"}, "artifacts": [null], "history": [null]}`},
	} {
		if got, err := ask(t.Context(), scripted(t, c[0], result(c[1])), "hello"); err == nil {
			t.Errorf("%.80s, %s: %q", c[0], c[1], got)
		}
	}
}
