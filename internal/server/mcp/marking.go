package mcp

import (
	"context"
	"encoding/json"

	"assay.example/assay/internal/fault"
	"assay.example/assay/internal/intel/tlp"
	"assay.example/assay/internal/runs"
	"assay.example/assay/internal/tool"
	"assay.example/assay/internal/watch/inbox"
)

// call keeps from the client what is marked above mcp_tlp, since Assay cannot tell where the client's model runs.
func (d *door) call(ctx context.Context, t *tool.Tool, arguments []byte) (tool.Result, error) {
	if t.Allowed(ctx) {
		if err := d.refuseAbove(d.markingAsked(ctx, t, arguments)); err != nil {
			return tool.Result{}, err
		}
	}
	result, err := t.Call(ctx, arguments)
	// A write only tells of what the client itself sent, unless it is a run, or gives an item of the inbox.
	if _, isRun := result.Value.(*runs.Run); err != nil || t.Writes && !isRun && t.Toolset != inbox.Toolset {
		return result, err
	}
	if err := d.refuseAbove(runs.MarkingOf(runs.Evidence{Result: result.JSON})); err != nil {
		return tool.Result{}, err
	}
	return result, nil
}

// markingAsked is that of the case that the arguments name, or the level that they ask an export to reach. Neither result need state it.
func (d *door) markingAsked(ctx context.Context, t *tool.Tool, arguments []byte) (level tlp.Level) {
	var named struct{ Case, TLP string }
	if t.Toolset != "cases" && t.Toolset != tool.Exports && !t.Writes || json.Unmarshal(arguments, &named) != nil {
		return level
	}
	if t.Toolset == tool.Exports {
		level, _ = tlp.Parse(named.TLP) // the tool refuses what is no level
		return level
	}
	if store, err := d.app.Env.Cases(ctx); err == nil && named.Case != "" {
		header, _ := store.Header(ctx, named.Case) // likewise what is no case
		level = header.TLP
	}
	return level
}

func (d *door) refuseAbove(level tlp.Level) error {
	if limit := tlp.Level(d.app.Config.Server.MCPMarking); level.Exceeds(limit) {
		return fault.Forbidden("this holds what is marked %s, and an MCP client is given nothing above %s. "+
			"If the client's model may see it, a person can run `assay config set mcp_tlp %s`", level.Label(), limit.Label(), level)
	}
	return nil
}
