package mcp

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"assay.example/assay/internal/app"
	"assay.example/assay/internal/tool"
)

func TestAPanicEndsOnlyItsCallAndIsNotQuoted(t *testing.T) {
	type input struct {
		Text string `json:"text"`
	}
	fragile := tool.New(tool.Spec{Name: "fragile"}, func(_ context.Context, in input) (input, error) {
		if in.Text != "" {
			panic(in.Text)
		}
		return in, nil
	})
	var logs strings.Builder
	server, err := newServer(&app.App{Log: slog.New(slog.NewTextHandler(&logs, nil))}, tool.Catalogue{fragile})
	if err != nil {
		t.Fatal(err)
	}
	near, far := sdk.NewInMemoryTransports()
	if _, err := server.Connect(t.Context(), far, nil); err != nil {
		t.Fatal(err)
	}
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), near, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	result, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: "fragile", Arguments: input{"hush"}})
	if err != nil || !result.IsError || strings.Contains(fmt.Sprint(result.Content[0], &logs), "hush") || !strings.Contains(logs.String(), "mcp_test.go") {
		t.Errorf("%v, %v; the log has: %s", result, err, &logs)
	}
	// An App with no settings makes the door itself panic.
	if _, err := session.ListPrompts(t.Context(), nil); err == nil || !strings.Contains(logs.String(), "prompts.go") {
		t.Errorf("%v; the log has: %s", err, &logs)
	}
	if result, err = session.CallTool(t.Context(), &sdk.CallToolParams{Name: "fragile", Arguments: input{}}); err != nil || result.IsError {
		t.Error(result, err)
	}
}
