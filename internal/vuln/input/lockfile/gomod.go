package lockfile

import (
	"cmp"
	"errors"
	"go/version"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"assay.example/assay/internal/lazy"
	"assay.example/assay/internal/vuln/bom"
	"assay.example/assay/internal/vuln/ecosystem"
)

var goModuleLine = lazy.Regexp(`(?m)^\s*(module[ \t]+[^\s;{]+|require[ \t]+(\(|\S+ v\d\S+))[ \t]*(//.*)?\r?$`)

func goModFormat() bom.Format {
	return bom.Format{
		Name:  "go.mod",
		Files: []string{"go.mod"},
		Detect: func(t *bom.Text) bool {
			return hasAnyPrefix(opening(t), "module", "go 1", "require ", "replace ") && goModuleLine().Match(t.Head())
		},
		Read: reader(ecosystem.Go, readGoMod),
	}
}

// readGoMod ignores the "go" and "toolchain" lines: they are minimums, and do
// not say which standard library a build will use.
func readGoMod(t *bom.Text, b *builder) error {
	asWritten := func(_, version string) (string, error) { return version, nil }
	file, err := modfile.Parse("go.mod", t.Bytes, asWritten)
	if list, ok := errors.AsType[modfile.ErrorList](err); ok && len(list) > 0 {
		reason, _, _ := strings.Cut(list[0].Err.Error(), "\n")
		return errorAt(list[0].Pos.Line, "invalid go.mod: %.200s", reason)
	} else if err != nil {
		return errorAt(1, "invalid go.mod: %w", err)
	}
	if file.Module != nil {
		b.setSubject(file.Module.Mod.Path, "")
	}
	replacements := map[module.Version]*modfile.Replace{}
	for _, r := range file.Replace {
		replacements[r.Old] = r
	}
	for _, required := range file.Require {
		e := entry{name: required.Mod.Path, version: required.Mod.Version, line: required.Syntax.Start.Line}
		switch r := cmp.Or(replacements[required.Mod], replacements[module.Version{Path: e.name}]); {
		case r == nil:
		case r.New.Version == "":
			e.skip = skipLocal
		default:
			e = entry{name: r.New.Path, version: r.New.Version, line: r.Syntax.Start.Line}
		}
		if i := b.add(e); !required.Indirect {
			b.doc.Link(bom.Root, i, false)
		}
	}
	if file.Go != nil && len(file.Require) > 0 && version.Compare("go"+file.Go.Version, "go1.17") < 0 {
		b.doc.Skip("indirect dependencies", "before go 1.17, go.mod does not list them all")
	}
	return nil
}
