package toolset

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"sync"

	"assay.example/assay/internal/db"
	"assay.example/assay/internal/derived"
	"assay.example/assay/internal/fault"
	"assay.example/assay/internal/feed"
	"assay.example/assay/internal/intel/attack"
	"assay.example/assay/internal/intel/edits"
	"assay.example/assay/internal/intel/graph"
	"assay.example/assay/internal/intel/ingest"
	"assay.example/assay/internal/intel/misp"
	"assay.example/assay/internal/intel/reports"
	"assay.example/assay/internal/intel/source"
	"assay.example/assay/internal/intel/threat"
	"assay.example/assay/internal/inventory"
	"assay.example/assay/internal/tool"
	"assay.example/assay/internal/vuln/kev"
)

// Threats is one request's use of the joined graph.
type Threats struct {
	*threat.Graph
	env    *Env
	view   *feed.View
	reader graph.Reader
}

// threatFeeds are fetched for the joined graph. Lists of indicators join it if they are there.
var threatFeeds = []*feed.Feed{attack.Matrices, attack.KEVMappings, attack.ATLAS, misp.Galaxies}

func digest(parts ...string) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", parts)))
}

// WithThreats lets use read the joined graph, which it must not keep. The caller adds the view's coverage.
func (e *Env) WithThreats(ctx context.Context, view *feed.View, use func(*Threats) error) error {
	return e.withThreatsOn(ctx, e.threatShelf(), view, needAll, use)
}

// withThreatNames is [Env.WithThreats] for a use that only looks names up, and may be repeated.
// Most writes change no name, so it first tries the graph from before them, and spares a rebuild.
func (e *Env) withThreatNames(ctx context.Context, view *feed.View, use func(*Threats) error) error {
	if err := e.withThreatsOn(ctx, e.threatShelf(), view, needNames, use); !fault.IsInvalid(err) {
		return err
	}
	return e.WithThreats(ctx, view, use)
}

// WithOwnThreats is [Env.WithThreats] for a long use, which would keep others from moving on to a newer graph.
func (e *Env) WithOwnThreats(ctx context.Context, view *feed.View, use func(*Threats) error) error {
	shelf := e.newThreatShelf()
	defer shelf.Close()
	return e.withThreatsOn(ctx, shelf, view, needAll, use)
}

// ThreatsVersion changes whenever the joined graph may.
func (e *Env) ThreatsVersion(ctx context.Context) (string, error) {
	view := e.Mirror.View()
	defer view.Close()
	return e.newThreats(ctx, view).version(ctx)
}

// Feeds names those in the mirror that the graph was built from.
func (t *Threats) Feeds() (names []string) {
	for _, f := range mirrored(t.view, slices.Concat(threatFeeds, []*feed.Feed{kev.Feed}, ingest.Feeds)...) {
		names = append(names, f.Name)
	}
	return names
}

// graphNeed is what of the graph must be up to date.
type graphNeed int

const (
	needAll graphNeed = iota
	needNames
)

func (e *Env) withThreatsOn(ctx context.Context, shelf *threatShelf, view *feed.View, need graphNeed, use func(*Threats) error) error {
	view.Need(ctx, append([]*feed.Feed{kev.Feed}, threatFeeds...)...)
	t := e.newThreats(ctx, view)
	version, err := t.version(ctx)
	if err != nil {
		return err
	}
	// The graph holds all of KEV, whether it is built now or was before.
	view.Read(ctx, kev.Feed, func(context.Context, db.Querier) (bool, error) { return true, nil })
	t.reader.Consult(ctx)
	willDo := func(earlier *threat.Graph) bool {
		return need == needNames && string(earlier.NamesVersion) == t.namesVersion(ctx)
	}
	return shelf.ReadOrEarlier(ctx, version, t.builder(ctx), willDo, func(g *threat.Graph) error {
		t.Graph = g
		return use(t)
	})
}

// joinThreats builds the graph ahead of the next request.
func (e *Env) joinThreats(ctx context.Context, view *feed.View) error {
	if len(mirrored(view, threatFeeds...)) == 0 {
		return nil
	}
	t := e.newThreats(ctx, view)
	version, err := t.version(ctx)
	if err != nil {
		return err
	}
	return e.threatShelf().Update(ctx, version, t.builder(ctx))
}

func (e *Env) newThreats(ctx context.Context, view *feed.View) *Threats {
	return &Threats{env: e, view: view, reader: graph.Reader{Reader: source.NewReader(ctx, view, e.Workspace, slices.Concat(threatFeeds, mirrored(view, ingest.Files)))}}
}

type threatShelf = derived.Shelf[threat.Graph, *threat.Graph]

func (e *Env) threatShelf() *threatShelf { return part(e, e.newThreatShelf) }

func (e *Env) newThreatShelf() *threatShelf {
	return &threatShelf{Dir: e.LocalIndex().Dir, Name: "graph"}
}

func (t *Threats) version(ctx context.Context) (string, error) {
	assets, err := t.env.assessor().Version(ctx, inventory.Store{DB: t.reader.DB})
	stamp, stampErr := reports.Store{DB: t.reader.DB}.Stamp(ctx)
	parts := []string{threat.Rules, t.reader.Version(ctx), assets, stamp}
	for _, f := range mirrored(t.view, append([]*feed.Feed{kev.Feed}, ingest.Feeds...)...) {
		info, _ := t.view.Info(ctx, f)
		parts = append(parts, info.Build)
	}
	if t.reader.DB != nil && err == nil {
		var batches []int64
		batches, err = db.Column[int64](ctx, t.reader.DB, `SELECT id FROM batches b WHERE visible AND EXISTS (SELECT 1 FROM indicators WHERE source = b.source AND`+source.NamesThreats+`) ORDER BY id`)
		parts = append(parts, fmt.Sprint(batches))
	}
	return digest(parts...), cmp.Or(err, stampErr)
}

// namesVersion leaves the edits out, since they link what is there.
func (t *Threats) namesVersion(ctx context.Context) string {
	named := t.reader
	named.Without = edits.Sources
	return threat.Rules + " " + named.Version(ctx)
}

func (t *Threats) builder(ctx context.Context) derived.Builder[*threat.Graph] {
	return func(*threat.Graph) (*threat.Graph, error) {
		names := t.namesVersion(ctx)
		var assets []*inventory.Assessment
		var told *threat.Reports
		var err error
		// The workspace is read while the sources are joined.
		var beside sync.WaitGroup
		defer beside.Wait()
		beside.Go(func() {
			defer fault.Recover(&err)
			if assets, err = t.env.assessmentsIn(ctx, Scope{}, nil); err == nil {
				told, err = threat.ReadReports(ctx, reports.Store{DB: t.reader.DB})
			}
		})
		j := threat.NewJoiner(t.reader.AllEntities(ctx, true), t.reader.AllClaims(ctx, true))
		j.AddKEV(kev.All(ctx, t.view))
		t.env.indicatorsIn(ctx, t.view, mirrored(t.view, ingest.Feeds...)).OfThreats(ctx, j.AddIndicator)
		beside.Wait()
		if err := cmp.Or(err, ctx.Err(), t.view.ReadFailure()); err != nil {
			return nil, err
		}
		for _, a := range assets {
			j.AddAsset(a)
		}
		j.Caveat(Scope{}.caveats(assets)...)
		j.AddReports(told)
		g := j.Finish()
		g.NamesVersion = []byte(names)
		return g, nil
	}
}

// onThreats makes a tool of the graph toolset.
func onThreats[In any, Out covered](env *Env, name, description string, run func(*Threats, context.Context, In) (Out, error)) *tool.Tool {
	return onMirror(env.Mirror, tool.Spec{Name: name, Toolset: Graph, Description: description}, func(ctx context.Context, view *feed.View, in In) (out Out, err error) {
		return out, env.WithThreats(ctx, view, func(t *Threats) (err error) {
			out, err = run(t, ctx, in)
			return err
		})
	})
}

// Remarks is the end of a graph tool's result.
type Remarks struct {
	// Notes say what the result could not take into account.
	Notes []string `json:"notes,omitempty"`
	feed.Covered
}

// Remarked returns the notes, for whoever shows any tool's result.
func (r *Remarks) Remarked() []string { return r.Notes }
