package verify

import (
	"slices"
	"strings"
	"sync"
)

// clauses reads a sentence of the evidence in its own words and order. Prose may leave out its brackets, items of its lists
// and its last clauses, but nothing that has a qualifier. So it cannot swap who did what, or turn "do not" into "do".
type clauses struct {
	words []word
	// whole keeps the last clauses and the items in.
	whole bool
	// narrow lets prose stop only between clauses, since "they stole records" is not what "they stole records in a drill" says.
	narrow bool
	// subject, if set, may stand for any word at which length is above 0, and for that many.
	subject pattern
	length  func(at int) int
}

func (c clauses) read(s *scan, at int) (ends []int) {
	// places holds, for each of the evidence's words, where the prose can be when that word is next.
	places := map[int][]int{0: {at}}
	for i := 0; i < len(c.words) && len(places) > 0; i++ {
		here := places[i]
		if delete(places, i); len(here) == 0 {
			continue
		}
		if c.canStop(i) {
			ends = append(ends, here...)
		}
		here = optional(c.glue(i)).after(s, here)
		for _, next := range c.skips(i) {
			places[next] = append(places[next], here...)
		}
		if c.subject != nil && c.length(i) > 0 {
			places[i+c.length(i)] = append(places[i+c.length(i)], c.subject.after(s, here)...)
		}
		if !c.whole && c.words[i].aside == 0 {
			here = opensNoAside.after(s, here) // brackets would tie an item of a list to the one before it
		}
		places[i+1] = append(places[i+1], exactly(c.words[i:i+1]).after(s, here)...)
	}
	return append(ends, places[len(c.words)]...)
}

var (
	betweenClauses = sync.OnceValue(func() pattern { return anyOf("and|with") })
	inAside        = sync.OnceValue(func() pattern { return anyOf("and|with|per|on|at") })
)

// glue reads what prose may put before a word, to make a sentence of "X (confidence 20, 2099-01-02)".
func (c clauses) glue(i int) pattern {
	switch w := c.words[i]; {
	case w.aside > 0 && w.pause:
		return inAside()
	case w.aside > 0 && w.text[0] <= '9':
		return phrase("of")
	case w.pause && i > 0:
		return betweenClauses()
	}
	return nothing
}

var (
	isJoint = set(`and which include`)
	// A description is still true without what follows one of these. Advice may not be.
	isDetail = set(`that to in for with by via through since during across`)
	isModal  = set(`can may might must should will`)
)

func (c clauses) canStop(i int) bool {
	said, w := c.words[:i], c.words[i]
	switch {
	case c.whole || i < 2 || w.aside > 0 && w.aside == said[i-1].aside || has(c.words[i:], isQualifier) || isPreposition(said[i-1].text) || isJoint(said[i-1].text):
		return false
	case has(said, isDenial):
		return w.pause && hasVerb(said) && w.text != "or"
	case isOrder(said):
		return i > 2 && (w.pause && !said[i-1].verb || isJoint(w.text) || w.text == "by" || w.text == "to" && i > 4)
	}
	return hasVerb(said) && (w.pause || isJoint(w.text) || isDetail(w.text) && i > 3 && !c.narrow)
}

// hasVerb errs towards yes, on plurals before the last word.
func hasVerb(words []word) bool {
	for i, w := range words {
		if w.aside == 0 && (w.verb || isModal(w.text) || w.source[w.from] >= 'a' && isVerbForm(w.text) && (i+1 < len(words) || !strings.HasSuffix(w.text, "s"))) {
			return true
		}
	}
	return isOrder(words)
}

func isVerbForm(w string) bool {
	return w[0] >= 'a' && (strings.HasSuffix(w, "ed") || strings.HasSuffix(w, "s")) || isPastOrPlain(w)
}

var (
	isPastOrPlain = set(`use share come sent found stole took made got ran began spread led include`)
	isOrderVerb   = set(`apply audit avoid block check configure consider create disable enable enforce ensure filter find follow identify implement install limit look
		monitor patch prevent protect remove replace require restrict review search train update upgrade use`)
)

func isOrder(words []word) bool {
	if lead := adverbial(words); lead > 0 {
		words = words[lead:]
	}
	return len(words) > 0 && isOrderVerb(words[0].text)
}

// adverbial returns the length of an opening such as "In March 2026," or "On Windows 10,".
func adverbial(words []word) int {
	if len(words) < 3 || !isPreposition(words[0].text) && (words[0].text != "active" || words[1].text != "since") {
		return 0
	}
	return slices.IndexFunc(words[1:], func(w word) bool { return w.pause }) + 1
}

// skips returns the words at which prose may go on, if it leaves out what begins at one.
func (c clauses) skips(i int) (next []int) {
	w := c.words[i]
	until := func(ends func(word) bool) int {
		if n := slices.IndexFunc(c.words[i+1:], ends); n >= 0 {
			return i + 1 + n
		}
		return len(c.words)
	}
	switch {
	case w.aside > 0 && w.pause:
		if end := until(func(other word) bool { return other.pause }); !has(c.words[i:end], isQualifier) {
			next = append(next, end)
		}
	case w.text == "that" && i > 0, w.text == "and" && w.pause && i > 0:
		next = append(next, i+1)
	}
	if !c.whole && i > 0 && w.aside == 0 && (w.pause || c.words[i-1].text == "include") && !has(c.words[:i], isDenial) {
		if end := until(func(other word) bool { return other.pause || other.text == "and" }); end < len(c.words) && isItem(c.words[i:end]) {
			next = append(next, end)
		}
	}
	return next
}

func isItem(words []word) bool {
	const longest = 4
	return len(words) <= longest && !slices.ContainsFunc(words, func(w word) bool {
		return w.verb || isQualifier(w.text) || isPreposition(w.text) || isJoint(w.text) || isModal(w.text) || isPastOrPlain(w.text) || strings.HasSuffix(w.text, "ed") || w.text == "uses"
	})
}

// reading lets an opening adverbial move to the end, or go if it is a date.
func (c clauses) reading() pattern {
	lead := adverbial(c.words)
	if lead == 0 {
		return c.read
	}
	rest, moved := c, exactly(c.words[:lead])
	rest.words, rest.length = c.words[lead:], func(at int) int { return c.length(at + lead) }
	if last := c.words[lead-1].text; year().MatchString(last) && c.words[0].text != "on" && !has(c.words[:lead], isDenial) {
		moved = optional(moved)
	}
	return either(c.read, sequence(rest.read, moved))
}
