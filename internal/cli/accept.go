package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"assay.example/assay/internal/fault"
	"assay.example/assay/internal/plain"
	"assay.example/assay/internal/toolset"
	"assay.example/assay/internal/vuln"
	"assay.example/assay/internal/vuln/bom"
	"assay.example/assay/internal/vuln/triage"
	"assay.example/assay/internal/vuln/waiver"
)

func (s *invocation) acceptCommand() *cobra.Command {
	var risk waiver.Risk
	var options triage.Options
	var path, asset, expires, decision string
	command := &cobra.Command{
		Use:     "accept ID",
		Short:   "Accept a vulnerability's risk until a date",
		Long:    "Add an accepted risk to a file that belongs in your repository. It covers the\nid's aliases and later versions, and lapses when the decision rises.",
		Example: `  assay accept CVE-2022-42889 --owner platform-team --reason "not reachable" --expires 30d`,
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) (err error) {
			risk.ID, risk.Decision = vuln.CanonicalID(args[0]), vuln.ParseDecision(decision)
			if risk.Expires, err = toolset.ParseExpiry(expires); err != nil {
				return err
			}
			if decision == "" {
				if options, err = s.optionsOf(command.Context(), asset, options); err != nil {
					return err
				}
				if risk.Decision, err = s.currentDecision(command.Context(), risk.ID, options); err != nil {
					return err
				}
			}
			until := risk.Expires.Format(time.DateOnly)
			if asset != "" {
				return s.acceptOnAsset(command.Context(), toolset.RiskInput{
					ID: risk.ID, Decision: string(risk.Decision), Owner: risk.Owner, Reason: risk.Reason, Expires: until, Package: risk.Package, Asset: asset,
				})
			} else if err := s.warnIfNotLogged(s.app.AcceptRisk(command.Context(), path, risk)); err != nil {
				return err
			}
			return s.print(map[string]any{"id": risk.ID, "decision": risk.Decision, "expires": until, "file": path}, func(p *plain.Page) {
				p.Paragraph("Accepted %s at %s until %s, in %s. Commit that file.", risk.ID, risk.Decision.Title(), until, path)
			})
		},
	}
	flags := command.Flags()
	flags.StringVar(&risk.Owner, "owner", "", "who answers for the risk")
	flags.StringVar(&risk.Reason, "reason", "", "why it is acceptable")
	flags.StringVar(&expires, "expires", "", "the last day, as 2030-01-31 or 30d")
	flags.StringVar(&risk.Package, "package", "", "accept it only in this package, by name or package URL")
	flags.StringVar(&decision, "decision", "", "the highest decision that is accepted (default today's)")
	flags.StringVar(&path, "risks", waiver.RisksFile, "the `file` of accepted risks")
	flags.StringVar(&asset, "asset", "", "keep it with this asset of the inventory, in place of a file")
	addPolicyFlags(command, &options)
	for _, name := range []string{"owner", "reason", "expires"} {
		_ = command.MarkFlagRequired(name) // fails only for a flag that does not exist
	}
	return command
}

func (s *invocation) acceptOnAsset(ctx context.Context, in toolset.RiskInput) error {
	accepted, err := callTool[*toolset.AcceptedRisk](ctx, s, "accept_risk", in)
	if err != nil {
		return err
	}
	return s.print(accepted, func(p *plain.Page) {
		p.Paragraph("Accepted %s at %s until %s.", in.ID, vuln.ParseDecision(in.Decision).Title(), in.Expires)
		writeUpdated(p, []toolset.UpdatedAsset{*accepted.Asset})
	})
}

// optionsOf returns those by which an asset is decided or, with none named, the ones given.
func (s *invocation) optionsOf(ctx context.Context, name string, given triage.Options) (triage.Options, error) {
	if name == "" {
		return given, nil
	}
	store, err := s.app.Env.Inventory(ctx)
	if err != nil {
		return given, err
	}
	asset, err := store.Get(ctx, name)
	return asset.Options(), err
}

func (s *invocation) currentDecision(ctx context.Context, id string, options triage.Options) (vuln.Decision, error) {
	view := s.app.Mirror.View()
	defer view.Close()
	r, err := triage.Run(ctx, view, triage.Request{Options: options, Documents: []*bom.Document{{IDs: []string{id}}}})
	if err != nil {
		return "", err
	}
	if r.Decision.Urgency() == 0 {
		return "", fault.Invalid("today's decision on %.40s is %s; check the id and `assay status`, or give --decision", id, r.Decision)
	}
	return r.Decision, nil
}
