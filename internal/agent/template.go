package agent

import (
	"fmt"
	"slices"

	"assay.example/assay/internal/plain"
)

// template is one kind of answer.
type template struct {
	name    string
	applies func(*question) bool
	plan    func(*question) []lookup
	// Each of follow plans further look-ups from the results so far.
	follow []func(*answer) []lookup
	write  func(*answer)
}

// The first template that applies is used. The last always does.
var templates = []template{
	assetsTemplate, ourSectorTemplate, reachTemplate, indicatorTemplate, flawsTemplate, affectedTemplate, analysisTemplate, actorsTemplate, summaryTemplate,
	triageTemplate, correlationTemplate, actorTemplate, entityTemplate,
}

func templateFor(q *question) template {
	return templates[slices.IndexFunc(templates, func(t template) bool { return t.applies(q) })]
}

// lookup is one planned tool call and, once it has run, its evidence.
type lookup struct {
	tool  string
	input any
	// cite is the evidence's id in brackets, and value the tool's typed result.
	cite  string
	value any
	// role tells a template's look-ups with the same tool apart.
	role string
}

// answer is a template's material, and what it has written so far.
type answer struct {
	plain.Document
	*question
	lookups  []lookup
	decision string
	// unanswered is set if the graph agent failed, so that no model makes an answer of what is left.
	unanswered bool
}

// cited is a tool's result with its citation.
type cited[T any] struct {
	result T
	cite   string
}

// results returns those of a role's look-ups that have a type, in the order of the plan.
func results[T any](a *answer, role string) (all []cited[T]) {
	for _, l := range a.lookups {
		if result, ok := l.value.(T); ok && l.role == role {
			all = append(all, cited[T]{result, l.cite})
		}
	}
	return all
}

// say writes a paragraph of untrusted text, with its citation.
func (a *answer) say(cite, format string, args ...any) {
	a.Paragraph(plain.Markdown(fmt.Sprintf(format, args...)) + " " + cite)
}

// item is [answer.say] for an entry of a list.
func (a *answer) item(cite, format string, args ...any) {
	a.Item(plain.Markdown(fmt.Sprintf(format, args...)) + " " + cite)
}

// field is [answer.say] after a label, or nothing if the text is empty.
func (a *answer) field(cite, label, text string) {
	if text != "" {
		a.Paragraph("**" + label + ":** " + plain.Markdown(text) + " " + cite)
	}
}
