package agent

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"assay.example/assay/internal/fault"
	"assay.example/assay/internal/plain"
	"assay.example/assay/internal/tool"
	"assay.example/assay/internal/toolset"
)

// GraphCall returns the one call of a graph tool that best meets a request in plain language. It needs no model.
func (a *Agent) GraphCall(ctx context.Context, request string) (name string, arguments []byte, err error) {
	if request = strings.TrimSpace(request); request == "" || len(request) > MaxQuestion {
		return "", nil, fault.Invalid("a request in words is from 1 to %d characters long", MaxQuestion)
	}
	view := a.Env.Mirror.View()
	defer view.Close()
	l := a.graphLookup(a.recognise(ctx, view, request))
	if l.tool == "" {
		return "", nil, fault.Invalid("the request names nothing that the graph has, and asks for none of its analyses")
	}
	arguments, err = tool.Encode(l.input)
	return l.tool, arguments, err
}

func (a *Agent) graphLookup(q *question) lookup {
	if q.has("attribute", "attribution") {
		return lookup{tool: "attribute_activity", input: toolset.AttributionInput{Text: q.text}}
	}
	plan := templateFor(q).plan(q)
	if at := slices.IndexFunc(plan, a.isOfGraph); at >= 0 {
		// Beside the paths, the order of patches comes second in a plan, and first in the answer to "what do we patch?".
		if q.asksForOrder() && !q.asksForPaths() {
			return plan[len(plan)-1]
		}
		return plan[at]
	}
	// The other templates read single sources. In the joined graph, that is what lies around the subject.
	in := toolset.NeighbourhoodInput{Name: cmp.Or(q.ids...)}
	if known := slices.IndexFunc(q.subjects, func(s subject) bool { return s.kinds != nil }); q.values != nil {
		in.Name = plain.Shorten(q.values[0].Value, 2000)
	} else if in.Name == "" && known >= 0 {
		in.Name = q.subjects[known].name
	}
	if in.Name == "" {
		return lookup{}
	}
	for _, kind := range q.wants {
		in.Kinds = append(in.Kinds, string(kind))
	}
	slices.Sort(in.Kinds)
	in.Kinds = slices.Compact(in.Kinds)
	return lookup{tool: "get_neighbourhood", input: in}
}
