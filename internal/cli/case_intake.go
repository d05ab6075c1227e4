package cli

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"assay.example/assay/internal/cases"
	"assay.example/assay/internal/cases/intake"
	"assay.example/assay/internal/intel/tlp"
	"assay.example/assay/internal/plain"
	"assay.example/assay/internal/toolset"
	"assay.example/assay/investigation"
)

type intakeFlags struct {
	tlp    string
	enrich bool
}

func (f *intakeFlags) addTo(command *cobra.Command) {
	command.Flags().StringVar(&f.tlp, "tlp", string(tlp.Clear), "mark the case with this `level`, unless it has a stricter one")
	command.Flags().BoolVar(&f.enrich, "enrich", false, "also ask the configured providers; sends the observables out")
}

func (s *invocation) intake(f intakeFlags, path string) (in toolset.Intake, err error) {
	in.Enrich = f.enrich
	if in.TLP, err = tlp.Parse(f.tlp); err == nil && path != "" {
		in.Material, err = parseFile(s, path, func(name string, content []byte) (*intake.Material, error) {
			in.Name = filepath.Base(name)
			return intake.Read(name, content)
		})
	}
	return in, err
}

func (s *invocation) newCaseCommand() *cobra.Command {
	var flags intakeFlags
	var from, title string
	command := &cobra.Command{
		Use:   "new ID",
		Short: "Open a case, empty or from an e-mail, an alert or any text",
		Long: "Open a case. With --from, extract the file's observables, look them up, judge\na mail by its headers, links and attachments, and print the verdict. Nothing is\n" +
			"visited. Exits 3 if nothing was found and not everything could be checked.",
		Example: "  assay case new phish-0131 --from reported.eml\n  assay case new edr-88 --from - < alert.json",
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			in, err := s.intake(flags, from)
			if err != nil {
				return err
			}
			change, err := s.app.Env.NewCase(command.Context(), args[0], title, in)
			if err != nil {
				return err
			}
			view, err := s.showCase(command.Context(), change.Case, usualItems)
			if err == nil && !view.Complete && view.Verdict == investigation.Info {
				s.exitCode = exitCannotAssess
			}
			return err
		},
	}
	command.Flags().StringVar(&from, "from", "", "an e-mail, alerts as JSON, or any document or text; - is standard input")
	command.Flags().StringVar(&title, "title", "", "by default, the mail's subject or the alert's name")
	flags.addTo(command)
	return command
}

func (s *invocation) openCaseFromHits(ctx context.Context, id string, hits []string, enrich bool) error {
	if hits == nil {
		s.warn("there is no hit, so no case was opened")
		return nil
	}
	material, err := intake.Read("hits.txt", []byte(strings.Join(hits, "\n")))
	if err != nil {
		return err
	}
	// A title has no marking, so it must not tell what a restricted source said.
	change, err := s.app.Env.NewCase(ctx, id, "Values from a look-up", toolset.Intake{Name: "a look-up", Material: material, Enrich: enrich})
	if err == nil {
		s.warn("opened a case from %s; see `assay case show %s`", plain.Count(len(hits), "hit"), change.ID)
	}
	return err
}

func (s *invocation) addToCaseCommand() *cobra.Command {
	return s.intakeCommand(&cobra.Command{Use: "add ID FILE", Short: "Add another e-mail, alert or text to a case", Args: cobra.ExactArgs(2)})
}

func (s *invocation) recheckCaseCommand() *cobra.Command {
	return s.intakeCommand(&cobra.Command{Use: "recheck ID", Short: "Look a case's observables up again, and record what is new", Args: cobra.ExactArgs(1)})
}

func (s *invocation) intakeCommand(command *cobra.Command) *cobra.Command {
	var flags intakeFlags
	flags.addTo(command)
	return s.changeCommand(command, func(ctx context.Context, _ cases.Store, args []string) (*cases.Change, error) {
		in, err := s.intake(flags, append(args, "")[1])
		if err != nil {
			return nil, err
		}
		return s.app.Env.AddToCase(ctx, args[0], in)
	})
}

// withCaseFlag lets a command attach its run to a case. It says so on stderr, so that its own output is as ever.
func (s *invocation) withCaseFlag(command *cobra.Command) *cobra.Command {
	id := command.Flags().String("case", "", "record the run in the case with this `id`")
	command.PreRunE = func(command *cobra.Command, _ []string) error {
		return s.app.Env.CheckCase(command.Context(), *id)
	}
	command.PostRunE = func(command *cobra.Command, _ []string) error {
		if *id == "" || s.finished == nil {
			return nil
		}
		change, err := s.app.Agent().Attach(command.Context(), *id, s.finished)
		if err == nil {
			s.warn("%s", describeShift(change.Shift(0)))
		}
		return err
	}
	return command
}
