package toolset

import (
	"context"
	"slices"

	"assay.example/assay/internal/feed"
	"assay.example/assay/internal/tool"
	"assay.example/assay/internal/vuln/epss"
	"assay.example/assay/internal/vuln/exploit"
	"assay.example/assay/internal/vuln/kev"
)

func signalTools(mirror *feed.Mirror) tool.Catalogue {
	return tool.Catalogue{
		onMirror(mirror, tool.Spec{
			Name: "kev_check", Toolset: vulnerabilities,
			Description: "Check whether CVEs are in CISA's catalog of known exploited vulnerabilities, with due dates and ransomware use.",
		}, checkKEV),
		onMirror(mirror, tool.Spec{
			Name: "epss_score", Toolset: vulnerabilities,
			Description: "Get the EPSS probability that CVEs are exploited in the next 30 days. No score does not mean zero.",
		}, scoreEPSS),
		onMirror(mirror, tool.Spec{
			Name: "exploit_check", Toolset: vulnerabilities,
			Description: "List a CVE's public exploits (Exploit-DB, Metasploit), detection checks (Nuclei) and unverified GitHub leads.",
		}, checkExploits),
	}
}

// Listing is what one feed holds on one CVE.
type Listing[T any] struct {
	ID string `json:"id"`
	// Status is listed, not_listed, or unknown if the feed is missing or stale.
	Status string `json:"status"`
	Entry  *T     `json:"entry,omitempty"`
}

// Listings has one result for each id, in order.
type Listings[T any] struct {
	Results []Listing[T] `json:"results"`
	feed.Covered
}

func listings[T any](ctx context.Context, view *feed.View, in SomeCVEs, f *feed.Feed,
	lookup func(context.Context, *feed.View, []string) map[string]*T,
) (*Listings[T], error) {
	ids, err := in.canonical()
	if err != nil {
		return nil, err
	}
	view.Need(ctx, f)
	out, found := &Listings[T]{}, lookup(ctx, view, ids)
	current := view.CoverageOf(ctx, f).Current()
	for _, id := range ids {
		out.Results = append(out.Results, Listing[T]{id, standing(found[id] != nil, current), found[id]})
	}
	return out, nil
}

func checkKEV(ctx context.Context, view *feed.View, in SomeCVEs) (*Listings[kev.Entry], error) {
	return listings(ctx, view, in, kev.Feed, kev.Lookup)
}

func scoreEPSS(ctx context.Context, view *feed.View, in SomeCVEs) (*Listings[epss.Score], error) {
	return listings(ctx, view, in, epss.Feed, epss.Lookup)
}

// ExploitResult has one page of references, the strongest first.
type ExploitResult struct {
	ID string `json:"id"`
	// Status is listed if the references amount to a public exploit.
	Status     string              `json:"status"`
	References []exploit.Reference `json:"references"`
	tool.Page
	feed.Covered
}

func checkExploits(ctx context.Context, view *feed.View, in OneCVE) (*ExploitResult, error) {
	id, pager, err := in.start()
	if err != nil {
		return nil, err
	}
	view.Need(ctx, exploit.SmallIndexes...)
	references := exploit.Lookup(ctx, view, []string{id})[id]
	exploit.Sort(references)
	reliable := slices.ContainsFunc(exploit.CodeIndexes, func(f *feed.Feed) bool { return view.CoverageOf(ctx, f).Current() })
	out := &ExploitResult{ID: id, Status: standing(exploit.IsPublic(references), reliable), References: tool.Take(pager, references)}
	out.Page = pager.Page
	return out, nil
}
