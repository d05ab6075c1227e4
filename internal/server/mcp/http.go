package mcp

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"io"
	"log/slog"
	"net/http"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"assay.example/assay/internal/access"
	"assay.example/assay/internal/app"
	"assay.example/assay/internal/server/problem"
	"assay.example/assay/internal/tool"
)

const sessionHeader = "Mcp-Session-Id"

// Mount serves the default set at /mcp, and each set at /mcp/NAME.
func Mount(mux *http.ServeMux, a *app.App) {
	sets := setsOf(a)
	endpoints := map[string]func() (*endpoint, error){}
	for name, tools := range sets {
		endpoints[name] = sync.OnceValues(func() (*endpoint, error) { return newEndpoint(a, tools) })
	}
	serve := func(w http.ResponseWriter, r *http.Request) {
		name := cmp.Or(r.PathValue("set"), Default)
		if endpoints[name] == nil {
			problem.Of(r.Context(), a.Log, errNoSet(name, sets)).Write(w)
		} else if e, err := endpoints[name](); err != nil {
			problem.Of(r.Context(), a.Log, err).Write(w)
		} else {
			e.ServeHTTP(w, r)
		}
	}
	for _, pattern := range []string{"/mcp", "/mcp/{$}", "/mcp/{set}"} {
		mux.HandleFunc(pattern, serve)
	}
}

// endpoint serves one set. It keeps no sessions, so a restart loses nothing, and each request is judged by its own token.
type endpoint struct {
	// Only progress needs a stream. A plain answer is quicker, and clients limit the size of an event.
	plain, streaming http.Handler
	running          running
	log              *slog.Logger
}

func newEndpoint(a *app.App, tools tool.Catalogue) (*endpoint, error) {
	server, err := newServer(a, tools)
	handler := func(plain bool) http.Handler {
		return sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, &sdk.StreamableHTTPOptions{
			Stateless: true, JSONResponse: plain,
			// The guard limits the body, and has checked Host against the names that a reverse proxy may use.
			DisableLocalhostProtection: true, MaxRequestBodyBytes: -1,
		})
	}
	return &endpoint{plain: handler(true), streaming: handler(false), log: a.Log}, err
}

func (e *endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodPost {
		e.plain.ServeHTTP(w, r) // which refuses it
		return
	}
	body, err := io.ReadAll(r.Body)
	if err != nil {
		problem.Of(r.Context(), e.log, err).Write(w)
		return
	}
	m, refusal := peek(body)
	if refusal != nil {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(http.StatusBadRequest)
		_, _ = w.Write(refusalOf(refusal))
		return
	}
	ctx := r.Context()
	switch key := (callKey{access.CallerOf(ctx).Name, r.Header.Get(sessionHeader), m.call}); {
	case m.method == "initialize":
		// Nothing is kept under it. The client sends it back, which shows whose call a cancellation means.
		w.Header().Set(sessionHeader, rand.Text())
	case key.session == "":
	case m.cancels.IsValid():
		key.id = m.cancels
		e.running.cancel(key)
	case m.call.IsValid():
		var done func()
		ctx, done = e.running.begin(ctx, key)
		defer done()
	}
	r = r.WithContext(wantedUntilDone(ctx))
	if r.Body = io.NopCloser(bytes.NewReader(body)); m.wantsProgress {
		e.streaming.ServeHTTP(w, r)
	} else {
		e.plain.ServeHTTP(w, r)
	}
}
