package mcp_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rogpeppe/go-internal/testscript"

	"assay.example/assay/internal/access"
	"assay.example/assay/internal/app"
	"assay.example/assay/internal/cli"
	"assay.example/assay/internal/server/mcp"
	"assay.example/assay/internal/testkit"
)

// TestMain puts the command on the PATH, for the clients that start it.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"assay": func() {
		os.Exit(cli.Run(context.Background(), os.Args[1:], cli.Process{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Getenv: os.Getenv}))
	}})
}

// environmentOf is that of a process that uses the same home, and no setting of whoever runs the tests.
func environmentOf(a *app.App, more ...string) []string {
	return append([]string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + a.Config.Home, "ASSAY_HOME=" + a.Config.Home,
		"ASSAY_OFFLINE=1", "ASSAY_MAX_AGE=off", "ASSAY_EMBEDDING_MODEL=off", "PYTHONDONTWRITEBYTECODE=1",
	}, more...)
}

const newest, lastWithHandshake = "2026-07-28", "2025-11-25"

type bearer string

func (b bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+string(b))
	return http.DefaultTransport.RoundTrip(r)
}

type client struct {
	*sdk.ClientSession
	t *testing.T
}

func connect(t *testing.T, transport sdk.Transport, revision string) client {
	t.Helper()
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test", Version: "1"}, nil).Connect(t.Context(), transport, &sdk.ClientSessionOptions{ProtocolVersion: revision})
	testkit.Must(t, err)
	t.Cleanup(func() { _ = session.Close() })
	return client{session, t}
}

func overHTTP(s *testkit.Served, role access.Role, path string) sdk.Transport {
	return &sdk.StreamableClientTransport{Endpoint: s.URL + path, HTTPClient: &http.Client{Transport: bearer(s.Tokens[role])}}
}

func dial(t *testing.T, s *testkit.Served, role access.Role, path string) client {
	t.Helper()
	return connect(t, overHTTP(s, role, path), newest)
}

func overStdio(t *testing.T, a *app.App) sdk.Transport {
	t.Helper()
	requests, toServer := io.Pipe()
	answers, toClient := io.Pipe()
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_ = mcp.Stdio(a.As(t.Context(), access.Caller{Name: "bot", Role: access.Agent}), a, []string{mcp.Default}, requests, toClient) // it ends with the test
		_ = toClient.Close()
	}()
	t.Cleanup(func() { <-ended })
	return &sdk.IOTransport{Reader: answers, Writer: toServer}
}

// call returns a result with its one text.
func (c client) call(name, arguments string) (*sdk.CallToolResult, string) {
	c.t.Helper()
	result, err := c.CallTool(c.t.Context(), &sdk.CallToolParams{Name: name, Arguments: json.RawMessage(arguments)})
	testkit.Must(c.t, err)
	text, ok := result.Content[0].(*sdk.TextContent)
	if !ok || len(result.Content) != 1 {
		c.t.Fatalf("%s: the content is %v", name, result.Content)
	}
	return result, text.Text
}

func (c client) must(name, arguments string) *sdk.CallToolResult {
	c.t.Helper()
	result, text := c.call(name, arguments)
	if result.IsError {
		c.t.Fatal(text)
	}
	return result
}

func (c client) tools() map[string]*sdk.Tool {
	c.t.Helper()
	tools := map[string]*sdk.Tool{}
	for tool, err := range c.Tools(c.t.Context(), nil) {
		testkit.Must(c.t, err)
		tools[tool.Name] = tool
	}
	return tools
}

// post sends a body as it is.
func post(s *testkit.Served, role access.Role, path, body string, headers ...string) (int, string) {
	return s.Do(role, "POST "+path, body, append(headers, "Content-Type: application/json", "Accept: application/json, text/event-stream")...)
}

var fence = regexp.MustCompile(`(?s)(?:^|\n)BEGIN (DATA-\w{12})\n(.*)\nEND (DATA-\w{12})$`)

// unfenced returns the marker of a text that ends in a fence, and what that holds.
func unfenced(t *testing.T, text string) (marker, inside string) {
	t.Helper()
	parts := fence.FindStringSubmatch(text)
	if parts == nil || parts[1] != parts[3] || strings.Count(text, parts[1]) != 2 {
		t.Fatalf("this is not fenced: %s", text)
	}
	return parts[1], parts[2]
}

func expect(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in: %.2000s", part, text)
		}
	}
}

func expectRefusal(t *testing.T, err error, code int64, part string) {
	t.Helper()
	if refusal, ok := errors.AsType[*jsonrpc.Error](err); !ok || refusal.Code != code || !strings.Contains(refusal.Message, part) {
		t.Errorf("got %v, want the code %d and %q", err, code, part)
	}
}

// asJSON uses the encoder that knows the SDK's numbers.
func asJSON(value any) string {
	encoded, _ := json.Marshal(value) // it was decoded from JSON, or is text
	return string(encoded)
}
