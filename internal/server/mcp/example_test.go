package mcp_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"assay.example/assay/internal/access"
	"assay.example/assay/internal/testkit"
)

type shownMessage struct {
	Role    string
	Content any
}

func (m shownMessage) String() string { return fmt.Sprint(m.Content) }

// scriptedModel speaks OpenAI's protocol. It makes one call of a script at each turn, and then ends.
func scriptedModel(t *testing.T, script [][2]string) (url string, shown func() [][]shownMessage) {
	t.Helper()
	var mu sync.Mutex
	var turns [][]shownMessage
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		var request struct{ Messages []shownMessage }
		if err := json.Unmarshal(body, &request); err != nil {
			t.Error(err)
		}
		mu.Lock()
		defer mu.Unlock()
		message := `"content": "The link is hostile."`
		if n := len(turns); n < len(script) {
			expect(t, string(body), `"name":"`+script[n][0]+`","description"`)
			message = fmt.Sprintf(`"tool_calls": [{"id": "call%d", "type": "function", "function": {"name": %q, "arguments": %s}}]`, n, script[n][0], asJSON(script[n][1]))
		}
		turns = append(turns, request.Messages)
		w.Header().Set("Content-Type", "application/json")
		_, _ = fmt.Fprintf(w, `{"choices": [{"index": 0, "message": {"role": "assistant", %s}}]}`, message)
	}))
	t.Cleanup(server.Close)
	return server.URL, func() [][]shownMessage {
		mu.Lock()
		defer mu.Unlock()
		return turns
	}
}

var investigationScript = [][2]string{
	{"ioc_lookup", `{"values": ["tidewater-pay[.]example"]}`},
	{"case_record", `{"case": "phish", "operations": [{"op": "finding", "rule_id": "hostile-link", "verdict": "BAD"}, {"op": "observable", "type": "domain"}]}`},
	{"case_record", `{"case": "phish", "operations": [
		{"op": "observable", "ref": "site", "type": "domain", "value": "tidewater-pay.example"},
		{"op": "threat_intel", "observable": "$site", "source": "ioc_lookup", "verdict": "MALICIOUS"},
		{"op": "finding", "ref": "link", "rule_id": "hostile-link", "name": "The link leads to a listed site"},
		{"op": "link_observable", "finding": "$link", "observable": "$site"}]}`},
	{"case_record", `{"case": "phish", "operations": [{"op": "conclusion", "rule_id": "all-clear", "verdict": "SAFE"}]}`},
}

func TestTheLangChainExample(t *testing.T) {
	for transport, author := range map[string]string{"stdio": "langchain", "http": "agent"} {
		t.Run(transport, func(t *testing.T) {
			t.Parallel()
			python := testkit.Python(t, "../../../examples/langchain/investigate.py", "--model", "openai:scripted", "phish", "Is tidewater-pay[.]example a threat?")
			a := testkit.AddSampleAssets(t, testkit.WithSample(t))
			model, shown := scriptedModel(t, investigationScript)
			if python.Env = environmentOf(a, "OPENAI_BASE_URL="+model, "OPENAI_API_KEY=none"); transport == "http" {
				s := testkit.Serve(t, a)
				python.Args, python.Env = append(python.Args, "--url", s.URL+"/mcp"), append(python.Env, "ASSAY_TOKEN="+s.Tokens[access.Agent])
			}
			expect(t, string(outputOf(t, python)), "The link is hostile.", "phish is MALICIOUS")
			expectShown(t, shown())

			stored, err := a.Env.Case(t.Context(), "phish")
			testkit.Must(t, err)
			summary := stored.Facts.Report().Summary(10)
			if summary.Verdict != "MALICIOUS" || len(summary.Findings) != 1 || len(summary.Pending) != 1 {
				t.Fatalf("the stored case is:\n%s", summary)
			}
			if by := summary.Findings[0].Fact().Author; by.Name != author || by.Kind != "agent" {
				t.Errorf("the finding is signed by %+v", by)
			}
		})
	}
}

func expectShown(t *testing.T, turns [][]shownMessage) {
	t.Helper()
	// For each turn: what the last tool gave, and what the report then said.
	wants := [][2]string{
		{"a threat?", "verdict INFO"},
		{`"verdict":"malicious"`, "verdict INFO"},
		{`"index":1`, "verdict INFO"},
		{`"verdict":"MALICIOUS"`, "The link leads to a listed site"},
		{`"pending"`, "pending:\n"},
	}
	if len(turns) != len(wants) {
		t.Fatalf("the model was called %d times", len(turns))
	}
	for i, messages := range turns {
		expect(t, messages[0].String(), "BEGIN DATA-code", "case phish")
		expect(t, messages[len(messages)-2].String(), wants[i][0])
		_, report := unfenced(t, messages[len(messages)-1].String())
		expect(t, report, "Case phish", wants[i][1])
		if n := strings.Count(fmt.Sprint(messages), "The case as it is now"); n != 1 {
			t.Errorf("turn %d has %d reports", i, n)
		}
	}
}
