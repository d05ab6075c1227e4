package plain

import "strings"

// Document builds Markdown. Only a heading is escaped here; the rest is
// Markdown already, made with [Markdown] and [MarkdownLink].
type Document struct {
	text   strings.Builder
	inList bool
}

// String returns what was written.
func (d *Document) String() string { return d.text.String() }

// Heading starts a section.
func (d *Document) Heading(level int, text string) {
	d.Paragraph(strings.Repeat("#", level) + " " + Markdown(text))
}

// Paragraph writes a block of its own.
func (d *Document) Paragraph(markdown string) {
	if d.inList = false; d.text.Len() > 0 {
		d.text.WriteByte('\n')
	}
	d.text.WriteString(markdown + "\n")
}

// Item adds to a list.
func (d *Document) Item(markdown string) {
	if d.inList {
		d.text.WriteString("- " + markdown + "\n")
		return
	}
	d.Paragraph("- " + markdown)
	d.inList = true
}

// Table writes rows under the first.
func (d *Document) Table(rows [][]string) {
	lines := make([]string, len(rows))
	for i, row := range rows {
		lines[i] = "| " + strings.Join(row, " | ") + " |"
	}
	lines[0] += "\n|" + strings.Repeat("---|", len(rows[0]))
	d.Paragraph(strings.Join(lines, "\n"))
}
