package agent

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"assay.example/assay/internal/intel/graph"
	"assay.example/assay/internal/intel/sector"
	"assay.example/assay/internal/intel/threat"
	"assay.example/assay/internal/plain"
	"assay.example/assay/internal/tool"
	"assay.example/assay/internal/toolset"
)

const listed = 15

// sector returns the one that the question names outside any other name.
func (q *question) sector() string {
	text := q.rest
	for _, s := range q.subjects {
		if s.kinds != nil && !s.isPlace() {
			text = strings.ReplaceAll(text, s.name, "")
		}
	}
	text = strings.NewReplacer("research", "", "news", "").Replace(text)
	return append(sector.In(text), sector.Sector{})[0].Name
}

func (q *question) firstOf(words ...string) string {
	rest := question{text: q.rest}
	return append(slices.DeleteFunc(words, func(word string) bool { return !rest.has(word) }), "")[0]
}

func (q *question) asksWho() bool {
	return q.has("actors", "groups", "adversaries", "apts", "attackers") || q.has("who", "threats") && q.has("target", "targets", "targeting", "attack", "attacks", "attacking", "against")
}

// actorsTemplate lists the actors that fit a sector, an origin or a motive.
var actorsTemplate = template{
	name: "general",
	applies: func(q *question) bool {
		in := q.actorFilter()
		return q.asksWho() && !q.triage && in.Sector+in.Origin+in.Motive != "" && !slices.ContainsFunc(q.subjects, func(s subject) bool { return s.is(graph.Actor) && !s.doubtful })
	},
	plan: func(q *question) []lookup { return []lookup{{tool: "search_threat_actors", input: q.actorFilter()}} },
	write: func(a *answer) {
		found := results[*toolset.ActorsResult](a, "")[0]
		a.writeUnapplied(found.cite, a.appliedToActors())
		a.writeActors(found)
	},
}

func (q *question) appliedToActors() applied {
	in := q.actorFilter()
	return applied{period: q.period.since != "", sector: in.Sector, names: []string{q.originWords, in.Uses, in.Motive, q.firstOf("financially")}}
}

func (a *answer) writeActors(found cited[*toolset.ActorsResult]) {
	if found.result.Total == 0 {
		a.say(found.cite, "No evidence: no source gives such an actor.")
	} else {
		a.say(found.cite, "The sources give %s. The best attested and most connected come first.", plain.Count(found.result.Total, "such actor"))
	}
	for _, actor := range found.result.Actors {
		a.Item("**" + plain.Markdown(actor.String()) + ".** " + plain.Markdown(strings.Join(actor.Reasons, " ")) + " " + found.cite)
	}
	a.writeMore(found.cite, found.result.Page, "graph actors")
	a.writeNotes(found.cite, found.result.Notes)
}

func (q *question) actorFilter() toolset.ActorsInput {
	in := toolset.ActorsInput{Sector: q.sector(), Origin: q.origin, ActiveSince: q.period.since, Paging: tool.Paging{Limit: listed}}
	if in.Motive = q.firstOf("espionage", "hacktivism"); q.has("financially") {
		in.Motive = "financial"
	}
	if at := slices.IndexFunc(q.subjects, func(s subject) bool {
		return !s.doubtful && (s.is(graph.Technique) || s.is(graph.Malware) || s.is(graph.Tool))
	}); at >= 0 {
		in.Uses = q.subjects[at].name
	}
	return in
}

func (a *answer) writeMore(cite string, page tool.Page, command string) {
	if page.NextCursor != "" {
		a.say(cite, "`assay %s` lists the rest.", command)
	}
}

func (q *question) flawFilter() toolset.FlawsInput {
	in := toolset.FlawsInput{
		Severity: q.firstOf("critical", "high"), Actor: q.threatName(), Sector: q.sector(), Ours: q.isAboutUs(), Scope: q.scope,
		Period: toolset.Period{Since: q.period.since, Until: q.period.until}, Paging: tool.Paging{Limit: listed},
	}
	if q.has("ransomware") && in.Actor == "" {
		in.Exploitation = "ransomware"
	} else if q.has("kev", "wild", "actively") || q.has("attack", "attacked", "exploited", "exploitation") && in.Actor+in.Sector == "" {
		in.Exploitation = "kev"
	}
	if in.Actor == "" {
		in.Query = strings.Join(slices.DeleteFunc(strings.Fields(q.software()), func(word string) bool {
			return slices.Contains(filterWords, strings.ToLower(word)) || sector.In(word) != nil
		}), " ")
	}
	return in
}

var (
	wordsForFlaws = strings.Fields("cves vulnerabilities vulns flaws bugs findings")
	filterWords   = slices.Concat(wordsForFlaws, strings.Fields(`critical high severity came come under attacked exploitation kev cisa cisa's catalog catalogue wild actively
		added published disclosed listed appear entered known currently open ransomware being got affect affecting into`))
)

func (q *question) filtersFlaws() bool {
	in := q.flawFilter()
	return in.Exploitation+in.Since+in.Sector != "" || in.Severity != "" && (in.Ours || in.Query != "")
}

// flawsTemplate lists the vulnerabilities that fit a severity, a period, a sector or a threat.
var flawsTemplate = template{
	name: "general",
	applies: func(q *question) bool {
		ofThreat := q.threatName() != "" && len(q.subjects) == 1 && slices.Contains(q.wants, graph.Vulnerability)
		return !q.triage && q.values == nil && (ofThreat || (q.has(wordsForFlaws...) || q.has("kev")) && q.filtersFlaws())
	},
	plan: func(q *question) []lookup { return []lookup{{tool: "search_vulnerabilities", input: q.flawFilter()}} },
	write: func(a *answer) {
		found := results[*toolset.FlawsResult](a, "")[0]
		r, in := found.result, a.flawFilter()
		a.writeUnapplied(found.cite, applied{scope: true, period: true, sector: in.Sector, names: append([]string{in.Actor, in.Query}, filterWords...)})
		// Any word that was not understood is taken for a product's name, and must not narrow the list unseen.
		worded := map[bool]string{true: " with the words " + strconv.Quote(in.Query)}[in.Query != ""]
		if len(r.Assets) > 0 && a.asset == "" {
			a.say(found.cite, "Your assets%s that have one: %s.", a.scope, plain.Some(r.Assets, 20))
		}
		if r.Counts.Flaws == 0 && len(r.Mentioned) > 0 {
			a.say(found.cite, "No source states outright what %s exploits.", a.threatName())
		} else if r.Counts.Flaws == 0 && in.Ours {
			a.say(found.cite, "No evidence: no such vulnerability%s%s is in what was checked of your assets%s.", a.period, worded, a.scope)
		} else if r.Counts.Flaws == 0 {
			a.say(found.cite, "No evidence: the mirrored sources give no such vulnerability%s%s.", a.period, worded)
		} else {
			a.say(found.cite, "The sources give %s%s%s, the most urgent first.", plain.Count(r.Counts.Flaws, "such vulnerability"), a.period, worded)
		}
		for _, f := range r.Flaws {
			a.Item("**" + plain.Markdown(f.String()) + ".** " + plain.Markdown(strings.Join(f.Reasons, " ")) + " " + found.cite)
		}
		if r.Counts.Unscored > 0 {
			a.Heading(2, fmt.Sprintf("Of unknown severity (%d)", r.Counts.Unscored))
		}
		for _, f := range r.Unscored {
			a.item(found.cite, "%s", f)
		}
		if len(r.Mentioned) > 0 {
			a.Heading(2, "Only named in reports about it")
		}
		for _, l := range r.Mentioned {
			a.item(found.cite, "%s: %s", l.To.ID, l.Account())
		}
		a.writeMore(found.cite, r.Page, "graph cves")
		a.writeNotes(found.cite, r.Notes)
	},
}

// analysisTemplate answers with one of the graph's rankings.
var analysisTemplate = template{
	name:    "general",
	applies: func(q *question) bool { return !q.triage && q.values == nil && q.analysis().tool != "" },
	plan:    func(q *question) []lookup { return []lookup{q.analysis()} },
	write:   writeAnalysis,
}

func (q *question) analysis() lookup {
	named, asksForTechniques := subject{}, slices.Contains(q.wants, graph.Technique)
	for _, s := range q.subjects {
		if s.kinds != nil && !s.isPlace() && named.name == "" {
			named = s
		}
	}
	switch foretells := named.is(graph.Actor) && q.has("next", "likely", "predict", "adopt"); {
	case foretells && (asksForTechniques || q.has("adopt", "use")):
		return lookup{tool: "predict_technique_adoption", input: toolset.PredictionInput{Actor: named.name}}
	case foretells:
		return lookup{tool: "predict_likely_targets", input: toolset.PredictionInput{Actor: named.name}}
	case q.has("similar", "resemble", "resembles") && len(q.subjects) == 1 && (named.is(graph.Actor) || named.is(graph.Campaign)):
		return lookup{tool: "find_similar_campaigns", input: toolset.SimilarInput{Campaign: named.name}}
	case q.has("communities", "clusters") && named.name == "":
		return lookup{tool: "detect_threat_communities", input: toolset.CommunitiesInput{Sector: q.sector(), Paging: tool.Paging{Limit: 8}}}
	case asksForTechniques && named.name == "" && (q.sector() != "" || q.has("key", "top", "common", "important", "central")):
		return lookup{tool: "identify_key_techniques", input: toolset.KeyTechniquesInput{Sector: q.sector()}}
	}
	return lookup{}
}

func writeAnalysis(a *answer) {
	l, count := a.lookups[0], 0
	used := applied{}
	switch in := l.input.(type) {
	case toolset.PredictionInput:
		used.names = []string{in.Actor}
	case toolset.SimilarInput:
		used.names = []string{in.Campaign}
	default:
		used.sector = a.sector()
	}
	a.writeUnapplied(l.cite, used)
	item := func(title string, reasons []string) {
		a.Item("**" + plain.Markdown(title) + ".** " + plain.Markdown(strings.Join(reasons, " ")) + " " + l.cite)
		count++
	}
	switch r := l.value.(type) {
	case *toolset.PredictionResult:
		a.say(l.cite, "These are not on record for %s, and the actors most like it have them.", r.Actor.Name)
		for _, p := range r.Predictions {
			item(p.Label(), p.Reasons)
		}
	case *toolset.SimilarResult:
		for _, like := range r.Similar {
			item(fmt.Sprintf("%s (similarity %.2f)", like.Name, like.Similarity), like.Reasons)
		}
	case *toolset.CommunitiesResult:
		for _, c := range r.Communities {
			item(plain.Some(threat.Labels(c.Actors), 8), c.Reasons)
		}
		a.writeMore(l.cite, r.Page, "graph communities")
	case *toolset.KeyTechniquesResult:
		for _, t := range r.Techniques {
			item(t.Label(), t.Reasons)
		}
	}
	if count == 0 {
		a.say(l.cite, "No evidence: the sources have too little on record for this.")
	}
	if noted, ok := l.value.(interface{ Remarked() []string }); ok {
		a.writeNotes(l.cite, noted.Remarked())
	}
}
