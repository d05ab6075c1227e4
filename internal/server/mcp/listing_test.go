package mcp_test

import (
	"encoding/json"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"assay.example/assay/internal/access"
	"assay.example/assay/internal/testkit"
)

const listTools = `{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}`

// Clients refuse a whole list for one schema that their model's provider would.
func TestEveryListedSchemaIsOneThatClientsTake(t *testing.T) {
	a := testkit.NewApp(t)
	_, body := post(testkit.Serve(t, a), access.Admin, "/mcp/all", listTools)
	var answer struct {
		Result struct {
			Tools []struct {
				Name, Description         string
				InputSchema, OutputSchema map[string]any
			}
		}
	}
	if testkit.Must(t, json.Unmarshal([]byte(body), &answer)); len(answer.Result.Tools) != len(a.Catalogue()) {
		t.Fatalf("%d of %d tools are listed", len(answer.Result.Tools), len(a.Catalogue()))
	}
	// Clients put the server's name before it, within a limit of about 60.
	name := regexp.MustCompile(`^[a-z][a-z0-9_]{0,39}$`)
	for _, tool := range answer.Result.Tools {
		if !name.MatchString(tool.Name) || tool.Description == "" || len(tool.Description) > 1024 {
			t.Errorf("%s has a bad name or description", tool.Name)
		}
		if tool.InputSchema["type"] != "object" || tool.OutputSchema["type"] != "object" {
			t.Errorf("%s takes or gives something other than an object", tool.Name)
		}
		lint(t, tool.Name+" input", tool.InputSchema, true)
		lint(t, tool.Name+" output", tool.OutputSchema, false)
	}
}

func lint(t *testing.T, path string, value any, isInput bool) {
	t.Helper()
	schema, isObject := value.(map[string]any)
	kind, hasOneType := schema["type"].(string)
	switch {
	case !isObject:
		t.Errorf("%s: the schema is %v, and no object", path, value)
	case !hasOneType && (isInput || schema["type"] != nil):
		t.Errorf("%s: the type is %v", path, schema["type"])
	case kind == "array":
		lint(t, path+"[]", schema["items"], isInput)
	}
	for _, keyword := range []string{"oneOf", "anyOf", "allOf", "not", "$ref", "$defs", "$schema", "const"} {
		if schema[keyword] != nil {
			t.Errorf("%s has %s", path, keyword)
		}
	}
	if choices, _ := schema["enum"].([]any); isInput && choices != nil && (kind != "string" || slices.Contains(choices, "")) {
		t.Errorf("%s has the choices %q", path, choices)
	}
	properties, _ := schema["properties"].(map[string]any)
	for name, property := range properties {
		lint(t, path+"."+name, property, isInput)
	}
	if values, ok := schema["additionalProperties"].(map[string]any); ok {
		lint(t, path+".*", values, isInput)
	}
}

func TestTheDefaultSetIsSmallAndHasOnlyProvidersThatAreOn(t *testing.T) {
	s := testkit.Serve(t, testkit.NewApp(t))
	want := strings.Fields(`ask attribute_activity case_explain case_list case_new case_record case_report cve_lookup cve_semantic_search
		extract_observables get_affected_assets get_attack_paths graph_query ioc_lookup kev_check keyword_search triage`)
	if diff := cmp.Diff(want, slices.Sorted(maps.Keys(dial(t, s, access.Admin, "/mcp").tools()))); diff != "" {
		t.Error(diff)
	}
	if _, body := post(s, access.Admin, "/mcp", listTools); len(body) > 90_000 {
		t.Errorf("the list has %d bytes", len(body))
	}
	withKey := testkit.NewApp(t, "virustotal_key=k", testkit.NewPublishers(t).Setting())
	if tools := dial(t, testkit.Serve(t, withKey), access.Reader, "/mcp").tools(); tools["enrich_all"] == nil || tools["web_search"] != nil {
		t.Errorf("with one provider's key, the tools are %v", slices.Sorted(maps.Keys(tools)))
	}
}

func TestEachToolsetListsWhatTheCallersRoleMayCall(t *testing.T) {
	a := testkit.NewApp(t)
	s, toolsets := testkit.Serve(t, a), map[string]bool{"all": true}
	for _, tool := range a.Catalogue() {
		toolsets[tool.Toolset] = true
	}
	for toolset := range toolsets {
		for _, role := range access.Roles {
			listed := dial(t, s, role, "/mcp/"+toolset).tools()
			for _, tool := range a.Catalogue() {
				if want := (toolset == "all" || toolset == tool.Toolset) && role.Has(tool.Needs); want != (listed[tool.Name] != nil) {
					t.Errorf("%s should be listed to %s at /mcp/%s: %t", tool.Name, role, toolset, want)
				}
			}
		}
	}
	if status, body := post(s, access.Reader, "/mcp/graphs", listTools); status != http.StatusNotFound || !strings.Contains(body, "graph, ") {
		t.Error(status, body)
	}
	if status, _ := post(s, "", "/mcp", listTools); status != http.StatusUnauthorized {
		t.Error("with no token, the status is", status)
	}
	_, err := dial(t, s, access.Admin, "/mcp/graph").CallTool(t.Context(), &sdk.CallToolParams{Name: "kev_check"})
	expectRefusal(t, err, jsonrpc.CodeInvalidParams, "/mcp/vulnerabilities")
}

func TestAnnotationsSayWhatToolsDo(t *testing.T) {
	tools := dial(t, testkit.Serve(t, testkit.NewApp(t)), access.Admin, "/mcp/all").tools()
	for name, want := range map[string]string{
		"kev_check": "reads idempotent", "triage": "reads idempotent open", "enrich_all": "reads idempotent open",
		"case_record": "", "create_indicator": "", "case_new": "idempotent open", "undo_graph_edit": "destroys idempotent",
		"case_assign": "destroys", "case_merge": "destroys",
	} {
		var got []string
		a := tools[name].Annotations
		for i, is := range []bool{a.ReadOnlyHint, *a.DestructiveHint, a.IdempotentHint, *a.OpenWorldHint} {
			if is {
				got = append(got, []string{"reads", "destroys", "idempotent", "open"}[i])
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: %q, want %q", name, got, want)
		}
	}
}
