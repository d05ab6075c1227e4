package briefing

import (
	"cmp"
	"fmt"
	"strings"

	"assay.example/assay/internal/plain"
	"assay.example/assay/internal/vuln/export"
	"assay.example/assay/internal/watch/events"
	"assay.example/assay/observable"
)

// section is a part of a brief in plain words, which both formats lay out.
type section struct {
	heading string
	items   []item
	// more says what was left out.
	more string
}

type item struct{ label, title, detail string }

const minute = "2006-01-02 15:04"

func (b *Brief) summary() string {
	changed := "Nothing that concerns you has changed"
	if b.ChangeCount > 0 {
		changed = plain.Count(b.ChangeCount, "change") + " for you"
	} else if b.Withheld > 0 {
		changed = "No change can be shown"
	}
	text := fmt.Sprintf("%s since %s UTC.", changed, b.Since.Format(minute))
	if b.EscalationCount > 0 {
		text += " The inbox holds " + plain.Count(b.EscalationCount, "escalation") + "."
	}
	if len(b.Troubled) > 0 {
		text += " It may be incomplete, with " + plain.Count(len(b.Troubled), "source") + " failing or stale."
	}
	return text
}

func (b *Brief) sections() []section {
	changes := section{heading: "What changed", more: more(b.ChangeCount, len(b.Changes), "assay events --relevant")}
	for _, c := range b.Changes {
		c.Event = c.Defanged()
		changes.items = append(changes.items, item{string(c.Severity), c.Title, c.detail()})
	}
	troubled := section{heading: "Failing or stale"}
	for _, h := range b.Troubled {
		troubled.items = append(troubled.items, item{string(h.State), h.Name, h.Trouble()})
	}
	waiting := section{heading: "Waiting for a person", more: more(b.EscalationCount, len(b.Escalations), "assay inbox")}
	for _, e := range b.Escalations {
		expiry := map[bool]string{true: "expires", false: "expired"}[e.Expires.After(b.Until)]
		detail := fmt.Sprintf("%s, %s. It %s at %s UTC.", e.ID, strings.ReplaceAll(e.Type, "-", " "), expiry, e.Expires.UTC().Format(minute))
		waiting.items = append(waiting.items, item{e.Priority, observable.DefangText(e.Question), detail})
	}
	return []section{changes, waiting, troubled}
}

func more(total, shown int, command string) string {
	if total == shown {
		return ""
	}
	return fmt.Sprintf("%s more; --limit or `%s` lists them.", plain.Number(total-shown), command)
}

func (c Change) detail() string {
	var parts []string
	if c.Relevant() {
		parts = append(parts, "Why: "+strings.Join(c.Relevance.Reasons, "; "))
	}
	if d := c.Details.Decision; d != nil && d.Assets[0].Fixed != "" {
		parts = append(parts, fmt.Sprintf("Fix: %s to %s", cmp.Or(d.Assets[0].Component, "upgrade"), d.Assets[0].Fixed))
	}
	from := fmt.Sprintf("From %s, %s", c.Source, plain.Day(c.At))
	if c.Reposts > 0 {
		from += ", with " + plain.Count(c.Reposts, "repost")
	}
	if r := c.Details.Report; r != nil {
		from += ", as " + r.ID
	}
	return strings.Join(append(parts, from), ". ") + "."
}

var nouns = map[events.Type]string{
	events.CVEPublished: "new CVE", events.KEVAdded: "new KEV entry", events.KEVRansomware: "ransomware link", events.ExploitPublished: "new exploit",
	events.EPSSJumped: "EPSS jump", events.ReportArrived: "report", events.IndicatorArrived: "indicator update", events.ActorActivity: "actor update",
	events.SectorAlert: "sector alert",
}

func (b *Brief) closing() (lines []string) {
	var counts []string
	for _, t := range events.OfTheWorld {
		if n := b.Elsewhere[t]; n > 0 && nouns[t] != "" {
			counts = append(counts, plain.Count(n, nouns[t]))
		}
	}
	if counts != nil {
		lines = append(lines, "Of no concern to you: "+strings.Join(counts, ", ")+".")
	}
	if b.Withheld > 0 {
		lines = append(lines, "Withheld for their markings: "+plain.Count(b.Withheld, "item")+".")
	}
	if b.Sample {
		lines = append(lines, export.SampleNotice)
	}
	return append(lines, b.Notes...)
}

// Text writes the brief for a terminal.
func (b *Brief) Text(p *plain.Page) {
	if b.TLP.Restricted() {
		p.Paragraph("%s", b.TLP.Label())
	}
	p.Paragraph("%s", b.summary())
	for _, s := range b.sections() {
		if s.items != nil {
			p.Heading("%s", s.heading)
		}
		for _, i := range s.items {
			p.Hang(fmt.Sprintf("  %-9s", i.label), i.title)
			p.Hang(strings.Repeat(" ", 11), i.detail)
		}
		if s.more != "" {
			p.Hang("  ", s.more)
		}
	}
	for _, line := range b.closing() {
		p.Heading("%s", line)
	}
}

// Markdown writes the brief as a document.
func (b *Brief) Markdown() string {
	var d plain.Document
	d.Heading(1, "Brief of "+plain.Day(b.Until))
	d.Paragraph(b.TLP.Label() + ". " + b.summary())
	for _, s := range b.sections() {
		if s.items != nil {
			d.Heading(2, s.heading)
		}
		for _, i := range s.items {
			d.Item(fmt.Sprintf("%s: **%s** %s", i.label, plain.Markdown(i.title), plain.Markdown(i.detail)))
		}
		if s.more != "" {
			d.Paragraph(s.more)
		}
	}
	for _, line := range b.closing() {
		d.Paragraph(line)
	}
	return d.String()
}
