package verify

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"assay.example/assay/internal/lazy"
)

var (
	formPatterns = sync.OnceValue(func() (all []*regexp.Regexp) {
		for _, f := range forms {
			all = append(all, regexp.MustCompile(`^(?:`+f.statement+`)$`))
		}
		return all
	})
	noteOnCount = lazy.Regexp(`^[^:(]+\(\d+, ([^)]+)\): `)
	readingPart = lazy.Regexp(`[{|}@^~!=]|(?:^|\B)&|[$?*+#]\d|(?:\w&\w|[^{|}@^~!=&$?*+#])+`)
)

// readingsOf returns what the forms make of a statement that code wrote.
func (r *reader) readingsOf(text string) (all []pattern) {
	for i, f := range forms {
		if f.of != "" && !slices.Contains(strings.Fields(f.of), cmp.Or(r.about.kind, classOf(r.about.key()))) {
			continue
		}
		if groups := formPatterns()[i].FindStringSubmatch(text); groups != nil {
			all = append(all, r.compile(f.readings, groups))
		}
	}
	return all
}

// compile turns readings, as a [form] has them, into a pattern.
func (r *reader) compile(readings string, groups []string) pattern {
	made := reading{reader: r, parts: readingPart().FindAllString(readings, -1), groups: groups, note: nothing}
	if m := noteOnCount().FindStringSubmatch(groups[0]); m != nil {
		made.note = optional(phrase(m[1]))
	}
	return made.choices()
}

type reading struct {
	*reader
	parts, groups []string
	// note may follow the topic, the label or the list.
	note pattern
}

func (r *reading) choices() pattern {
	var choices, steps []pattern
	for len(r.parts) > 0 {
		part := r.parts[0]
		if r.parts = r.parts[1:]; part == "}" {
			break
		} else if part == "|" {
			choices, steps = append(choices, sequence(steps...)), nil
		} else {
			steps = append(steps, r.step(part))
		}
	}
	return either(append(choices, sequence(steps...))...)
}

func (r *reading) step(part string) pattern {
	switch part {
	case "{":
		return r.choices()
	case "@":
		return sequence(r.about.subject(), r.note)
	case "^":
		return r.heading.named()
	case "&":
		return either(phrase("it"), product(r.about.product))
	case "=":
		return atCopula
	case "~":
		return notCopula
	case "!":
		return r.first()
	}
	if !strings.ContainsAny(part[:1], "$?*+#") {
		return phrase(part)
	}
	text := r.groups[part[1]-'0']
	switch {
	case part[0] == '$':
		return sequence(phrase(text), r.note)
	case text == "":
		return either()
	case part[0] == '#':
		return phrase(text)
	case part[0] == '?':
		return name(text)
	case part[0] == '*':
		return sequence(list(text), r.note)
	}
	return ownWords(text, r.about)
}

var nextClause = lazy.Regexp(`, (?:so|but|and|because|with) `)

// ownWords reads a statement that code wrote, in which "it" is the topic, and each later clause is true alone.
func ownWords(text string, about topic) pattern {
	choices := []pattern{withSubject(wordsOf(text), about, true).reading()}
	for _, joint := range nextClause().FindAllStringIndex(text, -1) {
		if rest := wordsOf(text[joint[1]:]); len(rest) > 2 && (isPronoun(rest[0].text) || rest[0].text == "no" || rest[0].text == "this") {
			choices = append(choices, withSubject(rest, about, true).reading())
		}
	}
	return either(choices...)
}

// withSubject lets the topic's name and a pronoun stand for each other: at the start, or anywhere.
func withSubject(words []word, about topic, anywhere bool) clauses {
	names := wordsOf(about.name)
	return clauses{words: words, subject: about.subject(), length: func(at int) int {
		switch {
		case at > 0 && !anywhere:
		case isPronoun(words[at].text):
			return 1
		case len(words[at:]) >= len(names) && textOf(words[at:at+len(names)]) == textOf(names):
			return len(names)
		}
		return 0
	}}
}
