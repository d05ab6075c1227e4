package mcp_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"assay.example/assay/internal/access"
	"assay.example/assay/internal/testkit"
)

func TestTemplatesArePromptsTheUsersOwnToo(t *testing.T) {
	a := testkit.NewApp(t)
	s := testkit.Serve(t, a)
	c := dial(t, s, access.Reader, "/mcp")
	get := func(c client, name, question string) (string, error) {
		result, err := c.GetPrompt(t.Context(), &sdk.GetPromptParams{Name: name, Arguments: map[string]string{"question": question}})
		return asJSON(result), err
	}
	write := func(content string) {
		testkit.Must(t, os.MkdirAll(a.Config.TemplatesDir(), 0o700))
		testkit.Must(t, os.WriteFile(filepath.Join(a.Config.TemplatesDir(), "board.md"), []byte(content), 0o600))
	}
	text, err := get(c, "ioc_report", "Is bad.example bad?")
	testkit.Must(t, err)
	expect(t, text, "Give each value's verdict", "Is bad.example bad?", "`ask`")
	if text, _ := get(dial(t, s, access.Reader, "/mcp/graph"), "general", "Why?"); strings.Contains(text, "`ask`") || !strings.Contains(text, "Why?") {
		t.Errorf("where there is no ask: %s", text)
	}
	_, err = get(c, "board", "How are we?")
	expectRefusal(t, err, jsonrpc.CodeInvalidParams, "no prompt")
	_, err = get(c, "general", " ")
	expectRefusal(t, err, jsonrpc.CodeInvalidParams, "question")

	write("---\nabout: a note for the board\n---\nWrite three plain sentences.")
	list, err := c.ListPrompts(t.Context(), nil)
	testkit.Must(t, err)
	expect(t, asJSON(list), `"board"`, "a note for the board", `"threat_actor_profile"`, `"required":true`)
	text, err = get(c, "board", "How are we?")
	testkit.Must(t, err)
	expect(t, text, "Write three plain sentences.")

	write("")
	_, err = c.ListPrompts(t.Context(), nil)
	if expectRefusal(t, err, jsonrpc.CodeInternalError, "templates"); strings.Contains(fmt.Sprint(err), a.Config.Home) {
		t.Error(err)
	}
	c.must("case_list", `{}`)
}

func TestReportsAreResources(t *testing.T) {
	s := testkit.Serve(t, testkit.NewApp(t))
	analyst, c := dial(t, s, access.Analyst, "/mcp/cases"), dial(t, s, access.Reader, "/mcp")
	const many = 103
	for i := range many {
		analyst.must("case_new", fmt.Sprintf(`{"case": "c-%d", "title": "A stranger's subject"}`, i))
	}
	analyst.must("case_close", `{"case": "c-100", "reason": "nothing"}`)
	read := func(uri string) (string, error) {
		result, err := c.ReadResource(t.Context(), &sdk.ReadResourceParams{URI: uri})
		if err != nil {
			return "", err
		}
		_, inside := unfenced(t, result.Contents[0].Text)
		return inside, nil
	}
	before, err := read("assay://cases/c-7/report")
	testkit.Must(t, err)
	analyst.must("case_record", `{"case": "c-7", "operations": [{"op": "finding", "rule_id": "seen", "name": "It ran", "verdict": "MALICIOUS"}]}`)
	after, err := read("assay://cases/c-7/report")
	testkit.Must(t, err)
	expect(t, before, "Case c-7, open", "A stranger's subject", "verdict INFO")
	expect(t, after, "verdict MALICIOUS", "It ran")

	analyst.must("case_add", `{"case": "c-8", "file": {"text": "It called bad[.]example"}}`)
	withoutFeeds, err := read("assay://cases/c-8/report")
	testkit.Must(t, err)
	expect(t, withoutFeeds, "not checked:\n- ")

	var uris []string
	for resource, err := range c.Resources(t.Context(), nil) {
		if testkit.Must(t, err); strings.Contains(asJSON(resource), "stranger") {
			t.Fatalf("a title is listed with no fence: %s", asJSON(resource))
		}
		uris = append(uris, resource.URI)
	}
	if len(uris) != many-1 || uris[0] != "assay://cases/c-7/report" || slices.Contains(uris, "assay://cases/c-100/report") {
		t.Errorf("the list is %v", uris)
	}
	templates, err := c.ListResourceTemplates(t.Context(), nil)
	testkit.Must(t, err)
	completed, err := c.Complete(t.Context(), &sdk.CompleteParams{
		Ref: &sdk.CompleteReference{Type: "ref/resource", URI: templates.ResourceTemplates[0].URITemplate}, Argument: sdk.CompleteParamsArgument{Name: "case", Value: "C-10"},
	})
	if testkit.Must(t, err); fmt.Sprint(slices.Sorted(slices.Values(completed.Completion.Values))) != "[c-10 c-100 c-101 c-102]" {
		t.Error(completed.Completion)
	}
	for _, uri := range []string{"assay://cases/none/report", "assay://cases//report", "assay://cases/c-7", "assay://cases/%ff/report"} {
		_, err = read(uri)
		expectRefusal(t, err, jsonrpc.CodeInvalidParams, "not found")
	}
	_, err = c.ListResources(t.Context(), &sdk.ListResourcesParams{Cursor: "x"})
	expectRefusal(t, err, jsonrpc.CodeInvalidParams, "cursor")

	c = dial(t, s, access.Reader, "/mcp/graph")
	if _, err = read("assay://cases/c-7/report"); err == nil || c.InitializeResult().Capabilities.Resources != nil {
		t.Error("a toolset without cases has their reports")
	}
}
