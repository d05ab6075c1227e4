package model_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/jsonschema-go/jsonschema"

	"assay.example/assay/internal/config"
	"assay.example/assay/internal/model"
	"assay.example/assay/internal/testkit"
)

type (
	asked  = testkit.ModelRequest
	answer = testkit.ModelAnswer
)

var lookup = []model.Tool{{Name: "lookup", Description: "Look a thing up.", Schema: &jsonschema.Schema{
	Type: "object", Required: []string{"q"}, Properties: map[string]*jsonschema.Schema{"q": {Type: "string"}, "n": {Type: "integer"}},
}}}

var hello = model.Request{Messages: []model.Message{model.User("Hello")}, Tools: lookup, MaxOutput: 100}

// inTurn gives each answer once, and the last from then on.
func inTurn(answers ...answer) func(asked) answer {
	return func(asked) answer {
		next := answers[0]
		if len(answers) > 1 {
			answers = answers[1:]
		}
		return next
	}
}

func start(t *testing.T, server *testkit.ModelServer, settings ...string) *model.Session {
	t.Helper()
	return testkit.NewApp(t, server.Settings(settings...)...).Models().Start()
}

func inEachProtocol(t *testing.T, answers []answer, test func(*testing.T, *testkit.ModelServer)) {
	t.Helper()
	for _, provider := range []string{config.OpenAI, config.Anthropic, config.Gemini} {
		t.Run(provider, func(t *testing.T) {
			t.Parallel()
			server := testkit.NewModelServer(t, inTurn(answers...))
			server.Provider = provider
			test(t, server)
		})
	}
}

func callsOf(m model.Message) (calls []string) {
	for _, c := range m.Calls {
		if c.Problem != "" {
			c.Arguments = []byte("problem")
		}
		calls = append(calls, c.Name+" "+string(c.Arguments))
	}
	return calls
}

func TestAToolLoopStreamsAndCarriesThinkingBack(t *testing.T) {
	first := testkit.Calling("lookup", `{"q":"één"}`, "lookup", `{"q":"two"}`)
	first.Thinking, first.Text, first.InputTokens = "Let me see.", "Looking.", 300
	inEachProtocol(t, []answer{first, {Text: "Both are known [E1].", InputTokens: 400}}, func(t *testing.T, server *testkit.ModelServer) {
		session := start(t, server, "model_api_key=sesame", "retrieval_model_price=1000/2000")
		r := model.Request{System: "Be brief.", Messages: hello.Messages, Tools: lookup}
		reply, err := session.Complete(t.Context(), model.Retrieval, r)
		testkit.Must(t, err)
		if diff := cmp.Diff([]string{`lookup {"q":"één"}`, `lookup {"q":"two"}`}, callsOf(reply.Message)); diff != "" || reply.Message.Text != "Looking." {
			t.Fatal(diff, reply.Message.Text)
		}
		var stored model.Message
		encoded, _ := json.Marshal(reply.Message)
		testkit.Must(t, json.Unmarshal(encoded, &stored))
		r.Messages = append(r.Messages, stored, model.Message{Results: []model.Result{
			{CallID: stored.Calls[1].ID, Text: "no such thing", Failed: true}, {CallID: stored.Calls[0].ID, Text: "found"},
		}})
		reply, err = session.Complete(t.Context(), model.Retrieval, r)
		testkit.Must(t, err)
		if reply.Message.Text != "Both are known [E1]." {
			t.Errorf("it gave %q", reply.Message.Text)
		}
		second := server.Requests()[1]
		if results := second.Last().Results; second.System != "Be brief." || results[0].Text != "found" || !strings.Contains(results[1].Text, "no such thing") ||
			!strings.Contains(second.Body, "Let me see.") || strings.Contains(second.Body, "skip_thought") {
			t.Error("the second request is", second.Body)
		}
		if key := second.Header.Get("Authorization") + second.Header.Get("X-Api-Key") + second.Header.Get("X-Goog-Api-Key"); strings.TrimPrefix(key, "Bearer ") != "sesame" {
			t.Error("the key came as", key)
		}
		if spent := session.Spent(); spent.Calls != 2 || spent.Input != 700 || spent.Output != 31 || spent.Estimated || spent.Cost < 0.7619 || spent.Cost > 0.7621 {
			t.Errorf("spent %+v", spent)
		}

		_, err = session.Complete(t.Context(), model.Writer, r)
		if testkit.Must(t, err); strings.Contains(server.Requests()[0].Body, "Let me see.") {
			t.Error("another model was given this one's thinking")
		}
	})
}

func TestAnyConversationIsSentWellFormed(t *testing.T) {
	calling := model.Message{Assistant: true, Calls: []model.Call{{ID: "a", Name: "lookup"}}}
	turns := []model.Message{
		{}, model.User("bad \xff bytes"), {Assistant: true, Text: "So."}, calling, {Text: "And?", Results: []model.Result{{CallID: "a"}, {CallID: "b", Text: "stray"}}},
	}
	// The stand-in fails the test on what a strict server would refuse.
	inEachProtocol(t, []answer{{Text: "Yes."}}, func(t *testing.T, server *testkit.ModelServer) {
		session := start(t, server, "model_run_calls=off", "model_run_tokens=off")
		for n := range 125 {
			_, err := session.Complete(t.Context(), model.Writer, model.Request{System: "Answer.", Messages: []model.Message{turns[n%5], turns[n/5%5], turns[n/25]}})
			testkit.Must(t, err)
		}
	})
}

func TestABrokenCallCanBeToldBack(t *testing.T) {
	inEachProtocol(t, []answer{testkit.Calling("lookup", `{"q":`), {Text: "Sorry", CutShort: true}}, func(t *testing.T, server *testkit.ModelServer) {
		session, r := start(t, server), hello
		reply, err := session.Complete(t.Context(), model.Retrieval, r)
		testkit.Must(t, err)
		call := reply.Message.Calls[0]
		if call.Problem == "" || string(call.Arguments) != "{}" {
			t.Fatalf("got %+v", call)
		}
		r.Messages = append(r.Messages, reply.Message, model.Message{Results: []model.Result{{CallID: call.ID, Text: call.Problem, Failed: true}}})
		reply, err = session.Complete(t.Context(), model.Retrieval, r)
		if testkit.Must(t, err); !reply.CutShort || !strings.Contains(server.Requests()[1].Text(), call.Problem) {
			t.Errorf("got %+v", reply)
		}
	})
}
