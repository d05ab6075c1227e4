package sbom

import (
	"slices"
	"strings"

	"assay.example/assay/internal/vuln/bom"
	"assay.example/assay/internal/vuln/ecosystem"
)

// spdxDocument is what every version and encoding of SPDX is decoded into.
type spdxDocument struct {
	name      string
	packages  []spdxPackage
	described []string
	edges     []spdxEdge
}

type spdxPackage struct {
	id, name, version, purl, purpose, sourceInfo string
	cpes                                         []string
	line                                         int
}

type spdxEdge struct {
	from, to string
	dev      bool
}

// addReference takes the kinds of external reference that identify a package.
func (p *spdxPackage) addReference(locator string) {
	switch locator = strings.TrimSpace(locator); {
	case strings.HasPrefix(locator, "pkg:") && p.purl == "":
		p.purl = locator
	case strings.HasPrefix(locator, "cpe:"):
		p.cpes = append(p.cpes, locator)
	}
}

// relate reads a relationship of SPDX 2.
func (d *spdxDocument) relate(subject, kind, object string) {
	switch kind = strings.ToUpper(kind); kind {
	case "DESCRIBES", "DESCRIBE": // Trivy has written the second
		d.described = append(d.described, object)
	case "DESCRIBED_BY":
		d.described = append(d.described, subject)
	case "DEPENDS_ON", "CONTAINS", "STATIC_LINK", "DYNAMIC_LINK", "HAS_PREREQUISITE":
		d.edges = append(d.edges, spdxEdge{subject, object, false})
	case "DEPENDENCY_OF", "CONTAINED_BY", "RUNTIME_DEPENDENCY_OF", "OPTIONAL_DEPENDENCY_OF", "PROVIDED_DEPENDENCY_OF",
		"BUILD_DEPENDENCY_OF", "PREREQUISITE_FOR", "PACKAGE_OF":
		d.edges = append(d.edges, spdxEdge{object, subject, false})
	case "DEV_DEPENDENCY_OF", "TEST_DEPENDENCY_OF", "DEV_TOOL_OF", "TEST_TOOL_OF":
		d.edges = append(d.edges, spdxEdge{object, subject, true})
	}
}

func (d *spdxDocument) fill(doc *bom.Document) {
	doc.Subject.Name = d.name
	refs, subject := make(references, len(d.packages)), d.subject()
	systemID, os := d.operatingSystem()
	for i := range d.packages {
		p := &d.packages[i]
		c := p.component(os)
		if p.id == subject && subject != "" {
			// SPDX often describes somebody else's release, so one that can be checked is.
			if doc.Subject, refs[p.id] = c.Package, bom.Root; c.Problem() == "" {
				doc.Add(c)
			}
		} else {
			refs[p.id] = doc.Add(c)
		}
	}
	delete(refs, "")
	for _, e := range d.edges {
		refs.link(doc, e.from, e.to, e.dev)
	}
	system, listed := refs[systemID]
	if !listed {
		system = -1
	}
	finish(doc, system)
}

// subject returns the id of the user's own software: the one package that the
// document describes, if others hang below it.
func (d *spdxDocument) subject() string {
	slices.Sort(d.described)
	if described := slices.Compact(d.described); len(described) == 1 && len(d.packages) > 1 &&
		slices.ContainsFunc(d.edges, func(e spdxEdge) bool { return e.from == described[0] }) {
		return described[0]
	}
	return ""
}

func (d *spdxDocument) operatingSystem() (id string, os ecosystem.OS) {
	for _, p := range d.packages {
		if strings.HasPrefix(p.id, "SPDXRef-OperatingSystem") || strings.HasPrefix(strings.ToLower(p.purpose), "operating") {
			return p.id, ecosystem.OS{Name: p.name, Version: p.version}
		}
	}
	return "", os
}

// The ids that Trivy and Syft give to what only holds other packages.
var spdxGroupings = []string{"SPDXRef-OperatingSystem", "SPDXRef-Application-", "SPDXRef-ContainerImage-", "SPDXRef-DocumentRoot-", "SPDXRef-Filesystem-"}

func (p *spdxPackage) component(os ecosystem.OS) bom.Component {
	c := bom.Component{Line: p.line, CPEs: p.cpes}
	listed := ecosystem.Listing{Name: p.name, Version: p.version, OS: os}
	if p.version == "NOASSERTION" || p.version == "NONE" {
		listed.Version = ""
	}
	c.Identify(p.purl, listed)
	c.Grouping = c.Ecosystem == "" && (isContainerOfOthers(p.purpose) ||
		slices.ContainsFunc(spdxGroupings, func(prefix string) bool { return strings.HasPrefix(p.id, prefix) }))
	if source, ok := strings.CutPrefix(p.sourceInfo, "built package from: "); ok && c.Ecosystem.IsDistro() {
		name, version, _ := strings.Cut(source, " ")
		c.SetSource(name, version)
	}
	return c
}
