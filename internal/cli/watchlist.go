package cli

import (
	"github.com/spf13/cobra"

	"assay.example/assay/internal/plain"
	"assay.example/assay/internal/watch"
	"assay.example/assay/internal/watch/watchlist"
)

func (s *invocation) watchCommand() *cobra.Command {
	command := toolCommand[struct{}](s, door{tool: "list_watchlist", use: "watch", short: "List the actors, products and sectors that you watch"}, writeWatchlist)
	entry := []string{"kind", "name"}
	command.AddCommand(
		toolCommand[watch.EntryInput](s, door{
			tool: "watch", use: "add actor|product|sector NAME", short: "Watch an actor, a product or a sector", arguments: entry,
			example: "  assay watch add actor Cozy Bear\n  assay watch add product SharePoint\n  assay watch add sector healthcare",
		}, func(p *plain.Page, out *watch.WatchlistResult) {
			e, already := out.Entries[0], map[bool]string{false: " already"}[out.Changed]
			p.Paragraph("You watch the %s%s. %s", e.Entry, already, remarkOn(e))
		}),
		toolCommand[watch.EntryInput](s, door{tool: "unwatch", use: "remove actor|product|sector NAME", short: "Stop watching one", arguments: entry},
			func(p *plain.Page, out *watch.WatchlistResult) {
				for _, e := range out.Entries {
					p.Paragraph("You no longer watch the %s.", e.Entry)
				}
			}))
	return command
}

func writeWatchlist(p *plain.Page, out *watch.WatchlistResult) {
	if len(out.Entries) == 0 {
		p.Paragraph("The watchlist is empty; try `assay watch add actor APT29`.")
	}
	for _, e := range out.Entries {
		if remark := remarkOn(e); remark != "" {
			e.Name += ". " + remark
		}
		p.Field(string(e.Kind), e.Name)
	}
}

func remarkOn(e watchlist.Resolved) string {
	const unknown = "No source knows that name, so it is looked for as words."
	switch {
	case e.Unknown && e.Similar != nil:
		return unknown + " Like it: " + plain.Some(e.Similar, 3) + "."
	case e.Unknown:
		return unknown
	case e.KnownAs != nil:
		return "Also known as " + plain.Some(e.KnownAs, 5) + "."
	}
	return ""
}
