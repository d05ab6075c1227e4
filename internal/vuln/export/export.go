// Package export renders a report. Every format is a pure function of the
// report, so a saved one gives the same output as a fresh one.
package export

import (
	"slices"
	"strings"

	"assay.example/assay/internal/fault"
	"assay.example/assay/internal/tool"
	"assay.example/assay/internal/vuln/report"
)

// Options change how a report is shown, never what it says.
type Options struct {
	// All lifts the limits on the lists in text and Markdown.
	All bool
	// Version is Assay's own.
	Version string
	// Author is who issues a VEX document.
	Author string
	// Root is the directory that SARIF's paths are made relative to.
	Root string
}

// Format is one way to render a report.
type Format struct {
	Name   string
	Render func(*report.Report, Options) ([]byte, error)
}

var formats = []Format{
	{"text", renderText},
	{"json", func(r *report.Report, _ Options) ([]byte, error) { return tool.EncodeIndented(r) }},
	{"markdown", renderMarkdown},
	{"sarif", renderSARIF},
	{"openvex", renderOpenVEX},
}

// Names lists the formats.
func Names() []string {
	names := make([]string, len(formats))
	for i, f := range formats {
		names[i] = f.Name
	}
	return names
}

// Find returns the format with a name.
func Find(name string) (Format, error) {
	if i := slices.Index(Names(), strings.ToLower(name)); i >= 0 {
		return formats[i], nil
	}
	return Format{}, fault.Invalid("there is no format %.40q; use one of %s", name, strings.Join(Names(), ", "))
}
