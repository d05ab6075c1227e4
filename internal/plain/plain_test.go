package plain_test

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"assay.example/assay/internal/plain"
)

func FuzzTextStaysText(f *testing.F) {
	for _, seed := range []string{"a\x1b[2Jb\r\n::error::x", "[a](https://b.example) <b>*c*</b> `d` www.e.example", "# a \\", "##[error]x \u202e", "1. x"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		line := plain.Line(text)
		if strings.ContainsFunc(line, unicode.IsControl) || strings.Contains(line, "##[") || !utf8.ValidString(line) {
			t.Errorf("%q becomes %q", text, line)
		}
		// Escaped for Markdown and shown in a terminal, it reads as it did.
		var direct, viaMarkdown plain.Page
		direct.Paragraph("%s", text)
		viaMarkdown.Markdown(plain.Markdown(text))
		if want, got := strings.TrimSpace(direct.String()), strings.TrimSpace(viaMarkdown.String()); want != got {
			t.Errorf("%q reads %q through Markdown", want, got)
		}
	})
}

func TestATableGivesWayExceptWhereItMustNot(t *testing.T) {
	var p plain.Page
	id := strings.Repeat("i", 50)
	p.Table([][]string{{"ID", "EMPTY", "NAME"}, {id, "", strings.Repeat("n", 50)}}, 0)
	if want := "ID" + strings.Repeat(" ", 50) + "NAME\n" + id + "  " + strings.Repeat("n", 25) + "...\n"; p.String() != want {
		t.Errorf("got:\n%s", p.String())
	}
}

func TestOnlyWebAddressesBecomeLinks(t *testing.T) {
	for address, want := range map[string]string{"javascript:alert(1)": "a", "https://b.example/(c) d": "[a](https://b.example/%28c%29%20d)"} {
		if got := plain.MarkdownLink("a", address); got != want {
			t.Errorf("%s gives %s", address, got)
		}
	}
}
