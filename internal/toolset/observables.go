package toolset

import (
	"context"
	"fmt"
	"slices"

	"assay.example/assay/internal/intel/attack"
	"assay.example/assay/internal/intel/misp"

	"assay.example/assay/internal/feed"
	"assay.example/assay/internal/intel/document"
	"assay.example/assay/internal/intel/graph"
	"assay.example/assay/internal/tool"
	"assay.example/assay/observable"
)

func observableTools(env *Env) tool.Catalogue {
	return append(reportTools(env), tool.New(tool.Spec{
		Name: "extract_observables", Toolset: retrieval, MaxInput: tool.MaxFiles,
		Description: "Find the addresses, ranges, domains, URLs, e-mail addresses, hashes, CVEs and techniques in a text, refanged, " +
			"and the actors, malware and tools that it names. Each value is an indicator, or mere context such as a citation. Nothing is visited.",
	}, env.extractObservables))
}

// TextInput is any text.
type TextInput struct {
	Text string `json:"text" jsonschema:"A report, a web page's HTML, an e-mail's source, a log or a list"`
	ExtractOptions
	tool.Paging
}

// ExtractOptions say how a text is read.
type ExtractOptions struct {
	Raw     bool `json:"raw,omitzero" jsonschema:"Read HTML or an e-mail as plain text, with its scripts and all its headers"`
	NoNames bool `json:"no_names,omitzero" jsonschema:"Do not look for actors, malware and tools"`
}

// Extraction is what a document holds.
type Extraction struct {
	Observables []Mentioned `json:"observables"`
	// Entities is absent if names were not looked for, and a note says why.
	Entities []Named  `json:"entities,omitzero"`
	Notes    []string `json:"notes,omitempty"`
}

// ObservablesResult has one page of each of an extraction's lists.
type ObservablesResult struct {
	Extraction
	tool.Page
}

// Mentioned is an observable with the positions of the first of its mentions.
type Mentioned struct {
	observable.Observable
	Mentions int `json:"mentions"`
}

// Named is an entity with the positions of the first of its mentions.
type Named struct {
	observable.Entity
	Mentions int `json:"mentions"`
}

const maxPositions = 20

// Names returns the names of the actors, malware and tools in the mirrored graph,
// or nil, and says what is missing from them. It fetches nothing.
func (e *Env) Names(ctx context.Context) (_ *observable.Names, missing string) {
	return e.readNames(ctx, func(r graph.Reader) []graph.Name { return r.AllNames(ctx, namedKinds...) })
}

// namesFor is [Env.Names] for one text. For a short one it reads only the names that could be in it.
func (e *Env) namesFor(ctx context.Context, text string) (_ *observable.Names, missing string) {
	const short, longest = 24 << 10, 16 << 20
	if len(text) > longest {
		return nil, fmt.Sprintf("%s in a text of over %d MB", noNames, longest>>20)
	}
	if len(text) > short {
		return e.Names(ctx)
	}
	return e.readNames(ctx, func(r graph.Reader) []graph.Name {
		return slices.DeleteFunc(r.Names(ctx, observable.Spellings(text)), func(n graph.Name) bool {
			return n.Spelling == n.Key || !slices.Contains(namedKinds, n.Kind)
		})
	})
}

var namedKinds = []graph.Kind{graph.Actor, graph.Malware, graph.Tool}

const noNames = "actors, malware and tools were not looked for"

func (e *Env) readNames(ctx context.Context, read func(graph.Reader) []graph.Name) (_ *observable.Names, missing string) {
	view := e.Mirror.View()
	defer view.Close()
	reader, wanted := e.MirroredGraph(ctx, view), []*feed.Feed{attack.Matrices, misp.Galaxies}
	// Opening a feed is much of what a short text costs, and the others name nobody.
	reader.Feeds = mirrored(view, wanted...)
	var names []observable.Name
	for _, n := range read(reader) {
		names = append(names, observable.Name{Spelling: n.Spelling, Key: n.Key, Entity: n.Name, Kind: string(n.Kind)})
	}
	if len(reader.Feeds) == 0 && names == nil {
		return nil, noNames + "; run `assay sync attack misp-galaxy`"
	}
	for _, f := range wanted {
		if c := view.CoverageOf(ctx, f); !c.Current() {
			missing = "some names were not looked for: " + c.Problem()
		}
	}
	return observable.NewNames(names), missing
}

func (o ExtractOptions) read(name string, content []byte) (document.Document, error) {
	if o.Raw {
		return document.AsText(content)
	}
	documents, err := document.Decode(name, content)
	if err != nil {
		return document.Document{}, err
	}
	whole := document.Join(documents)
	if len(documents) == 1 && documents[0].Kind == document.HTML {
		whole.Notes = append(whole.Notes, "only the page's article was read; the option raw reads its scripts and the rest")
	}
	return whole, nil
}

// Extract is the operation itself, for a door that shows the whole lists.
func (e *Env) Extract(ctx context.Context, name string, content []byte, options ExtractOptions) (Extraction, error) {
	whole, err := options.read(name, content)
	if err != nil {
		return Extraction{}, err
	}
	missing := noNames
	named := make(chan []observable.Entity, 1)
	go func() {
		var names *observable.Names
		if !options.NoNames {
			names, missing = e.namesFor(ctx, whole.Text)
		}
		named <- names.Find(whole.Text)
	}()
	found := whole.Observables()
	out := Extraction{Observables: make([]Mentioned, len(found)), Notes: whole.Notes}
	for i, o := range found {
		out.Observables[i] = Mentioned{o, len(o.Spans)}
		out.Observables[i].Spans = o.Spans[:min(len(o.Spans), maxPositions)]
	}
	if entities := <-named; entities != nil {
		out.Entities = make([]Named, len(entities))
		for i, entity := range entities {
			out.Entities[i] = Named{entity, len(entity.Spans)}
			out.Entities[i].Spans = entity.Spans[:min(len(entity.Spans), maxPositions)]
		}
	}
	if missing != "" {
		out.Notes = append(out.Notes, missing)
	}
	return out, nil
}

func (e *Env) extractObservables(ctx context.Context, in TextInput) (*ObservablesResult, error) {
	pager, err := tool.NewPager(in.Paging)
	if err != nil {
		return nil, err
	}
	out, err := e.Extract(ctx, "text", []byte(in.Text), in.ExtractOptions)
	out.Observables, out.Entities = tool.Take(pager, out.Observables), tool.Take(pager, out.Entities)
	return &ObservablesResult{out, pager.Page}, err
}
