package toolset

import (
	"context"
	"time"

	"assay.example/assay/internal/access"
	"assay.example/assay/internal/tool"
)

// Library returns the operations that add and retract reports, sources and the user's own lists, and look values up in them.
// Refresh brings all that is derived from them up to date.
func Library(env *Env, refresh Following) tool.Catalogue {
	const group = "library"
	l := library{env, refresh}
	decides := func(name, description string) tool.Spec {
		return tool.Spec{Name: name, Toolset: group, Writes: true, Needs: access.Decide, Description: description}
	}
	subscribe := decides("subscribe_source", "Read a feed, a list or a TAXII collection now and at every sync. One that needs a login is added from the command line.")
	subscribe.Outside, subscribe.Timeout = true, time.Hour
	declare := decides("declare_values", "Add values to our own domains, ranges and people, or to the allow-list.")
	undeclare := decides("undeclare_values", "Take values off our own list, or the allow-list.")
	declare.MaxInput, undeclare.MaxInput = tool.MaxFiles, tool.MaxFiles
	return tool.Catalogue{
		tool.New(tool.Spec{
			Name: "ingest", Toolset: group, Writes: true, Outside: true, MaxInput: tool.MaxFiles, Timeout: time.Hour,
			Description: "Add a report (text, HTML, PDF, e-mail, RSS) or intelligence (STIX, MISP, a list, CSV), from a file or a URL. Adding the same thing twice adds nothing.",
		}, l.ingest),
		tool.New(decides("retract_report", "Delete a report with everything derived from it, and withdraw what it said from every case."), l.retractReport),
		tool.New(decides("discard_indicators", "Drop wrong indicators from a report, for good."), l.discard),
		tool.New(tool.Spec{Name: "list_sources", Toolset: group, Description: "List the sources of intelligence, with what each holds."}, l.listSources),
		tool.New(subscribe, l.subscribe),
		tool.New(decides("unsubscribe_source", "Stop polling a source, and keep what it brought."),
			func(ctx context.Context, in OneSource) (OneSource, error) { return in, env.Unsubscribe(ctx, in.Source) }),
		tool.New(decides("retract_source", "Remove a source with all its claims and reports, and withdraw what it said from every case."), l.retractSource),
		tool.New(decides("restore_source", "Bring back a mirrored or built-in source that was retracted."), l.restoreSource),
		tool.New(tool.Spec{Name: "list_declared", Toolset: group, Description: "List our own domains, ranges and people, or the allow-list."}, env.listDeclared),
		tool.New(declare, env.declare), tool.New(undeclare, env.undeclare),
		wholeLookupTool(env),
	}
}

// Following is what comes after a write. What was added may reach the indexes a little later, but what was deleted must leave them at once.
type Following struct{ Addition, Deletion func(context.Context) error }

type library struct {
	*Env
	refresh Following
}

// OneSource is the part of an input that names a source.
type OneSource struct {
	Source string `json:"source" min:"1" max:"200" jsonschema:"The source's name"`
}

// SourceList is a page of sources.
type SourceList struct {
	Sources []*Source `json:"sources"`
	tool.Page
}

func (l library) listSources(ctx context.Context, in tool.Paging) (*SourceList, error) {
	pager, err := tool.NewPager(in)
	if err != nil {
		return nil, err
	}
	all, err := l.Sources(ctx)
	page := tool.Take(pager, all)
	return &SourceList{page, pager.Page}, err
}
