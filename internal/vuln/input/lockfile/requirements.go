package lockfile

import (
	"iter"
	"strings"

	"assay.example/assay/internal/lazy"
	"assay.example/assay/internal/vuln/bom"
	"assay.example/assay/internal/vuln/ecosystem"
)

// An advisory's id is also a valid name for a package.
var advisoryID = lazy.Regexp(`(?i)^(ghsa-|[a-z-]+-\d{3})`)

// requirementsSample is how many requirements detection looks at.
const requirementsSample = 100

func requirementsFormat() bom.Format {
	return bom.Format{
		Name:   "requirements.txt",
		Files:  []string{"*requirements*.txt", "constraints*.txt"},
		Detect: isRequirements,
		Read:   reader(ecosystem.PyPI, readRequirements),
	}
}

// isRequirements weighs the lines that only pip would take against those that
// it would refuse, so that a file with a bad line is still recognised.
func isRequirements(t *bom.Text) bool {
	var lines, telling, bare, bad int
	startsWell := false
	for line := range pipLines(&bom.Text{Bytes: t.Head()}) {
		if line.code == "" {
			continue
		}
		switch e, ok := parsePipLine(line.code); {
		case !ok || advisoryID().MatchString(e.name) && e.version == "":
			bad++
		case e.version != "" || e.skip == skipRevision || hasAnyPrefix(line.code, "-r", "-c", "-e", "--"):
			telling++
			startsWell = startsWell || bad == 0
		case e.skip == "" && e.name != "":
			bare++
		}
		if lines++; lines == requirementsSample {
			break
		}
	}
	return telling > bad || startsWell && telling+bare >= bad || bare > 1 && bad == 0
}

func readRequirements(t *bom.Text, b *builder) error {
	notes := viaNotes{subject: bom.Root}
	for line := range pipLines(t) {
		if line.code != "" {
			e, ok := parsePipLine(line.code)
			if !ok {
				return errUnexpected(line.number, line.code, "a requirement")
			}
			notes.subject, notes.listing = bom.Root, false
			e.member = e.name == "." || strings.HasPrefix(e.name, ".[") // the project itself
			if e.line = line.number; e.name != "" {
				notes.subject = b.add(e, e.name)
			}
		}
		if notes.read(line.comment); line.unfinished {
			return errCutShort(t, "the line after the backslash")
		}
	}
	notes.link(b)
	return nil
}

// pipLine is a line together with those that continue it.
type pipLine struct {
	number        int
	code, comment string
	unfinished    bool
}

func pipLines(t *bom.Text) iter.Seq[pipLine] {
	return func(yield func(pipLine) bool) {
		var joined strings.Builder
		first := 0
		for number, text := range t.Lines() {
			if first == 0 {
				first = number
			}
			// A "#" within a word belongs to a URL.
			code, comment, _ := strings.Cut(" "+strings.ReplaceAll(text, "\t", " "), " #")
			code, continues := strings.CutSuffix(strings.TrimRight(strings.TrimPrefix(code, " "), " "), `\`)
			if joined.WriteString(code); continues {
				continue
			}
			if !yield(pipLine{number: first, code: strings.TrimSpace(joined.String()), comment: comment}) {
				return
			}
			joined.Reset()
			first = 0
		}
		if first != 0 {
			yield(pipLine{number: first, code: strings.TrimSpace(joined.String()), unfinished: true})
		}
	}
}

// viaNotes collects the comments in which pip-compile and uv say what needs a
// requirement: "# via a, b", or "# via" above an indented list.
type viaNotes struct {
	subject int
	listing bool
	notes   []viaNote
}

type viaNote struct {
	parent string
	child  int
}

func (v *viaNotes) read(comment string) {
	parents, starts := strings.CutPrefix(comment+" ", " via ")
	if v.listing = starts || v.listing && strings.HasPrefix(comment, "   "); v.listing {
		for parent := range strings.SplitSeq(parents, ",") {
			v.notes = append(v.notes, viaNote{strings.TrimSpace(parent), v.subject})
		}
	}
}

func (v *viaNotes) link(b *builder) {
	for _, note := range v.notes {
		// "-r requirements.in" and "app (pyproject.toml)" are the project itself.
		if strings.HasPrefix(note.parent, "-r ") || strings.HasSuffix(note.parent, ")") {
			b.doc.Link(bom.Root, note.child, false)
		}
		for _, parent := range b.find(note.parent) {
			b.doc.Link(parent, note.child, false)
		}
	}
}
