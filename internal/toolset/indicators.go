package toolset

import (
	"context"
	"slices"
	"strings"
	"time"

	"assay.example/assay/internal/fault"
	"assay.example/assay/internal/feed"
	"assay.example/assay/internal/intel/enrich"
	"assay.example/assay/internal/intel/indicator"
	"assay.example/assay/internal/intel/ingest"
	"assay.example/assay/internal/intel/misp"
	"assay.example/assay/internal/intel/reports"
	"assay.example/assay/internal/intel/source"
	"assay.example/assay/internal/tool"
	"assay.example/assay/observable"
)

func indicatorTools(env *Env) tool.Catalogue {
	return tool.Catalogue{tool.New(tool.Spec{
		Name: "ioc_lookup", Toolset: retrieval, MaxInput: 8 << 20,
		Description: "Look up addresses, ranges, domains, URLs, e-mail addresses and hashes in the local sources. Gives each a computed verdict " +
			"(malicious, suspicious, benign or unknown), its reasons, every source's claim and the reports that mention it. Unknown is not benign.",
	}, env.lookUpPage)}
}

// wholeLookupTool is for programs: each page of ioc_lookup costs as much as the whole, which is too large for a model.
func wholeLookupTool(env *Env) *tool.Tool {
	return tool.New(tool.Spec{
		Name: "ioc_lookup_all", Toolset: tool.Exports, MaxInput: 8 << 20, MaxResult: tool.MaxExport,
		Description: "Look values up as ioc_lookup does, and give every result at once.",
	}, func(ctx context.Context, in LookupValues) (*LookupResult, error) {
		return env.Lookup(ctx, in.Values, false)
	})
}

// IndicatorFeeds lists the feeds that a look-up reads.
var IndicatorFeeds = append(slices.Clone(ingest.Feeds), misp.WarningLists)

// Indicators returns the stored indicators, after fetching the usual feeds that are missing.
func (e *Env) Indicators(ctx context.Context, view *feed.View) indicator.Reader {
	feeds := slices.DeleteFunc(slices.Clone(IndicatorFeeds), func(f *feed.Feed) bool {
		return (f.OnDemand || f.Fetch == nil || e.Mirror.Sample) && !view.Has(f)
	})
	view.Need(ctx, feeds...)
	return e.indicatorsIn(ctx, view, feeds)
}

func (e *Env) indicatorsIn(ctx context.Context, view *feed.View, feeds []*feed.Feed) indicator.Reader {
	return indicator.Reader{Reader: source.NewReader(ctx, view, e.Workspace, feeds), Now: time.Now(), Frozen: e.Config.MaxAge == 0}
}

// LookupValues is values, or text that holds them.
type LookupValues struct {
	Values []string `json:"values" min:"1" max:"100000" jsonschema:"Values, defanged or not. An item may also be a line of a log, or several values"`
}

// LookupInput asks for a page of their results.
type LookupInput struct {
	LookupValues
	tool.Paging
}

// LookupResult has each distinct value, in the order given, and then those that were inside wrapped links.
type LookupResult struct {
	// Complete is false if a source was missing, stale or failed, or some of the input could not be read.
	Complete bool                      `json:"complete"`
	Counts   map[indicator.Verdict]int `json:"counts"`
	Results  []*LookedUp               `json:"results"`
	// Unread holds the input in which there was no indicator.
	Unread []string `json:"unread,omitempty"`
	tool.Page
	Reach
}

// Hits returns the malicious and the suspicious values.
func (r *LookupResult) Hits() (values []string) {
	for _, l := range r.Results {
		if l.Verdict == indicator.Malicious || l.Verdict == indicator.Suspicious {
			values = append(values, l.Value)
		}
	}
	return values
}

// LookedUp is a value's verdict, and what bears on it.
type LookedUp struct {
	*indicator.Result `json:",inline"`
	// MoreClaims counts the lightest claims, which are left out.
	MoreClaims int `json:"more_claims,omitzero"`
	// Reports has the newest that mention the value. A mention never changes the verdict.
	Reports     []reports.Mention `json:"reports,omitempty"`
	MoreReports int               `json:"more_reports,omitzero"`
	Opinions    []enrich.Opinion  `json:"opinions,omitempty"`
}

// MaxLookup is how many values one look-up takes.
const MaxLookup = 1_000_000

const maxClaims, maxMentions = 20, 5

// Lookup gives each value in some lines a verdict. With outside, the providers that are on are asked too.
func (e *Env) Lookup(ctx context.Context, lines []string, outside bool) (*LookupResult, error) {
	values, unread := indicator.ParseAll(lines)
	switch {
	case values == nil:
		return nil, fault.Invalid("there is no address, range, domain, URL, e-mail address or hash in %.80q", strings.Join(unread[:min(len(unread), 5)], " "))
	case len(values) > MaxLookup:
		return nil, fault.Invalid("a look-up takes up to %d values", MaxLookup)
	case outside && !e.CanEnrich():
		return nil, fault.Invalid("no provider is configured; `assay config` lists their settings")
	}
	out, err := e.lookUp(ctx, values, outside)
	if err == nil {
		out.Unread, out.Complete = unread, out.Complete && unread == nil
	}
	return out, err
}

func (e *Env) lookUp(ctx context.Context, values []observable.Observable, outside bool) (*LookupResult, error) {
	view := e.Mirror.View()
	defer view.Close()
	reader, values := e.Indicators(ctx, view), indicator.WithInsides(values)
	mentions, err := reports.Store{DB: reader.DB}.Mentions(ctx, values)
	opinions := make([][]enrich.Opinion, len(values))
	if outside && err == nil {
		opinions, err = e.Enrich(ctx, values)
	}
	if err != nil {
		return nil, err
	}
	out := &LookupResult{Complete: true, Counts: map[indicator.Verdict]int{}, Page: tool.Page{Total: len(values)}, Reach: Reach{Blind: !outside && reader.IsEmpty(ctx)}}
	results := reader.Look(ctx, values)
	for i, result := range results {
		l := &LookedUp{Result: result, Reports: mentions[i][:min(len(mentions[i]), maxMentions)], MoreReports: max(len(mentions[i])-maxMentions, 0)}
		l.Hear(opinions[i], time.Now())
		reader.NoteInside(ctx, result)
		out.Complete = out.Complete && l.Unanswered() == nil
		l.Claims, l.MoreClaims = l.Claims[:min(len(l.Claims), maxClaims)], max(len(l.Claims)-maxClaims, 0)
		out.Results = append(out.Results, l)
	}
	indicator.FollowWrappers(results)
	for _, result := range results {
		out.Counts[result.Verdict]++
	}
	if err := e.cover(ctx, view, &out.Reach); err != nil {
		return nil, err
	}
	out.Complete = out.Complete && !out.Blind && out.Gaps() == nil
	return out, ctx.Err()
}

func (e *Env) lookUpPage(ctx context.Context, in LookupInput) (*LookupResult, error) {
	pager, err := tool.NewPager(in.Paging)
	if err != nil {
		return nil, err
	}
	out, err := e.Lookup(ctx, in.Values, false)
	if err == nil {
		out.Results, out.Unread = tool.Take(pager, out.Results), tool.Take(pager, out.Unread)
		out.Page = pager.Page
	}
	return out, err
}
