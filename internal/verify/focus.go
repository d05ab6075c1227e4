package verify

import (
	"slices"
	"strings"
)

// focus is what a reader takes "it", or a sentence without a subject, to be about.
type focus struct {
	// about is the topic of the last statement that had one. It is unclear if the question named several.
	about   topic
	unclear bool
	// said are the words of the last statement, which is previous.
	said     []word
	previous *statement
	// last holds the flaws, and the indicators, of the last statement that named any.
	last map[string][]string
}

func (f focus) after(said []word, about topic, st *statement) focus {
	last := map[string][]string{}
	for _, w := range said {
		if class := classOf(w.text); class != "" && !slices.Contains(last[class], w.text) {
			last[class] = append(last[class], w.text)
		}
	}
	for class, names := range f.last {
		if last[class] == nil {
			last[class] = names
		}
	}
	if f.said, f.previous, f.last = said, st, last; about.name != "" {
		f.about, f.unclear = about, false
	}
	return f
}

// lends reports whether words that follow "and" have a subject: their own, or that of the words before them.
func (f focus) lends(st *statement, said []word) bool {
	t := st.topic
	if t.name == "" || st.standsAlone || t.isIn(said) || has(said, isPronoun) || isOrder(said) && said[0].text != "use" || said[0].text == "which" {
		return true
	}
	return f.previous.topic.key() == t.key() && !f.follows(t, "by", "use", "uses", "used")
}

// follows reports whether the last statement named a topic after one of some words.
func (f focus) follows(t topic, words ...string) bool {
	return slices.ContainsFunc(words, func(w string) bool { return hasPhrase(f.said, wordsOf(w+" "+t.name)) })
}

// allows reports whether a reader of some words would take them to be about what their statement is.
func (f focus) allows(st *statement, said []word) bool {
	t := st.topic
	last := f.last[classOf(t.key())]
	switch {
	case st.isSequel:
		return f.previous != nil && f.previous.line == st.line && f.previous.sentence == st.sentence-1
	case st.isTail:
		return f.previous != nil && f.previous.line == st.line
	case t.name == "" || t.isIn(said):
		return true
	case st.isDefinite && f.previous != nil && f.previous.isQuoted && f.previous.line.Under != st.line.Under:
		return false
	case isPronoun(said[0].text) && t.kind != "" && f.follows(t, "uses", "used", "used by"):
		return false // after "A uses B", "it" may be A
	case isOrder(said) && !has(said, isPronoun) && !strings.ContainsAny(textOf(said), "0123456789"):
		return true // advice without a figure reads the same whatever came before
	case st.standsAlone && !st.isQuoted:
		return true
	case last != nil && !slices.Equal(last, []string{t.key()}):
		return false
	case st.standsAlone:
		return true
	case f.about.key() == t.key():
		return f.about.product == t.product || f.about.product == "" || t.product == ""
	case f.about.name == "":
		return !f.unclear && (st.isMain || last != nil)
	}
	// A flaw stays in focus while its own product is.
	return last != nil && (f.about.name == t.product || t.isIn(f.said))
}
