package verify

import (
	"slices"
	"strings"

	"assay.example/assay/internal/lazy"
	"assay.example/assay/internal/plain"
)

// block is one line of prose.
type block struct {
	// marker is "## ", "- " or nothing.
	marker    string
	source    string
	sentences []sentence
}

type sentence struct {
	// text has no citations, and written is as it will be shown.
	text, written string
	cites         []string
}

var (
	lineStart = lazy.Regexp(`^\s*(?:(#{1,6})\s+|([-*+•]|\d{1,2}[.)])\s+)?`)
	citation  = lazy.Regexp(`\s*\[E\d+(?:[,;] ?E\d+)*\]`)
	// A backslash before a letter, as in a path, escapes nothing.
	backslash   = lazy.Regexp(`\\[\pL\pN]`)
	evidenceID  = lazy.Regexp(`E\d+`)
	sentenceEnd = lazy.Regexp(`[.!?]["”')]*(?:\s*\[E\d+(?:[,;] ?E\d+)*\])*\s+`)
	// After these a full stop ends no sentence. A decision is one with its reason.
	noEnd = lazy.Regexp(`(?:\b(?:e\.g|i\.e|a\.k\.a|vs|Inc|Ltd|approx|etc|[A-Z]\.[A-Z])|\.\.|^` + decision + `)$`)
	// A bare yes or no cannot be checked, and the sentence after it says the same.
	yesOrNo = lazy.Regexp(`^(?:\*\*)?(?:Yes|No)(?:\*\*)?(?:[.,!:]| [-—])(?:\*\*)?(?:\s*\[E\d+\])*(?:\s+|$)`)
)

func citesOf(text string) []string {
	return evidenceID().FindAllString(strings.Join(citation().FindAllString(text, -1), ""), -1)
}

// sentencesOf splits a line, and loses none of it.
func sentencesOf(text string) (all []string) {
	start := 0
	for _, m := range sentenceEnd().FindAllStringIndex(text, -1) {
		if !noEnd().MatchString(text[max(start, m[0]-40):m[0]]) && m[1] < len(text) {
			all, start = append(all, text[start:m[1]]), m[1]
		}
	}
	return append(all, text[start:])
}

func blocksOf(prose string) (blocks []block) {
	prose = strings.TrimSpace(prose)
	if opening := yesOrNo().FindString(prose); opening != "" {
		prose = capitalised(prose[len(opening):])
	}
	for _, line := range strings.FieldsFunc(prose, func(r rune) bool { return r == '\n' || r == '\r' }) {
		start := lineStart().FindStringSubmatch(line)
		b, text := block{source: line}, strings.TrimSpace(plain.Unmarked(backslash().ReplaceAllString(line[len(start[0]):], `\$0`)))
		switch {
		case text == "":
			continue
		case start[1] != "":
			b.marker = heading
		case start[2] != "":
			b.marker = "- "
		}
		// A sentence without a citation takes the next in its line.
		var cites []string
		for _, written := range slices.Backward(sentencesOf(text)) {
			if own := citesOf(written); own != nil {
				cites = own
			}
			b.sentences = append(b.sentences, sentence{strings.TrimSpace(citation().ReplaceAllString(written, "")), strings.TrimSpace(written), cites})
		}
		slices.Reverse(b.sentences)
		blocks = append(blocks, b)
	}
	return blocks
}

const heading = "## "

// capitalised leaves alone a name that is written in lower case.
func capitalised(text string) string {
	if first, _, _ := strings.Cut(text, " "); isFiller(first) || isPronoun(first) || isDenial(first) || first == "one" || first == "both" || first == "this" {
		return strings.ToUpper(text[:1]) + text[1:]
	}
	return text
}
