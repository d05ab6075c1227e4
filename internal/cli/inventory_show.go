package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"assay.example/assay/internal/plain"
	"assay.example/assay/internal/toolset"
	"assay.example/assay/internal/vuln/export"
)

func writeAssets(p *plain.Page, r *toolset.AssetsResult) {
	if r.Total == 0 {
		p.Paragraph("There is no such asset; `assay inventory add NAME INPUT...` adds one.")
		return
	}
	rows := [][]string{{"ASSET", "DECISION", "FINDINGS", "CRITICALITY", "EXPOSURE", "OWNER"}}
	for _, a := range r.Assets {
		rows = append(rows, []string{a.Name, a.Verdict(), plain.Number(a.Counts.Findings), a.Criticality, a.Exposure, a.Owner})
	}
	p.Table(rows, 1)
}

func writeUpdated(p *plain.Page, outcomes []toolset.UpdatedAsset) {
	const shownInFull = 5
	rows := [][]string{{"ASSET", "RESULT", "DECISION", "CHECKED", "FINDINGS"}}
	for _, o := range outcomes {
		result := "updated"
		if o.Created {
			result = "added"
		} else if o.Changes == nil {
			result = "unchanged"
		}
		rows = append(rows, []string{o.Name, result, o.Assessment.Verdict(), plain.Number(o.Assessment.Counts.Checked), plain.Number(o.Assessment.Counts.Findings)})
		if len(outcomes) <= shownInFull {
			p.Heading("%s: %s. %s: %s", o.Name, result, o.Assessment.Verdict(), o.Assessment.Reason)
			for _, c := range o.Changes {
				p.Field(c.Kind, c.Summary)
			}
		}
	}
	if len(outcomes) > shownInFull {
		p.Table(rows, 2)
	}
}

func (s *invocation) showAssetCommand() *cobra.Command {
	var flags reportFlags
	var day string
	command := &cobra.Command{
		Use: "show NAME", Short: "Triage one asset in full, in any of a report's formats", Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			format, err := export.Find(s.format)
			if err != nil {
				return err
			}
			if err := flags.checkOutputs(nil); err != nil {
				return err
			}
			asset, r, err := s.app.Env.AssetReport(command.Context(), args[0], day)
			if err != nil {
				return err
			}
			r.Notes, s.exitCode = append(r.Notes, "Asset: "+strings.Join(append([]string{asset.Name}, asset.Facts()...), ", ")+"."), exitCodeOf(r)
			return s.writeReport(r, format, flags)
		},
	}
	flags.addTo(command)
	command.Flags().StringVar(&day, "at", "", "take the components that it had at the end of this `day`, with today's feeds")
	return command
}

func (s *invocation) assetHistoryCommand() *cobra.Command {
	return &cobra.Command{
		Use: "history NAME", Short: "List what has changed about an asset, the newest first", Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			s.app.CatchUp(command.Context())
			store, err := s.app.Env.Inventory(command.Context())
			if err != nil {
				return err
			}
			changes, err := store.History(command.Context(), args[0])
			if err != nil {
				return err
			}
			return s.print(map[string]any{"changes": changes}, func(p *plain.Page) {
				for _, c := range changes {
					p.Hang(fmt.Sprintf("%s  %-9s", c.At.Format("2006-01-02 15:04"), c.Kind), c.Summary)
					for i, components := range [][]string{c.Added, c.Removed} {
						if components != nil {
							p.Hang(fmt.Sprintf("%27s", []string{"+ ", "- "}[i]), plain.Some(components, 5))
						}
					}
				}
			})
		},
	}
}

func (s *invocation) affectedCommand() *cobra.Command {
	return toolCommand[toolset.AffectedInput](s, door{
		tool: "get_affected_assets", use: "affected NAME", arguments: []string{"name"}, short: "Say which assets have a CVE, what an actor exploits, or some software",
		example: "  assay inventory affected CVE-2021-44228\n  assay inventory affected APT41\n  assay inventory affected openssl",
	}, func(p *plain.Page, r *toolset.AffectedResult) {
		p.Paragraph("%s", r.Summary)
		for _, a := range r.Assets {
			p.Heading("%s", strings.Join(append([]string{a.Name}, a.Facts()...), ", "))
			for _, f := range a.Findings {
				p.Hang("  ", f.String())
			}
			if more := a.FindingTotal - len(a.Findings); more > 0 {
				p.Hang("  ", "and "+plain.Number(more)+" more; `assay inventory show` has them all")
			}
		}
		if len(r.Unsettled) > 0 {
			p.Heading("Neither found nor ruled out:")
		}
		for _, u := range r.Unsettled {
			p.Hang("  ", u.String())
		}
		if len(r.Installed) > 0 {
			p.Heading("Installed, with no such finding:")
		}
		for _, i := range r.Installed {
			p.Hang("  ", i.String())
		}
	})
}
