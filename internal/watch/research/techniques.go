package research

import (
	"fmt"
	"slices"
	"strings"

	"assay.example/assay/internal/intel/attribution"
	"assay.example/assay/internal/intel/edits"
	"assay.example/assay/internal/intel/graph"
	"assay.example/assay/internal/intel/reports"
	"assay.example/assay/internal/intel/tlp"
	"assay.example/assay/internal/plain"
	"assay.example/assay/internal/tool"
	"assay.example/assay/internal/toolset"
	"assay.example/assay/internal/watch/inbox"
)

// techniques proposes those in a report that are not on its actor's record.
func (s *study) techniques(r reports.Report, actor attribution.Candidate, watched []string) error {
	entities, err := s.reports().Entities(s.ctx, []string{r.ID})
	if err != nil {
		return err
	}
	novel := s.offRecord(keysOf(actor.Actor), entities[r.ID])
	if novel == nil {
		return nil
	}
	_, record, err := look[*toolset.GraphResult](s, "graph_query", toolset.GraphInput{Name: actor.ID, Kinds: []string{"technique"}, Paging: tool.Paging{Limit: tool.MaxLimit}})
	if err != nil {
		return err
	}
	_, told, err := look[*toolset.ReportResult](s, "get_report", toolset.ReportInput{ID: r.ID, Paging: tool.Paging{Limit: 100}})
	if err != nil {
		return err
	}
	witnesses, mentions, err := s.reportsOn(keysOf(actor.Actor))
	f := inbox.Finding{
		Type: inbox.NovelTechnique, Topic: "techniques " + actor.ID, Subject: actor.ID, Several: true, TLP: r.TLP,
		Question: "Has " + actor.Name + " taken up new techniques?", Stakes: inbox.Stakes{Watched: watched, Cases: s.event.Relevance.Cases},
		Findings: []inbox.Evidence{s.say(record, fmt.Sprintf("%s names %s that neither %s, its campaigns nor its software are known for.",
			quoted(r.Title), plain.Count(len(novel), "technique"), actor.Name))},
	}
	for _, t := range novel {
		var naming []witness
		for _, w := range witnesses {
			if at := slices.IndexFunc(mentions[w.ID], func(e reports.Entity) bool { return e.Key == t.written }); at >= 0 {
				w.quote, f.TLP = mentions[w.ID][at].Sentence, tlp.Strictest(f.TLP, w.TLP)
				naming = append(naming, w)
			}
		}
		heard, label := s.hear(naming, told, "names it"), fmt.Sprintf("%s uses %s %s", actor.Name, t.Key, t.Name)
		f.Candidates = append(f.Candidates, inbox.Candidate{
			ID: t.Key, Label: label, For: heard.evidence, Sources: heard.stories, Next: "How do I mitigate " + t.Key + "?",
			Grounds:    slices.Compact(slices.Sorted(slices.Values(append(groundsOf(r), heard.grounds...)))),
			Confidence: product(inbox.Part{Name: "attribution", Value: actor.Confidence, Why: "that the report is about " + actor.Name}, heard.Part),
			Change:     &inbox.Change{Kind: edits.Link, Subject: actor.ID, Relation: graph.Uses, Object: t.Key, Summary: label},
		})
	}
	s.find(f)
	return err
}

// technique is a current one, with the id that a report has for it.
type technique struct {
	*graph.Entity
	written string
}

// offRecord returns the named techniques that an actor is not known for, even by a parent or a sibling.
// Nothing is new for an actor that has no techniques on record.
func (s *study) offRecord(actor []string, named []reports.Entity) (novel []technique) {
	family := func(id string) string { parent, _, _ := strings.Cut(id, "."); return parent }
	reader, doers, known := s.graph(), slices.Clone(actor), map[string]bool{}
	for _, c := range reader.To(s.ctx, actor, "attributed-to") {
		doers = append(doers, c.Subject)
	}
	for range 2 { // the actor and its campaigns, then their software
		var used []string
		for _, c := range reader.From(s.ctx, doers) {
			if c.Relation == graph.Uses {
				used = append(used, c.Object)
			}
		}
		doers = nil
		for _, e := range reader.Current(s.ctx, used) {
			if e.Kind == graph.Technique {
				known[family(e.Key)] = true
			} else {
				doers = append(doers, e.Key)
			}
		}
	}
	var ids []string
	for _, e := range named {
		if e.Kind == graph.Technique && len(known) > 0 {
			ids = append(ids, e.Key)
		}
	}
	current := reader.Current(s.ctx, ids)
	for _, id := range slices.Sorted(slices.Values(ids)) {
		e := current[id]
		if e != nil && e.Retired == "" && !known[family(e.Key)] && !slices.ContainsFunc(novel, func(t technique) bool { return t.Key == e.Key }) {
			novel = append(novel, technique{e, id})
		}
	}
	return novel
}

// reportsOn returns the event's report and those that name an actor more than any other, with all that they mention.
func (s *study) reportsOn(actor []string) ([]witness, map[string][]reports.Entity, error) {
	witnesses, err := s.witnesses(actor...)
	if err != nil {
		return nil, nil, err
	}
	var ids []string
	for _, w := range witnesses {
		ids = append(ids, w.ID)
	}
	mentions, err := s.reports().Entities(s.ctx, ids)
	return slices.DeleteFunc(witnesses, func(w witness) bool {
		own, others := 0, 0
		for _, e := range mentions[w.ID] {
			if slices.Contains(actor, e.Key) {
				own = max(own, e.Mentions)
			} else if e.Kind == graph.Actor {
				others = max(others, e.Mentions)
			}
		}
		return w.ID != s.event.Subject && own <= others
	}), mentions, err
}
