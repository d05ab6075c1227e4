// Package brief turns evidence into lines for a model, and fits them to its context by their relevance.
package brief

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"assay.example/assay/internal/model"
	"assay.example/assay/internal/plain"
	"assay.example/assay/internal/search"
	"assay.example/assay/internal/verify"
)

// Line is one statement with its citations.
type Line struct {
	verify.Line
	// Weight is its worth before the question is known: 1 for the first line of an answer, and less after that.
	Weight float64
}

// Brief is what a model is shown.
type Brief struct {
	Text string
	// Of the lines, Left were left out and Shortened were cut to the part that bears on the question.
	Lines, Left, Shortened int
}

// Cut says what is missing, or nothing.
func (b Brief) Cut() string {
	if b.Left+b.Shortened == 0 {
		return ""
	}
	return fmt.Sprintf("of %s of evidence, the %d that bear least on the question were left out and %d were shortened", plain.Count(b.Lines, "line"), b.Left, b.Shortened)
}

// Fit keeps the lines that bear most on a question, in their order, within a number of tokens.
func Fit(lines []Line, question string, tokens int) Brief {
	const shortestExcerpt = 200
	b, kept, headed := Brief{Lines: len(lines)}, make([]string, len(lines)), map[string]bool{}
	// No line takes more than about a fifth of the room.
	longest := max(tokens/2, shortestExcerpt)
	for _, i := range byRelevance(lines, question) {
		l := lines[i]
		isLong := len(l.Text) > longest
		if isLong && tokens > 0 {
			l.Text = search.Excerpt(l.Text, question, longest)
		}
		cost := model.EstimateText(l.Text + " " + l.Cites + "\n")
		if !headed[l.Under] {
			cost += model.EstimateText(l.Under + "\n")
		}
		if cost > tokens {
			b.Left++
			continue
		}
		if kept[i], headed[l.Under], tokens = l.Text+" "+l.Cites+"\n", true, tokens-cost; isLong {
			b.Shortened++
		}
	}
	var text strings.Builder
	for i, line := range kept {
		if under := lines[i].Under; line != "" && under != "" && headed[under] {
			headed[under] = false
			text.WriteString(under + "\n")
		}
		text.WriteString(line)
	}
	b.Text = text.String()
	return b
}

// byRelevance orders the lines' indexes by their own weight, plus the share of the question that each has, with rare words counting most.
func byRelevance(lines []Line, question string) []int {
	termsOf := func(text string) []string {
		return append(search.Terms(text), slices.DeleteFunc(strings.Fields(strings.ToLower(strings.NewReplacer("?", " ", ",", " ", ":", " ").Replace(text))),
			func(word string) bool { return !strings.ContainsAny(word, "0123456789") })...)
	}
	asked, holders := termsOf(question), map[string][]int{}
	order, scores := make([]int, len(lines)), make([]float64, len(lines))
	for i, l := range lines {
		order[i], scores[i] = i, l.Weight
		terms := termsOf(l.Text)
		for _, term := range asked {
			if slices.Contains(terms, term) {
				holders[term] = append(holders[term], i)
			}
		}
	}
	for _, term := range asked {
		for _, i := range holders[term] {
			scores[i] += math.Log1p(float64(len(lines))/float64(len(holders[term]))) / math.Log1p(float64(len(lines))) / float64(len(asked))
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	return order
}
