package agent

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"assay.example/assay/internal/agent/brief"
	"assay.example/assay/internal/agent/prompt"
	"assay.example/assay/internal/lazy"
	"assay.example/assay/internal/model"
	"assay.example/assay/internal/plain"
	"assay.example/assay/internal/verify"
	"assay.example/assay/observable"
)

// reviewed is the kind of claim that a model's objection makes.
const reviewed verify.Kind = "review"

// check returns a finding on each claim of a draft. A draft that claims nothing fails too.
func (w *work) check(checker *verify.Checker, reply *model.Reply) verify.Result {
	refuse := func(reason string) verify.Result {
		return verify.Result{Claims: []verify.Claim{{Kind: verify.Wording, Reason: reason}}}
	}
	switch {
	case w.fence.IsIn(reply.Message.Text):
		return refuse("it repeats a fence")
	case reply.CutShort:
		return refuse("it is too long")
	}
	found := checker.Check(reply.Message.Text)
	if found.Claims == nil {
		return refuse("it says nothing that cites the evidence")
	}
	return found
}

// review adds a model's objections to code's findings. It can take none away, and a review that fails passes nothing.
func (w *work) review(ctx context.Context, shown brief.Brief, found verify.Result) (verify.Result, error) {
	const longestReply, longestObjection = 300, 300
	request := model.Request{System: prompt.Validator(), MaxOutput: longestReply, Messages: []model.Message{
		model.User("Evidence:\n" + w.show(shown) + "\n\nAnswer:\n" + w.fence.Around(found.Prose)),
	}}
	reply, err := w.complete(ctx, model.Validator, request, func(*model.Reply) string { return "a review" })
	if err != nil {
		return found, fmt.Errorf("the draft could not be reviewed: %w", err)
	}
	var said struct {
		Objections []string `json:"objections"`
	}
	if !readObject(reply.Message.Text, &said) || said.Objections == nil || w.fence.IsIn(reply.Message.Text) {
		return found, errors.New("the draft's review could not be read")
	}
	for _, objection := range said.Objections {
		found.Claims = append(found.Claims, verify.Claim{Kind: reviewed, Reason: plain.Shorten(plain.Line(objection), longestObjection)})
	}
	return found, nil
}

var escapedCitation = lazy.Regexp(`\\\[(E\d+(?:[,;] ?E\d+)*)\\\]`)

// inert rewrites verified prose as Assay's own: headings, lists, paragraphs and citations, with no link, image or HTML.
func inert(prose string) string {
	var d plain.Document
	for line := range strings.Lines(prose) {
		text, isItem := strings.CutPrefix(strings.TrimSpace(line), "- ")
		text = observable.DefangText(strings.TrimPrefix(text, "## "))
		escaped := escapedCitation().ReplaceAllStringFunc(plain.Markdown(text), func(cited string) string {
			return "[" + strings.Join(strings.FieldsFunc(cited, func(r rune) bool { return strings.ContainsRune(`\[],; `, r) }), "] [") + "]"
		})
		// A citation before a bracket or a colon would be a link.
		escaped = strings.NewReplacer("](", "] (", "]:", `]\:`).Replace(escaped)
		switch {
		case strings.HasPrefix(line, "#"):
			d.Paragraph("## " + escaped)
		case isItem:
			d.Item(escaped)
		default:
			d.Paragraph(escaped)
		}
	}
	return d.String()
}
