package lockfile

import (
	"cmp"
	"maps"
	"slices"

	"assay.example/assay/internal/vuln/bom"
	"assay.example/assay/internal/vuln/ecosystem"
)

func uvFormat() bom.Format {
	return bom.Format{Name: "uv.lock", Files: []string{"uv.lock", "*.py.lock"}, Detect: isUV, Read: reader(ecosystem.PyPI, readUV)}
}

func isUV(t *bom.Text) bool {
	return opening(t) == "version = 1" && hasLine(t, "requires-python", "source = {")
}

type uvPackage struct {
	pythonReference
	Source       struct{ Registry, Git, URL, Path, Directory, Editable, Virtual string }
	Dependencies []pythonReference
	Extras       map[string][]pythonReference `toml:"optional-dependencies"`
	Groups       map[string][]pythonReference `toml:"dev-dependencies"`
}

func readUV(t *bom.Text, b *builder) error {
	var lock struct {
		Manifest struct{ Members []string }
		Package  []uvPackage
	}
	outline, err := decodeTOML(t, "package", &lock)
	if err != nil {
		return err
	}
	members := lock.Manifest.Members
	slices.Sort(members)
	for i := range lock.Package {
		p := &lock.Package[i]
		e := entry{name: p.Name, version: p.Version, line: outline.line(i)}
		dir := cmp.Or(p.Source.Editable, p.Source.Virtual, p.Source.Directory, p.Source.Path)
		if p.Name == "" || cmp.Or(dir, p.Source.Registry, p.Source.Git, p.Source.URL) == "" {
			return errIncomplete(e.line)
		}
		if _, e.member = slices.BinarySearch(members, p.Name); !e.member {
			e.skip = skipFor(p.Source.Git != "", dir != "", p.Source.URL != "")
		}
		from := bom.Root
		if dir == "." {
			b.setSubject(p.Name, p.Version)
		} else {
			from = b.add(e)
		}
		b.refer(from, p.keys()...)
		p.depend(b, need{from: from, requiredAt: e.line})
	}
	return nil
}

func (p *uvPackage) depend(b *builder, n need) {
	dependOn := func(dependencies []pythonReference) {
		for _, dependency := range dependencies {
			b.depend(n, dependency.keys()...)
		}
	}
	dependOn(p.Dependencies)
	for _, extra := range slices.Sorted(maps.Keys(p.Extras)) {
		dependOn(p.Extras[extra])
	}
	for _, group := range slices.Sorted(maps.Keys(p.Groups)) {
		n.dev = isDevGroup(group)
		dependOn(p.Groups[group])
	}
}
