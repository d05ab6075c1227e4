package plain

import (
	"strings"

	"assay.example/assay/internal/lazy"
)

// An escaped character, a link, or a marker of bold text or code.
var inlineSyntax = lazy.Regexp(`\\(.)|\[((?:\\.|[^\]\\])*)\]\([^)]*\)|\*\*|` + "`")

func withoutSyntax(line string) string {
	return inlineSyntax().ReplaceAllStringFunc(line, func(match string) string {
		parts := inlineSyntax().FindStringSubmatch(match)
		return parts[1] + withoutSyntax(parts[2])
	})
}

// Markdown writes the Markdown of Assay's own answers, which is headings,
// lists and paragraphs, for reading in a terminal.
func (p *Page) Markdown(source string) {
	for line := range strings.Lines(source) {
		line = strings.TrimRight(line, "\n")
		switch {
		case line == "":
			p.Gap()
		case strings.HasPrefix(line, "#"):
			p.Hang("", withoutSyntax(strings.TrimLeft(line, "#")))
		case strings.HasPrefix(line, "- "):
			p.Hang("  - ", withoutSyntax(line[2:]))
		default:
			p.Hang("", withoutSyntax(line))
		}
	}
}
