package agent

import (
	"context"
	"slices"
	"strings"
	"time"
	"unicode"

	"assay.example/assay/internal/feed"
	"assay.example/assay/internal/intel/graph"
	"assay.example/assay/internal/lazy"
	"assay.example/assay/internal/plain"
	"assay.example/assay/internal/toolset"
	"assay.example/assay/internal/vuln"
	"assay.example/assay/internal/vuln/bom"
	"assay.example/assay/internal/vuln/input"
	"assay.example/assay/observable"
)

// question is what was recognised in someone's words.
type question struct {
	text string
	// triage is set if the words name a vulnerability, a package or a product.
	triage   bool
	subjects []subject
	// wants holds the kinds of entity that the words ask for.
	wants []graph.Kind
	// namesSoftware is set if they give a package or a product with its version.
	namesSoftware bool
	// ids are the flaws that the words name, by id or by nickname, and cves those of them that are CVEs.
	ids, cves []string
	nickname  string
	// asset is one of the user's that the words name, and origin the country that they give for actors.
	asset, origin string
	// originWords are those that give the origin.
	originWords string
	// scope is the assets that the words choose, and rest the text without that and without its period.
	scope toolset.Scope
	rest  string
	// assetsErr is why the assets could not be listed, if they were needed.
	assetsErr error
	// ourSectors are those of the user's assets, if the question is about them.
	ourSectors []string
	// exploited holds them too, if the question is about who exploits them.
	exploited []string
	negates   bool
	// latest is set if the words ask for what is new.
	latest bool
	period period
	// reports holds the ids of those that the words name.
	reports []string
	// values are the indicators in the question, and outside whether providers are asked about them.
	values  []observable.Observable
	outside bool
	// topic is what is left of the question without its frame.
	topic string
}

func (q *question) has(words ...string) bool {
	return slices.ContainsFunc(strings.FieldsFunc(strings.ToLower(q.text), func(c rune) bool { return !unicode.IsLetter(c) && c != '\'' }),
		func(word string) bool { return slices.Contains(words, word) })
}

// subject is a name in a question. One that the graph lacks has no kinds.
type subject struct {
	name  string
	kinds []graph.Kind
	keys  []string
	// doubtful is set if the name may just be a word.
	doubtful bool
}

func (s subject) isPlace() bool {
	return s.kinds != nil && !slices.ContainsFunc(s.kinds, func(kind graph.Kind) bool { return kind != graph.Sector && kind != graph.Location })
}

func (s subject) is(kind graph.Kind) bool { return slices.Contains(s.kinds, kind) }

func (q *question) describe() string {
	parts := []string{}
	if q.triage {
		parts = append(parts, "something to triage")
	}
	for _, s := range q.subjects {
		parts = append(parts, s.name)
	}
	if q.values != nil {
		parts = append(parts, plain.Count(len(q.values), "indicator"))
	}
	return strings.Join(parts, "; ")
}

// The words that ask for each kind of entity.
var asksFor = map[graph.Kind]string{
	graph.Actor:         "who actor actors group groups adversary adversaries apts attackers",
	graph.Campaign:      "campaign campaigns operation operations",
	graph.Malware:       "malware software tool tools tooling toolkit implants backdoors",
	graph.Tool:          "software tool tools tooling toolkit utilities",
	graph.Technique:     "technique techniques ttp ttps tactics tradecraft sub-techniques",
	graph.Mitigation:    "mitigate mitigates mitigated mitigating mitigation mitigations prevent stop defend protect counter defences defenses block",
	graph.Detection:     "detect detects detecting detection detections hunt spot",
	graph.Sector:        "sector sectors industry industries target targets targeted targeting victims",
	graph.Vulnerability: "cve cves vulnerability vulnerabilities exploit exploits exploited",
}

// The rest of what questions are made of.
var questionWords = strings.Fields(`a about against alias aliases all also an and any anything are as apply associated at attack attributed be been behind between by
	called can common compare compared comparing comparison connected connection could describe did differ difference differences different differs do does employ employs explain for from give has have how i id in is it its know known
	link linked list me mean means my name named names never not of on or other our overlap overview please profile related relationship report same seen share
	should show summarise summarize tactic tell that the their them there they this threat to us use used uses using versus vs was we were what what's whats when where
	which who's why with you
	active activity advisories advisory article articles brief briefing changed come comes current currently doing going happened happening indicator indicators
	ioc iocs last lately latest most motivation motive new newest news now origin recent recently reported reporting reports said say says stories story summary
	target targeted targeting targets threats today's up updates week
	affected affects any asset assets exposed first fix impacted patch reach run runs running systems system vulnerable worry
	anywhere installed inventory many ours own owned owner owns`)

func isQuestionWord(word string) bool {
	word = strings.ToLower(word)
	return slices.Contains(questionWords, word) || len(kindsAskedBy(word)) > 0
}

func kindsAskedBy(word string) (kinds []graph.Kind) {
	for kind, words := range asksFor {
		if slices.Contains(strings.Fields(words), word) {
			kinds = append(kinds, kind)
		}
	}
	return kinds
}

const maxSubjects = 4

var reportID = lazy.Regexp(`\br-[0-9a-z]{10}\b`)

func (q *question) nameFlaws(ids []string) {
	q.ids, q.cves = append(q.ids, ids...), append(q.cves, vuln.CVEs(ids)...)
	if q.has(strings.Fields(asksFor[graph.Actor])...) || q.has("does", "did", "has") && q.has("exploit", "exploited", "use", "used") {
		q.exploited = q.cves[:min(len(q.cves), maxSubjects)]
	}
}

func actorsAmong(subjects []subject) []subject {
	return slices.DeleteFunc(subjects, func(s subject) bool { return !s.is(graph.Actor) })
}

func (a *Agent) recognise(ctx context.Context, view *feed.View, text string) *question {
	env := a.Env
	q := &question{text: text, rest: text, reports: reportID().FindAllString(text, reportsShown)}
	q.period, text = readPeriod(text, time.Now())
	q.negates = q.has("not", "never", "don't", "doesn't")
	q.latest = q.has("latest", "newest", "news", "today", "today's", "happening") || q.has("what's", "whats", "anything") && q.has("new") ||
		q.has("recent", "new", "last") && q.has(reportWords...) || q.period.since != "" && q.has(append(reportWords, "happened", "new", "changed")...)
	if q.reports != nil {
		return q
	}
	text = q.readScope(ctx, a.Assets, text)
	q.rest = text
	typed, err := input.Words(text)
	q.namesSoftware = err == nil && typed.Components != nil
	if q.values, q.outside = indicatorsIn(q, typed), env.CanEnrich(); slices.ContainsFunc(q.values, func(o observable.Observable) bool { return !mayBeAName(o) }) {
		if q.has(linkWords...) {
			q.subjects = newRecogniser(ctx, env.Graph(ctx, view), text).known()
		}
		return q
	}
	// An id or a purl needs no graph, so none is fetched for it.
	if q.triage = err == nil; q.triage && (typed.IDs != nil || slices.ContainsFunc(typed.Components, func(c bom.Component) bool { return !c.Spoken })) {
		if q.nameFlaws(typed.IDs); q.exploited != nil {
			q.subjects = actorsAmong(newRecogniser(ctx, env.Graph(ctx, view), text).known())
		}
		return q
	}
	r := newRecogniser(ctx, env.Graph(ctx, view), text)
	q.subjects, q.topic = r.known(), r.topic()
	if nicknames := r.nicknames(ctx, env, view); len(nicknames) > 0 {
		for _, n := range nicknames {
			q.nameFlaws(n.CVEs)
		}
		q.triage, q.nickname, q.values, q.subjects = true, nicknames[0].Written, nil, actorsAmong(q.subjects)
		return q
	}
	// TEMP.Veles is a group.
	if q.values = slices.DeleteFunc(q.values, func(o observable.Observable) bool { return r.catalogued[graph.Normalise(o.Value)] }); len(q.values) > 0 {
		q.triage = false
		return q
	}
	if q.values = nil; q.triage {
		q.subjects = slices.DeleteFunc(q.subjects, func(s subject) bool { return s.doubtful })
	}
	// "LockBit 3.0" and "APT 41" read as a product with a version, until the graph knows them.
	q.triage = q.triage && slices.ContainsFunc(typed.Components, func(c bom.Component) bool {
		isThreat := slices.ContainsFunc(q.subjects, func(s subject) bool {
			return strings.HasSuffix(c.Name, s.name) && (s.is(graph.Malware) || s.is(graph.Tool) && slices.Contains(r.wanted(), graph.Actor))
		})
		return strings.Contains(c.Version, ".") && r.isFree(c.Version) && !isThreat || len(q.subjects) == 0 && !strings.EqualFold(c.Name, "apt")
	})
	if q.triage {
		q.subjects = nil
		return q
	}
	q.namesSoftware = false
	q.origin, q.originWords = r.origin(ctx, env, view)
	q.subjects = append(q.subjects, r.unknown(len(q.subjects) == 0)...)
	if len(q.subjects) == 0 {
		q.subjects = []subject{{name: r.lastResort()}}
	}
	q.subjects, q.wants = q.subjects[:min(len(q.subjects), maxSubjects)], r.wanted()
	return q
}
