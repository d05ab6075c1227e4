package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"assay.example/assay/internal/agent"
	"assay.example/assay/internal/model"
	"assay.example/assay/internal/plain"
	"assay.example/assay/internal/runs"
	"assay.example/assay/internal/vuln/export"
	"assay.example/assay/internal/vuln/report"
)

func addModelFlags(command *cobra.Command, o *agent.ModelOptions) {
	command.Flags().BoolVar(&o.NoModel, "no-model", false, "call no model, though one is configured")
	command.Flags().BoolVar(&o.Review, "review", false, "have a model review the prose too, after code has checked it")
}

// followSteps shows a run's progress if a model makes it worth watching.
func (s *invocation) followSteps(ctx context.Context, o agent.ModelOptions) context.Context {
	if !o.Use(s.app.Models()) {
		return ctx
	}
	return runs.Watched(ctx, func(e runs.Event) {
		if step, ok := e.Data.(runs.Step); ok {
			s.warn("%s: %s", step.Name, describeStep(step))
		}
	})
}

func describeStep(step runs.Step) string {
	took := fmt.Sprintf("%.1f ms", float64(step.Micros)/1e3)
	if step.Micros >= 1e6 {
		took = fmt.Sprintf("%.1f s", float64(step.Micros)/1e6)
	}
	if step.Usage.Calls > 0 {
		took += "; " + describeTokens(step.Usage)
	}
	return step.Detail + " (" + took + ")"
}

func describeTokens(u model.Usage) string {
	tokens := plain.Number(u.Input) + " tokens in, " + plain.Number(u.Output) + " out"
	if u.Cost > 0 {
		return fmt.Sprintf("%s, costing %.4f", tokens, u.Cost)
	}
	return tokens
}

// remarksOnModel says what a model wrote, or why it wrote nothing.
func remarksOnModel(run *runs.Run) []string {
	use := run.Model
	if use == nil {
		return nil
	}
	said := fmt.Sprintf("Prose by %s; code verified its %s.", use.Name, plain.Count(len(run.Grounding.Claims), "claim"))
	if use.Degraded != "" {
		said = "This answer is the model-free one: " + strings.TrimSuffix(use.Degraded, ".") + "."
	}
	if use.Usage.Calls > 0 {
		said += fmt.Sprintf(" %s, %s.", plain.Count(use.Usage.Calls, "call"), describeTokens(use.Usage))
	}
	return append([]string{said}, use.Notes...)
}

// explainTriage shows the verdict before any model is called. JSON must be one document, so its verdict goes to stderr.
func (s *invocation) explainTriage(ctx context.Context, run *runs.Run, r *report.Report, format export.Format, f *triageFlags) error {
	if format.Name == "json" {
		s.warn("%s", export.Headline(r))
	} else if err := s.writeReport(r, format, f.reportFlags); err != nil {
		return err
	}
	run.Announce(s.followSteps(ctx, f.ModelOptions))
	if err := s.app.Agent().Explain(ctx, run, r, f.ModelOptions); err != nil {
		return err
	}
	if format.Name == "json" {
		r.Explanation = run.Explanation()
		return s.writeReport(r, format, f.reportFlags)
	}
	var d plain.Document
	if run.Model.Prose != "" {
		d.Heading(2, "Explanation")
		// The report above is the only evidence.
		d.Paragraph(strings.TrimSpace(strings.ReplaceAll(run.Model.Prose, " ["+run.Evidence[0].ID+"]", "")))
	}
	for _, remark := range remarksOnModel(run) {
		d.Paragraph(plain.Markdown(remark))
	}
	if format.Name == "markdown" {
		return s.write([]byte("\n"+d.String()), nil)
	}
	var page plain.Page
	page.Markdown(d.String())
	return s.write([]byte("\n"+page.String()), nil)
}
