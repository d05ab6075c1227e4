package notify

import (
	"fmt"
	"slices"
	"strings"

	"assay.example/assay/internal/db"
	"assay.example/assay/internal/plain"
	"assay.example/assay/internal/watch/events"
)

// literal makes text safe within a code block, which every compatible chat shows as it is. Slack
// reads its own three characters there too, and some chats find mentions in it.
var literal = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "`", "'", "@", "@\u200b")

// slackBodies puts the alerts that arrive together in one message, the gravest first.
func slackBodies(alerts []events.Event) []string {
	// Slack splits a message of over 4,000 characters, and that would break a code block.
	const longestMessage, longestAlert = 3500, 500
	if len(alerts) == 0 {
		return nil
	}
	alerts = slices.Clone(alerts)
	slices.SortStableFunc(alerts, func(a, b events.Event) int { return b.Severity.Rank() - a.Severity.Rank() })
	text := "Assay: " + plain.Count(len(alerts), "alert")
	for i, e := range alerts {
		said := plain.Shorten(plain.Line(e.Title), longestAlert/2)
		if e.Relevant() {
			said += "\nWhy: " + plain.Shorten(plain.Line(strings.Join(e.Relevance.Reasons, "; ")), longestAlert/2)
		}
		part := fmt.Sprintf("\n%s, %s, event %d, %s\n```\n%s\n```", strings.ToUpper(string(e.Severity)), strings.ReplaceAll(string(e.Type), ".", " "),
			e.Seq, e.TLP.Label(), literal.Replace(said))
		if len(text)+len(part) > longestMessage {
			text += fmt.Sprintf("\n%s more; `assay brief` lists them.", plain.Number(len(alerts)-i))
			break
		}
		text += part
	}
	return []string{db.JSON(map[string]any{"text": text, "unfurl_links": false, "unfurl_media": false})}
}
