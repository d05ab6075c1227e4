package inbox

import (
	"context"
	"time"

	"assay.example/assay/internal/access"
	"assay.example/assay/internal/tool"
	"assay.example/assay/internal/toolset"
)

// Toolset holds the operations on the inbox.
const Toolset = "inbox"

// Operations returns them. troubles names the feeds that have failed or are stale.
func Operations(env *toolset.Env, troubles func(context.Context) ([]Trouble, error)) tool.Catalogue {
	deciding := func(name, description string) tool.Spec {
		return tool.Spec{Name: name, Toolset: Toolset, Writes: true, Needs: access.Decide, Description: description}
	}
	return tool.Catalogue{
		operation(env, tool.Spec{
			Name: "inbox_list", Toolset: Toolset,
			Description: "List the escalations that wait for a person, the most urgent first, with any failed or stale feed; or what was decided, or accepted by research.",
		}, func(s Store, ctx context.Context, q Query) (*Listing, error) {
			out, err := s.List(ctx, q)
			if err == nil {
				out.ResearchOff = !env.Config.Research.On
				out.Troubles, err = troubles(ctx)
			}
			return out, err
		}),
		operation(env, tool.Spec{
			Name: "inbox_get", Toolset: Toolset,
			Description: "Read an item of the inbox: its question, findings, candidates with their evidence and proposed changes, and any decision. It can wait for one.",
		}, Store.read),
		operation(env, deciding("inbox_approve", "Approve an escalation: write the chosen candidates' changes into the graph, and resume the research."), Store.Approve),
		operation(env, deciding("inbox_reject", "Reject an escalation. It does not come back without new evidence."), Store.Reject),
		operation(env, deciding("inbox_defer", "Take an escalation off the list until a date."), Store.Defer),
		operation(env, deciding("inbox_assign", "Say whose an escalation is."), Store.Assign),
		operation(env, tool.Spec{Name: "inbox_note", Toolset: Toolset, Writes: true, Description: "Add a note to an item of the inbox."}, Store.AddNote),
	}
}

func operation[In, Out any](env *toolset.Env, spec tool.Spec, run func(Store, context.Context, In) (Out, error)) *tool.Tool {
	return tool.New(spec, func(ctx context.Context, in In) (out Out, err error) {
		workspace, err := env.Workspace.Existing(ctx)
		if err != nil {
			return out, err
		}
		return run(Store{workspace}, ctx, in)
	})
}

// Reading is the input of inbox_get.
type Reading struct {
	OneItem
	Wait int `json:"wait,omitzero" min:"1" max:"240" jsonschema:"Wait up to so many seconds for a decision"`
}

func (s Store) read(ctx context.Context, in Reading) (*Item, error) {
	if in.Wait > 0 {
		patience, cancel := context.WithTimeout(ctx, time.Duration(in.Wait)*time.Second)
		defer cancel()
		if it, err := s.Wait(patience, in.ID); patience.Err() == nil {
			return it, err
		}
	}
	return s.Get(ctx, in.ID)
}
