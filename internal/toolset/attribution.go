package toolset

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"assay.example/assay/internal/fault"
	"assay.example/assay/internal/feed"
	"assay.example/assay/internal/intel/attack"
	"assay.example/assay/internal/intel/attribution"
	"assay.example/assay/internal/intel/document"
	"assay.example/assay/internal/intel/edits"
	"assay.example/assay/internal/intel/graph"
	"assay.example/assay/internal/intel/ingest"
	"assay.example/assay/internal/intel/misp"
	"assay.example/assay/internal/intel/source"
	"assay.example/assay/internal/search"
	"assay.example/assay/internal/tool"
)

func attributionTools(env *Env) tool.Catalogue {
	return tool.Catalogue{tool.New(tool.Spec{
		Name: "attribute_activity", Toolset: Graph, MaxInput: 16 << 20,
		Description: "Rank the known actors that an activity may be the work of, from a report's text, techniques, malware or indicators. Gives the evidence " +
			"for and against each, and a back-tested confidence: only 0.7 or more is an attribution. The answer may be none of the known actors.",
	}, func(ctx context.Context, in AttributionInput) (*AttributionResult, error) {
		if in.Report != "" {
			return env.attributeReport(ctx, in)
		}
		return env.Attribute(ctx, "text", []byte(in.Text), in.Observed)
	})}
}

func (e *Env) attributeReport(ctx context.Context, in AttributionInput) (*AttributionResult, error) {
	store, err := e.Reports(ctx)
	if err != nil {
		return nil, err
	} else if in.Text != "" {
		return nil, fault.Invalid("give a text or a report, not both")
	}
	r, err := store.Get(ctx, in.Report)
	if err != nil {
		return nil, err
	}
	text, err := store.Text(ctx, r.ID)
	if err != nil {
		return nil, err
	}
	seen := &activity{}
	if err := cmp.Or(seen.readLists(in.Observed), seen.take(r.ID, document.Document{Text: text, URL: r.URL, TLP: r.TLP})); err != nil {
		return nil, err
	}
	return e.attribute(ctx, seen, in.Limit)
}

// AttributionInput is an activity. Any one part is enough.
type AttributionInput struct {
	Text   string `json:"text,omitempty" jsonschema:"A report or an account of an incident, as text or HTML. The names, ids and indicators in it are used"`
	Report string `json:"report,omitempty" max:"40" jsonschema:"The id of a stored report, in place of the text"`
	Observed
}

// Observed is what is known of an activity beside its text.
type Observed struct {
	Techniques []string `json:"techniques,omitempty" max:"1000" jsonschema:"ATT&CK ids, such as T1003.001"`
	Malware    []string `json:"malware,omitempty" max:"1000" jsonschema:"Names or ATT&CK ids of malware, tools or campaigns"`
	Indicators []string `json:"indicators,omitempty" max:"5000" jsonschema:"Addresses, domains, URLs and hashes, defanged or not. They are looked up in the local sources only"`
	CVEs       []string `json:"cves,omitempty" max:"1000" jsonschema:"The CVEs that were exploited"`
	Sectors    []string `json:"sectors,omitempty" max:"100" jsonschema:"The victims' sectors, such as healthcare"`
	Countries  []string `json:"countries,omitempty" max:"300" jsonschema:"The victims' countries, by their English names"`
	Limit      int      `json:"limit,omitzero" default:"5" min:"1" max:"20" jsonschema:"How many candidates to list"`
}

// AttributionResult is an attribution, and what it could draw on.
type AttributionResult struct {
	attribution.Result
	// Complete is false if a source was missing, stale or failed, or some of the input was not read.
	Complete bool     `json:"complete"`
	Notes    []string `json:"notes,omitempty"`
	Reach
}

// actorFeeds are those that the confidences were calibrated with.
var actorFeeds = []*feed.Feed{attack.Matrices, misp.Galaxies}

// Attribute is the operation itself, for a door that has a file. content may be empty.
func (e *Env) Attribute(ctx context.Context, name string, content []byte, given Observed) (*AttributionResult, error) {
	const most = 20
	if given.Limit < 1 || given.Limit > most {
		return nil, fault.Invalid("the limit on candidates is from 1 to %d", most)
	}
	seen, err := readActivity(name, content, given)
	if err != nil {
		return nil, err
	}
	return e.attribute(ctx, seen, given.Limit)
}

func (e *Env) attribute(ctx context.Context, seen *activity, limit int) (*AttributionResult, error) {
	seen.bound()
	view := e.Mirror.View()
	defer view.Close()
	view.Need(ctx, actorFeeds...)
	out, reader := &AttributionResult{Notes: seen.notes}, e.actorGraph(ctx, view)
	// The table is built first, so that a damaged list of indicators is a gap in the coverage and no more.
	knowledge := e.actorKnowledge(ctx, reader)
	if _, err := knowledge(); err != nil {
		return nil, err
	}
	if reader.Consult(ctx); len(seen.indicators) > 0 {
		indicators := e.Indicators(ctx, view)
		seen.Tags, out.Blind = attribution.TagsOf(indicators.Look(ctx, seen.indicators)), indicators.IsEmpty(ctx)
	}
	result, err := attribution.Attribute(knowledge, seen.Activity, limit)
	if err != nil {
		return nil, err
	}
	for _, retracted := range reader.Hidden {
		if from, _, _ := strings.Cut(retracted, "/"); from == attack.Matrices.Name || from == misp.Galaxies.Name {
			out.Notes = append(out.Notes, fmt.Sprintf("the source %s is retracted, and was not used", retracted))
		}
	}
	err = e.cover(ctx, view, &out.Reach)
	out.Result, out.Complete = *result, len(out.Notes) == 0 && !out.Blind && out.Gaps() == nil
	return out, cmp.Or(err, ctx.Err())
}

// actorGraph leaves out the feeds that name no actor, since opening a feed is much of what a call costs.
// It also leaves out what research accepted, so that one attribution is no evidence for the next.
func (e *Env) actorGraph(ctx context.Context, view *feed.View) graph.Reader {
	reader := source.NewReader(ctx, view, e.Workspace, slices.Concat(actorFeeds, mirrored(view, ingest.Files)))
	reader.Without = []string{edits.Research}
	return graph.Reader{Reader: reader}
}

// actorKnowledge serves what attribution learns from a graph, which is kept beside the search indexes.
func (e *Env) actorKnowledge(ctx context.Context, reader graph.Reader) attribution.Knowledge {
	table := actorTable(ctx, reader)
	return func(keys ...string) (map[string]string, error) { return e.LocalIndex().Lookup(ctx, table, keys...) }
}

func actorTable(ctx context.Context, reader graph.Reader) search.Table {
	return search.Table{Name: "actors", Version: attribution.Rules + " " + reader.Version(ctx), Build: func(ctx context.Context) (map[string]string, error) {
		entities, claims := reader.AllEntities(ctx, true), reader.AllClaims(ctx, true)
		if err := cmp.Or(ctx.Err(), reader.View.ReadFailure()); err != nil {
			return nil, err
		}
		return attribution.Learn(entities, claims), nil
	}}
}

// learnActors brings that table up to date, so that the next attribution need not.
func (e *Env) learnActors(ctx context.Context, view *feed.View) error {
	if len(mirrored(view, actorFeeds...)) == 0 {
		return nil
	}
	_, err := e.actorKnowledge(ctx, e.actorGraph(ctx, view))()
	return err
}
