package mcp

import (
	"encoding/json"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// What is let through must be something that the SDK reads, or it would end the session.
func FuzzPeek(f *testing.F) {
	f.Add(`{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"_meta": {"progressToken": 1}}}`)
	f.Add(`{"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": [1]}}`)
	f.Add(`{"jsonrpc": "2.0", "id": "a", "result": {}}`)
	f.Add(`null`)
	f.Fuzz(func(t *testing.T, line string) {
		m, refusal := peek([]byte(line))
		if refusal != nil {
			if !json.Valid(refusalOf(refusal)) {
				t.Errorf("the refusal is %s", refusalOf(refusal))
			}
			return
		}
		decoded, err := jsonrpc.DecodeMessage([]byte(line))
		if request, ok := decoded.(*jsonrpc.Request); err != nil || ok && (request.ID != m.call || request.Method != m.method) {
			t.Errorf("%+v is let through, and the SDK reads %+v, %v", m, decoded, err)
		}
	})
}
