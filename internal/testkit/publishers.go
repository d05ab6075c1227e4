package testkit

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"
)

// Publishers stands in for every publisher, as a feed gateway on loopback.
// An address is a host and a path, such as "example.org/feed.json".
type Publishers struct {
	URL string

	mu       sync.Mutex
	handlers map[string]http.HandlerFunc
	requests []string
}

// NewPublishers starts a server that answers 404 until it is given files.
func NewPublishers(t *testing.T) *Publishers {
	t.Helper()
	p := &Publishers{handlers: map[string]http.HandlerFunc{}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		p.mu.Lock()
		handler := p.handlers[r.URL.Path[1:]]
		p.requests = append(p.requests, r.URL.RequestURI()[1:])
		p.mu.Unlock()
		if handler == nil {
			handler = http.NotFound
		}
		handler(w, r)
	}))
	t.Cleanup(server.Close)
	p.URL = server.URL
	return p
}

// Setting points an Assay at the server.
func (p *Publishers) Setting() string { return "feed_gateway=" + p.URL }

// Handle answers an address with a function.
func (p *Publishers) Handle(address string, handler http.HandlerFunc) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.handlers[address] = handler
}

// Serve publishes files, with ETags.
func (p *Publishers) Serve(files Files) {
	for address, content := range files {
		p.Handle(address, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("ETag", fmt.Sprintf(`"%x"`, sha256.Sum256([]byte(content))))
			http.ServeContent(w, r, "", time.Time{}, strings.NewReader(content))
		})
	}
}

// Requests returns the addresses asked for since the last call, with their queries.
func (p *Publishers) Requests() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	requests := p.requests
	p.requests = nil
	return requests
}
