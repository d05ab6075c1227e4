package lockfile

import (
	"cmp"
	"path"
	"strings"

	"assay.example/assay/internal/vuln/bom"
	"assay.example/assay/internal/vuln/ecosystem"
)

func pnpmFormat() bom.Format {
	return bom.Format{
		Name:   "pnpm-lock.yaml",
		Files:  []string{"pnpm-lock.yaml"},
		Detect: func(t *bom.Text) bool { return strings.HasPrefix(opening(t), "lockfileVersion:") },
		Read: reader(ecosystem.NPM, func(t *bom.Text, b *builder) error {
			return readYAML(t, func(lock yamlNode) error {
				major, _, _ := strings.Cut(lock.get("lockfileVersion").text(), ".")
				return pnpmReader{builder: b, major: major}.read(t, lock)
			})
		}),
	}
}

// pnpmReader reads one document. A package's key is "/name/1.0.0_peers" in
// version 5, "/name@1.0.0(peers)" in 6 and "name@1.0.0(peers)" in 9.
type pnpmReader struct {
	*builder
	major string
}

func (r pnpmReader) read(t *bom.Text, lock yamlNode) error {
	importers := lock.get("importers")
	r.refer(bom.Root, "link:.")
	for dir := range importers.pairs() {
		if dir.Value != "." {
			r.add(entry{name: dir.Value, line: dir.Line, member: true}, "link:"+dir.Value)
		}
	}
	r.readDependencies(bom.Root, ".", lock) // before version 9, a lone project has no importer
	for dir, importer := range importers.pairs() {
		r.readDependencies(r.find("link:" + dir.Value)[0], dir.Value, importer)
	}

	packages, snapshots := lock.get("packages"), lock.get("snapshots")
	for key, fields := range packages.pairs() {
		e := r.entry(key.Value, fields)
		if e.line = key.Line; e.name == "" || !fields.isMapping() {
			return errIncomplete(e.line)
		}
		r.readDependencies(r.add(e, withoutPeers(key.Value)), ".", fields)
	}
	for key, fields := range snapshots.pairs() {
		described := r.find(withoutPeers(key.Value))
		if described == nil || !fields.isMapping() {
			return errIncomplete(key.Line)
		}
		r.readDependencies(described[0], ".", fields)
	}
	if r.major == "9" && packages.exists() && !snapshots.exists() {
		return errCutShort(t, `"snapshots"`)
	}
	return nil
}

func (r pnpmReader) entry(key string, fields yamlNode) entry {
	key = withoutPeers(key)
	if r.major == "5" || r.major == "6" {
		_, key, _ = strings.Cut(key, "/") // a registry's host may come first
	}
	name, version := splitNPM(key)
	if r.major == "5" {
		name, version = path.Split(key)
		name = strings.TrimSuffix(name, "/")
		version, _, _ = strings.Cut(version, "_")
	}
	resolution := fields.get("resolution")
	kind := resolution.get("type").text()
	return entry{
		name:    cmp.Or(fields.get("name").text(), name),
		version: cmp.Or(fields.get("version").text(), version),
		skip:    cmp.Or(skipFor(kind == "git", kind == "directory", false), npmSkip(resolution.get("tarball").text())),
	}
}

func (r pnpmReader) readDependencies(from int, dir string, owner yamlNode) {
	for section, dependencies := range owner.pairs() {
		n := need{from: from}
		switch section.Value {
		case "dependencies", "optionalDependencies":
		case "devDependencies", "configDependencies", "packageManagerDependencies":
			n.dev = true
		default:
			continue
		}
		for name, value := range dependencies.pairs() {
			if section.Value != "optionalDependencies" {
				n.requiredAt = name.Line
			}
			// The reference is a version, or for an alias the whole key.
			reference := withoutPeers(cmp.Or(value.text(), value.get("version").text()))
			if target, isLink := strings.CutPrefix(reference, "link:"); isLink {
				if reference = "link:" + path.Join(dir, target); r.find(reference) == nil {
					r.add(entry{name: name.Value, skip: skipLocal, line: name.Line}, reference)
				}
			}
			r.depend(n, r.key(name.Value, reference), reference)
		}
	}
}

func (r pnpmReader) key(name, version string) string {
	switch r.major {
	case "5":
		return "/" + name + "/" + version
	case "6":
		return "/" + name + "@" + version
	}
	return name + "@" + version
}

func withoutPeers(key string) string {
	key, _, _ = strings.Cut(key, "(")
	return key
}
