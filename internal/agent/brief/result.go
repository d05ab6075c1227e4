package brief

import (
	"bytes"
	"math"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"assay.example/assay/internal/plain"
	"assay.example/assay/internal/runs"
	"assay.example/assay/internal/verify"
)

// OfResult returns a line for each object in a tool's result. Tools put their best items first.
func OfResult(e runs.Evidence) []Line {
	const weightOfFirst = 0.6
	f := flattener{decoder: jsontext.NewDecoder(bytes.NewReader(e.Result), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))}
	if text := f.value("result"); text != "" {
		f.lines = append(f.lines, text)
	}
	var lines []Line
	for _, text := range slices.DeleteFunc(f.lines, func(text string) bool { return text == "" }) {
		lines = append(lines, Line{verify.Line{Under: plain.Shorten(e.Tool+" "+string(e.Input), 200), Text: text, Cites: "[" + e.ID + "]", Raw: true}, weightOfFirst / math.Sqrt(float64(len(lines)+1))})
	}
	if lines == nil {
		return []Line{{verify.Line{Text: e.Tool + " found nothing.", Cites: "[" + e.ID + "]"}, weightOfFirst}}
	}
	return lines
}

type flattener struct {
	decoder *jsontext.Decoder
	lines   []string
	// damaged is set at the first error, which just ends the result early.
	damaged bool
}

// value returns the text of a scalar or of a list of them. An object becomes a line of its own.
func (f *flattener) value(label string) string {
	token, err := f.decoder.ReadToken()
	switch f.damaged = f.damaged || err != nil; {
	case f.damaged, token.Kind() == 'n':
		return ""
	case token.Kind() == '{':
		f.object(label)
		return ""
	case token.Kind() != '[':
		return plain.Line(token.String())
	}
	var items []string
	for f.hasMore(']') {
		if item := f.value(label); item != "" {
			items = append(items, item)
		}
	}
	return strings.Join(items, ", ")
}

func (f *flattener) object(label string) {
	at, subject := len(f.lines), ""
	f.lines = append(f.lines, "")
	var fields []string
	for f.hasMore('}') {
		name := f.value("")
		text := f.value(name + subject)
		if text == "" || name == "next_cursor" {
			continue
		}
		// An inner object's line must say whose it is.
		if fields = append(fields, name+" "+text); name == "name" || subject == "" && (name == "id" || name == "value") {
			subject = " of " + plain.Shorten(text, 60)
		}
	}
	if isSoundFeed := label == "coverage" && slices.Contains(fields, "status found"); fields != nil && !isSoundFeed {
		f.lines[at] = label + ": " + strings.Join(fields, "; ")
	}
}

// hasMore reads the end of a list or an object, if that comes next.
func (f *flattener) hasMore(end jsontext.Kind) bool {
	if next := f.decoder.PeekKind(); next != end && !f.damaged {
		return true
	}
	_, err := f.decoder.ReadToken()
	f.damaged = f.damaged || err != nil
	return false
}
