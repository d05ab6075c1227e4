package mcp

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"assay.example/assay/internal/access"
	"assay.example/assay/internal/fault"
	"assay.example/assay/internal/intel/edits"
	"assay.example/assay/internal/intel/tlp"
	"assay.example/assay/internal/runs"
	"assay.example/assay/internal/tool"
)

// call keeps from the client what is marked above mcp_tlp, since Assay cannot tell where the client's model runs.
// A list loses only its marked items, which it counts, or one marked case would hide all the others.
func (d *door) call(ctx context.Context, t *tool.Tool, arguments []byte) (_ tool.Result, withheld int, _ error) {
	if t.Allowed(ctx) {
		if err := d.refuseAbove(d.markingAsked(ctx, t, arguments)); err != nil {
			return tool.Result{}, 0, err
		}
	}
	result, err := t.Call(ctx, arguments)
	// An edit of the graph is marked by default, and the client's own only repeats what it sent.
	if edit, isEdit := result.Value.(*edits.Edit); err != nil || isEdit && edit.Made.Author == access.CallerOf(ctx).Name {
		return result, 0, err
	}
	level := markingOf(result.JSON)
	if isList(t) && level.Exceeds(d.limit()) {
		if result, withheld, err = d.withoutMarked(result.JSON); err != nil {
			return tool.Result{}, 0, err
		}
		level = markingOf(result.JSON)
	}
	if t.Writes {
		// What was added may have marked the case.
		level = tlp.Strictest(level, d.markingAsked(ctx, t, arguments))
	}
	if err = d.refuseAbove(level); err == nil {
		return result, withheld, nil
	} else if t.Writes {
		err = fault.Forbidden("the change was made, so do not repeat it, but its result is withheld: %w", err)
	}
	return tool.Result{}, 0, err
}

func (d *door) limit() tlp.Level { return tlp.Level(d.app.Config.Server.MCPMarking) }

func markingOf(result []byte) tlp.Level { return runs.MarkingOf(runs.Evidence{Result: result}) }

func isList(t *tool.Tool) bool {
	return strings.HasPrefix(t.Name, "list_") || strings.HasSuffix(t.Name, "_list") || t.Name == "follow_events"
}

func (d *door) withoutMarked(list []byte) (result tool.Result, withheld int, err error) {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(list, &fields); err != nil {
		return result, 0, err
	}
	kept := map[string]any{}
	for name, field := range fields {
		var items []json.RawMessage
		if kept[name] = field; json.Unmarshal(field, &items) == nil {
			shown := slices.DeleteFunc(items, func(item json.RawMessage) bool { return markingOf(item).Exceeds(d.limit()) })
			kept[name], withheld = shown, withheld+len(items)-len(shown)
		}
	}
	result.JSON, err = tool.Encode(kept)
	return result, withheld, err
}

// markingAsked is that of the case or the run that the arguments name, or the level that they ask an export to reach. No such result need state it.
func (d *door) markingAsked(ctx context.Context, t *tool.Tool, arguments []byte) (level tlp.Level) {
	var named struct{ Case, Run, TLP string }
	if !t.Writes && !slices.Contains([]string{"cases", "runs", "audit", tool.Exports}, t.Toolset) || json.Unmarshal(arguments, &named) != nil {
		return level
	}
	if named.Run != "" {
		if run, err := runs.Find(ctx, d.app.Workspace, named.Run); err == nil { // the tool refuses what is no run
			level = run.TLP
		}
	}
	if t.Toolset == tool.Exports {
		reach, _ := tlp.Parse(named.TLP) // likewise what is no level
		return tlp.Strictest(level, reach)
	}
	if named.Case == "" {
		return level
	}
	if store, err := d.app.Env.Cases(ctx); err == nil {
		header, _ := store.Header(ctx, named.Case) // and what is no case
		level = tlp.Strictest(level, header.TLP)
	}
	return level
}

func (d *door) refuseAbove(level tlp.Level) error {
	if level.Exceeds(d.limit()) {
		return fault.Forbidden("this holds what is marked %s, and an MCP client is given nothing above %s. "+
			"If the client's model may see it, a person can run `assay config set mcp_tlp %s`", level.Label(), d.limit().Label(), level)
	}
	return nil
}
