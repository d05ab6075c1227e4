package research

import (
	"fmt"
	"maps"
	"slices"

	"assay.example/assay/internal/cases"
	"assay.example/assay/internal/intel/edits"
	"assay.example/assay/internal/intel/graph"
	"assay.example/assay/internal/intel/indicator"
	"assay.example/assay/internal/intel/tlp"
	"assay.example/assay/internal/plain"
	"assay.example/assay/internal/tool"
	"assay.example/assay/internal/toolset"
	"assay.example/assay/internal/watch/events"
	"assay.example/assay/internal/watch/inbox"
	"assay.example/assay/observable"
)

// indicators weighs the event's values that were seen here: by a sensor, or in an open case.
func (s *study) indicators() error {
	sensed := s.event.Type == events.SensorAlert
	holders, err := cases.Store{DB: s.DB}.OpenWith(s.ctx, s.event.Details.Indicators)
	if err != nil {
		return err
	}
	held := map[string][]cases.Holder{}
	for i, o := range s.event.Details.Indicators {
		if indicator.IsIndicator(o.Type) && (sensed || s.asked || holders[i] != nil) {
			held[o.Value] = holders[i]
		}
	}
	if len(held) == 0 {
		return nil
	}
	looked, id, err := look[*toolset.LookupResult](s, "ioc_lookup", toolset.LookupInput{LookupValues: toolset.LookupValues{Values: slices.Sorted(maps.Keys(held))}, Paging: tool.Paging{Limit: tool.MaxLimit}})
	if err != nil {
		return err
	}
	for _, r := range looked.Results {
		v := value{r.Result, observable.Defang(r.Type, plain.Shorten(r.Value, 200)), s.say(id, fmt.Sprintf("%s is %s, by the rule %s.", observable.Defang(r.Type, r.Value), r.Verdict, r.Rule))}
		stakes, marking, seenBy := inbox.Stakes{}, tlp.Clear, []string{}
		for _, h := range held[r.Value] {
			stakes.Cases, marking, seenBy = append(stakes.Cases, h.Case), tlp.Strictest(marking, h.TLP), append(seenBy, "the case "+h.Case)
		}
		if sensed {
			stakes.Assets, stakes.Urgent, seenBy = s.event.Relevance.Assets, s.event.Severity.Rank() >= events.High.Rank(), append(seenBy, s.event.Source)
		}
		for _, f := range s.weigh(v, seenBy, stakes.Urgent || stakes.Cases != nil || s.asked) {
			f.Subject, f.Findings, f.Stakes, f.TLP = v.Value, []inbox.Evidence{v.verdict}, stakes, marking
			for i, c := range f.Candidates {
				f.Candidates[i].Grounds = c.Sources
			}
			s.find(f)
		}
	}
	return nil
}

// weigh returns a value's findings. One that was not seen here has none, nor has a weak
// accusation of what does not matter: a firewall sees thousands.
func (s *study) weigh(v value, seenBy []string, matters bool) (findings []inbox.Finding) {
	if len(seenBy) == 0 || v.Verdict != indicator.Malicious && v.Verdict != indicator.Suspicious || v.accusations() == nil {
		return nil
	}
	switch f := v.review(); {
	case v.isSettled():
	case v.Verdict == indicator.Malicious && f.Reservation == "":
		findings = append(findings, v.sighting(seenBy, f.Candidates[0]))
	case matters || f.Reservation != "":
		findings = append(findings, f)
	}
	if owners := s.owners(v); len(owners) > 1 && matters {
		findings = append(findings, inbox.Finding{
			Type: inbox.Conflict, Topic: "owner " + v.Value, Question: "Whose is " + v.shown + "?", Candidates: owners, Reservation: "Its sources name different actors.",
		})
	}
	return findings
}

// owners returns a candidate for each actor that sources tie a value to, if two of the sources have none in common.
func (s *study) owners(v value) (candidates []inbox.Candidate) {
	var claims []indicator.Claim
	var keys [][]string
	var names []string
	for _, c := range v.accusations() {
		var actors []graph.Found
		for _, name := range c.Threats {
			found, _ := s.graph().Find(s.ctx, name)
			actors = append(actors, slices.DeleteFunc(found, func(f graph.Found) bool { return f.Kind != graph.Actor })...)
		}
		if actors == nil {
			continue
		}
		claims, names, keys = append(claims, c), append(names, actors[0].Name), append(keys, nil)
		for _, actor := range actors {
			keys[len(keys)-1] = append(keys[len(keys)-1], actor.Key)
		}
	}
	// Each source sides with the first before it that names the same actor.
	sides, total := make([][]indicator.Claim, len(claims)), 0.0
	for i, c := range claims {
		side := slices.IndexFunc(keys, func(other []string) bool {
			return slices.ContainsFunc(other, func(key string) bool { return slices.Contains(keys[i], key) })
		})
		sides[side], total = append(sides[side], c), total+trust(c)
	}
	for i, side := range sides {
		if side == nil {
			continue
		}
		c := inbox.Candidate{
			ID: keys[i][0], Label: v.shown + " belongs to " + names[i], Next: fmt.Sprintf("Can %s reach our systems?", names[i]),
			Confidence: inbox.Confidence{Basis: inbox.Rule, Method: "its sources' share of all the sources' weight"},
		}
		for _, claim := range claims {
			e := v.cite(fmt.Sprintf("%s ties it to %s.", claim.Source, plain.Some(claim.Threats, 3)), claim.Source)
			if !slices.ContainsFunc(side, func(own indicator.Claim) bool { return own.Source == claim.Source }) {
				c.Against = append(c.Against, e)
				continue
			}
			c.For, c.Sources, c.Confidence.Score = append(c.For, e), append(c.Sources, claim.Source), c.Confidence.Score+trust(claim)/total
			c.Confidence.Parts = append(c.Confidence.Parts, inbox.Part{Name: claim.Source, Value: trust(claim)})
		}
		c.Confidence.Score, c.Change = rounded(c.Confidence.Score), v.change(indicator.Saw, c.Label)
		c.Change.Threats = []string{names[i]}
		candidates = append(candidates, c)
	}
	slices.SortStableFunc(candidates, bySureness)
	return candidates
}

// isSettled reports whether a person has said what the value is.
func (v value) isSettled() bool {
	return slices.ContainsFunc(v.Claims, func(c indicator.Claim) bool {
		return c.Source == edits.Analyst && c.State == indicator.Current && c.Match == indicator.Exact && c.Stance != indicator.Saw
	})
}
