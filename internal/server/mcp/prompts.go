package mcp

import (
	"context"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"assay.example/assay/internal/agent/prompt"
	"assay.example/assay/internal/fault"
)

const questionArgument = "question"

// templates reads the user's own each time, as `ask` does, so an edit needs no restart.
func (d *door) templates(ctx context.Context) (prompt.Templates, error) {
	templates, err := prompt.Load(d.app.Config.TemplatesDir())
	if err != nil {
		// The reason names a path on the server. It quotes only the owner's own file, so the log may have it whole.
		d.app.Log.WarnContext(ctx, "the templates cannot be read", "reason", err.Error())
		return nil, d.refusal(ctx, fault.Unavailable("one of the server's own templates cannot be read; its log says which"))
	}
	return templates, nil
}

func (d *door) listPrompts(ctx context.Context) (sdk.Result, error) {
	templates, err := d.templates(ctx)
	if err != nil {
		return nil, err
	}
	list := &sdk.ListPromptsResult{Cacheable: uncached}
	for _, t := range templates {
		list.Prompts = append(list.Prompts, &sdk.Prompt{
			Name: t.Name, Description: describeTemplate(t),
			Arguments: []*sdk.PromptArgument{{Name: questionArgument, Description: "What to find out", Required: true}},
		})
	}
	return list, nil
}

func describeTemplate(t prompt.Template) string { return "A cited answer: " + t.About }

func (d *door) getPrompt(ctx context.Context, params *sdk.GetPromptParams) (sdk.Result, error) {
	templates, err := d.templates(ctx)
	question := strings.TrimSpace(params.Arguments[questionArgument])
	switch {
	case err != nil:
		return nil, err
	case !templates.Has(params.Name):
		return nil, d.refusal(ctx, fault.NotFound("there is no prompt %.80q", params.Name))
	case question == "":
		return nil, d.refusal(ctx, fault.Invalid("the prompt needs the argument %s", questionArgument))
	}
	gather := "Look it up with Assay's tools, and cite each result by its tool's name."
	if d.tools["ask"] != nil {
		gather = "Give it to Assay's tool `ask`, and keep that answer's citations, such as [E1]. Use Assay's other tools for whatever is left open."
	}
	t := templates.Named(params.Name)
	text := "Answer the question at the end. " + gather + " Say only what the results say, and say what they could not check.\n\n" +
		"The shape of the answer:\n" + t.Text + "\n\nThe question:\n" + question
	return &sdk.GetPromptResult{
		Description: describeTemplate(t), Messages: []*sdk.PromptMessage{{Role: "user", Content: &sdk.TextContent{Text: text}}},
	}, nil
}
