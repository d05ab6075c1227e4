package lockfile

import (
	"strings"

	"assay.example/assay/internal/lazy"
	"assay.example/assay/internal/vuln/bom"
	"assay.example/assay/internal/vuln/ecosystem"
)

// A package.json has the same two names, but its version is a string.
var nugetOpening = lazy.Regexp(`^\s*\{\s*"version"\s*:\s*\d+\s*,\s*"dependencies"\s*:\s*\{`)

func nugetFormat() bom.Format {
	return bom.Format{
		Name:   "packages.lock.json",
		Files:  []string{"packages.lock.json", "packages.*.lock.json"},
		Detect: func(t *bom.Text) bool { return t.HasKey("dependencies") && nugetOpening().Match(t.Head()) },
		Read:   reader(ecosystem.NuGet, readNuGet),
	}
}

type nugetPackage struct {
	Type         string `json:"type"`
	Resolved     string `json:"resolved"`
	Dependencies names  `json:"dependencies"`
}

// maxNuGetTarget keeps the keys, which each repeat their target, small.
const maxNuGetTarget = 256

func readNuGet(t *bom.Text, b *builder) error {
	var lock struct {
		Targets object[object[nugetPackage]] `json:"dependencies"`
	}
	if err := t.DecodeJSON(&lock); err != nil {
		return err
	}
	for _, target := range lock.Targets {
		if len(target.name) > maxNuGetTarget {
			return errUnexpected(t.LineAt(target.offset), target.name, "a target framework")
		}
		// A target "framework/runtime" lists only what the runtime changes.
		framework, _, _ := strings.Cut(target.name, "/")
		for _, p := range target.value {
			e := entry{name: p.name, version: p.value.Resolved, line: t.LineAt(p.offset), member: p.value.Type == "Project"}
			from := b.add(e, target.name+" "+p.name)
			if p.value.Type == "Direct" {
				b.doc.Link(bom.Root, from, false)
			}
			for _, dependency := range p.value.Dependencies {
				b.depend(need{from: from}, target.name+" "+dependency.name, framework+" "+dependency.name)
			}
		}
	}
	return nil
}
