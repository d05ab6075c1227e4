package a2a

import (
	"context"
	"net/http"
	"sync/atomic"
)

// busyWriter gives a refusal for overload the status 503, which the SDK has no error for.
type busyWriter struct {
	http.ResponseWriter
	busy  atomic.Bool
	begun bool
}

type busyKey struct{}

func withBusy(w http.ResponseWriter, r *http.Request) (http.ResponseWriter, *http.Request) {
	writer := &busyWriter{ResponseWriter: w}
	return writer, r.WithContext(context.WithValue(r.Context(), busyKey{}, writer))
}

func markBusy(ctx context.Context) {
	if w, ok := ctx.Value(busyKey{}).(*busyWriter); ok {
		w.busy.Store(true)
	}
}

func (w *busyWriter) WriteHeader(status int) {
	if w.begun = true; w.busy.Load() {
		w.Header().Set("Retry-After", "1")
		status = http.StatusServiceUnavailable
	}
	w.ResponseWriter.WriteHeader(status)
}

func (w *busyWriter) Write(p []byte) (int, error) {
	if !w.begun {
		w.WriteHeader(http.StatusOK)
	}
	return w.ResponseWriter.Write(p)
}

// Flush is what the SDK needs for a stream.
func (w *busyWriter) Flush() {
	_ = http.NewResponseController(w.ResponseWriter).Flush() // the next write fails too
}
