package cli

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"assay.example/assay/internal/fault"
	"assay.example/assay/internal/inventory"
	"assay.example/assay/internal/plain"
	"assay.example/assay/internal/toolset"
	"assay.example/assay/internal/vuln/bom"
	"assay.example/assay/internal/vuln/input"
)

func (s *invocation) inventoryCommand() *cobra.Command {
	list := door{tool: "list_assets", use: "inventory", short: "Keep what you run, and see which of it needs attention"}
	command := toolCommand[toolset.AssetsInput](s, list, writeAssets)
	list.use, list.short = "list", "List the assets, the most urgent first"
	command.AddCommand(toolCommand[toolset.AssetsInput](s, list, writeAssets), s.addAssetCommand(), s.importAssetsCommand(), s.showAssetCommand(), s.assetHistoryCommand(),
		s.affectedCommand(), &cobra.Command{
			Use: "remove NAME", Short: "Delete an asset, with its history", Args: cobra.ExactArgs(1),
			RunE: func(command *cobra.Command, args []string) error {
				asset, err := callTool[inventory.Asset](command.Context(), s, "remove_asset", toolset.OneAsset{Asset: args[0]})
				if err != nil {
					return err
				}
				return s.print(map[string]any{"removed": asset}, func(p *plain.Page) { p.Paragraph("Removed %s.", asset.Name) })
			},
		})
	return command
}

func addContextFlags(command *cobra.Command, c *inventory.Context) {
	flags := command.Flags()
	flags.StringVar(&c.Owner, "owner", "", "who answers for it")
	flags.StringVar(&c.Criticality, "criticality", "", "low, medium, high or critical; with one, CISA's table decides")
	flags.StringVar(&c.Exposure, "exposure", "", "internet or internal")
	flags.StringVar(&c.Sector, "sector", "", "the industry that it serves, such as healthcare")
	flags.StringVar(&c.Policy, "policy", "", "ladder or cisa, whatever its criticality")
}

func (s *invocation) addAssetCommand() *cobra.Command {
	var u inventory.Update
	var vex, exclude []string
	var risks string
	command := &cobra.Command{
		Use: "add NAME [INPUT...]", Aliases: []string{"set"}, Short: "Add an asset, or give one a new SBOM, scan or context",
		Long: "An input is anything that a gate takes. A new SBOM replaces the asset's last one, and\na new scan its last scan; the history keeps both. The value unknown empties a field.",
		Example: "  assay inventory add shop sbom.json --owner payments --criticality high --exposure internet\n  assay inventory add gateway \"Apache 2.4.49\"\n" +
			"  assay inventory set shop --exposure internal",
		Args: needs("the asset's name"),
		RunE: func(command *cobra.Command, args []string) error {
			documents, moreVEX, err := input.Reader{Stdin: s.Stdin, Given: s.builtInFiles(), Exclude: exclude}.Read(args[1:])
			if u.Name = args[0]; len(args) == 1 && err == nil {
				err = s.checkBareName(command, u.Name)
			}
			u.Add(documents...)
			for slot, paths := range map[inventory.Slot][]string{inventory.VEX: append(vex, moreVEX...), inventory.Risks: {risks}} {
				for _, path := range paths {
					if err == nil && path != "" {
						_, err = parseFile(s, path, func(name string, content []byte) (any, error) { return nil, u.AddFile(slot, name, content) })
					}
				}
			}
			if err != nil {
				return err
			}
			return s.updateAssets(command.Context(), []inventory.Update{u})
		},
	}
	addContextFlags(command, &u.Context)
	command.Flags().StringArrayVar(&vex, "vex", nil, "keep this OpenVEX `file` with the asset; may be repeated")
	command.Flags().StringVar(&risks, "risks", "", "keep this `file` of accepted risks with the asset")
	command.Flags().StringArrayVar(&exclude, "exclude", nil, "leave out of a directory search what matches this `pattern`")
	return command
}

// checkBareName keeps a forgotten name, or a mistyped one, from becoming an empty asset.
func (s *invocation) checkBareName(command *cobra.Command, name string) error {
	store, err := s.app.Env.Inventory(command.Context())
	if err == nil {
		_, err = store.Get(command.Context(), name)
	}
	if !fault.IsInvalid(err) || command.CalledAs() == "set" {
		return err
	}
	if _, err := input.ReadFile(name); err == nil {
		return fault.Invalid("%s is a file; give the asset's name before it, or use `assay inventory import`", name)
	}
	return nil
}

func (s *invocation) importAssetsCommand() *cobra.Command {
	var shared inventory.Context
	command := &cobra.Command{
		Use: "import FILE...", Short: "Add many assets: one for each name in a CSV, or each host in an Nmap scan",
		Example: "  assay inventory import assets.csv\n  assay inventory import dmz.xml --exposure internet",
		Args:    needs("a CSV or an Nmap scan"),
		RunE: func(command *cobra.Command, paths []string) error {
			var updates []inventory.Update
			for _, path := range paths {
				found, err := parseFile(s, path, func(name string, content []byte) ([]inventory.Update, error) {
					return s.readAssets(name, content, shared)
				})
				if updates = append(updates, found...); err != nil {
					return err
				}
			}
			return s.updateAssets(command.Context(), updates)
		},
	}
	addContextFlags(command, &shared)
	return command
}

func (s *invocation) readAssets(name string, content []byte, shared inventory.Context) ([]inventory.Update, error) {
	updates, notes, err := toolset.ReadAssets(name, content, shared, func(path string) ([]*bom.Document, error) {
		if path = filepath.FromSlash(strings.ReplaceAll(path, `\`, "/")); !filepath.IsAbs(path) {
			path = filepath.Join(filepath.Dir(name), path)
		}
		if !filepath.IsAbs(path) {
			path = "./" + path // so that a missing file is not taken for words
		}
		documents, _, err := input.Reader{}.Read([]string{path})
		return documents, err
	})
	s.warnOfEach(notes)
	return updates, err
}

func (s *invocation) updateAssets(ctx context.Context, updates []inventory.Update) error {
	outcomes, err := s.app.Env.UpdateAssets(ctx, updates)
	if err != nil {
		return err
	}
	return s.print(map[string]any{"assets": outcomes}, func(p *plain.Page) { writeUpdated(p, outcomes) })
}
