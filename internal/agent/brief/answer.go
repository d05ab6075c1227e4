package brief

import (
	"math"
	"strings"

	"assay.example/assay/internal/lazy"
	"assay.example/assay/internal/plain"
	"assay.example/assay/internal/runs"
	"assay.example/assay/internal/verify"
)

var (
	citations = lazy.Regexp(`(?:\s\[E\d+\])+`)
	cell      = lazy.Regexp(`(?:\\.|[^|\\])+`)
	// What is not known must never look like what is not there.
	caveat = lazy.Regexp(`(?i)\b(?:no evidence|not checked|could not|is stale|not mirrored|unknown|incomplete|verdict:|decision:)`)
	// A count that leads into items, each of which starts with a name.
	countOfItems = lazy.Regexp(`^[A-Z][\w -]+ \(\d+(?:, [^)]+)?\):$`)
)

// OfAnswer returns the lines of an answer that code wrote, in which what was asked for comes first.
// Each can be read alone: a table's row names its columns, and an item has what led into it.
func OfAnswer(markdown string) (lines []Line) {
	var under, leadIn string
	var columns []string
	summary := -1
	add := func(text, cites string) {
		weight := 1 / math.Sqrt(float64(len(lines)+1))
		if caveat().MatchString(text) {
			weight = 1
		}
		lines = append(lines, Line{verify.Line{Under: under, Text: text, Cites: cites}, weight})
	}
	for source := range strings.Lines(markdown) {
		cites := strings.TrimSpace(strings.Join(citations().FindAllString(source, -1), ""))
		bare := strings.TrimSpace(citations().ReplaceAllString(strings.TrimLeft(source, "#- "), ""))
		text, isItem := plain.Unmarked(bare), strings.HasPrefix(source, "- ")
		if !isItem && text != "" {
			leadIn, summary = "", -1
		}
		switch {
		case strings.HasPrefix(source, "## "):
			under = text
		case strings.HasPrefix(source, "|") && cites != "":
			add(row(columns, bare), cites)
		case strings.HasPrefix(source, "| "):
			columns = cell().FindAllString(bare, -1)
		case cites == "" && text != "":
			leadIn = text
		case cites == "":
		case leadIn == "Actions that it recommends:":
			add("The report advises: "+text, cites)
		case isItem && lines != nil && strings.HasPrefix(text, "It runs "):
			asset, _, _ := strings.Cut(strings.Replace(lines[len(lines)-1].Text, ". ", ", ", 1), ", ")
			add(asset+strings.TrimPrefix(text, "It"), cites)
		case under == "Only inferred":
			add(under+": "+text, cites)
		case countOfItems().MatchString(leadIn):
			name, _, _ := strings.Cut(text, ": ")
			if summary < 0 {
				summary = len(lines)
				add(leadIn+" "+name+".", cites)
			} else {
				lines[summary].Text = strings.TrimSuffix(lines[summary].Text, ".") + ", " + name + "."
			}
			add(text, cites)
		default:
			add(text, cites)
		}
	}
	return lines
}

func row(columns []string, source string) string {
	var parts []string
	for i, text := range cell().FindAllString(source, len(columns)) {
		if text = strings.TrimSpace(plain.Unmarked(text)); text != "" {
			parts = append(parts, strings.TrimSpace(columns[i])+": "+text)
		}
	}
	return strings.Join(parts, "; ")
}

// Input returns what prose is checked against: some lines of a run's evidence, and the results that they cite.
func Input(question string, lines []Line, evidence []runs.Evidence) verify.Input {
	in := verify.Input{Question: question, Results: map[string][]byte{}}
	for _, l := range lines {
		in.Lines = append(in.Lines, l.Line)
	}
	for _, e := range evidence {
		in.Results[e.ID] = e.Result
	}
	return in
}
