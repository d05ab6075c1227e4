package lockfile

import (
	"cmp"
	"strings"

	"assay.example/assay/internal/vuln/bom"
)

// npmNested is a package of version 1, where entries nest as node_modules does.
type npmNested struct {
	// Version is a locator or an alias for what is not a plain release.
	Version  string            `json:"version"`
	Resolved string            `json:"resolved"`
	Dev      bool              `json:"dev"`
	Requires names             `json:"requires"`
	Nested   object[npmNested] `json:"dependencies"`
}

func readNPMNested(t *bom.Text, b *builder) error {
	var lock struct {
		Name     string            `json:"name"`
		Version  string            `json:"version"`
		Packages object[npmNested] `json:"dependencies"`
	}
	if err := t.DecodeJSON(&lock); err != nil {
		return err
	}
	b.setSubject(lock.Name, lock.Version)
	tree := newNodeTree()
	var installAll func(string, object[npmNested]) error
	installAll = func(parent string, packages object[npmNested]) error {
		for _, p := range packages {
			dir, e := installPath(parent, p.name), p.value.entry(p.name, t.LineAt(p.offset))
			if err := tree.install(dir, b.add(e), &nodeManifest{Regular: p.value.Requires}, e.line); err != nil {
				return err
			}
			if err := installAll(dir, p.value.Nested); err != nil {
				return err
			}
		}
		return nil
	}
	if err := installAll("", lock.Packages); err != nil {
		return err
	}
	tree.link(b)
	return nil
}

func (p *npmNested) entry(name string, line int) entry {
	e := entry{name: name, version: p.Version, line: line, dev: p.Dev}
	if target, isAlias := strings.CutPrefix(p.Version, "npm:"); isAlias {
		e.name, e.version = splitNPM(target)
	}
	e.skip = cmp.Or(npmVersionSkip(e.version), npmSkip(p.Resolved))
	return e
}
