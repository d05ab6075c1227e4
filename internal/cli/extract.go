package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"assay.example/assay/internal/plain"
	"assay.example/assay/internal/toolset"
	"assay.example/assay/internal/vuln/bom"
	"assay.example/assay/observable"
)

func (s *invocation) extractCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "extract [FILE]",
		Short:   "Find the indicators in a text",
		Long:    "Find addresses, domains, URLs, e-mail addresses, hashes, CVEs and techniques in a\ntext file or standard input. Text output is defanged, and JSON is not.",
		Example: "  assay extract report.txt\n  assay extract --format json < report.txt | jq -r '.observables[].value'",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			found, err := parseFile(s, append(args, "-")[0], extractFrom)
			if err != nil {
				return err
			}
			return s.print(map[string]any{"observables": found}, func(p *plain.Page) { writeObservables(p, found) })
		},
	}
}

func extractFrom(name string, content []byte) (found []toolset.Mentioned, err error) {
	text, err := bom.NewText(content)
	if err == nil {
		found, err = toolset.Extract(string(text.Bytes))
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return found, nil
}

func writeObservables(p *plain.Page, found []toolset.Mentioned) {
	byRole := map[observable.Role][]toolset.Mentioned{}
	for _, o := range found {
		byRole[o.Role] = append(byRole[o.Role], o)
	}
	p.Paragraph("%s, and %s as context.", plain.Count(len(byRole[observable.Indicator]), "indicator"), plain.Number(len(byRole[observable.Context])))
	for _, role := range []observable.Role{observable.Indicator, observable.Context} {
		for i, o := range byRole[role] {
			if i == 0 {
				p.Heading("%s", map[observable.Role]string{observable.Indicator: "Indicators:", observable.Context: "Context:"}[role])
			}
			p.Field(string(o.Type), strings.TrimSuffix(fmt.Sprintf("%s (%s)", observable.Defang(o.Type, o.Value), o.Reason), " ()"))
		}
	}
}
