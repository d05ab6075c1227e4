package mcp_test

import (
	"encoding/json"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"assay.example/assay/internal/access"
	"assay.example/assay/internal/testkit"
)

func TestTheOfficialConformanceSuite(t *testing.T) {
	suite := os.Getenv("ASSAY_TEST_MCP_CONFORMANCE")
	if suite == "" {
		t.Skip("ASSAY_TEST_MCP_CONFORMANCE is not set")
	}
	s := testkit.Serve(t, testkit.WithSample(t))
	dial(t, s, access.Agent, "/mcp").must("case_new", `{"case": "c"}`)
	target, err := url.Parse(s.URL)
	testkit.Must(t, err)
	// The suite sends no token, so this adds a reader's. Host and Origin stay as the suite sent them.
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.Transport = bearer(s.Tokens[access.Reader])
	front := httptest.NewServer(proxy)
	defer front.Close()
	for _, revision := range []string{newest, lastWithHandshake} {
		t.Run(revision, func(t *testing.T) {
			output, err := exec.CommandContext(t.Context(), suite, "server", "--url", front.URL+"/mcp/all",
				"--requirements", revision, "--expected-failures", "testdata/conformance/expected-failures-"+revision+".yml").CombinedOutput()
			if err != nil || !strings.Contains(string(output), "✓ tools-list") {
				t.Errorf("%v\n%s", err, output)
			}
		})
	}
}

func outputOf(t *testing.T, command *exec.Cmd) []byte {
	t.Helper()
	var complaints strings.Builder
	command.Stderr = &complaints
	printed, err := command.Output()
	if err != nil {
		t.Fatalf("%v\n%s", err, &complaints)
	}
	return printed
}

func TestThePythonSDK(t *testing.T) {
	for mode, revision := range map[string]string{"auto": newest, "legacy": lastWithHandshake} {
		for _, transport := range []string{"stdio", "http"} {
			t.Run(revision+" over "+transport, func(t *testing.T) {
				t.Parallel()
				python, a := testkit.Python(t, "testdata/client.py", mode), testkit.WithSample(t)
				if python.Env = environmentOf(a); transport == "http" {
					s := testkit.Serve(t, a)
					python.Args, python.Env = append(python.Args, s.URL+"/mcp"), append(python.Env, "ASSAY_TOKEN="+s.Tokens[access.Agent])
				}
				var seen struct {
					Revision, Instructions, Answer, Refusal, Report, Prompt string
					Tools, Prompts, Stages                                  []string
					Triage                                                  struct{ Decision string }
					Unknown                                                 []int
				}
				testkit.Must(t, json.Unmarshal(outputOf(t, python), &seen))
				if seen.Revision != revision || seen.Triage.Decision != "act" || !slices.Contains(seen.Tools, "case_record") ||
					!slices.Contains(seen.Prompts, "summary") || !slices.Equal(seen.Unknown, []int{-32602, -32602}) {
					t.Errorf("%+v", seen)
				}
				expect(t, seen.Instructions, "BEGIN DATA-")
				expect(t, seen.Answer, "APT41", "[E1]")
				expect(t, seen.Refusal, "Nothing was recorded", `"index":0`)
				expect(t, seen.Report, "verdict MALICIOUS")
				expect(t, seen.Prompt, "What is new?")
				stages := strings.Join(seen.Stages, "\n")
				if expect(t, stages, "Started the run", "Finished the step", "Reached the verdict"); strings.Contains(stages, "APT41") {
					t.Errorf("the run's text is in its progress: %s", stages)
				}
			})
		}
	}
}
