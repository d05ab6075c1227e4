package research

import (
	"math"
	"slices"

	"assay.example/assay/internal/intel/attribution"
	"assay.example/assay/internal/intel/document"
	"assay.example/assay/internal/intel/graph"
	"assay.example/assay/internal/intel/reports"
	"assay.example/assay/internal/plain"
	"assay.example/assay/internal/watch/detect"
	"assay.example/assay/internal/watch/inbox"
	"assay.example/assay/internal/watch/watchlist"
)

// witness is a report that may bear out a claim, in the words that are quoted.
type witness struct {
	reports.Report
	story, quote string
}

// witnesses returns the newest reports that mention any of some entities, the oldest first.
func (s *study) witnesses(keys ...string) (all []witness, err error) {
	const most = 30
	found, _, err := s.reports().List(s.ctx, reports.Filter{Entities: keys, Limit: most})
	if err == nil && s.event.Details.Report != nil && !slices.ContainsFunc(found, func(r reports.Report) bool { return r.ID == s.event.Subject }) {
		var own []reports.Report
		own, err = s.reports().ByID(s.ctx, []string{s.event.Subject})
		found = append(found, own...)
	}
	if err != nil {
		return nil, err
	}
	stories, err := detect.StoriesOf(s.ctx, s.DB, idsOf(found))
	for _, r := range slices.Backward(found) {
		// A report without a story has not been compared with the others yet.
		if r.Kind != document.Email && stories[r.ID] != "" {
			all = append(all, witness{Report: r, story: stories[r.ID]})
		}
	}
	return all, err
}

func idsOf(all []reports.Report) (ids []string) {
	for _, r := range all {
		ids = append(ids, r.ID)
	}
	return ids
}

// testimony is what the independent ones among some witnesses come to.
type testimony struct {
	inbox.Part
	evidence         []inbox.Evidence
	stories, grounds []string
}

// hear counts a story once, however many repost it, and a publisher once, however much it writes.
// A copy that came too late to be taken for a repost is still known by its title.
func (s *study) hear(witnesses []witness, evidence, claim string) (t testimony) {
	// doubtInOne is a judgement: one source is not enough, and two are.
	const doubtInOne = 0.4
	heard := map[[2]string]bool{}
	for _, w := range witnesses {
		story, publisher, title := [2]string{"story", w.story}, [2]string{"publisher", w.Source}, [2]string{"title", graph.Normalise(w.Title)}
		if !heard[story] && !heard[publisher] && !heard[title] {
			heard[story], heard[publisher], heard[title] = true, true, true
			e := s.evidence(evidence, quoted(w.Title)+" ("+w.ID+") "+claim+".")
			e.Source, e.Quote = w.Source, plain.Shorten(w.quote, reports.ExcerptLength)
			t.stories, t.evidence = append(t.stories, w.story), append(t.evidence, e)
			t.grounds = append(t.grounds, groundsOf(w.Report)...)
		}
	}
	t.Part = inbox.Part{
		Name: "corroboration", Value: rounded(1 - math.Pow(doubtInOne, float64(len(t.stories)))),
		Why: plain.Count(len(t.stories), "independent source") + ", of " + plain.Count(len(witnesses), "report"),
	}
	return t
}

// watchlist returns a function that gives the entries which stand for an actor.
func (s *study) watchlist() (func(attribution.Actor) []string, error) {
	entries, err := watchlist.Store{DB: s.DB}.Entries(s.ctx)
	matcher := watchlist.NewMatcher(watchlist.Resolve(s.ctx, s.graph(), entries))
	return func(actor attribution.Actor) (watched []string) {
		for _, e := range matcher.Match(watchlist.Topic{Keys: keysOf(actor), Threats: []string{actor.Name}}) {
			watched = append(watched, e.String())
		}
		return watched
	}, err
}

// keysOf returns an actor's key in each source.
func keysOf(actor attribution.Actor) []string {
	keys := []string{actor.ID}
	for _, other := range actor.Counterparts {
		keys = append(keys, other.ID)
	}
	return keys
}
