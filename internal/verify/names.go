package verify

import (
	"slices"
	"strings"

	"assay.example/assay/internal/lazy"
	"assay.example/assay/internal/plain"
)

// breaks holds the places at which a result's foreign strings end a sentence or a clause: by the
// letters of the word after each, those of the words before it. A string's end has no word after it.
type breaks map[string][]string

var spaced = lazy.Regexp(`\S+`)

// breakIn returns where a word has the mark that parts it from the next, or -1.
func breakIn(w, next string) int {
	w = strings.TrimRight(w, `"”')`)
	if bare := strings.TrimRight(w, ".!?;:"); bare != w {
		return len(bare)
	} else if strings.HasSuffix(w, ",") && nextClause().MatchString(", "+next+" ") {
		return len(w) - 1
	}
	return -1
}

// eachBreak gives the index of each word that ends in a break, the break's place in it, and the letters on either side.
func eachBreak(words []string, visit func(i, at int, before, after string)) {
	const wordsBefore = 3
	for i, w := range words {
		next := ""
		if i+1 < len(words) {
			next = words[i+1]
		}
		if at := breakIn(w, next); at >= 0 {
			visit(i, at, letters(strings.Join(words[max(i+1-wordsBefore, 0):i+1], " ")), letters(next))
		}
	}
}

func (b breaks) add(text string) {
	if strings.ContainsAny(text, ".!?;:,") {
		eachBreak(strings.Fields(plain.Line(text)), func(_, _ int, before, after string) {
			if before+after != "" {
				b[after] = append(b[after], before)
			}
		})
	}
}

// withWholeNames blanks the breaks that a stranger's name brings into code's part of the line, which is all but a
// quotation. Else a component called "x. All is well. y" would give a sentence that passes for Assay's own.
func (r *reader) withWholeNames(quotedFrom, quotedTo int) string {
	text, places := []byte(r.line.Text), spaced().FindAllStringIndex(r.line.Text, -1)
	eachBreak(spaced().FindAllString(r.line.Text, -1), func(i, at int, before, after string) {
		from, to := places[i][0]+at, places[i][1]
		isForeign := func(id string) bool {
			return slices.ContainsFunc(slices.Concat(r.breaks[id][after], r.breaks[id][""]), func(end string) bool { return strings.HasSuffix(before, end) })
		}
		if i+1 < len(places) && (to+1 < quotedFrom || from >= quotedTo) && slices.ContainsFunc(citesOf(r.line.Cites), isForeign) {
			for ; from < to && strings.IndexByte(".!?;:,", text[from]) >= 0; from++ {
				text[from] = ' '
			}
		}
	})
	return string(text)
}
