package threat

import (
	"cmp"
	"context"
	"strings"

	"assay.example/assay/internal/intel/document"
	"assay.example/assay/internal/intel/graph"
	"assay.example/assay/internal/intel/indicator"
	"assay.example/assay/internal/intel/reports"
)

// Reports is what the graph takes from all the stored ones.
type Reports struct {
	all        []reports.Report
	mentioned  map[string][]reports.Entity
	listings   []reports.Listing
	statements []reports.Statement
}

// ReadReports needs no joiner, so it can run while one is filled.
func ReadReports(ctx context.Context, store reports.Store) (*Reports, error) {
	all, _, err := store.List(ctx, reports.Filter{})
	if err != nil {
		return nil, err
	}
	ids := make([]string, len(all))
	for i, r := range all {
		ids[i] = r.ID
	}
	mentioned, err := store.Entities(ctx, ids)
	listings, listingsErr := store.Listings(ctx)
	statements, statementsErr := store.Statements(ctx)
	return &Reports{all, mentioned, listings, statements}, cmp.Or(err, listingsErr, statementsErr)
}

// AddReports adds each report, with what it names and what its sentences state.
func (j *Joiner) AddReports(stored *Reports) {
	bases := map[string]Basis{}
	for _, r := range stored.all {
		e := graph.Entity{Key: r.ID, Kind: graph.Report, Name: r.Title, Source: r.Source, URL: r.URL}
		e.Mark(r.TLP)
		j.Add(e)
		bases[r.ID] = Basis{Source: r.Source, Confidence: fromReport, Assumed: true, Derived: true, Dated: r.Published, TLP: e.TLP, Note: Note{Report: r.ID}}
	}
	for _, r := range stored.all {
		j.addMentions(r, stored.mentioned[r.ID], bases[r.ID])
	}
	for _, join := range j.attributions {
		join()
	}
	for _, l := range stored.listings {
		if b := bases[l.ReportID]; indicator.IsIndicator(l.Type) {
			b.Confidence = fromOtherSource
			j.Join(l.ReportID, Lists, j.addNamed(graph.Indicator, l.Value), b, 1)
		}
	}
	for _, s := range stored.statements {
		if b, known := bases[s.ReportID]; known {
			b.Text = s.Sentence
			j.join(s.Subject, s.Relation, s.Object, b)
		}
	}
}

// addMentions takes a report to be about the threats in its title, those that it names most, or the only two that it names.
func (j *Joiner) addMentions(r reports.Report, entities []reports.Entity, b Basis) {
	const fewestMentions = 3
	isThreat := func(e reports.Entity) bool { return e.Kind != graph.Vulnerability && e.Kind != graph.Technique }
	most, names := 0, map[string]bool{}
	for _, e := range entities {
		if isThreat(e) {
			most, names[e.Written] = max(most, e.Mentions), true
		}
	}
	for _, e := range entities {
		relation := Mentions
		// What a reported message names is its sender's choice.
		if isThreat(e) && r.Kind != document.Email && (strings.Contains(r.Title, e.Written) || e.Mentions >= fewestMentions && 2*e.Mentions > most || len(names) <= 2) {
			relation = IsAbout
		}
		b.Text, b.Confidence = e.Sentence, fromOtherSource
		j.addCVE(e.Key)
		j.join(r.ID, relation, e.Key, b)
	}
}
