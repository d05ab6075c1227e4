// Package agent answers questions: it recognises what a question is about,
// plans look-ups from the catalogue, runs them, and writes a cited answer.
// Models, where there are any, add look-ups and prose to that answer.
package agent

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"assay.example/assay/internal/agent/prompt"
	"assay.example/assay/internal/fault"
	"assay.example/assay/internal/intel/tlp"
	"assay.example/assay/internal/model"
	"assay.example/assay/internal/plain"
	"assay.example/assay/internal/runs"
	"assay.example/assay/internal/tool"
	"assay.example/assay/internal/toolset"
	"assay.example/assay/internal/vuln"
	"assay.example/assay/internal/vuln/export"
)

// MaxQuestion is the length of the longest question, in bytes.
const MaxQuestion = 4000

// Agent answers from the catalogue's tools.
type Agent struct {
	Env    *toolset.Env
	Tools  tool.Catalogue
	Models *model.Models
	// Graph is where the graph tools among Tools do their work.
	Graph Place
	// Discover, if set, returns the tools of outside servers, what went wrong with any, and a way to hang up.
	Discover func(context.Context) (tools tool.Catalogue, problems []string, done func())
	// RefreshNews, if set, polls the news feeds that are behind.
	RefreshNews func(context.Context)
	// CatchUp, if set, stores the assets' findings, which the tools only read.
	CatchUp func(context.Context)
}

// Request is a question, with the user's choices.
type Request struct {
	Question string
	// Follows is the id of the run before this one in a conversation.
	Follows string
	// Tools, unless nil, names the only tools and toolsets that may be used.
	Tools []string
	// Grant names the tools that write which a model may call.
	Grant    []string
	Template string
	// Case is the id of a case for the model to read and add to.
	Case string
	ModelOptions
}

// ModelOptions say how far models take part in a run.
type ModelOptions struct {
	NoModel bool `json:"no_model,omitzero" jsonschema:"Call no model, though one is configured"`
	Review  bool `json:"review,omitzero"   jsonschema:"Have a model review the prose too, after code has checked it"`
}

// Ask answers a question. The caller stores the run.
func (a *Agent) Ask(ctx context.Context, r Request) (*runs.Run, error) {
	if r.Question = strings.TrimSpace(r.Question); r.Question == "" || len(r.Question) > MaxQuestion {
		return nil, fault.Invalid("a question is from 1 to %d characters long", MaxQuestion)
	}
	run := runs.Start("ask", r.Question)
	earlier, err := a.conversation(ctx, r.Follows)
	if err = cmp.Or(err, a.checkChoices(r)); err != nil {
		return nil, err
	}
	if earlier != nil {
		run.Follows = earlier[len(earlier)-1].ID
	}
	run.Announce(ctx)
	q := a.understand(ctx, run, earlier)
	t := templateFor(q)
	written, err := a.answerPlainly(ctx, run, t, q, r.Tools)
	if err != nil {
		return nil, err
	}
	run.Research = researchOf(run, written)
	run.Tell(runs.EventVerdict, runs.Verdict{Decision: run.Decision, Template: run.Template, Answer: run.Answer})
	if r.Use(a.Models) && !written.unanswered {
		// A run that is cancelled now is still worth its record: it has a verdict, and may have spent tokens.
		err := a.startWork(run, r, earlier).research(ctx, written)
		if run.Cancelled = ctx.Err() != nil; err != nil && !run.Cancelled {
			return nil, err
		}
	}
	if run.TLP, err = a.markingOf(context.WithoutCancel(ctx), run, earlier, r.Case); err != nil {
		return nil, err
	}
	run.Tell(runs.EventText, runs.Text{Text: run.Answer})
	// What only the model found is what a follow-up means by "that".
	if run.Entities = entitiesOf(run); run.About == nil && run.Model != nil && run.Entities != nil && strings.Contains(run.Model.Prose, run.Entities[0].Name) {
		run.About = []string{run.Entities[0].Name}
	}
	return run, nil
}

// markingOf is the strictest of all that a run may repeat: its evidence, its question, its conversation and its case.
func (a *Agent) markingOf(ctx context.Context, run *runs.Run, earlier []*runs.Run, inCase string) (tlp.Level, error) {
	levels := []tlp.Level{runs.MarkingOf(run.Evidence...), tlp.In(run.Question)}
	for _, before := range earlier {
		levels = append(levels, before.TLP)
	}
	if inCase != "" {
		c, err := a.Env.Case(ctx, inCase)
		if err != nil {
			return "", err
		}
		levels = append(levels, c.TLP)
	}
	return slices.MaxFunc(levels, tlp.Level.Compare), nil
}

// Use reports whether a run with the options would call any of some models.
func (o ModelOptions) Use(models *model.Models) bool { return !o.NoModel && models.Configured() }

func (a *Agent) templates() (prompt.Templates, error) {
	return prompt.Load(a.Env.Config.TemplatesDir())
}

// answerPlainly makes the template's look-ups, as far as the user's choice of tools allows, and writes the model-free answer.
func (a *Agent) answerPlainly(ctx context.Context, run *runs.Run, t template, q *question, chosen selection) (*answer, error) {
	w, plan := &answer{question: q}, t.plan(q)
	run.Template = t.name
	run.Step("plan", t.name+": "+plain.Count(len(plan), "look-up"))
	if needed := a.lacking(chosen, plan); needed != "" {
		w.Paragraph("No evidence: the question needs " + plain.Markdown(needed) + ", which is not among the tools that were chosen.")
		run.Answer, run.Decision = w.String(), string(vuln.Unknown)
		return w, nil
	}
	if err := a.obstacle(run, q, plan); err != nil {
		return orUnknown(run, q, err)
	}
	if q.isAboutUs() && a.CatchUp != nil {
		a.CatchUp(ctx)
	}
	if t.name == summaryTemplate.name && q.latest && a.RefreshNews != nil {
		a.RefreshNews(ctx)
	}
	skipped, err := a.follow(ctx, run, w, slices.Insert(slices.Clone(t.follow), 0, func(*answer) []lookup { return plan }), chosen)
	if err != nil {
		return orUnknown(run, q, err)
	}
	run.Step("look up", plain.Count(len(run.Evidence), "result"))

	if a.Env.Mirror.Sample {
		w.Paragraph(plain.Markdown(export.SampleNotice))
	}
	if t.write(w); skipped != nil {
		w.Paragraph("Not checked, since they are not among the tools that were chosen: " + plain.Markdown(strings.Join(skipped, ", ")) + ".")
	}
	run.Answer, run.Decision = w.String(), w.decision
	run.Grounding = checkCitations(run)
	run.Step("answer", leadOf(run.Answer))
	return w, nil
}
