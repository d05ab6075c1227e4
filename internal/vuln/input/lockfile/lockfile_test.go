package lockfile

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"assay.example/assay/internal/vuln/bom"
	"assay.example/assay/internal/vuln/ecosystem"
)

// fixtures are the examples of one format.
type fixtures struct {
	format    bom.Format
	ecosystem ecosystem.Ecosystem
	valid     []valid
	broken    []broken
}

// valid is a file and its components, each as [describe] writes it.
type valid struct {
	name, text, subject string
	want                []string
}

// broken is a file and the start of its error.
type broken struct{ text, want string }

func allFixtures() []fixtures {
	return slices.Concat(nodeFixtures(), pythonFixtures(), otherFixtures())
}

var skipLabels = map[string]string{
	skipRevision: "revision", skipLocal: "local", skipURL: "url",
	SkipOtherFile: "other file", skipSDK: "sdk", skipSwiftRegistry: "registry",
}

// describe gives each component's line, its paths and its marks.
func describe(doc *bom.Document) (lines []string) {
	graph := bom.NewGraph(doc)
	for i := range doc.Components {
		c := &doc.Components[i]
		var paths []string
		for _, path := range graph.Paths(i, 5) {
			paths = append(paths, strings.Join(path, " > "))
		}
		line := fmt.Sprint(c.Line, " ", strings.Join(slices.Compact(paths), " | "))
		if graph.IsDev(i) {
			line += " [dev]"
		}
		if c.Grouping {
			line += " [member]"
		}
		if c.Skip != "" {
			line += " [" + skipLabels[c.Skip] + "]"
		}
		lines = append(lines, line)
	}
	return lines
}

func read(format bom.Format, text string) (*bom.Document, error) {
	doc := &bom.Document{}
	return doc, format.Read(&bom.Text{Bytes: []byte(text)}, doc)
}

func claimants(text string) (formats []string) {
	for _, format := range Formats() {
		if format.Detect(&bom.Text{Bytes: []byte(text)}) {
			formats = append(formats, format.Name)
		}
	}
	return formats
}

// withEachLineEnding runs a check on the text with LF and with CRLF, once it is
// sure that no other format claims it.
func withEachLineEnding(t *testing.T, format bom.Format, name, text string, check func(*testing.T, *bom.Document, error)) {
	t.Helper()
	for label, ending := range map[string]string{"LF": "\n", "CRLF": "\r\n"} {
		t.Run(format.Name+"/"+name+"/"+label, func(t *testing.T) {
			text := strings.ReplaceAll(text, "\n", ending)
			if got := claimants(text); !slices.Equal(got, []string{format.Name}) {
				t.Errorf("detected as %q", got)
			}
			doc, err := read(format, text)
			check(t, doc, err)
		})
	}
}

func TestValidFiles(t *testing.T) {
	for _, f := range allFixtures() {
		for _, file := range f.valid {
			withEachLineEnding(t, f.format, file.name, file.text, func(t *testing.T, doc *bom.Document, err error) {
				t.Helper()
				if err != nil {
					t.Fatal(err)
				}
				if diff := cmp.Diff(file.want, describe(doc)); diff != "" {
					t.Errorf("components (-want +got):\n%s", diff)
				}
				if doc.Subject.Name != file.subject {
					t.Errorf("subject is %q, want %q", doc.Subject.Name, file.subject)
				}
				for i := range doc.Components {
					if got := doc.Components[i].Ecosystem; got != f.ecosystem {
						t.Errorf("ecosystem is %q, want %q", got, f.ecosystem)
					}
				}
			})
		}
	}
}

func TestBrokenFiles(t *testing.T) {
	for _, f := range allFixtures() {
		for _, file := range f.broken {
			withEachLineEnding(t, f.format, file.want, file.text, func(t *testing.T, doc *bom.Document, err error) {
				t.Helper()
				// What stops at the end of a line is read, and the rest is named as not checked.
				if err == nil && strings.HasSuffix(file.text, "\n") {
					err = errors.New(doc.Components[len(doc.Components)-1].Skip)
				}
				if err == nil || !strings.HasPrefix(err.Error(), file.want) {
					t.Errorf("error is %v, want %s...", err, file.want)
				}
			})
		}
	}
}

func TestEveryFormatHasFixtures(t *testing.T) {
	for _, format := range Formats() {
		if !slices.ContainsFunc(allFixtures(), func(f fixtures) bool {
			return f.format.Name == format.Name && f.valid != nil && f.broken != nil
		}) {
			t.Errorf("%s needs a valid and a broken file", format.Name)
		}
	}
}

func TestOtherFilesAreNotClaimed(t *testing.T) {
	for name, text := range map[string]string{
		"empty":          "",
		"comments":       "# nothing yet\n",
		"one word":       "hello\n",
		"prose":          "# Notes\nInstall it as follows:\nacme-web==1.0\nThen run the tests.\n",
		"prose on go":    "module loading is slow today\nand nobody knows why\n",
		"bullets":        "- read it\n- ignore it\n---\n",
		"ids":            "CVE-2030-1234\nGHSA-aaaa-bbbb-cccc\nRUSTSEC-2030-0001\n",
		"purls":          "pkg:pypi/acme-web@1.0\npkg:maven/acme/web@1.0?type=jar\n",
		"URLs":           "https://a.example/x\nhttps://a.example/y\n",
		"npm names":      "acme-web@1.0.0\nacme-log@2.0.0\n",
		"environment":    "ACME_PORT=80\nACME_HOST=a.example\n",
		"package.json":   `{"version": "1.0.0", "dependencies": {"acme-web": "^1"}, "workspaces": ["a"]}`,
		"composer.json":  `{"name": "acme/app", "require": {"acme/web": "^1"}}`,
		"SPDX JSON":      `{"spdxVersion": "SPDX-2.3", "packages": []}`,
		"pyproject.toml": "[project]\nname = \"acme\"\nrequires-python = \">=3\"\ndependencies = [\n  \"acme-web==1.0\",\n]\n",
		"setup.cfg":      "[metadata]\nname = acme\nsummary = A tool\n",
		"Cargo.toml":     "[package]\nname = \"acme\"\nversion = \"1.0.0\"\n",
		"go.sum":         "acme.example/web v1.0.0 h1:AAAA=\nacme.example/web v1.0.0/go.mod h1:BBBB=\n",
		"go.work":        "go 1.22\n\nuse ./a\n",
		"Terraform":      "module \"acme\" {\n}\n",
		"SPDX tags":      "SPDXVersion: SPDX-2.3\nPackageName: acme-web\nPackageVersion: 1.0\n",
		"pnpm workspace": "packages:\n  - apps/*\n",
	} {
		if got := claimants(text); got != nil {
			t.Errorf("%s is detected as %q", name, got)
		}
	}
}

func TestEdgesStayLinearWhenOneNameHasManyVersions(t *testing.T) {
	const versions = 500
	var text strings.Builder
	for i := range versions {
		fmt.Fprintf(&text, "[[package]]\nname = 'a'\nversion = '1.0.%d'\nsource = 'registry+r'\ndependencies = ['a']\n", i)
	}
	doc, err := read(cargoFormat(), text.String())
	if err != nil || len(doc.Components) != versions || len(doc.Edges) > versions*maxPerKey {
		t.Errorf("got %d components, %d edges and error %v", len(doc.Components), len(doc.Edges), err)
	}
}

func FuzzFormats(f *testing.F) {
	for _, fixture := range allFixtures() {
		for _, file := range fixture.valid {
			f.Add(file.text)
			f.Add(file.text[:len(file.text)/2])
		}
		for _, file := range fixture.broken {
			f.Add(file.text)
		}
	}
	namesLine := regexp.MustCompile(`^line [1-9]\d*[:,] `)
	f.Fuzz(func(t *testing.T, text string) {
		claimants(text)
		for _, format := range Formats() {
			doc, err := read(format, text)
			if err != nil {
				if !namesLine.MatchString(err.Error()) {
					t.Errorf("%s: error names no line: %v", format.Name, err)
				}
				continue
			}
			for _, e := range doc.Edges {
				if n := len(doc.Components); e.From < bom.Root || e.From >= n || e.To < 0 || e.To >= n {
					t.Fatalf("%s: edge %v among %d components", format.Name, e, n)
				}
			}
			describe(doc)
		}
	})
}
