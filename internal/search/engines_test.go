package search_test

import (
	"context"
	"crypto/rand"
	"database/sql"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"assay.example/assay/internal/config"
	"assay.example/assay/internal/db"
	"assay.example/assay/internal/egress"
	"assay.example/assay/internal/search"
	"assay.example/assay/internal/search/engine"
	"assay.example/assay/internal/search/engine/cluster"
	"assay.example/assay/internal/search/engine/postgres"
	"assay.example/assay/internal/testkit"
)

// site is an empty place for an index. Its engine is nil for the embedded one.
type site struct {
	t          *testing.T
	engine     engine.Engine
	owner, dir string
}

func newSite(t *testing.T, e engine.Engine) site {
	t.Helper()
	s := site{t, e, strings.ToLower(rand.Text()[:12]), t.TempDir()}
	if e != nil {
		t.Cleanup(s.dropTables)
	}
	return s
}

func (s site) tables() []string {
	names, err := s.engine.Tables(context.Background(), "assay_"+s.owner)
	testkit.Must(s.t, err)
	return names
}

func (s site) dropTables() {
	for _, name := range s.tables() {
		testkit.Must(s.t, s.engine.Drop(context.Background(), name))
	}
}

// open returns the index as a new process would see it.
func (s site) open(model config.Embedding) search.Index {
	if s.engine == nil {
		return indexIn(s.t, s.dir, model)
	}
	return s.remote(model)
}

func (s site) remote(model config.Embedding) *search.Remote {
	return &search.Remote{Engine: s.engine, Owner: func(context.Context) (string, error) { return s.owner, nil }, Local: indexIn(s.t, s.t.TempDir(), model)}
}

func clusterAt(server *url.URL) engine.Engine {
	return cluster.New(egress.New(egress.Options{Offline: true}), server, "")
}

func onClusters(t *testing.T, test func(*testing.T, *url.URL)) {
	for _, name := range []string{"OpenSearch", "Elasticsearch"} {
		t.Run(name, func(t *testing.T) { test(t, testkit.ServerURL(t, strings.ToUpper(name))) })
	}
}

func onEngines(t *testing.T, test func(*testing.T, site)) {
	t.Run("PostgreSQL", func(t *testing.T) {
		server, err := db.OpenServer("search_url", testkit.PostgresURL(t))
		testkit.Must(t, err)
		t.Cleanup(func() { testkit.Must(t, server.DB.Close()) })
		if found, _ := db.Column[string](t.Context(), server.DB, `SELECT name FROM pg_available_extensions WHERE name = 'vector'`); found == nil {
			t.Skip("the server at ASSAY_TEST_POSTGRES lacks pgvector")
		}
		test(t, newSite(t, postgres.Engine{Open: func(context.Context) (*sql.DB, error) { return server.DB, nil }}))
	})
	onClusters(t, func(t *testing.T, server *url.URL) { test(t, newSite(t, clusterAt(server))) })
}

func onEveryIndex(t *testing.T, test func(*testing.T, site)) {
	t.Run("Embedded", func(t *testing.T) { test(t, newSite(t, nil)) })
	onEngines(t, test)
}

// store holds documents that may change while an index follows them.
type store struct {
	mu        sync.Mutex
	documents map[string]search.Document
}

func (s *store) put(documents ...search.Document) *store {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.documents == nil {
		s.documents = map[string]search.Document{}
	}
	for _, d := range documents {
		d.Version = fmt.Sprint(d.Title, d.Passages, d.Date, d.Keywords, d.Citations)
		s.documents[d.ID] = d
	}
	return s
}

func (s *store) retract(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.documents, id)
}

func (s *store) ids() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Sorted(maps.Keys(s.documents))
}

func (s *store) read(_ context.Context, ids []string) (found []search.Document, _ error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, id := range ids {
		if d, ok := s.documents[id]; ok {
			found = append(found, d)
		}
	}
	return found, nil
}

// corpus has the list of this moment, and reads the documents as they are by then.
func (s *store) corpus() search.Corpus {
	listed, _ := s.read(context.Background(), s.ids())
	return search.ByListing(search.Corpus{Name: "notes", Version: fmt.Sprint(listed), Read: s.read, List: func(context.Context) ([]search.Document, error) { return listed, nil }})
}

func note(id string, passages ...string) search.Document {
	return search.Document{ID: id, Passages: passages}
}

// spy records all that an engine is given.
type spy struct {
	engine.Engine
	given strings.Builder
	put   int
}

func (s *spy) Put(ctx context.Context, t engine.Table, records []engine.Record) error {
	s.put += len(records)
	fmt.Fprint(&s.given, records)
	return s.Engine.Put(ctx, t, records)
}

func (s *spy) Census(ctx context.Context, t engine.Table, tokens []string) (*engine.Census, error) {
	fmt.Fprint(&s.given, tokens)
	return s.Engine.Census(ctx, t, tokens)
}

func (s *spy) Find(ctx context.Context, t engine.Table, p engine.Probe) ([]engine.Match, error) {
	fmt.Fprint(&s.given, p)
	return s.Engine.Find(ctx, t, p)
}
