// Package relevance says whether an event concerns this user, and how severe it is for them.
package relevance

import (
	"context"
	"database/sql"
	"slices"
	"strings"
	"sync"

	"assay.example/assay/internal/cases"
	"assay.example/assay/internal/feed"
	"assay.example/assay/internal/intel/graph"
	"assay.example/assay/internal/intel/tlp"
	"assay.example/assay/internal/plain"
	"assay.example/assay/internal/toolset"
	"assay.example/assay/internal/watch/events"
	"assay.example/assay/internal/watch/watchlist"
	"assay.example/assay/observable"
)

// MaxListed is the most assets, cases or indicators that one event lists. Its reasons count them all.
const MaxListed = 200

// Candidate is an event on its way to the log, with what it is about besides its entities.
type Candidate struct {
	events.Event
	// Values are looked for in open cases.
	Values []observable.Observable
	// Threats are names of actors and malware, and Text is where watched words are looked for.
	Threats []string
	Text    string
}

// Interests is what the user cares about at one moment. Each part is read when it is first needed.
type Interests struct {
	cases   cases.Store
	estate  func() (*estate, error)
	watched func() (*watchlist.Matcher, error)
}

// Read returns the interests, which last as long as the context and the view.
func Read(ctx context.Context, env *toolset.Env, view *feed.View, workspace *sql.DB) *Interests {
	return &Interests{
		cases:  cases.Store{DB: workspace},
		estate: sync.OnceValues(func() (*estate, error) { return readEstate(ctx, env) }),
		watched: sync.OnceValues(func() (*watchlist.Matcher, error) {
			entries, err := watchlist.Store{DB: workspace}.Entries(ctx)
			return watchlist.NewMatcher(watchlist.Resolve(ctx, env.MirroredGraph(ctx, view), entries)), err
		}),
	}
}

// Judge gives each candidate its relevance and its severity.
func (in *Interests) Judge(ctx context.Context, candidates ...*Candidate) error {
	var values []observable.Observable
	for _, c := range candidates {
		for _, id := range c.flaws() {
			c.Values = append(c.Values, observable.Observable{Type: observable.CVE, Value: id})
		}
		values = append(values, c.Values...)
	}
	holders, err := in.cases.OpenWith(ctx, values)
	if err != nil {
		return err
	}
	for _, c := range candidates {
		var s standing
		if s.onAsset, err = in.findAssets(c); err != nil {
			return err
		}
		if s.watched, err = in.findWatched(c); err != nil {
			return err
		}
		s.inCase, holders = c.findCases(holders[:len(c.Values)]), holders[len(c.Values):]
		c.Severity, c.Values = s.severity(c.Event), nil
	}
	return nil
}

// InOpenCases returns those of some values that an open case holds.
func (in *Interests) InOpenCases(ctx context.Context, values []observable.Observable) (held []observable.Observable, err error) {
	holders, err := in.cases.OpenWith(ctx, values)
	for i, holding := range holders {
		if holding != nil {
			held = append(held, values[i])
		}
	}
	return held, err
}

func (c *Candidate) flaws() (ids []string) {
	for _, e := range c.Entities {
		if e.Kind == string(graph.Vulnerability) {
			ids = append(ids, e.Key)
		}
	}
	return ids
}

func (c *Candidate) because(reason string) { c.Relevance.Reasons = append(c.Relevance.Reasons, reason) }

// findCases also takes on the cases' markings, since the event then tells what they hold.
func (c *Candidate) findCases(holders [][]cases.Holder) bool {
	var ids, held []string
	for i, holding := range holders {
		for _, h := range holding {
			ids, c.TLP = append(ids, h.Case), tlp.Strictest(c.TLP, h.TLP)
		}
		if holding != nil {
			held = append(held, observable.Defang(c.Values[i].Type, c.Values[i].Value))
		}
	}
	if ids = distinct(ids); ids != nil {
		c.Relevance.Cases = listed(ids)
		c.because("it names " + plain.Some(distinct(held), 3) + ", of " + some(ids, "open case"))
	}
	return ids != nil
}

func (in *Interests) findWatched(c *Candidate) (bool, error) {
	topic := watchlist.Topic{Threats: c.Threats, Text: c.Text}
	for _, e := range c.Entities {
		if topic.Keys = append(topic.Keys, e.Key); e.Kind == string(graph.Actor) || e.Kind == string(graph.Malware) {
			topic.Threats = append(topic.Threats, e.Name)
		}
	}
	if v := c.Details.Vulnerability; v != nil {
		topic.Products = v.Products
	}
	if topic.Keys == nil && topic.Threats == nil && topic.Text == "" {
		return false, nil
	}
	matcher, err := in.watched()
	if err != nil {
		return false, err
	}
	for _, e := range matcher.Match(topic) {
		c.Relevance.Watched = append(c.Relevance.Watched, e.String())
	}
	if c.Relevance.Watched != nil {
		c.because("you watch " + plain.Some(c.Relevance.Watched, 5))
	}
	return c.Relevance.Watched != nil, nil
}

// some writes "the asset shop", or "3 assets: a, b, c".
func some(names []string, noun string) string {
	if len(names) == 1 {
		return "the " + noun + " " + names[0]
	}
	return plain.Count(len(names), noun) + ": " + plain.Some(names, 3)
}

func distinct(texts []string) []string {
	slices.SortFunc(texts, strings.Compare)
	return slices.Compact(texts)
}

func listed(names []string) []string { return names[:min(len(names), MaxListed)] }
