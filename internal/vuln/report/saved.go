package report

import (
	"slices"

	"assay.example/assay/internal/fault"
	"assay.example/assay/internal/vuln/bom"
)

// Parse reads a report that was saved as JSON.
func Parse(name string, content []byte) (*Report, error) {
	text, err := bom.NewText(content)
	if err != nil {
		return nil, fault.Invalid("%s: %w", name, err)
	}
	var r Report
	if text.Starts('{') {
		if err := text.DecodeJSON(&r); err != nil {
			return nil, fault.Invalid("%s: %w", name, err)
		}
	}
	lacksPart := func(f *Finding) bool { return f == nil || f.ID == "" }
	switch {
	case r.Decision == "" || r.Findings == nil || slices.ContainsFunc(r.Findings, lacksPart) ||
		slices.ContainsFunc(r.Suppressed, func(f *Finding) bool { return lacksPart(f) || f.Suppression == nil }) ||
		slices.ContainsFunc(r.Fixes, func(f Fix) bool { return f.Component == nil }):
		return nil, fault.Invalid("%s: it is not a report; save one with `assay triage --format json`", name)
	case len(r.Findings) < r.Counts.Findings:
		return nil, fault.Invalid("%s: it holds only one page of a report, %d of %d findings", name, len(r.Findings), r.Counts.Findings)
	}
	return &r, nil
}
