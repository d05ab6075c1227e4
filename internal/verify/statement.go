package verify

import (
	"cmp"
	"slices"
	"strings"

	"assay.example/assay/internal/lazy"
)

// statement is one thing that a line says, with the ways to say it.
type statement struct {
	line  *Line
	topic topic
	read  pattern
	// isWhole is set on a copy of one of the line's sentences, which prose cannot join to another.
	isWhole bool
	// isQuoted is set if somebody other than Assay or ATT&CK wrote any of it.
	isQuoted bool
	// isMain is set if a heading or the first line gives its topic, and standsAlone if it is clear without its topic.
	isMain, standsAlone bool
	// isSequel is set if it has a pronoun for something earlier in its line.
	isSequel bool
	// isDefinite is set if it is a report's, and has a subject such as "the campaign", which another report may have too.
	isDefinite bool
	// isTail is set if it can only go on from another statement of its line.
	isTail bool
	// sentence is its place in the line, and lead reads what may stand before it.
	sentence int
	lead     pattern
}

// reader takes one line apart.
type reader struct {
	*Checker
	line           *Line
	heading, about topic
	isMain         bool
	// isFirst is set if no line before it has its heading.
	isFirst  bool
	sentence int
	// isProfile is set if what the line quotes begins with the topic's name, so that "they" means the topic.
	isProfile bool
}

var (
	label      = lazy.Regexp(`^[^:“]{1,80}: `)
	plainLabel = lazy.Regexp(`^(?:Weak|Moderate|Strong|Story|Note|Recent activity|Unknown|No evidence(?: on [^:]+)?|Of the \d+ most like this one)$`)
	part       = lazy.Regexp(`(?:\([^()]*\)|[^;]|;\S)+`)
)

func (r *reader) add(st statement) {
	st.line, st.topic, st.isMain, st.sentence, st.lead = r.line, r.about, r.isMain, r.sentence, r.lead()
	r.statements = append(r.statements, &st)
}

func (r *reader) readLine() {
	if r.line.Raw {
		r.readFields()
		return
	}
	quotedFrom, quotedTo := r.quotation()
	at := 0
	for i, text := range sentencesOf(r.withWholeNames(quotedFrom, quotedTo)) {
		from, to := min(max(quotedFrom-at, 0), len(text)), min(max(quotedTo-at, 0), len(text))
		at, r.sentence = at+len(text), i
		if from > 0 || to == 0 {
			r.findTopic(strings.TrimSpace(text), i == 0 && at < len(r.line.Text))
		}
		first := len(r.statements)
		if from < to {
			r.enrol("")
			r.readQuoted(text[:from], text[from:to], quotedFrom >= at-len(text))
		} else {
			r.readOwn(strings.TrimSuffix(strings.TrimSpace(text), "."))
		}
		r.addCopy(text, slices.DeleteFunc(slices.Clone(r.statements[first:]), func(st *statement) bool { return st.topic != r.about }))
		if m := turn().FindStringSubmatch(text); m != nil {
			r.about, r.isMain = topic{name: m[1]}, false
		}
	}
}

func (r *reader) findTopic(text string, mayBeTitle bool) {
	t := topicIn(text, openings())
	if m := title().FindStringSubmatch(text); t.name == "" && mayBeTitle && m != nil && !hasVerb(wordsOf(m[1])[min(1, len(wordsOf(m[1]))):]) && !isOrder(wordsOf(text)) {
		t.name = m[1]
	}
	if t.name != "" {
		t.product = cmp.Or(t.product, r.products[t.name])
		r.about, r.isMain = t, t.key() == r.heading.key() || r.line == &r.Lines[0]
	}
}

func (r *reader) addCopy(text string, parts []*statement) {
	st := statement{read: phrase(text), isWhole: true, standsAlone: len(parts) > 0}
	for i, p := range parts {
		st.isDefinite = st.isDefinite || p.isDefinite
		st.isQuoted, st.standsAlone, st.isSequel = st.isQuoted || p.isQuoted, st.standsAlone && p.standsAlone, st.isSequel || i == 0 && p.isSequel
	}
	r.add(st)
}

// readOwn reads a sentence that code wrote. Its label holds for each part between semicolons.
func (r *reader) readOwn(text string) {
	lead := ""
	for _, piece := range part().FindAllString(text, -1) {
		piece = strings.TrimSpace(piece)
		isQuoted := r.isForeign(piece) || titledFlaw().MatchString(piece)
		if lead == "Fixes: " {
			r.add(statement{read: sequence(where(func(_ *scan, at int) bool { return at > 0 }), name(piece)), isTail: true})
		}
		if own := label().FindString(piece); own != "" && (lead == "" || !isQuoted) {
			lead, piece = own, piece[len(own):]
		}
		var readings []pattern
		if !isQuoted {
			readings = r.readingsOf(lead + piece)
		}
		words := wordsOf(piece)
		isPlain := lead == "" || plainLabel().MatchString(strings.TrimSuffix(lead, ": ")) || r.about.kind == "package" || strings.HasPrefix(lead, "No") && has(words, isDenial)
		if isPlain && hasVerb(words) {
			readings = append(readings, sequence(optional(phrase(lead)), ownWords(piece, r.about)))
		} else if hasVerb(words) {
			readings = append(readings, sequence(phrase(lead), ownWords(piece, r.about)))
		}
		if lead == "" {
			readings = append(readings, r.fragment(piece, hasVerb(words))...)
		}
		// What has a subject of its own, as "No outside provider is configured" has, is as true under any heading.
		standsAlone := isPlain && r.about == r.heading && hasVerb(words) && !isOrder(words) && !has(words, isPronoun) && !r.about.isIn(words) && len(readings) == 1
		r.enrol(piece)
		r.add(statement{
			read: sequence(either(readings...), keepsDoubts(wordsOf(lead+piece))), isQuoted: isQuoted, standsAlone: standsAlone,
			isSequel: r.sentence > 0 && strings.HasPrefix(text, "That "),
		})
	}
}

var isReservation = set(`unconfirmed possibly inferred incomplete`)

// keepsDoubts refuses a reading, in whatever form, that is surer than its statement.
func keepsDoubts(words []word) pattern {
	return where(func(s *scan, at int) bool {
		return !slices.ContainsFunc(words, func(w word) bool { return isReservation(w.text) && !hasPhrase(s.words[s.start:at], []word{w}) })
	})
}

var (
	installedOn = lazy.Regexp(`^(.+) on (.+)$`)
	titledFlaw  = lazy.Regexp(`^` + flawID + ` ([A-Z].*) \((\w+)\)$`)
)

// fragment reads a title with its brackets, and an item that takes its sense from its heading.
func (r *reader) fragment(text string, isClause bool) []pattern {
	if notes, isTitle := strings.CutPrefix(text, r.about.name+" ("); isTitle && r.about != r.heading && strings.HasSuffix(notes, ")") {
		return []pattern{sequence(r.about.named(), notCopula, name("("+notes), hasAdvanced(r.about))}
	} else if m := titledFlaw().FindStringSubmatch(text); m != nil {
		return []pattern{r.compile(`@ {#1 {$2|}|$2}`, m)}
	} else if m := installedOn().FindStringSubmatch(text); m != nil && strings.HasPrefix(r.line.Under, "Installed, ") {
		return []pattern{r.compile(`installed with no such finding $0|{$1 {installed|} on $2|$2 {runs|} $1 {installed|}} {{with|and|but|} no such finding|}`, m)}
	} else if isClause || r.line.Under == "" || r.heading.name != "" {
		return nil
	}
	return []pattern{r.compile(`$0 $1|$1 $0`, []string{text, r.line.Under})}
}

// hasAdvanced refuses a reading that is no more than a name.
func hasAdvanced(t topic) pattern {
	return where(func(s *scan, at int) bool { return !slices.Contains(t.named()(s, s.start), at) })
}
