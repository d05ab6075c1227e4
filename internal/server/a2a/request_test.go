package a2a

import (
	"encoding/json"
	"errors"
	"testing"

	"github.com/a2aproject/a2a-go/v2/a2a"

	"assay.example/assay/internal/fault"
)

// A message is either refused as the caller's fault, or gives arguments that a tool can be handed.
func FuzzReadRequest(f *testing.F) {
	for _, parts := range []string{
		`[{"data": {"skill": "list_assets", "arguments": {"limit": 1e3}}}]`, `[{"text": " {\"skill\": 1}"}, {"text": "\ud800"}]`,
		`[{"url": "file:///x"}]`, `[null]`, `[{"text": "Who?", "mediaType": "text/plain; charset=utf-8"}, {"data": {"as_agent": true}}]`,
	} {
		f.Add(parts)
	}
	f.Fuzz(func(t *testing.T, parts string) {
		var m a2a.Message
		if json.Unmarshal([]byte(parts), &m.Parts) != nil {
			return
		}
		r, err := readRequest(&m)
		if err != nil && !fault.IsInvalid(err) && !errors.Is(err, a2a.ErrUnsupportedContentType) {
			t.Fatal(err)
		}
		if arguments, err := r.encode(); err != nil || !json.Valid(arguments) || arguments[0] != '{' {
			t.Fatalf("%s, %v", arguments, err)
		}
	})
}
