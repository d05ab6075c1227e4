package cli

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"assay.example/assay/internal/fault"
	"assay.example/assay/internal/plain"
	"assay.example/assay/internal/watch/inbox"
	"assay.example/assay/internal/watch/research"
)

func (s *invocation) inboxCommand() *cobra.Command {
	id := []string{"id"}
	root := toolCommand[inbox.Query](s, door{
		tool: "inbox_list", use: "inbox", short: "See what waits for a person, the most urgent first",
		example: "  assay inbox\n  assay inbox show i-12\n  assay inbox approve i-12 G0096 --note \"Matches our own case\"\n  assay inbox --status accepted",
	}, writeInbox)
	approve := toolCommand[inbox.Approval](s, door{
		"inbox_approve", "approve ID [CANDIDATE...]", "Apply the changes of the candidates that are right, and resume the research", "", []string{"id", "candidates"},
	}, writeStanding)
	researchNow := s.researchCommand()
	changing := []*cobra.Command{
		approve, researchNow,
		toolCommand[inbox.Ruling](s, door{"inbox_reject", "reject ID", "Change nothing, and do not ask again without new evidence", "", id}, writeStanding),
		toolCommand[inbox.Deferral](s, door{"inbox_defer", "defer ID UNTIL", "Put an item off to a day, or for a span such as 3d", "", []string{"id", "until"}}, writeStanding),
		toolCommand[inbox.Assignment](s, door{"inbox_assign", "assign ID [NAME]", "Give an item to someone, or to nobody", "", []string{"id", "assignee"}}, writeStanding),
		toolCommand[research.Escalation](s, door{"escalate_run", "escalate RUN", "Put an answer before a person; the newest run is \"last\"", "", []string{"run"}}, writeStanding),
	}
	for _, command := range changing {
		command.Annotations = map[string]string{leavesWork: "yes"}
	}
	root.AddCommand(slices.Concat(changing, []*cobra.Command{
		toolCommand[inbox.Reading](s, door{"inbox_get", "show ID", "Show an item's candidates, with their evidence and the changes that they propose", "", id}, writeItem),
		toolCommand[inbox.NewNote](s, door{"inbox_note", "note ID TEXT", "Write on an item", "", []string{"id", "text"}}, writeStanding),
	})...)
	return root
}

func (s *invocation) researchCommand() *cobra.Command {
	return &cobra.Command{
		Use: "research EVENT", Short: "Research an event now, relevant or not", Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			event, err := strconv.Atoi(args[0])
			if err != nil {
				return fault.Invalid("%.40q is not an event's number; `assay events` lists them", args[0])
			}
			out, err := callTool[*research.Outcome](command.Context(), s, "research_event", research.OneEvent{Event: event})
			if err != nil {
				return err
			}
			return s.print(out, func(p *plain.Page) {
				p.Paragraph("%s", out.Question)
				for _, f := range out.Findings {
					p.Hang("  - ", fmt.Sprintf("%s, as %s: %s", f.Result, f.Item, f.Question))
				}
				p.Heading("It has %s. `assay runs show %s` gives the evidence.", plain.Count(len(out.Findings), "finding"), out.Run)
			})
		},
	}
}
