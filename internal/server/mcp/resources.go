package mcp

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"assay.example/assay/internal/access"
	"assay.example/assay/internal/cases"
	"assay.example/assay/internal/fault"
	"assay.example/assay/internal/tool"
)

// A set has the reports as resources if it has this tool.
const reportTool = "case_report"

const (
	casesURI     = "assay://cases/"
	reportSuffix = "/report"
	reportURI    = casesURI + "{case}" + reportSuffix
	reportType   = "text/plain"
	// perPage is also the most completions that the protocol allows.
	perPage = 100
)

func reportTemplate() *sdk.ResourceTemplate {
	return &sdk.ResourceTemplate{
		URITemplate: reportURI, Name: reportTool, Title: "A case's report", MIMEType: reportType,
		Description: "The verdict as it is now, with the findings, the observables and what waits for a person",
	}
}

func (d *door) readReport(ctx context.Context, request *sdk.ReadResourceRequest) (*sdk.ReadResourceResult, error) {
	uri := request.Params.URI
	id, err := url.PathUnescape(strings.TrimSuffix(strings.TrimPrefix(uri, casesURI), reportSuffix))
	if err != nil {
		return nil, sdk.ResourceNotFoundError(uri)
	}
	arguments, err := tool.Encode(map[string]string{"case": id})
	if err != nil {
		return nil, d.refusal(ctx, err)
	}
	result, _, err := d.call(ctx, d.tools[reportTool], arguments)
	view, ok := result.Value.(*cases.View)
	switch kind, _ := fault.Of(err); {
	case kind == fault.Missing || kind == fault.BadInput:
		return nil, sdk.ResourceNotFoundError(uri)
	case !ok:
		return nil, d.refusal(ctx, err)
	}
	return &sdk.ReadResourceResult{Contents: []*sdk.ResourceContents{{Text: fenced(reportText(view))}}}, nil
}

// reportText is the report that Assay's own agents are shown, with the case's particulars.
func reportText(v *cases.View) string {
	var text strings.Builder
	fmt.Fprintf(&text, "Case %s, %s, %s: %q\n%s", v.ID, v.Status, v.TLP.Label(), v.Title, v.Summary)
	if !v.Complete {
		text.WriteString("\nnot checked:\n")
		for _, gap := range v.NotChecked {
			fmt.Fprintf(&text, "- %q\n", gap)
		}
	}
	return text.String()
}

func (d *door) listCases(ctx context.Context, status cases.Status) ([]cases.Listed, error) {
	if d.tools[reportTool] == nil {
		return nil, nil
	}
	if err := access.Require(ctx, d.tools[reportTool].Needs); err != nil {
		return nil, err
	}
	store, err := d.app.Env.Cases(ctx)
	if err != nil {
		return nil, err
	}
	listed, err := store.List(ctx, cases.Filter{Status: status})
	return slices.DeleteFunc(listed, func(c cases.Listed) bool { return c.TLP.Exceeds(d.limit()) }), err
}

// listReports gives the open cases, the highest score first. It leaves out their titles: a list cannot be fenced, and a title may be a mail's subject.
func (d *door) listReports(ctx context.Context, params *sdk.ListResourcesParams) (sdk.Result, error) {
	paging := tool.Paging{Limit: perPage}
	if params != nil {
		paging.Cursor = params.Cursor
	}
	pager, err := tool.NewPager(paging)
	if err != nil {
		return nil, d.refusal(ctx, err)
	}
	open, err := d.listCases(ctx, cases.Open)
	if err != nil {
		return nil, d.refusal(ctx, err)
	}
	list := &sdk.ListResourcesResult{Cacheable: uncached, Resources: []*sdk.Resource{}}
	for _, c := range tool.Take(pager, open) {
		list.Resources = append(list.Resources, &sdk.Resource{
			URI: casesURI + c.ID + reportSuffix, Name: c.ID, MIMEType: reportType,
			Description: fmt.Sprintf("The report of an open case that is %s, with a score of %v", c.Verdict, c.Score),
		})
	}
	list.NextCursor = pager.NextCursor
	return list, nil
}

// completeCase offers the ids that begin with what was typed, of closed cases too.
func (d *door) completeCase(ctx context.Context, request *sdk.CompleteRequest) (*sdk.CompleteResult, error) {
	if request.Params.Ref.URI != reportURI {
		return &sdk.CompleteResult{}, nil
	}
	listed, err := d.listCases(ctx, "")
	if err != nil {
		return nil, d.refusal(ctx, err)
	}
	var ids []string
	for _, c := range listed {
		if strings.HasPrefix(strings.ToLower(c.ID), strings.ToLower(request.Params.Argument.Value)) {
			ids = append(ids, c.ID)
		}
	}
	return &sdk.CompleteResult{Completion: sdk.CompletionResultDetails{Values: ids[:min(len(ids), perPage)], Total: len(ids), HasMore: len(ids) > perPage}}, nil
}
