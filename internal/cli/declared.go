package cli

import (
	"time"

	"github.com/spf13/cobra"

	"assay.example/assay/internal/intel/indicator"
	"assay.example/assay/internal/plain"
	"assay.example/assay/internal/toolset"
	"assay.example/assay/observable"
)

func (s *invocation) ownCommand() *cobra.Command {
	return s.declarationCommand("own", "your own domains, ranges and people: never sent out, never exported", indicator.OwnList)
}

func (s *invocation) allowCommand() *cobra.Command {
	return s.declarationCommand("allow", "the allow-list: values that are benign for you, and never exported", indicator.AllowList)
}

func (s *invocation) declarationCommand(name, what string, list indicator.Declaration) *cobra.Command {
	command := &cobra.Command{Use: name, Short: "List and change " + what, Args: cobra.NoArgs, RunE: func(command *cobra.Command, _ []string) error {
		entries, err := s.app.Env.Declared(command.Context(), list)
		if err != nil {
			return err
		}
		return s.print(map[string]any{"entries": entries}, func(p *plain.Page) { writeDeclared(p, name, entries) })
	}}
	var reason, expires string
	change := func(use, short, operation string, in func(toolset.ListedValues) any) *cobra.Command {
		return &cobra.Command{Use: use, Short: short, Args: needs("a value"), RunE: func(command *cobra.Command, args []string) error {
			lines, err := s.typedLines(args)
			if err != nil {
				return err
			}
			changed, err := callTool[toolset.ListChange](command.Context(), s, operation, in(toolset.ListedValues{OneList: toolset.OneList{List: name}, Values: lines}))
			if err != nil {
				return err
			}
			return s.print(changed, func(p *plain.Page) {
				if changed.Added > 0 {
					p.Paragraph("Added %s.", plain.Count(changed.Added, "value"))
				} else {
					p.Paragraph("Removed %s.", plain.Count(changed.Removed, "value"))
				}
			})
		}}
	}
	add := change("add VALUE...", "Add values; - reads them from standard input", "declare_values", func(values toolset.ListedValues) any {
		return toolset.DeclareInput{ListedValues: values, Reason: reason, Expires: expires}
	})
	add.Flags().StringVar(&reason, "reason", "", "why, for whoever reads the list")
	add.Flags().StringVar(&expires, "expires", "", "the last day, as 2030-01-31 or 30d")
	command.AddCommand(add, change("remove VALUE...", "Take values off", "undeclare_values", func(values toolset.ListedValues) any { return values }))
	return command
}

func writeDeclared(p *plain.Page, name string, entries []indicator.Claim) {
	if entries == nil {
		p.Paragraph("The list is empty; `assay %s add VALUE` adds to it.", name)
		return
	}
	rows := [][]string{{"VALUE", "ADDED", "UNTIL", "REASON"}}
	for _, e := range entries {
		until := ""
		if !e.Expires.IsZero() {
			until = e.Expires.Add(-time.Second).Format(time.DateOnly)
		}
		rows = append(rows, []string{observable.Defang(e.ListedType, e.Listed), e.Reported.Format(time.DateOnly), until, e.Description})
	}
	p.Table(rows, 0)
}
