package watch

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"
	"time"

	"assay.example/assay/internal/db"
	"assay.example/assay/internal/fault"
	"assay.example/assay/internal/plain"
	"assay.example/assay/internal/tool"
	"assay.example/assay/internal/toolset"
	"assay.example/assay/internal/watch/events"
)

// Choice chooses events.
type Choice struct {
	Type     []string `json:"type,omitempty" max:"30" jsonschema:"Types, such as kev.added, or their first words, such as escalation"`
	Severity string   `json:"severity,omitempty" enum:"info low medium high critical" jsonschema:"The least severity"`
	Relevant bool     `json:"relevant,omitzero" jsonschema:"Only what concerns our assets, open cases, watchlist or sensors"`
	Subject  string   `json:"subject,omitempty" max:"300" jsonschema:"The id of a CVE, a report or an escalation"`
	Source   string   `json:"source,omitempty" max:"2000" jsonschema:"The name of a feed, a publisher or a sensor"`
	Story    string   `json:"story,omitempty" max:"40" jsonschema:"The id of a story, for a report and its reposts"`
	Since    string   `json:"since,omitempty" max:"40" jsonschema:"When they were logged at the earliest: a date, such as 2026-07-01, or an age, such as 7d"`
}

func (c Choice) filter() (f events.Filter, err error) {
	f = events.Filter{Severity: events.Severity(c.Severity), Relevant: c.Relevant, Subject: c.Subject, Source: c.Source, Story: c.Story}
	var known []string
	for _, t := range events.Types {
		known = append(known, string(t))
	}
	for _, name := range c.Type {
		chosen := slices.DeleteFunc(slices.Clone(events.Types), func(t events.Type) bool { return !t.IsCalled(name) })
		if f.Types = append(f.Types, chosen...); len(chosen) == 0 {
			return f, fault.Invalid("there is no type of event %.40q; they are %s", name, plain.Some(known, len(known)))
		}
	}
	f.Since, err = toolset.ParseSince(c.Since)
	return f, err
}

// ListInput chooses a page of events.
type ListInput struct {
	Choice
	tool.Paging
}

// ListResult has one page of events. Those that are logged meanwhile do not shift the next.
type ListResult struct {
	Events []events.Event `json:"events"`
	// Head is the last event in the log, from which a stream can go on.
	Head int64 `json:"head"`
	tool.Page
}

func (w Watch) listEvents(ctx context.Context, in ListInput) (*ListResult, error) {
	filter, err := in.filter()
	if err != nil {
		return nil, err
	}
	before, err := strconv.ParseUint(cmp.Or(in.Cursor, strconv.Itoa(math.MaxInt64)), 10, 63)
	if err != nil {
		return nil, fault.Invalid("the cursor %q is not one that this tool gave out", in.Cursor)
	}
	out, log := &ListResult{}, events.Log{}
	if log.DB, err = w.Env.Workspace.Existing(ctx); log.DB == nil {
		return out, err
	}
	if out.Head, err = log.Head(ctx); err != nil {
		return nil, err
	}
	found, err := log.Before(ctx, min(int64(before), out.Head+1), filter, in.Limit+1)
	if err != nil {
		return nil, err
	}
	if out.Events = fitting(found[:min(len(found), in.Limit)]); len(out.Events) < len(found) {
		out.NextCursor = strconv.FormatInt(out.Events[len(out.Events)-1].Seq, 10)
	}
	out.Total, err = log.Count(ctx, 0, out.Head, filter)
	return out, err
}

// fitting returns as many events as one result has room for.
func fitting(all []events.Event) []events.Event {
	const room = tool.DefaultMaxResult / 2
	size := 0
	for i, e := range all {
		if size += len(db.JSON(e)); size > room && i > 0 {
			return all[:i]
		}
	}
	return all
}

// FollowInput chooses the events that come next.
type FollowInput struct {
	After string `json:"after,omitempty" max:"19" jsonschema:"The number of the last event that was seen, or 0 for all; by default, the last in the log"`
	Choice
	Wait int `json:"wait,omitzero" min:"0" max:"60" jsonschema:"How many seconds to wait if there is none yet"`
}

// FollowResult has the first of them.
type FollowResult struct {
	Events []events.Event `json:"events"`
	// Next is what to give as after, next time.
	Next string `json:"next"`
	// Gap is set if retention has removed some that came after, or if this log never reached that number.
	Gap bool `json:"gap,omitzero"`
}

func (w Watch) followEvents(ctx context.Context, in FollowInput) (out *FollowResult, err error) {
	filter, err := in.filter()
	if err != nil {
		return nil, err
	}
	out, log := &FollowResult{}, events.Log{}
	if log.DB, err = w.Env.Workspace.Open(ctx); err != nil {
		return nil, err
	}
	head, err := log.Head(ctx)
	if err != nil {
		return nil, err
	}
	given, err := strconv.ParseUint(cmp.Or(in.After, strconv.FormatInt(head, 10)), 10, 63)
	if err != nil {
		return nil, fault.Invalid("%q is not the number of an event", in.After)
	}
	after := min(int64(given), head)
	out.Gap = after < int64(given)
	waiting, stop := context.WithTimeout(ctx, time.Duration(in.Wait)*time.Second)
	defer stop()
	next := after
	for more := true; more; more = out.Events == nil && !out.Gap && log.Wait(waiting, next) == nil {
		if out.Events, next, err = log.After(ctx, next, filter, tool.MaxLimit); err != nil {
			return nil, err
		}
	}
	if fit := fitting(out.Events); len(fit) < len(out.Events) {
		out.Events, next = fit, fit[len(fit)-1].Seq
	}
	// Asked last, so that it also finds what was removed during the read.
	pruned, err := log.Pruned(ctx)
	out.Next, out.Gap = strconv.FormatInt(max(next, pruned), 10), out.Gap || after < pruned
	return out, err
}
