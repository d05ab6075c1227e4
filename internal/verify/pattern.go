package verify

import (
	"slices"
	"strings"

	"assay.example/assay/internal/lazy"
)

// scan is an attempt to read a statement in a sentence.
type scan struct {
	words []word
	// start is where the statement would begin, and reached is the first word that no attempt has read.
	start, reached int
}

// pattern returns each place at which a reading that begins at a word can end.
type pattern func(s *scan, at int) []int

func nothing(_ *scan, at int) []int { return []int{at} }

func (p pattern) after(s *scan, places []int) (ends []int) {
	for _, at := range places {
		ends = append(ends, p(s, at)...)
	}
	slices.Sort(ends)
	return slices.Compact(ends)
}

func sequence(parts ...pattern) pattern {
	return func(s *scan, at int) []int {
		places := []int{at}
		for i := 0; i < len(parts) && len(places) > 0; i++ {
			places = parts[i].after(s, places)
		}
		return places
	}
}

func either(choices ...pattern) pattern {
	return func(s *scan, at int) (ends []int) {
		for _, p := range choices {
			ends = append(ends, p(s, at)...)
		}
		return ends
	}
}

func optional(p pattern) pattern { return either(nothing, p) }

// repeated is once or more.
func repeated(p pattern) pattern {
	return func(s *scan, at int) (ends []int) {
		for places := []int{at}; len(places) > 0; {
			places = slices.DeleteFunc(p.after(s, places), func(end int) bool { return slices.Contains(ends, end) })
			ends = append(ends, places...)
		}
		return ends
	}
}

// where reads nothing, but only at places that pass a test.
func where(test func(s *scan, at int) bool) pattern {
	return func(s *scan, at int) []int {
		if test(s, at) {
			return []int{at}
		}
		return nil
	}
}

func exactly(words []word) pattern {
	return func(s *scan, at int) []int {
		for _, w := range words {
			if at == len(s.words) || !isFormOf(s.words[at].text, w.text) {
				return nil
			}
			at++
			s.reached = max(s.reached, at)
		}
		return []int{at}
	}
}

func phrase(text string) pattern { return exactly(wordsOf(text)) }

// anyOf takes phrases between bars.
func anyOf(phrases string) pattern {
	var choices []pattern
	for text := range strings.SplitSeq(phrases, "|") {
		choices = append(choices, phrase(text))
	}
	return either(choices...)
}

var (
	atPause      = where(func(s *scan, at int) bool { return at < len(s.words) && s.words[at].pause })
	opensNoAside = where(func(s *scan, at int) bool {
		return at < len(s.words) && s.words[at].aside <= s.words[max(at-1, 0)].aside
	})
	atComma   = sequence(atPause, opensNoAside)
	atCopula  = where(func(s *scan, at int) bool { return at < len(s.words) && s.words[at].copula })
	notCopula = where(func(s *scan, at int) bool { return at < len(s.words) && !s.words[at].copula })
	and       = exactly([]word{{text: "and"}})
	idAndName = lazy.Regexp(`^(` + attackID + `) ([^(]+)(\(.*)?$`)
)

// name reads a thing's name. Of an id and a title either is enough, and brackets may go.
func name(text string) pattern {
	if m := idAndName().FindStringSubmatch(text); m != nil {
		id, title := phrase(m[1]), phrase(m[2])
		return sequence(either(sequence(id, optional(title)), sequence(title, optional(id))), clauses{words: wordsOf(m[3]), whole: true}.read)
	}
	return clauses{words: wordsOf(text), whole: true}.read
}

var (
	listEnd  = lazy.Regexp(`(?s)^(.*?)(?: and [\d,]+ more)?((?: \([^()]*\))?)$`)
	listItem = lazy.Regexp(`(?:\([^()]*\)|[^,]|,\S)+`)
)

// list reads any of a list's items, in any order. Brackets at its end are about the last item, or all. A qualifier binds the items together.
func list(text string) pattern {
	m := listEnd().FindStringSubmatch(strings.TrimSuffix(text, "."))
	if slices.ContainsFunc(wordsOf(m[1]), func(w word) bool { return w.aside == 0 && isQualifier(shownOf([]word{w})) }) {
		return phrase(text)
	}
	var items []pattern
	for _, item := range listItem().FindAllString(m[1], -1) {
		if item = strings.TrimSpace(item); wordsOf(item) != nil {
			items = append(items, name(item))
		}
	}
	return either(sequence(someOf(items), name(m[2])), phrase(text))
}

func someOf(items []pattern) pattern {
	item := either(items...)
	return sequence(item, optional(repeated(sequence(either(atComma, and), item))))
}
