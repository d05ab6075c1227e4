package export

import (
	"fmt"
	"strings"

	"assay.example/assay/internal/plain"
	"assay.example/assay/internal/vuln"
	"assay.example/assay/internal/vuln/decide"
	"assay.example/assay/internal/vuln/report"
)

// The usual limits keep a report within the size of a pull request's comment.
func renderMarkdown(r *report.Report, o Options) ([]byte, error) {
	var d plain.Document
	most := o.limits(limits{findings: 50, fixes: 25, others: 15, links: 3})
	d.Heading(2, Headline(r))
	if r.Sample {
		d.Paragraph(plain.Markdown(SampleNotice))
	}
	d.Paragraph(plain.Markdown(Tally(r)))
	for _, line := range append(Remarks(r), r.Gaps...) {
		d.Item(plain.Markdown(line))
	}
	if shown := blocking(r); len(shown) > 0 {
		d.Heading(3, shown[0].ID+when(shown[0].Title != "", ": "+shown[0].Title))
		for _, item := range MarkdownFacts(shown[0], r, most.links) {
			d.Item(item)
		}
		if len(shown) > 1 {
			d.Heading(3, "Findings")
			d.Table(markdownFindings(first(shown, most.findings)))
			markdownMore(&d, len(shown)-most.findings)
		}
	}
	if len(r.Fixes) > 0 {
		d.Heading(3, "Fix first")
		for _, fix := range first(r.Fixes, most.fixes) {
			d.Item(MarkdownFix(fix))
		}
		markdownMore(&d, len(r.Fixes)-most.fixes)
	}
	for _, section := range setAside(r, most.others) {
		d.Heading(3, section.title)
		for _, item := range section.items {
			d.Item(plain.Markdown(item))
		}
		markdownMore(&d, section.hidden)
	}
	d.Heading(3, "Reasoning")
	for _, step := range r.Reasoning {
		d.Item(plain.Markdown(step))
	}
	d.Paragraph("Data: " + plain.Markdown(Sources(r.Coverage)))
	return []byte(d.String()), nil
}

// MarkdownFacts writes the evidence on a finding as list items, with up to
// links links to exploits.
func MarkdownFacts(f *report.Finding, r *report.Report, links int) (items []string) {
	for _, fact := range Facts(f, r.Coverage) {
		parts := []string{"**" + fact.Label + ":** " + plain.Markdown(fact.Value)}
		if fact.Label == "Exploits" {
			for _, e := range first(f.Exploits, links) {
				parts = append(parts, plain.MarkdownLink(e.Title, e.URL))
			}
		}
		items = append(items, strings.Join(parts, "; "))
	}
	return items
}

// MarkdownFix writes one entry of the fix list.
func MarkdownFix(fix report.Fix) string {
	via := path(fix.Component)
	return "**" + plain.Markdown(fix.Component.Label()) + "** " +
		plain.Markdown(fmt.Sprintf("(%s): %s%s", fix.Decision.Title(), Upgrade(fix), when(via != "", "; via "+via)))
}

func markdownFindings(findings []*report.Finding) [][]string {
	rows := [][]string{{"Decision", "Id", "Installed", "Fixed", "Severity", "EPSS", "Notes"}}
	for _, f := range findings {
		row := []string{Decision(f), "", f.Component.Label(), f.Fixed, string(f.Severity), "", flags(f)}
		if f.EPSS != nil {
			row[5] = decide.Percent(f.EPSS.Probability)
		}
		for i := range row {
			row[i] = plain.Markdown(strings.ReplaceAll(row[i], ",", ", "))
		}
		row[1] = plain.MarkdownLink(f.ID, vuln.Link(f.ID))
		rows = append(rows, row)
	}
	return rows
}

func markdownMore(d *plain.Document, hidden int) {
	if hidden > 0 {
		d.Paragraph("And " + plain.Number(hidden) + " more; `--all` shows them.")
	}
}
