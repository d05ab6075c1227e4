package model

import (
	"encoding/json"
	"net/url"
	"strings"
	"testing"

	"assay.example/assay/internal/config"
)

var offered = []Tool{{Name: "f"}}

func checkMessage(t *testing.T, m Message) {
	t.Helper()
	if at, marker := firstOf(m.Text, append([]string{thinkOpen, thinkClose}, callOpeners...)); at >= 0 {
		t.Errorf("%s is left in %q", marker, m.Text)
	}
	seen := map[string]bool{"": true}
	for _, call := range m.Calls {
		if seen[call.ID] || !json.Valid(call.Arguments) || call.Arguments[0] != '{' || call.Problem == "" && call.Name != "f" {
			t.Errorf("the call is %+v", call)
		}
		seen[call.ID] = true
	}
}

// Whatever a server sends, a turn that is accepted is clean and can be sent back.
func FuzzReplies(f *testing.F) {
	f.Add(`data: {"choices":[{"delta":{"reasoning_content":"r","tool_calls":[{"id":"a","extra_content":{},"function":{"name":"f","arguments":"{}"}}]}}]}`)
	f.Add(`{"type":"message","content":[{"type":"thinking","signature":"s"},{"type":"tool_use","name":"f","input":{"a":1}}]}`)
	f.Add(`data: {"candidates":[{"content":{"parts":[{"text":"t"},{"functionCall":{"name":"f"}}]},"finishReason":"MALFORMED_FUNCTION_CALL"}]}`)
	f.Add(`{"error":{"message":["a"],"error":{}}}`)
	f.Fuzz(func(t *testing.T, stream string) {
		explain(stream)
		for name, p := range protocols {
			d := &draft{sent: true}
			_ = eachEvent(strings.NewReader(stream), p.reader(d))
			if used := d.used(Request{}); used.Input < used.Cached || used.Output < 0 || used.Cached < 0 {
				t.Errorf("it used %+v", used)
			}
			if m, err := d.message("m", Request{Tools: offered}); err == nil {
				checkMessage(t, m)
				_, body := p.request(&server{Model: config.Model{Name: "m", URL: &url.URL{}}}, Request{Messages: wellFormed([]Message{m})})
				if _, err := json.Marshal(body); err != nil {
					t.Error(name, err)
				}
			}
		}
	})
}

// No thinking and no call is left in a text.
func FuzzText(f *testing.F) {
	f.Add(`a<think>b<tool_call></think>c<t[<tool_call><function=f><parameter=p>1</parameter></function>`)
	f.Add(`[TOOL_CALLS][{"name":"f","arguments":"{}"}]`)
	f.Fuzz(func(t *testing.T, text string) {
		d := &draft{}
		d.addText(text)
		m, _ := d.message("m", Request{Tools: offered})
		checkMessage(t, m)
		if least, most := leastTokens(text), EstimateText(text); least > most {
			t.Errorf("it has at least %d tokens, and at most %d", least, most)
		}
	})
}
