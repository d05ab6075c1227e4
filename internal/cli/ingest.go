package cli

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"assay.example/assay/internal/db"
	"assay.example/assay/internal/fault"
	"assay.example/assay/internal/intel/indicator"
	"assay.example/assay/internal/intel/ingest"
	"assay.example/assay/internal/intel/reports"
	"assay.example/assay/internal/plain"
	"assay.example/assay/internal/toolset"
	"assay.example/assay/observable"
)

// importFlags are those of the commands that add to the workspace.
type importFlags struct{ ingest.Options }

func (f *importFlags) addTo(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar((*string)(&f.TLP), "tlp", "", "mark everything with at least this `level`")
	flags.StringVar(&f.Kind, "as", "", "what the input is, if Assay takes it for something else: "+strings.Join(ingest.Kinds(), ", "))
	flags.StringVar((*string)(&f.Stance), "verdict", "", "what a list says of its values: malicious (the default), suspicious, benign or seen")
	flags.StringVar(&f.AuthVariable, "auth-env", "", "the `variable` that holds the server's user:password, or its token")
}

func (f *importFlags) parse() error {
	parsed, err := toolset.ImportOptions{TLP: string(f.TLP), Kind: f.Kind, Verdict: string(f.Stance)}.For(f.Source)
	f.TLP, f.Kind, f.Stance = parsed.TLP, parsed.Kind, parsed.Stance
	return cmp.Or(err, f.Check())
}

func (s *invocation) ingestCommand() *cobra.Command {
	var flags importFlags
	command := &cobra.Command{
		Use:   "ingest FILE|FOLDER|URL...",
		Short: "Add reports, indicators and threat intelligence to the workspace",
		Long: "Add reports (text, Markdown, HTML, PDF, e-mail, RSS, Atom) and intelligence (STIX,\nTAXII, MISP, lists, CSV). " +
			"A report only mentions its indicators; a list or a bundle\nasserts them. Adding the same thing twice adds nothing.",
		Example:     "  assay ingest report.pdf https://blog.example/post\n  assay ingest partner.json --source partner --tlp amber\n  assay ingest blocklist.csv --replace",
		Args:        needs("a file, a folder or a URL"),
		Annotations: map[string]string{leavesWork: "yes"},
		RunE: func(command *cobra.Command, inputs []string) error {
			if err := flags.parse(); err != nil {
				return err
			}
			if flags.Replace && flags.Source != "" && len(inputs) > 1 {
				return fault.Invalid("with --replace and --source, each input would replace the one before; give one file, folder or archive")
			}
			importer, err := s.app.Env.Importer(command.Context())
			if err != nil {
				return err
			}
			summaries := make([]*ingest.Summary, len(inputs))
			for i, input := range inputs {
				if summaries[i], err = s.ingest(command.Context(), importer, input, flags.Options); command.Context().Err() != nil {
					return command.Context().Err()
				}
				s.noteFailures(summaries[i], err)
			}
			return s.finishImport(command.Context(), summaries)
		},
	}
	flags.addTo(command)
	command.Flags().StringVar(&flags.Source, "source", "", "the source's `name` (default the input's)")
	command.Flags().BoolVar(&flags.Replace, "replace", false, "drop the claims that the source made before")
	return command
}

func (s *invocation) ingest(ctx context.Context, importer *ingest.Importer, input string, opts ingest.Options) (*ingest.Summary, error) {
	if ingest.IsURL(input) {
		if err := s.app.Env.RefuseIndicator(ctx, input); err != nil {
			return &ingest.Summary{Input: "a URL"}, err
		}
		return importer.URL(ctx, input, opts)
	}
	name := input
	if input == "-" {
		name = "pasted"
	} else if absolute, err := filepath.Abs(input); err == nil && strings.Trim(input, `./\`) == "" {
		name = absolute
	}
	return importer.Files(ctx, name, opts, func(each func(ingest.File, bool) error) error {
		if info, err := os.Stat(input); err == nil && info.IsDir() {
			return walkFolder(input, each)
		} else if o, isValue := indicator.Parse(input); err != nil && isValue == nil && o.Defanged {
			return fault.Invalid("a defanged value is an indicator, and is never visited; try `assay lookup`")
		}
		content, err := parseFile(s, input, func(_ string, content []byte) ([]byte, error) { return content, nil })
		if err != nil {
			return err
		}
		return each(ingest.File{Name: name, Content: content}, false)
	})
}

func walkFolder(root string, each func(ingest.File, bool) error) error {
	folder, found := os.DirFS(root), false
	err := fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || ingest.IsClutter(name) {
			return err
		}
		file, err := folder.Open(name)
		if err != nil {
			return err
		}
		defer file.Close()
		content, err := ingest.ReadAll(file)
		if found = true; err != nil {
			return fault.Invalid("%s: %w", name, err)
		}
		return each(ingest.File{Name: filepath.Join(root, name), Content: content}, true)
	})
	if err == nil && !found {
		return fault.Invalid("the folder holds no file to read")
	}
	return err
}

// noteFailures warns of each, and sets the exit code.
func (s *invocation) noteFailures(summary *ingest.Summary, err error) {
	code := exitBadInput
	if err != nil {
		summary.Failures = append(summary.Failures, summary.Input+": "+strings.TrimPrefix(db.Advised(err).Error(), summary.Input+": "))
		if summary.Formats, summary.Omitted = nil, nil; !fault.IsInvalid(err) {
			code = exitCannotAssess
		}
	}
	for _, failure := range summary.Failures {
		s.warn("%s", failure)
		s.exitCode = max(s.exitCode, code)
	}
}

func (s *invocation) finishImport(ctx context.Context, summaries []*ingest.Summary) error {
	if err := s.print(map[string]any{"inputs": summaries}, func(p *plain.Page) {
		for _, summary := range summaries {
			writeSummary(p, summary)
		}
	}); err != nil {
		return err
	}
	return s.app.RefreshAfterAddition(ctx)
}

func writeSummary(p *plain.Page, summary *ingest.Summary) {
	const reportsShown, namesShown = 5, 3
	if summary.Formats == nil {
		return
	}
	p.Paragraph("%s (%s), as the source %s: %s.", summary.Input, strings.Join(summary.Formats, ", "), summary.Source, summary)
	if summary.Reports != nil {
		for _, r := range summary.Reports.Reports {
			if r.Notes != nil || len(summary.Reports.Reports) <= reportsShown && r.Status != reports.Retracted {
				p.Hang("  ", strings.Join(append([]string{r.ID + " " + r.TLP.Label() + " " + observable.DefangText(plain.Shorten(r.Title, 120))}, r.Notes...), "; "))
			}
		}
	}
	for _, group := range summary.Omitted {
		names := make([]string, min(len(group.Names), namesShown))
		for i := range names {
			names[i] = observable.DefangText(plain.Shorten(group.Names[i], 70))
		}
		p.Hang("  ", "Skipped "+plain.Number(group.Count)+", since "+group.Reason+": "+strings.Join(names, ", ")+strings.Repeat(", ...", min(group.Count-len(names), 1)))
	}
}
