package mcp

import (
	"context"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

type carrierKey struct{}

// wantedUntilDone marks a context so that its end reaches the tools. The SDK passes on a context's values, and hides its end.
func wantedUntilDone(ctx context.Context) context.Context {
	return context.WithValue(ctx, carrierKey{}, ctx)
}

// whileWanted returns a context that also ends with the one that [wantedUntilDone] marked.
func whileWanted(ctx context.Context) (_ context.Context, done func()) {
	carrier, ok := ctx.Value(carrierKey{}).(context.Context)
	if !ok {
		return ctx, func() {}
	}
	ctx, cancel := context.WithCancel(ctx)
	stop := context.AfterFunc(carrier, cancel)
	return ctx, func() { stop(); cancel() }
}

// callKey names a call over HTTP. Clients all count their ids from 0, so it takes the session to tell
// two with one token apart. The caller is in it so that nobody can cancel another's call.
type callKey struct {
	caller, session string
	id              jsonrpc.ID
}

// running has the calls that a later request may cancel, which is how clients do it before revision 2026-07-28.
type running struct{ calls sync.Map }

func (r *running) begin(ctx context.Context, key callKey) (_ context.Context, done func()) {
	ctx, cancel := context.WithCancel(ctx)
	r.calls.Store(key, &cancel)
	return ctx, func() { r.calls.CompareAndDelete(key, &cancel); cancel() }
}

func (r *running) cancel(key callKey) {
	found, _ := r.calls.Load(key)
	if cancel, ok := found.(*context.CancelFunc); ok {
		(*cancel)()
	}
}
