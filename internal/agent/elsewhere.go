package agent

import (
	"context"
	"errors"
	"slices"
	"strings"

	"assay.example/assay/internal/intel/tlp"
	"assay.example/assay/internal/inventory"
	"assay.example/assay/internal/plain"
	"assay.example/assay/internal/runs"
	"assay.example/assay/internal/tool"
	"assay.example/assay/internal/toolset"
	"assay.example/assay/internal/vuln"
)

// Place is where the graph tools do their work.
type Place int

// The places. At the last two there is a graph agent.
const (
	InProcess Place = iota
	OnThisMachine
	OffThisMachine
)

// GraphError says why the graph agent gave no result. The answer is then "unknown".
type GraphError string

func (f GraphError) Error() string { return string(f) }

// ErrKeptFromGraph is the failure of a look-up that was not sent.
const ErrKeptFromGraph = GraphError("it is on another machine, and the look-up touches what is " + toolset.Marked)

// Assets lists the user's assets, by name, from wherever the graph is.
func (a *Agent) Assets(ctx context.Context) (assets []inventory.Asset, err error) {
	if a.Graph == InProcess {
		store, _ := a.Env.Inventory(ctx) // the look-ups report a store that cannot be read
		assets, _ = store.Assets(ctx)
		return assets, nil
	}
	for in := (toolset.AssetsInput{Paging: tool.Paging{Limit: tool.MaxLimit}}); ; {
		l := lookup{tool: "list_assets", input: in}
		if _, err := a.look(ctx, &l); err != nil {
			return nil, err
		}
		page, _ := l.value.(*toolset.AssetsResult)
		for _, assessed := range page.Assets {
			assets = append(assets, assessed.Asset)
		}
		if in.Cursor = page.NextCursor; in.Cursor == "" || len(page.Assets) == 0 {
			slices.SortFunc(assets, func(x, y inventory.Asset) int { return strings.Compare(inventory.Key(x.Name), inventory.Key(y.Name)) })
			return assets, nil
		}
	}
}

// obstacle says why a plan cannot be followed with the graph where it is.
func (a *Agent) obstacle(run *runs.Run, q *question, plan []lookup) error {
	if a.Graph == OffThisMachine && tlp.In(run.Question).Restricted() && slices.ContainsFunc(plan, a.isOfGraph) {
		return ErrKeptFromGraph
	}
	// Without the assets' names, the question may have been taken for another.
	return q.assetsErr
}

func (a *Agent) isOfGraph(l lookup) bool {
	t, err := a.Tools.Find(l.tool)
	return err == nil && t.Toolset == toolset.Graph
}

// orUnknown makes an answer of a failure of the graph agent. Other errors stay errors.
func orUnknown(run *runs.Run, q *question, err error) (*answer, error) {
	failure, ok := errors.AsType[GraphError](err)
	if !ok {
		return nil, err
	}
	w := &answer{question: q, decision: string(vuln.Unknown), unanswered: true}
	w.Paragraph("Unknown: the question needs the graph agent, which gave no result (" + plain.Markdown(string(failure)) + "). Nothing was ruled out.")
	run.Answer, run.Decision = w.String(), w.decision
	run.Step("answer", leadOf(run.Answer))
	return w, nil
}
