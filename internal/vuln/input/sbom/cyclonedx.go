package sbom

import (
	"cmp"
	"slices"
	"strings"

	"assay.example/assay/internal/vuln/bom"
	"assay.example/assay/internal/vuln/ecosystem"
)

// cdxFields is a component without its children, in either encoding.
type cdxFields struct {
	Ref        string        `json:"bom-ref"    xml:"bom-ref,attr"`
	Type       string        `json:"type"       xml:"type,attr"`
	Group      string        `json:"group"      xml:"group"`
	Name       string        `json:"name"       xml:"name"`
	Version    bom.Scalar    `json:"version"    xml:"version"`
	Scope      string        `json:"scope"      xml:"scope"`
	PURL       string        `json:"purl"       xml:"purl"`
	CPE        string        `json:"cpe"        xml:"cpe"`
	Properties []cdxProperty `json:"properties" xml:"properties>property"`
}

type cdxProperty struct {
	Name  string     `json:"name"  xml:"name,attr"`
	Value bom.Scalar `json:"value" xml:",chardata"`
}

// cdxEntry is a component once the nesting is flattened.
type cdxEntry struct {
	*cdxFields
	line int
	// parent is the position of the entry that holds this one, or [bom.Root].
	parent int
}

// cdxBOM is what both encodings are decoded into.
type cdxBOM struct {
	subject      *cdxEntry
	entries      []cdxEntry
	dependencies [][2]string
}

func (b *cdxBOM) fill(doc *bom.Document) {
	refs := make(references, len(b.entries)+1)
	if b.subject != nil {
		doc.Subject, refs[b.subject.Ref] = b.subject.component(ecosystem.OS{}).Package, bom.Root
	}
	var os ecosystem.OS
	system := slices.IndexFunc(b.entries, func(e cdxEntry) bool { return e.Type == "operating-system" })
	if system >= 0 {
		os = ecosystem.OS{Name: b.entries[system].Name, Version: string(b.entries[system].Version)}
	}
	for _, e := range b.entries {
		i := doc.Add(e.component(os))
		if _, repeated := refs[e.Ref]; !repeated {
			refs[e.Ref] = i
		}
		if e.parent != bom.Root {
			doc.Link(e.parent, i, false)
		}
	}
	delete(refs, "")
	for _, d := range b.dependencies {
		refs.link(doc, d[0], d[1], false)
	}
	finish(doc, system)
}

func (e *cdxEntry) component(os ecosystem.OS) bom.Component {
	c := bom.Component{Line: e.line}
	name := strings.TrimSpace(e.Name)
	if e.Group != "" {
		name = strings.TrimSpace(e.Group) + "/" + name
	}
	c.Identify(e.PURL, ecosystem.Listing{Name: name, Version: strings.TrimSpace(string(e.Version)), OS: os})
	if e.CPE != "" {
		c.CPEs = []string{e.CPE}
	}
	identified := c.PURL != "" || c.CPEs != nil
	// Trivy makes an application of each lockfile that it finds.
	c.Grouping = isContainerOfOthers(e.Type) && c.Ecosystem == "" ||
		!identified && (e.Type == "file" || e.property("aquasecurity:trivy:Class") != "" || e.Type == "application" && e.property("aquasecurity:trivy:Type") != "")
	c.Dev = e.Scope == "excluded" || e.property("cdx:npm:package:development") == "true" ||
		e.property("cdx:composer:package:isDevRequirement") == "true"
	if c.Ships = e.Scope == "required"; c.Ecosystem.IsDistro() {
		c.SetSource(e.source())
	}
	return c
}

// source reads the properties in which generators name a distro's source package.
func (e *cdxEntry) source() (name, version string) {
	if version = e.property("aquasecurity:trivy:SrcVersion"); version != "" {
		version = strings.TrimSuffix(version+"-"+e.property("aquasecurity:trivy:SrcRelease"), "-")
		if epoch := e.property("aquasecurity:trivy:SrcEpoch"); epoch != "" && epoch != "0" {
			version = epoch + ":" + version
		}
	}
	return cmp.Or(e.property("aquasecurity:trivy:SrcName"), e.property("syft:metadata:source"), e.property("syft:metadata:originPackage")),
		cmp.Or(version, e.property("syft:metadata:sourceVersion"))
}

func (e *cdxEntry) property(name string) string {
	for _, p := range e.Properties {
		if p.Name == name {
			return strings.TrimSpace(string(p.Value))
		}
	}
	return ""
}
