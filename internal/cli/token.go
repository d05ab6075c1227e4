package cli

import (
	"time"

	"github.com/spf13/cobra"

	"assay.example/assay/internal/app"
	"assay.example/assay/internal/plain"
)

func (s *invocation) tokenCommand() *cobra.Command {
	command := toolCommand[struct{}](s, door{tool: "list_tokens", use: "token", short: "List, make and revoke the tokens that callers of the server use"}, writeTokens)
	command.AddCommand(
		toolCommand[app.TokenInput](s, door{
			tool: "add_token", use: "add NAME", arguments: []string{"name"}, short: "Make a token, and show it for the only time",
			example: "  assay token add ci --role agent --expires 90d\n  assay token add alex --role analyst",
		}, func(p *plain.Page, t *app.NewToken) {
			s.warn("this is the token of %s, with the role %s; it cannot be shown again", t.Name, t.Role)
			p.Paragraph("%s", t.Secret)
		}),
		toolCommand[app.OneToken](s, door{tool: "revoke_token", use: "revoke NAME", arguments: []string{"name"}, short: "End a token, at once"},
			func(p *plain.Page, t app.OneToken) { p.Paragraph("Revoked %s.", t.Name) }),
	)
	return command
}

func writeTokens(p *plain.Page, list *app.TokenList) {
	if len(list.Tokens) == 0 {
		p.Paragraph("There are no tokens; `assay token add NAME --role ROLE` makes one.")
		return
	}
	rows := [][]string{{"NAME", "ROLE", "CREATED", "EXPIRES"}}
	for _, t := range list.Tokens {
		expires := "never"
		if !t.Expires.IsZero() {
			expires = t.Expires.Format(minuteUTC)
		}
		rows = append(rows, []string{t.Name, string(t.Role), t.Created.Format(time.DateOnly), expires})
	}
	p.Table(rows, 0)
}
