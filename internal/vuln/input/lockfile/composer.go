package lockfile

import (
	"slices"
	"strings"

	"assay.example/assay/internal/vuln/bom"
	"assay.example/assay/internal/vuln/ecosystem"
)

func composerFormat() bom.Format {
	return bom.Format{
		Name:  "composer.lock",
		Files: []string{"composer.lock"},
		Detect: func(t *bom.Text) bool {
			return t.HasKey("packages") && (t.HasKey("content-hash") || t.HasKey("_readme") || t.HasKey("packages-dev"))
		},
		Read: reader(ecosystem.Packagist, readComposer),
	}
}

type composerPackage struct {
	Name    string     `json:"name"`
	Version bom.Scalar `json:"version"`
	Dist    struct {
		Type string `json:"type"`
	} `json:"dist"`
	Require names `json:"require"`
	Replace names `json:"replace"`
	Provide names `json:"provide"`
}

func readComposer(t *bom.Text, b *builder) error {
	var lock struct {
		Production []bom.Located[composerPackage] `json:"packages"`
		Dev        []bom.Located[composerPackage] `json:"packages-dev"`
	}
	if err := t.DecodeJSON(&lock); err != nil {
		return err
	}
	for i, located := range slices.Concat(lock.Production, lock.Dev) {
		p := located.Value
		e := entry{name: p.Name, version: string(p.Version), line: t.LineAt(located.Offset), dev: i >= len(lock.Production)}
		if e.name == "" {
			return errIncomplete(e.line)
		}
		if p.Dist.Type == "path" {
			e.skip = skipLocal
		} else if strings.HasPrefix(e.version, "dev-") || strings.HasSuffix(e.version, "-dev") {
			e.skip = skipRevision
		}
		from := b.add(e, p.Name)
		for _, standsInFor := range slices.Concat(p.Replace, p.Provide) {
			b.refer(from, standsInFor.name)
		}
		for _, dependency := range p.Require {
			b.depend(need{from: from}, dependency.name)
		}
	}
	return nil
}
