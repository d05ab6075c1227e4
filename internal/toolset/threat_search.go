package toolset

import (
	"context"
	"slices"
	"strings"
	"time"

	"assay.example/assay/internal/intel/edits"
	"assay.example/assay/internal/intel/graph"
	"assay.example/assay/internal/intel/threat"
	"assay.example/assay/internal/intel/threat/analysis"
	"assay.example/assay/internal/tool"
)

// ActorsInput chooses actors. Every filter that is given must hold.
type ActorsInput struct {
	Query       string `json:"query,omitempty" max:"300" jsonschema:"A name, or words of the description"`
	Sector      string `json:"sector,omitempty" max:"100" jsonschema:"A sector that it attacks, such as healthcare"`
	Origin      string `json:"origin,omitempty" max:"100" jsonschema:"The country that it is said to be from, such as Iran"`
	Motive      string `json:"motive,omitempty" max:"100" jsonschema:"Such as espionage or financial"`
	Uses        string `json:"uses,omitempty" max:"300" jsonschema:"A technique, malware or a tool"`
	Exploits    string `json:"exploits,omitempty" max:"100" jsonschema:"A CVE"`
	ActiveSince string `json:"active_since,omitempty" max:"40" jsonschema:"A day, such as 2024-01-31, or an age, such as 90d"`
	tool.Paging
}

// ActorsResult has one page of actors.
type ActorsResult struct {
	Actors      []analysis.Actor       `json:"actors"`
	Assessments map[string]*edits.Edit `json:"assessments,omitempty"`
	tool.Page
	Remarks
}

func (t *Threats) searchActors(ctx context.Context, in ActorsInput) (*ActorsResult, error) {
	pager, err := tool.NewPager(in.Paging)
	if err != nil {
		return nil, err
	}
	filter, err := t.actorFilter(ctx, in)
	if err != nil {
		return nil, err
	}
	out := &ActorsResult{Actors: tool.Take(pager, analysis.Actors(t.Graph, filter))}
	refs := make([]threat.Ref, len(out.Actors))
	for i := range out.Actors {
		out.Actors[i].Describe(t.Graph)
		refs[i] = out.Actors[i].Ref
	}
	if out.Page = pager.Page; !filter.Since.IsZero() {
		out.Notes = []string{"Activity is dated only by campaigns and by stored reports, so an actor that is left out may be active too."}
	}
	out.Assessments, err = t.assessmentsOf(ctx, refs)
	return out, err
}

func (t *Threats) actorFilter(ctx context.Context, in ActorsInput) (f analysis.ActorFilter, err error) {
	f.Words, f.Motive = in.Query, in.Motive
	for i, name := range []string{in.Sector, in.Origin, in.Uses, in.Exploits} {
		if name == "" {
			continue
		}
		kinds := [][]graph.Kind{{graph.Sector}, {graph.Location}, {graph.Technique, graph.Malware, graph.Tool}, {graph.Vulnerability}}[i]
		nodes, err := t.Named(ctx, name, kinds...)
		if err != nil {
			return f, err
		}
		for _, parent := range slices.Clone(nodes) {
			for sub := range t.In(parent, "subtechnique-of", t.Of(graph.Technique)) {
				nodes = append(nodes, sub)
			}
		}
		f.Linked = append(f.Linked, analysis.Linked{Relation: []string{graph.Targets, graph.OriginatesFrom, graph.Uses, graph.Exploits}[i], Nodes: nodes})
	}
	f.Since, err = ParseSince(in.ActiveSince)
	return f, err
}

// Period is the part of an input that bounds a date.
type Period struct {
	Since string `json:"since,omitempty" max:"40" jsonschema:"The first day, such as 2024-01-31, or an age, such as 30d"`
	Until string `json:"until,omitempty" max:"10" jsonschema:"The last day"`
}

func (p Period) parse() (since, until time.Time, err error) {
	if since, err = ParseSince(strings.TrimSpace(p.Since)); err == nil {
		until, err = parseDay(p.Until)
	}
	return since, until, err
}
