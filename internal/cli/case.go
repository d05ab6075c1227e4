package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"assay.example/assay/internal/audit"
	"assay.example/assay/internal/cases"
	"assay.example/assay/internal/cases/handover"
	"assay.example/assay/internal/plain"
	"assay.example/assay/internal/tool"
	"assay.example/assay/investigation"
)

func (s *invocation) caseCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "case",
		Short: "Investigate: record facts, and get a verdict that is computed from them",
		Example: "  assay case new phish-0131 --from reported.eml\n" +
			"  assay case record phish-0131 --finding \"User entered a password\" --verdict malicious --at \"2030-01-31 09:14\"\n" +
			"  assay case export phish-0131 > handover.md",
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	command.AddCommand(s.newCaseCommand(), s.addToCaseCommand(), s.recheckCaseCommand(), s.attachCommand(), s.recordCommand(), s.decideCommand(),
		s.reviewCommand("accept", true), s.reviewCommand("reject", false), s.listCasesCommand(), s.showCaseCommand(), s.explainCaseCommand(),
		s.timelineCommand(), s.caseLogCommand(), s.assignCommand(), s.mergeCasesCommand(), s.closeCaseCommand(), s.reopenCaseCommand(),
		s.importCaseCommand(), s.exportCaseCommand())
	return command
}

// showMistakes prints a refused batch's errors, each on a line or as JSON. Any other error is passed on.
func (s *invocation) showMistakes(err error, asJSON bool) error {
	refusal, ok := errors.AsType[*investigation.BatchError](err)
	if !ok {
		return err
	}
	s.exitCode = exitBadInput
	if s.warn("nothing was recorded; correct these and send the whole batch again:"); asJSON {
		err = s.write(tool.EncodeIndented(refusal))
	} else {
		err = nil
	}
	for _, m := range refusal.Errors {
		s.warn("operations[%d]: %s", m.Index, m.Message)
	}
	return err
}

// changeCommand completes a command that changes a case, and prints what became of the verdict.
func (s *invocation) changeCommand(command *cobra.Command, act func(ctx context.Context, store cases.Store, args []string) (*cases.Change, error)) *cobra.Command {
	command.RunE = func(command *cobra.Command, args []string) error {
		store, err := s.app.Env.Cases(command.Context())
		if err != nil {
			return err
		}
		change, err := act(command.Context(), store, args)
		if err != nil {
			return s.showMistakes(err, s.format == "json")
		}
		shift := change.Shift(investigation.SummaryLength)
		return s.print(shift, func(p *plain.Page) { writeShift(p, shift) })
	}
	return command
}

func describeShift(shift cases.Shift) string {
	text := fmt.Sprintf("%s stays %s (%v)", shift.Case, shift.Verdict, shift.Score)
	if shift.Score != shift.ScoreBefore {
		text = fmt.Sprintf("%s goes from %s (%v) to %s (%v)", shift.Case, shift.VerdictBefore, shift.ScoreBefore, shift.Verdict, shift.Score)
	}
	if shift.Facts > 0 {
		text += ", with " + plain.Count(shift.Facts, "new fact")
	}
	if shift.Status != cases.Open {
		text += "; it is " + string(shift.Status)
	} else if shift.Assignee != "" {
		text += "; " + shift.Assignee + " has it"
	}
	return text + "."
}

func writeShift(p *plain.Page, shift cases.Shift) {
	p.Paragraph("%s", describeShift(shift))
	for _, m := range shift.Moves {
		p.Hang(fmt.Sprintf("  %6s  ", handover.Signed(m.To-m.From)), m.Label)
	}
	if shift.Pending > 0 {
		p.Paragraph("Waiting for a person: %s; see `assay case show %s`.", plain.Count(shift.Pending, "fact"), shift.Case)
	}
}

func writeShifts(p *plain.Page, shifts []cases.Shift) {
	for _, shift := range shifts {
		p.Gap()
		writeShift(p, shift)
	}
}

func (s *invocation) assignCommand() *cobra.Command {
	command := &cobra.Command{Use: "assign ID [NAME]", Short: "Give a case to someone; with no name, to yourself", Args: cobra.RangeArgs(1, 2)}
	return s.changeCommand(command, func(ctx context.Context, store cases.Store, args []string) (*cases.Change, error) {
		return store.Assign(ctx, args[0], append(args, audit.Caller(ctx).Name)[1])
	})
}

func (s *invocation) mergeCasesCommand() *cobra.Command {
	command := &cobra.Command{Use: "merge ID OTHER...", Short: "Add all the facts of other cases to one, and retire them", Args: cobra.MinimumNArgs(2)}
	return s.changeCommand(command, func(ctx context.Context, store cases.Store, args []string) (*cases.Change, error) {
		return store.Merge(ctx, args[0], args[1:]...)
	})
}

func (s *invocation) closeCaseCommand() *cobra.Command {
	command := &cobra.Command{Use: "close ID", Short: "Close a case, so that it takes no more facts", Args: cobra.ExactArgs(1)}
	reason := command.Flags().String("reason", "", "how it ended")
	return s.changeCommand(command, func(ctx context.Context, store cases.Store, args []string) (*cases.Change, error) {
		return store.Close(ctx, args[0], *reason)
	})
}

func (s *invocation) reopenCaseCommand() *cobra.Command {
	command := &cobra.Command{Use: "reopen ID", Short: "Open a closed case again", Args: cobra.ExactArgs(1)}
	return s.changeCommand(command, func(ctx context.Context, store cases.Store, args []string) (*cases.Change, error) {
		return store.Reopen(ctx, args[0])
	})
}
