package model_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/jsonschema-go/jsonschema"

	"assay.example/assay/internal/model"
	"assay.example/assay/internal/testkit"
)

func deltas(each ...string) (a answer) {
	for _, delta := range each {
		a.Events = append(a.Events, `{"choices":[{"delta":`+delta+`}]}`)
	}
	a.Events = append(a.Events, "[DONE]")
	return a
}

func TestWhatServersLeaveInAReply(t *testing.T) {
	const (
		x, y   = `lookup {"q":"x"}`, `lookup {"q":"y"}`
		tagged = `<tool_call>{"name":"lookup","arguments":{"q":"x"}}</tool_call>`
	)
	for name, c := range map[string]struct {
		answer
		text  string
		calls []string
	}{
		"thinking in tags":      {answer{Text: "<think>maybe X</think>\n\nAnswer"}, "Answer", nil},
		"no opening tag":        {answer{Text: "maybe X</think>Answer"}, "Answer", nil},
		"no closing tag":        {answer{Text: "<think>maybe " + tagged, CutShort: true}, "", nil},
		"the other field":       {deltas(`{"reasoning":"maybe X"}`, `{"content":"Answer","tool_calls":null}`), "Answer", nil},
		"marks that are no tag": {answer{Text: "1 <2 [E1] <thin [TOOL"}, "1 <2 [E1] <thin [TOOL", nil},
		"JSON that is no call":  {answer{Text: `{"name":"APT1"}`}, `{"name":"APT1"}`, nil},
		"a call in the text":    {answer{Text: "Looking." + tagged + "It is harmless."}, "Looking.", []string{x}},
		"calls as XML": {
			answer{Text: "<tool_call>\n<function=lookup>\n<parameter=q>\n7\n</parameter><parameter=n>7</parameter></function></tool_call><function=lookup>{\"q\":\"y\"}</function>"},
			"",
			[]string{`lookup {"n":7,"q":"7"}`, y},
		},
		"a list of calls":         {answer{Text: `[TOOL_CALLS][{"name":"lookup","arguments":{"q":"x"}},{"name":"lookup","arguments":{"q":"y"}}]`}, "", []string{x, y}},
		"a bare call":             {answer{Text: "```json\n{\"name\":\"lookup\",\"parameters\":{\"q\":\"x\"}}\n```"}, "", []string{x}},
		"half a call":             {answer{Text: `<tool_call>{"name":"look`}, "", []string{"unreadable_call problem"}},
		"half a call as XML":      {answer{Text: `<tool_call><function=lookup><parameter=q>x</parameter><param`}, "", []string{"lookup problem"}},
		"a call in the reasoning": {answer{Thinking: "I should " + tagged}, "", []string{x}},
		"a call only considered":  {answer{Thinking: "I could " + tagged, Text: "Answer"}, "Answer", nil},
		"no such tool":            {testkit.Calling("wipe", `{}`), "", []string{"wipe problem"}},
		"odd arguments":           {testkit.Calling("lookup", ``, "lookup", `"{\"q\":\"x\"}"`, "lookup", `[1]`), "", []string{"lookup {}", x, "lookup problem"}},
		"every index is 0": {deltas(
			`{"tool_calls":[{"index":0,"id":"a","function":{"name":"lookup","arguments":"{\"q\":"}}]}`, `{"tool_calls":[{"index":0,"function":{"arguments":"\"x\"}"}}]}`,
			`{"tool_calls":[{"index":0,"id":"b","function":{"name":"lookup","arguments":{"q":"y"}}}]}`,
		), "", []string{x, y}},
		"one id for all, and no list": {deltas(
			`{"tool_calls":{"id":"0","function":{"name":"lookup","arguments":{"q":"x"}}}}`, `{"tool_calls":{"id":"0","function":{"name":"lookup","arguments":{"q":"y"}}}}`,
		), "", []string{x, y}},
		"the name on every part": {deltas(
			`{"tool_calls":[{"function":{"name":"lookup","arguments":"{\"q\""}}]}`, `{"tool_calls":[{"function":{"name":"lookup","arguments":":\"x\"}"}}]}`,
		), "", []string{x}},
		"interleaved calls": {deltas(
			`{"tool_calls":[{"index":0,"function":{"name":"lookup"}},{"index":1,"function":{"name":"lookup","arguments":"{\"q\":\"y\"}"}}]}`,
			`{"tool_calls":[{"index":0,"function":{"arguments":"{\"q\":\"x\"}"}}]}`,
		), "", []string{x, y}},
	} {
		t.Run(name, func(t *testing.T) {
			reply, err := start(t, testkit.NewModelServer(t, inTurn(c.answer))).Complete(t.Context(), model.Retrieval, hello)
			testkit.Must(t, err)
			if diff := cmp.Diff(c.calls, callsOf(reply.Message)); diff != "" || reply.Message.Text != c.text {
				t.Errorf("the text is %q\n%s", reply.Message.Text, diff)
			}
			if calls := reply.Message.Calls; len(calls) > 1 && (calls[0].ID == calls[1].ID || calls[0].ID == "") {
				t.Errorf("the ids are %q and %q", calls[0].ID, calls[1].ID)
			}
			if reply.Usage.Estimated != (c.Events != nil) || reply.Usage.Input == 0 || reply.Usage.Output == 0 {
				t.Errorf("it used %+v", reply.Usage)
			}
		})
	}
}

func TestGeminisSignatureComesBackOverTheCompatibleProtocol(t *testing.T) {
	const extra = `"extra_content":{"google":{"thought_signature":"abc"}}`
	server := testkit.NewModelServer(t, inTurn(deltas(`{"tool_calls":[{"id":"a",`+extra+`,"function":{"name":"lookup","arguments":"{}"}}]}`)))
	session, r := start(t, server), hello
	reply, err := session.Complete(t.Context(), model.Retrieval, r)
	testkit.Must(t, err)
	r.Messages = append(r.Messages, reply.Message)
	again, err := session.Complete(t.Context(), model.Retrieval, r)
	testkit.Must(t, err)
	if body := server.Requests()[1].Body; !strings.Contains(body, extra) || again.Message.Calls[0].ID == "a" {
		t.Error(body, again.Message.Calls)
	}
}

func TestSchemasAreMadePortable(t *testing.T) {
	var schema jsonschema.Schema
	testkit.Must(t, json.Unmarshal([]byte(`{
		"$schema": "https://json-schema.org/draft/2020-12/schema", "type": "object", "additionalProperties": false, "required": ["ids", "gone"],
		"$defs": {"level": {"enum": ["low", "high"]}, "node": {"properties": {"a": {"$ref": "#/$defs/node"}, "b": {"$ref": "#/$defs/node"}}}},
		"properties": {
			"ids": {"type": ["null", "array"], "items": {"type": "string", "format": "uuid"}, "maxItems": 5},
			"level": {"description": "How bad.", "anyOf": [{"type": "null"}, {"$ref": "#/$defs/level"}]},
			"top": {"type": "integer", "description": "How many.", "minimum": 1, "maximum": 50, "default": 10},
			"tree": {"$ref": "#/$defs/node"}, "version": {"type": "integer", "enum": [3, 4]}}}`), &schema))
	inEachProtocol(t, []answer{{Text: "Yes."}}, func(t *testing.T, server *testkit.ModelServer) {
		r := hello
		r.Tools = []model.Tool{{Name: "rich", Schema: &schema}, {Name: "bare"}}
		session := start(t, server)
		_, err := session.Complete(t.Context(), model.Retrieval, r)
		testkit.Must(t, err)
		body := server.Requests()[0].Body
		for _, want := range []string{
			`"ids":{"description":"(at most 5 items)","items":{"type":"string"},"type":"array"}`, `"required":["ids"]`,
			`"level":{"description":"How bad.","enum":["low","high"],"type":"string"}`, `How many. (at least 1, at most 50, default 10)`,
			`"version":{"description":"(one of [3 4])","type":"integer"}`, `{"properties":{},"type":"object"}`,
		} {
			if !strings.Contains(body, want) {
				t.Errorf("%s is not in %s", want, body)
			}
		}
		r.Tools[0].Name = "with.dot"
		if _, err := session.Complete(t.Context(), model.Retrieval, r); err == nil || server.Requests() != nil {
			t.Error("a name that Anthropic refuses gave", err)
		}
	})
}
