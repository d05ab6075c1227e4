package export

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"assay.example/assay/internal/plain"
	"assay.example/assay/internal/vuln"
	"assay.example/assay/internal/vuln/report"
)

// limits is how much of each list a format for people shows.
type limits struct{ findings, fixes, others, links int }

func (o Options) limits(usual limits) limits {
	if o.All {
		return limits{math.MaxInt, math.MaxInt, math.MaxInt, math.MaxInt}
	}
	return usual
}

func first[T any](all []T, limit int) []T { return all[:min(len(all), limit)] }

type textWriter struct {
	plain.Page
	limits
	*report.Report
}

func renderText(r *report.Report, o Options) ([]byte, error) {
	w := &textWriter{limits: o.limits(limits{findings: 15, fixes: 8, others: 6, links: 2}), Report: r}
	verdict, _, _ := strings.Cut(Verdict(r), " (")
	w.Paragraph("%s", strings.ToUpper(verdict)+Headline(r)[len(verdict):])
	if r.Sample {
		w.Paragraph(SampleNotice)
	}
	if len(r.Findings) != 1 || r.Counts.Checked+r.Counts.Unchecked > 1 {
		w.Paragraph("%s", Tally(r))
	}
	for _, remark := range Remarks(r) {
		w.Paragraph("%s", remark)
	}
	for _, gap := range r.Gaps {
		w.Hang("  ! ", gap)
	}
	w.writeFindings()
	w.writeFixes()
	w.writeSetAside()
	if len(r.Findings) > 0 && (r.Gate == nil || o.All) {
		w.Heading("Reasoning:")
		for _, step := range r.Reasoning {
			w.Hang("  - ", step)
		}
	}
	if sources := Sources(r.Coverage); sources != "" {
		w.Gap()
		w.Hang("Data: ", sources)
	}
	return []byte(w.String()), nil
}

func (w *textWriter) writeFindings() {
	shown := blocking(w.Report)
	if len(shown) > 0 {
		w.writeBlock(shown[0])
	}
	if len(shown) > 1 {
		w.Gap()
		w.writeTable(first(shown, w.findings))
		w.more(len(shown)-w.findings, "finding")
	}
	if known := len(w.Findings) - len(shown); known > 0 {
		w.Heading("%s in the baseline, and no worse; the JSON report lists them.", plain.Count(known, "other finding"))
	}
}

// blocking leaves out the findings that a baseline already had.
func blocking(r *report.Report) (findings []*report.Finding) {
	for _, f := range r.Findings {
		if f.Baseline != report.Known {
			findings = append(findings, f)
		}
	}
	return findings
}

func (w *textWriter) writeBlock(f *report.Finding) {
	w.Heading("%s%s", f.ID, when(f.Title != "", ": "+f.Title))
	for _, fact := range Facts(f, w.Coverage) {
		if w.Field(fact.Label, fact.Value); fact.Label == "Exploits" {
			for _, e := range first(f.Exploits, w.links) {
				w.Field("", e.URL)
			}
		}
	}
	w.Field("Details", vuln.Link(f.ID))
}

// The marks that follow a decision in the table.
var marks = []struct {
	mark, meaning string
	applies       func(*report.Finding) bool
}{
	{"+", "or higher", func(f *report.Finding) bool { return f.Decision == vuln.Unknown }},
	{"?", "unconfirmed", func(f *report.Finding) bool { return f.Match == report.Unconfirmed }},
	{"d", "development only", func(f *report.Finding) bool { return f.Component != nil && f.Component.Dev }},
	{"^", "worse than the baseline", func(f *report.Finding) bool { return f.Baseline == report.Worse }},
}

func (w *textWriter) writeTable(findings []*report.Finding) {
	rows := [][]string{{"DECISION", "ID", "PACKAGE", "INSTALLED", "FIXED", "WHY"}}
	var legend []string
	for _, f := range findings {
		row := []string{f.Floor().Title() + " ", f.ID, "", "", f.Fixed + when(f.LastAffected != "", ">"+f.LastAffected), strongestSignal(f)}
		if c := f.Component; c != nil {
			row[2], row[3] = shortName(c.Name), c.Version
		}
		for _, m := range marks {
			if entry := m.mark + " " + m.meaning; m.applies(f) {
				if row[0] += m.mark; !slices.Contains(legend, entry) {
					legend = append(legend, entry)
				}
			}
		}
		rows = append(rows, row)
	}
	if w.Table(rows, 0, 1, 5); legend != nil {
		w.Paragraph("(%s)", strings.Join(legend, "; "))
	}
}

func strongestSignal(f *report.Finding) string {
	const notable = 0.05
	switch {
	case f.Malicious:
		return "malware"
	case f.KEV != nil:
		return "KEV"
	case f.PublicExploit:
		return "exploit"
	case f.EPSS != nil && f.EPSS.Probability >= notable && f.Floor() != vuln.Track && f.Rule != "high-severity-no-exploitation":
		return fmt.Sprintf("EPSS %.0f%%", min(100*f.EPSS.Probability, 99))
	}
	return string(f.Severity)
}

// shortName drops a Maven group and a Go module's host; the fix list has full names.
func shortName(name string) string {
	if host, rest, ok := strings.Cut(name, "/"); ok && strings.Contains(host, ".") {
		return rest
	}
	return name[strings.LastIndexByte(name, ':')+1:]
}

func (w *textWriter) more(hidden int, noun string) {
	if hidden > 0 {
		w.Paragraph("... and %s; --all shows them.", plain.Count(hidden, "more "+noun))
	}
}

func (w *textWriter) writeFixes() {
	if len(w.Findings) < 2 || len(w.Fixes) == 0 {
		return
	}
	w.Heading("Fix first:")
	for i, fix := range first(w.Fixes, w.fixes) {
		w.Hang(fmt.Sprintf("%3d. ", i+1), fmt.Sprintf("%s (%s): %s", fix.Component.Label(), fix.Decision.Title(), Upgrade(fix)))
		if via := path(fix.Component); via != "" {
			w.Hang("     via ", via)
		} else if l := fix.Component.Locations; len(w.Inputs) > 1 && l != nil || len(l) > 0 && l[0].Address != "" {
			w.Hang("     in ", places(l, 3))
		}
	}
	w.more(len(w.Fixes)-w.fixes, "package")
}

func (w *textWriter) writeSetAside() {
	for _, section := range setAside(w.Report, w.others) {
		w.Heading("%s:", section.title)
		for _, item := range section.items {
			w.Hang("  - ", item)
		}
		w.more(section.hidden, "entry")
	}
}

type section struct {
	title  string
	items  []string
	hidden int
}

// setAside lists what takes no part in the decision.
func setAside(r *report.Report, limit int) (sections []section) {
	add := func(title string, count int, items []string) {
		if count > 0 {
			sections = append(sections, section{title + " (" + plain.Number(count) + ")", first(items, limit), len(items) - limit})
		}
	}
	var unchecked, suppressed, dismissed []string
	for _, group := range UncheckedGroups(r.Unchecked, limit) {
		unchecked = append(unchecked, group.Value+": "+group.Label)
	}
	for _, f := range r.Suppressed {
		suppressed = append(suppressed, f.ID+when(f.Component != nil, " in "+f.Component.Label())+": "+suppression(f.Suppression))
	}
	for _, d := range r.Dismissed {
		dismissed = append(dismissed, d.ID+when(d.Component != "", " in "+d.Component)+": "+d.Reason)
	}
	add("Not checked", len(r.Unchecked), unchecked)
	add("Suppressed", len(suppressed), suppressed)
	add("Dismissed", len(dismissed), dismissed)
	return sections
}
