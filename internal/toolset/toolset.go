// Package toolset defines the catalogue's operations: thin, typed functions
// over the domains, one file for each group.
package toolset

import (
	"context"
	"slices"

	"assay.example/assay/internal/fault"
	"assay.example/assay/internal/feed"
	"assay.example/assay/internal/tool"
	"assay.example/assay/internal/vuln"
)

// The toolsets.
const (
	vulnerabilities = "vulnerabilities"
	retrieval       = "retrieval"
)

// All returns every tool.
func All(env *Env) tool.Catalogue {
	mirror := env.Mirror
	return slices.Concat(triageTools(mirror), cveTools(env), signalTools(mirror), packageTools(mirror), documentTools(),
		threatTools(env), attributionTools(env), attackTools(env), observableTools(env), indicatorTools(env), searchTools(env), enrichmentTools(env),
		caseTools(env))
}

// covered is a pointer to a result that embeds [feed.Covered].
type covered interface{ Cover(feed.Covered) }

// onMirror makes a tool of a function that reads one view of the mirror, and
// adds that view's coverage to its result.
func onMirror[In any, Out covered](mirror *feed.Mirror, spec tool.Spec, run func(context.Context, *feed.View, In) (Out, error)) *tool.Tool {
	return tool.New(spec, func(ctx context.Context, in In) (Out, error) {
		view := mirror.View()
		defer view.Close()
		out, err := run(ctx, view, in)
		if err == nil {
			out.Cover(view.Covered())
		}
		return out, err
	})
}

// OneCVE is the input of a tool about one CVE.
type OneCVE struct {
	ID string `json:"id" max:"40" jsonschema:"A CVE id, such as CVE-2021-44228"`
	tool.Paging
}

// SomeCVEs is the input of a tool about several.
type SomeCVEs struct {
	IDs []string `json:"ids" min:"1" max:"1000" jsonschema:"CVE ids, such as CVE-2021-44228"`
}

func canonicalCVE(id string) (string, error) {
	if ids, _ := vuln.FindIDs(id); len(ids) == 1 && vuln.IsCVE(ids[0]) {
		return ids[0], nil
	}
	return "", fault.Invalid("%.60q is not a CVE id, such as CVE-2021-44228", id)
}

func (in SomeCVEs) canonical() (ids []string, err error) {
	ids = make([]string, len(in.IDs))
	for i, id := range in.IDs {
		if ids[i], err = canonicalCVE(id); err != nil {
			return nil, err
		}
	}
	return ids, nil
}

// Whether a feed lists something. It is unknown if the feed is missing or stale.
const (
	listed    = "listed"
	notListed = "not_listed"
	unknown   = "unknown"
)

func standing(found, reliable bool) string {
	switch {
	case found:
		return listed
	case reliable:
		return notListed
	}
	return unknown
}
