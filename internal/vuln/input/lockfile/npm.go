package lockfile

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"assay.example/assay/internal/lazy"
	"assay.example/assay/internal/vuln/bom"
	"assay.example/assay/internal/vuln/ecosystem"
)

// A shrinkwrap from before npm 5 differs from a package.json only in having
// objects for dependencies.
var npmUnversioned = lazy.Regexp(`^\s*\{[^{]*"dependencies"\s*:\s*\{\s*"[^"]+"\s*:\s*\{\s*"version"\s*:\s*"`)

func npmFormat() bom.Format {
	return bom.Format{
		Name:  "package-lock.json",
		Files: []string{"package-lock.json", "npm-shrinkwrap.json"},
		Detect: func(t *bom.Text) bool {
			if t.HasKey("lockfileVersion") {
				return !isBun(t)
			}
			return t.HasKey("dependencies") && npmUnversioned().Match(t.Head())
		},
		Read: reader(ecosystem.NPM, func(t *bom.Text, b *builder) error {
			if t.HasKey("packages") {
				return readNPMPackages(t, b)
			}
			return readNPMNested(t, b)
		}),
	}
}

type npmPackage struct {
	nodeManifest
	Resolved string `json:"resolved"`
	Link     bool   `json:"link"`
	DevOnly  bool   `json:"dev"`
	// Workspaces is a list of patterns, or an object that holds one.
	Workspaces any `json:"workspaces"`
}

// readNPMPackages reads versions 2 and 3, which list packages by directory.
func readNPMPackages(t *bom.Text, b *builder) error {
	var lock struct {
		Name     string             `json:"name"`
		Version  string             `json:"version"`
		Packages object[npmPackage] `json:"packages"`
	}
	if err := t.DecodeJSON(&lock); err != nil {
		return err
	}
	b.setSubject(lock.Name, lock.Version)
	tree := newNodeTree()
	var workspaces []string
	for i := range lock.Packages {
		dir, p, line := lock.Packages[i].name, &lock.Packages[i].value, t.LineAt(lock.Packages[i].offset)
		index := bom.Root
		switch {
		case p.Link:
			continue
		case dir == "":
			workspaces = p.workspacePatterns()
		default:
			index = b.add(p.entry(dir, line, workspaces))
		}
		if err := tree.install(dir, index, &p.nodeManifest, line); err != nil {
			return err
		}
	}
	for i := range lock.Packages {
		if link := &lock.Packages[i]; link.value.Link {
			target, listed := tree.occupants[link.value.Resolved]
			if !listed {
				target = b.add(entry{name: installedName(link.name), skip: skipLocal, line: t.LineAt(link.offset)})
			}
			tree.occupants[link.name] = target
		}
	}
	tree.link(b)
	return nil
}

func (p *npmPackage) entry(dir string, line int, workspaces []string) entry {
	e := entry{name: cmp.Or(p.Name, installedName(dir)), version: p.Version, line: line, dev: p.DevOnly}
	switch {
	case strings.Contains(dir, nodeModules):
		e.skip = npmSkip(p.Resolved)
	case slices.ContainsFunc(workspaces, func(pattern string) bool { return matchesWorkspace(pattern, dir) }):
		e.member = true
	default:
		e.skip = skipLocal
	}
	return e
}

func (p *npmPackage) workspacePatterns() []string {
	if nested, ok := p.Workspaces.(map[string]any); ok {
		return stringsIn(nested["packages"])
	}
	return stringsIn(p.Workspaces)
}

func matchesWorkspace(pattern, dir string) bool {
	pattern = path.Clean(pattern)
	if above, _, deep := strings.Cut(pattern, "**"); deep {
		return strings.HasPrefix(dir, above)
	}
	matches, _ := path.Match(pattern, dir)
	return matches
}

// installedName is the name of a package whose entry does not give another.
func installedName(dir string) string {
	if at := strings.LastIndex(dir, nodeModules); at >= 0 {
		return dir[at+len(nodeModules):]
	}
	return path.Base(dir)
}

// stringsIn returns the strings in a decoded list.
func stringsIn(list any) (found []string) {
	items, _ := list.([]any)
	for _, item := range items {
		if s, ok := item.(string); ok {
			found = append(found, s)
		}
	}
	return found
}
