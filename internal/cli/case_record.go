package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"assay.example/assay/internal/cases"
	"assay.example/assay/internal/fault"
)

func (s *invocation) recordCommand() *cobra.Command {
	var note cases.Note
	command := &cobra.Command{
		Use:   "record ID [FILE]",
		Short: "Record a finding or a conclusion, or a batch of operations as JSON",
		Long:  "Record one finding with --finding, or a FILE of operations, all or none.\n`assay tools case_record --format json` has their schema.",
		Example: "  assay case record phish-0131 --finding \"User entered a password\" --verdict malicious \\\n" +
			"    --at \"2030-01-31 09:14\" --tactic credential-access --on bad[.]example\n  assay case record phish-0131 operations.json",
		Args: cobra.RangeArgs(1, 2),
	}
	flags := command.Flags()
	flags.StringVar(&note.Name, "finding", "", "what happened or was noticed")
	flags.BoolVar(&note.Concludes, "conclusion", false, "with --finding: move the total to the verdict's band, and add nothing to it")
	flags.StringVar((*string)(&note.Verdict), "verdict", "", "safe, info, notable, suspicious or malicious")
	flags.StringArrayVar(&note.On, "on", nil, "an observable that it is about: a key, a `value`, or TYPE=VALUE such as user=clerk; may be repeated")
	flags.StringVar(&note.OccurredAt, "at", "", "when it happened, such as \"2030-01-31 09:14\", or 09:14 for the last time that it was; UTC unless it gives a zone")
	flags.StringVar((*string)(&note.Tactic), "tactic", "", "its ATT&CK tactic, such as credential-access")
	flags.StringVar(&note.Comment, "comment", "", "more about it")
	flags.StringVar(&note.RuleID, "rule", "", "its `id`, by default made from its words; to use one again is to correct that finding")
	flags.Float64Var(&note.Certainty, "confidence", 1, "above 0 and at most 1")
	return s.changeCommand(command, func(ctx context.Context, store cases.Store, args []string) (*cases.Change, error) {
		described := false
		command.LocalFlags().VisitAll(func(f *pflag.Flag) { described = described || f.Changed })
		if described == (len(args) == 2) || described && strings.TrimSpace(note.Name) == "" {
			return nil, fault.Invalid("give either --finding with its other flags, or a file of operations")
		} else if described {
			return store.Note(ctx, args[0], note)
		}
		operations, err := parseFile(s, args[1], cases.ReadOperations)
		if err != nil {
			return nil, err
		}
		change, _, err := store.Record(ctx, args[0], operations)
		return change, err
	})
}

func (s *invocation) reviewCommand(verb string, accepted bool) *cobra.Command {
	command := &cobra.Command{
		Use:   verb + " ID [FACT...]",
		Short: strings.ToUpper(verb[:1]) + verb[1:] + " an agent's pending facts, each by its id or key",
		Args:  needs("a case"),
	}
	all := command.Flags().Bool("all", false, verb+" every pending fact")
	reason := command.Flags().String("reason", "", "why; it is kept with your name")
	return s.changeCommand(command, func(ctx context.Context, store cases.Store, args []string) (*cases.Change, error) {
		if *all == (len(args) > 1) {
			return nil, fault.Invalid("give either --all, or the ids that `assay case show` lists")
		}
		return store.Review(ctx, args[0], accepted, *reason, args[1:]...)
	})
}
