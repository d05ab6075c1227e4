package a2a_test

import (
	"bytes"
	"io"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"assay.example/assay/internal/access"
	"assay.example/assay/internal/testkit"
	"assay.example/assay/internal/tool"
)

func runClient(t *testing.T, python *exec.Cmd) {
	t.Helper()
	d, _ := openWithModel(t)
	expected, err := tool.Encode(testkit.Call[any](t, d.app, "get_affected_assets", `{"name": "CVE-2021-44228"}`))
	testkit.Must(t, err)
	python.Args = append(python.Args, d.URL, d.Tokens[access.Analyst], string(expected))
	if output, err := python.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}

func fromEnvironment(t *testing.T, variable string) string {
	t.Helper()
	value := os.Getenv(variable)
	if value == "" {
		t.Skip(variable + " is not set")
	}
	return value
}

func TestThePythonClient(t *testing.T) {
	t.Parallel()
	runClient(t, testkit.Python(t, "testdata/client.py"))
}

func TestThePythonClientOfTheOlderVersion(t *testing.T) {
	t.Parallel()
	runClient(t, exec.CommandContext(t.Context(), fromEnvironment(t, "ASSAY_TEST_A2A_OLD_PYTHON"), "testdata/old_client.py"))
}

// withToken returns the URL of a proxy that adds a token, since the kit sends none. The kit also expects an
// agent to pause on a cue in the message's id, so for that cue the proxy asks for the question to be escalated.
func withToken(t *testing.T, d door) string {
	t.Helper()
	target, err := url.Parse(d.URL)
	testkit.Must(t, err)
	proxy := httptest.NewServer(&httputil.ReverseProxy{Transport: bearer(d.Tokens[access.Agent]), Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(target)
		body, _ := io.ReadAll(r.In.Body)
		if bytes.Contains(body, []byte("tck-input-required")) {
			body = regexp.MustCompile(`"parts": ?\[`).ReplaceAll(body, []byte(`$0{"data": {"escalate": true}}, `))
		}
		r.Out.Host, r.Out.Body, r.Out.ContentLength = r.In.Host, io.NopCloser(bytes.NewReader(body)), int64(len(body))
	}})
	t.Cleanup(proxy.Close)
	return proxy.URL
}

// knownFailures are the kit's required tests that do not apply to Assay.
var knownFailures = []string{
	// These want the fixed replies of the kit's own sample agent.
	"test_task_has_text_artifact", "test_task_has_file_artifact", "test_task_has_file_url_artifact", "test_task_has_data_artifact", "test_returns_message_with_text_part",
	// It reads the keys of a tool's result, inside a data part, as the protocol's.
	"test_no_snake_case_keys",
	// It asks for the card with no version, and then allows none of the fields that 0.3 needs.
	"test_agent_card_validates_against_schema",
	// It counts the error that the requirement demands as a failure.
	"CORE-SEND-003",
}

func TestTheCompatibilityKit(t *testing.T) {
	kit := fromEnvironment(t, "ASSAY_TEST_A2A_KIT")
	command := exec.CommandContext(t.Context(), ".venv/bin/python", "-m", "pytest", "tests/compatibility", "-q", "-rA", "--tb=line", "-m", "must",
		"--transport", "jsonrpc,http_json", "--sut-host", withToken(t, open(t)))
	command.Dir = kit
	output, err := command.CombinedOutput()
	passed, failed := 0, 0
	for _, result := range regexp.MustCompile(`(?m)^(PASSED|FAILED|ERROR) tests/\S+`).FindAllStringSubmatch(string(output), -1) {
		if result[1] == "PASSED" {
			passed++
		} else if failed++; !slices.ContainsFunc(knownFailures, func(name string) bool { return strings.Contains(result[0], name) }) {
			t.Error(result[0])
		}
	}
	if t.Logf("%d passed, and %d failed", passed, failed); passed < 120 || t.Failed() {
		t.Errorf("%v\n%s", err, output)
	}
}
