package cli

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"assay.example/assay/internal/agent"
	"assay.example/assay/internal/feed"
	"assay.example/assay/internal/intel/tlp"
	"assay.example/assay/internal/plain"
	"assay.example/assay/internal/runs"
	"assay.example/assay/internal/vuln"
	"assay.example/assay/internal/vuln/export"
)

func (s *invocation) askCommand() *cobra.Command {
	var request agent.Request
	var tools []string
	command := s.withCaseFlag(&cobra.Command{
		Use:   "ask QUESTION",
		Short: "Get a cited answer about an actor, a technique or a vulnerability",
		Example: "  assay ask \"What tools does APT41 use?\"\n  assay ask \"How do I mitigate T1003.001?\"\n" +
			"  assay ask \"We run Apache 2.4.49, how bad is it?\" --format markdown",
		Args:        needs("a question"),
		Annotations: map[string]string{moreFormats: "markdown"},
		RunE: func(command *cobra.Command, args []string) error {
			if request.Question = strings.Join(args, " "); request.Question == "-" {
				text, err := io.ReadAll(io.LimitReader(plain.Decoding(s.Stdin), agent.MaxQuestion+1))
				if request.Question = string(text); err != nil {
					return err
				}
			}
			if command.Flags().Changed("tools") {
				request.Tools = append([]string{}, tools...)
			}
			request.Case = command.Flag("case").Value.String()
			save := s.prepareToSave(command.Context())
			run, err := s.app.Agent().Ask(s.followSteps(command.Context(), request.ModelOptions), request)
			defer save(run)
			if err = cmp.Or(err, command.Context().Err()); err != nil {
				return err
			}
			if run.Decision == string(vuln.Unknown) {
				s.exitCode = exitCannotAssess
			}
			return s.writeAnswer(run)
		},
	})
	flags := command.Flags()
	flags.StringVar(&request.Follows, "follows", "", "go on from this `run`; the newest is \"last\"")
	flags.StringSliceVar(&tools, "tools", nil, "use only these tools and toolsets")
	flags.StringSliceVar(&request.Grant, "grant", nil, "let the model call these tools that write")
	flags.StringVar(&request.Template, "template", "", "the `name` of the template for the model's prose")
	addModelFlags(command, &request.ModelOptions)
	return command
}

func (s *invocation) writeAnswer(run *runs.Run) error {
	if s.format != "markdown" {
		return s.print(run, func(p *plain.Page) { writeRun(p, run) })
	}
	var d plain.Document
	if run.TLP.Exceeds(tlp.Clear) {
		d.Paragraph(run.TLP.Label())
	}
	d.Paragraph(strings.TrimSpace(run.Answer))
	d.Heading(2, "Evidence")
	for _, e := range run.Evidence {
		d.Item("[" + e.ID + "] " + plain.Markdown(describeEvidence(e)))
	}
	for _, remark := range remarksOnModel(run) {
		d.Paragraph(plain.Markdown(remark))
	}
	return s.write([]byte(d.String()), nil)
}

func writeRun(p *plain.Page, run *runs.Run) {
	if run.TLP.Exceeds(tlp.Clear) {
		p.Paragraph("%s", run.TLP.Label())
	}
	p.Markdown(run.Answer)
	p.Heading("Evidence (run %s):", run.ID)
	var ids []string
	var sources []feed.Coverage
	for i, e := range run.Evidence {
		ids, sources = append(ids, "["+e.ID+"]"), append(sources, e.Sources.Coverage...)
		if i+1 == len(run.Evidence) || run.Evidence[i+1].Tool != e.Tool {
			p.Hang("  ", strings.Join(ids, " ")+" "+e.Tool)
			ids = nil
		}
	}
	// Of a source's several entries, one that tells of a problem comes first, and stays.
	slices.SortStableFunc(sources, func(a, b feed.Coverage) int {
		return cmp.Or(cmp.Compare(a.Feed, b.Feed), cmp.Compare(b.Detail, a.Detail))
	})
	if sources = slices.CompactFunc(sources, func(a, b feed.Coverage) bool { return a.Feed == b.Feed }); sources != nil {
		p.Hang("  From ", export.Sources(sources))
	}
	for _, problem := range run.Grounding.Problems {
		p.Hang("  ! ", problem)
	}
	for _, remark := range remarksOnModel(run) {
		p.Hang("  ", remark)
	}
}

func describeEvidence(e runs.Evidence) string {
	if len(e.Sources.Coverage) == 0 {
		return e.Tool
	}
	return e.Tool + ", from " + export.Sources(e.Sources.Coverage)
}
