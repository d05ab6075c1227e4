package plain

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// Width is the number of columns that terminal output fits.
const Width = 80

// Page builds terminal output. Everything written to it passes through [Line].
type Page struct{ text strings.Builder }

// String returns what was written.
func (p *Page) String() string { return p.text.String() }

// Paragraph writes wrapped text.
func (p *Page) Paragraph(format string, args ...any) {
	p.Hang("", fmt.Sprintf(format, args...))
}

// Heading starts a section.
func (p *Page) Heading(format string, args ...any) {
	p.Gap()
	p.Paragraph(format, args...)
}

// Gap writes one empty line, unless one is already there.
func (p *Page) Gap() {
	if text := p.text.String(); text != "" && !strings.HasSuffix(text, "\n\n") {
		p.text.WriteByte('\n')
	}
}

// Field writes a labelled value within a block, or nothing if it is empty.
func (p *Page) Field(label, value string) {
	if value != "" {
		p.Hang(fmt.Sprintf("  %-11s ", Line(label)), value)
	}
}

// Hang writes text after a trusted prefix, and indents further lines to match.
// A word longer than a line, such as a link, stays whole.
func (p *Page) Hang(prefix, text string) {
	indent := utf8.RuneCountInString(prefix)
	p.text.WriteString(prefix)
	column := indent
	for word := range strings.FieldsSeq(Line(text)) {
		length := utf8.RuneCountInString(word)
		if column > indent && column+1+length > Width {
			p.text.WriteString("\n" + strings.Repeat(" ", indent))
			column = indent
		} else if column > indent {
			p.text.WriteByte(' ')
			column++
		}
		p.text.WriteString(word)
		column += length
	}
	p.text.WriteByte('\n')
}

// Table writes rows under the first, without borders. Empty columns vanish,
// and the widest give way until the table fits, except those to keep whole.
func (p *Page) Table(rows [][]string, whole ...int) {
	widths := make([]int, len(rows[0]))
	used := make([]bool, len(rows[0]))
	for r, row := range rows {
		for c := range row {
			row[c] = Line(row[c])
			widths[c] = max(widths[c], utf8.RuneCountInString(row[c]))
			used[c] = used[c] || r > 0 && row[c] != ""
		}
	}
	const gutter = 2
	total := -gutter
	for c := range widths {
		if !used[c] {
			widths[c] = 0
			continue
		}
		total += widths[c] + gutter
	}
	shrinkable := slices.Clone(widths)
	for _, c := range whole {
		shrinkable[c] = 0
	}
	const narrowest = 6
	for ; total > Width && slices.Max(shrinkable) > narrowest; total-- {
		widest := slices.Index(shrinkable, slices.Max(shrinkable))
		shrinkable[widest]--
		widths[widest]--
	}
	for _, row := range rows {
		var line strings.Builder
		for c, cell := range row {
			if used[c] {
				fmt.Fprintf(&line, "%-*s", widths[c]+gutter, Shorten(cell, widths[c]))
			}
		}
		p.text.WriteString(strings.TrimRight(line.String(), " ") + "\n")
	}
}
