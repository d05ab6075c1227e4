package lockfile

import (
	"net/url"
	"strings"

	"assay.example/assay/internal/vuln/bom"
	"assay.example/assay/internal/vuln/ecosystem"
)

func yarnBerryFormat() bom.Format {
	return bom.Format{
		Name:   "yarn.lock (berry)",
		Files:  []string{"yarn.lock"},
		Detect: func(t *bom.Text) bool { return opening(t) == "__metadata:" },
		Read: reader(ecosystem.NPM, func(t *bom.Text, b *builder) error {
			return readYAML(t, func(lock yamlNode) error { return readYarnBerry(lock, b) })
		}),
	}
}

func readYarnBerry(lock yamlNode, b *builder) error {
	for heading, fields := range lock.pairs() {
		if heading.Value == "__metadata" {
			continue
		}
		name, locator := splitNPM(fields.get("resolution").text())
		e := entry{name: name, version: fields.get("version").text(), line: heading.Line}
		if locator == "" || e.version == "" {
			return errIncomplete(e.line)
		}
		from := addBerryEntry(b, e, unpatched(locator))
		for _, descriptor := range yarnDescriptors(heading.Value) {
			descriptor, _, _ = strings.Cut(descriptor, "::") // parameters that dependents leave out
			alias, _ := splitNPM(descriptor)
			b.refer(from, descriptor, alias)
		}
		for dependency, wanted := range fields.get("dependencies").pairs() {
			// Older files leave out "npm:", and after "resolutions" only the name agrees.
			name := dependency.Value
			b.depend(need{from: from, requiredAt: dependency.Line}, name+"@"+wanted.text(), name+"@npm:"+wanted.text(), name)
		}
	}
	return nil
}

func addBerryEntry(b *builder, e entry, locator string) int {
	switch {
	case locator == "workspace:.":
		b.setSubject(e.name, "")
		return bom.Root
	case strings.HasPrefix(locator, "workspace:"):
		e.version, e.member = "", true // the file gives members a placeholder
	case !strings.HasPrefix(locator, "npm:"):
		e.skip = npmSkip(locator)
	}
	return b.add(e)
}

// unpatched returns the locator of what a patch applies to. A patched release
// is matched, as nothing says that the patch fixes anything.
func unpatched(locator string) string {
	patch, isPatch := strings.CutPrefix(locator, "patch:")
	escaped, _, _ := strings.Cut(patch, "#")
	if original, err := url.PathUnescape(escaped); isPatch && err == nil {
		_, locator = splitNPM(original)
	}
	return locator
}
