package verify

import (
	"slices"
	"strings"

	"assay.example/assay/internal/lazy"
)

// readQuoted reads a sentence that a source wrote, after what code put before it.
func (r *reader) readQuoted(lead, text string, isFirst bool) {
	words := wordsOf(text)
	if words == nil {
		return
	}
	fields, rest, isDetail := strings.Cut(lead, "; Details: ")
	if isDetail {
		r.readOwn(fields)
		lead = rest
	}
	if lead = strings.TrimRight(lead, ": “"); hasVerb(wordsOf(lead)) && topicIn(lead+": ", openings()).name == "" && !strings.Contains(lead, ": ") {
		r.enrol(lead)
		r.add(statement{read: ownWords(lead, r.about)})
	}
	opensWithTopic := r.about.name != "" && withSubject(words, r.about, false).length(0) > 0
	if isFirst {
		r.isProfile = opensWithTopic && !isPronoun(words[0].text)
	}
	isNarrow := r.about.kind == "report" || r.line.Raw || sourceLabel().MatchString(r.line.Text)
	st := statement{isQuoted: !isGuidance(r.about.kind), read: clauses{words: words, narrow: isNarrow}.reading()}
	// "The group" of one item in a list must not pass for another's.
	st.standsAlone = words[0].text != "group" && (r.about == r.heading || r.about.kind != "" || classOf(r.about.key()) == "flaw")
	switch lead := adverbial(words); {
	case opensWithTopic && r.isProfile, words[0].text == "we" && r.about.kind == "report":
		c := withSubject(words, r.about, false)
		if c.narrow = isNarrow; words[0].text == "we" {
			c.length = func(at int) int { return max(1-at, 0) }
		}
		st.read, st.standsAlone = c.reading(), false
	case !isFirst && (isBackReference(words[lead].text) || lead > 0 && isBackReference(words[lead-1].text)):
		st.isSequel = true
	}
	st.isDefinite = !isFirst && r.about.kind == "report" && definite().MatchString(text)
	if !hasVerb(words) {
		st.read = either()
	}
	if isDetail {
		st.read = either(st.read, sequence(phrase("details"), exactly(words)))
	}
	if st.read = sequence(optional(either(name(lead), r.attribution())), st.read); classOf(r.about.key()) == "flaw" {
		st.read = sequence(st.read, optional(sequence(atPause, r.about.named())))
	}
	r.add(st)
}

var (
	definite        = lazy.Regexp(`^\s*The \p{Ll}`)
	isoDay          = lazy.Regexp(`\d{4}-\d\d-\d\d`)
	rawTopic        = lazy.Regexp(`^\w+ of ([^:]+): |[:;] name ([^;]+)|[:;] (?:id|value) ([^;]+)`)
	isBackReference = set(`it its they their this these those he she such`)
	// What ATT&CK and CWE say of these is advice that Assay itself passes on.
	isGuidance = set(`technique mitigation detection tactic weakness attack-pattern`)
)

// attribution reads "the report says that", or the topic before what is said of it.
func (r *reader) attribution() pattern {
	says := sequence(anyOf("says|states|reports|notes|adds|advises|recommends"), optional(phrase("that")))
	source := either(r.about.named(), anyOf("report|one report|another report|source|it"))
	if date := isoDay().FindString(r.line.Under); r.about.kind == "report" && !strings.Contains(r.line.Under, "undated") {
		source = sequence(source, optional(sequence(optional(anyOf("from|of|dated")), phrase(date))))
	} else if r.about.kind != "report" {
		source = either(anyOf("report|one report|another report|source"), sequence(where(func(*scan, int) bool { return r.about.kind == "mitigation" }), r.about.named()))
	}
	return either(sequence(source, says), sequence(phrase("per"), source), sequence(optional(anyOf("for|in|under")), r.about.named(), atPause))
}

// readFields reads a line that lists a result's fields.
func (r *reader) readFields() {
	r.about, r.isMain = topic{}, false
	for _, m := range rawTopic().FindAllStringSubmatch(r.line.Text, 2) {
		r.about.id, r.about.name = r.about.name, m[1]+m[2]+m[3]
	}
	_, fields, _ := strings.Cut(r.line.Text, ": ")
	for field := range strings.SplitSeq(fields, "; ") {
		key, value, _ := strings.Cut(field, " ")
		r.add(statement{isQuoted: true, read: r.compile(`{{id|} @ ~|} {$1|$2} {{of|for} @|} {of|include|} *3`, []string{"", key, strings.ReplaceAll(key, "_", " "), value})})
		for i, text := range sentencesOf(value) {
			if r.sentence = i; len(wordsOf(text)) > 2 {
				r.readQuoted("", text, i == 0)
				r.statements[len(r.statements)-1].isQuoted = true
			}
		}
	}
	for _, text := range sentencesOf(r.line.Text) {
		r.add(statement{read: phrase(text), isWhole: true, isQuoted: true, standsAlone: strings.Contains(text, ": ")})
	}
}

var headingForms = lazy.Regexp(`^` + flawID + `: (.+)$|^[^,]+, ((?:exposure|criticality|owner|sector) .+)$|\([^(),]+, ([^()]+)\)$`)

// readHeading reads what a heading says of its topic.
func (r *reader) readHeading() {
	parts, groups := `{$1|$3 $1} = {$3|} $2|$2 = {$3|} $1|@ = $3`, []string{"", r.heading.id, r.heading.name, r.heading.kind}
	if m := headingForms().FindStringSubmatch(r.line.Under); m != nil {
		parts, groups = `@ {#1 {flaw|}|*2|{dated|from|published {on|}|} *3}`, m
		if hasVerb(wordsOf(m[1])) {
			parts += "|$1"
		}
	} else if slices.Contains(groups[1:], "") {
		return
	}
	r.add(statement{read: r.compile(parts, groups), isQuoted: flaw().MatchString(r.heading.name)})
}
