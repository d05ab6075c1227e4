package lockfile

import (
	"slices"
	"strings"

	"assay.example/assay/internal/vuln/bom"
	"assay.example/assay/internal/vuln/ecosystem"
)

func pipenvFormat() bom.Format {
	return bom.Format{
		Name:  "Pipfile.lock",
		Files: []string{"pipfile.lock"},
		Detect: func(t *bom.Text) bool {
			return t.HasKey("_meta") && (t.Mentions(`"pipfile-spec"`) || t.HasKey("default"))
		},
		Read: reader(ecosystem.PyPI, readPipenv),
	}
}

func readPipenv(t *bom.Text, b *builder) error {
	// Beside "default" and "develop", a project may name categories of its own.
	var categories object[object[any]]
	if err := t.DecodeJSON(&categories); err != nil {
		return err
	}
	for _, category := range categories {
		if category.name == "_meta" {
			continue
		}
		for _, p := range category.value {
			fields, ok := p.value.(map[string]any)
			if !ok {
				return errIncomplete(t.LineAt(p.offset))
			}
			has := func(keys ...string) bool {
				return slices.ContainsFunc(keys, func(key string) bool { return fields[key] != nil })
			}
			pin, _ := fields["version"].(string)
			b.add(entry{
				name: p.name, version: strings.TrimLeft(pin, "="), line: t.LineAt(p.offset),
				dev:  soundsLikeDevGroup(category.name),
				skip: skipFor(has("git", "hg", "svn", "bzr"), has("path"), has("file")),
			})
		}
	}
	return nil
}
