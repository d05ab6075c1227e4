// Package exports writes what is stored in other tools' formats, for a command's output or an operation's result.
package exports

import (
	"cmp"
	"context"
	"errors"
	"io"

	"assay.example/assay/internal/fault"
	"assay.example/assay/internal/plain"
	"assay.example/assay/internal/runs"
	"assay.example/assay/internal/tool"
	"assay.example/assay/internal/toolset"
	"assay.example/assay/internal/vuln/export"
	"assay.example/assay/internal/vuln/report"
)

// Exporter exports from one home.
type Exporter struct {
	Env *toolset.Env
	// Version is Assay's own.
	Version string
}

// Operations returns one for each thing that can be exported.
func (x Exporter) Operations() tool.Catalogue {
	return tool.Catalogue{
		tool.Exporting("export_report", "Write a run's or an asset's whole triage as JSON, Markdown, text, SARIF or OpenVEX.", x.report),
		tool.Exporting("export_case", "Write a case as a defanged Markdown handover, JSON, a document of cyvest, or STIX.", x.Case),
		tool.Exporting("export_indicators", "Write the malicious values as a blocklist, JSON or a STIX 2.1 bundle. Nothing expired, revoked, private or allow-listed is included.", x.Indicators),
		tool.Exporting("export_graph", "Write threats' techniques as an ATT&CK Navigator layer, or the whole graph as GraphML or as Neo4j's CSV.", x.Graph),
		x.pushOperation(),
	}
}

// UpTo is the part of an input that caps an export's marking.
type UpTo struct {
	TLP string `json:"tlp,omitempty" default:"clear" max:"20" jsonschema:"The strictest level that may be included"`
}

const jsonType, markdownType, textType = "application/json", "text/markdown; charset=utf-8", "text/plain; charset=utf-8"

// kinds has the ending and the media type of each format that is not plain JSON.
var kinds = map[string][2]string{
	"text": {".txt", textType}, "blocklist": {".txt", textType}, "markdown": {".md", markdownType},
	"sarif": {".sarif", "application/sarif+json"}, "stix": {".stix.json", "application/stix+json;version=2.1"},
	"graphml": {".graphml", "application/graphml+xml"}, Neo4jNodes: {".csv", "text/csv; charset=utf-8"}, Neo4jRelationships: {".csv", "text/csv; charset=utf-8"},
	"json": {".json", jsonType},
}

// File describes an export by its format.
func File(name, format string, notes ...string) tool.Export {
	kind := kinds[format]
	return tool.Export{Name: name + cmp.Or(kind[0], "."+format+".json"), MediaType: cmp.Or(kind[1], jsonType), Notes: notes}
}

// ReportInput names a triage.
type ReportInput struct {
	Run    string `json:"run,omitempty" max:"40" jsonschema:"The id of a run that holds a triage"`
	Asset  string `json:"asset,omitempty" max:"200" jsonschema:"An asset's name, in place of a run"`
	Format string `json:"format,omitempty" default:"json" enum:"json markdown text sarif openvex" jsonschema:"The file's format"`
	Author string `json:"author,omitempty" max:"200" jsonschema:"Who issues an OpenVEX document"`
	toolset.AsOf
}

func (x Exporter) report(ctx context.Context, w io.Writer, in ReportInput) (tool.Export, error) {
	r, err := x.findReport(ctx, in)
	format, formatErr := export.Find(in.Format)
	if err = cmp.Or(err, formatErr); err != nil {
		return tool.Export{}, err
	}
	content, notes, err := Render(r, format, export.Options{All: true, Version: x.Version, Author: in.Author})
	if err == nil {
		_, err = w.Write(content)
	}
	return File(in.Run+in.Asset, in.Format, notes...), err
}

func (x Exporter) findReport(ctx context.Context, in ReportInput) (*report.Report, error) {
	switch {
	case (in.Run == "") == (in.Asset == ""):
		return nil, fault.Invalid("give either a run or an asset")
	case in.Asset != "":
		_, r, err := x.Env.AssetReport(ctx, in.Asset, in.At)
		return r, err
	case in.At != "":
		return nil, fault.Invalid("only an asset can be taken as it was on a day")
	}
	run, err := runs.Find(ctx, x.Env.Workspace, in.Run)
	if err != nil {
		return nil, err
	}
	return run.Report()
}

// Render also says what the format cannot hold. That is never an error, since an exit code must not depend on the format.
func Render(r *report.Report, format export.Format, o export.Options) (content []byte, notes []string, err error) {
	content, err = format.Render(r, o)
	if format.Name == "openvex" {
		if left := export.LeftOutOfVEX(r); left != nil {
			notes = append(notes, "OpenVEX leaves out what has no package URL or CPE: "+plain.Some(left, 5))
		}
	}
	if errors.Is(err, export.ErrNoStatement) {
		return nil, append(notes, err.Error()+", so the OpenVEX output is empty"), nil
	}
	return content, notes, err
}
