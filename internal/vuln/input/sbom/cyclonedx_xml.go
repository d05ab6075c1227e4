package sbom

import "assay.example/assay/internal/vuln/bom"

func cycloneDXXML() bom.Format {
	return bom.Format{
		Name:   "CycloneDX XML",
		Files:  []string{"*.xml"},
		Detect: func(t *bom.Text) bool { return t.XMLRoot() == "bom" },
		Read:   readCycloneDXXML,
	}
}

type cdxXMLComponent struct {
	cdxFields
	Line       int               `xml:"line,attr"`
	Components []cdxXMLComponent `xml:"components>component"`
}

type cdxXMLDependency struct {
	Ref       string             `xml:"ref,attr"`
	DependsOn []cdxXMLDependency `xml:"dependency"`
}

func readCycloneDXXML(t *bom.Text, doc *bom.Document) error {
	var file struct {
		Subject      *cdxXMLComponent   `xml:"metadata>component"`
		Components   []cdxXMLComponent  `xml:"components>component"`
		Dependencies []cdxXMLDependency `xml:"dependencies>dependency"`
	}
	if err := t.DecodeXML(&file, "component"); err != nil {
		return err
	}
	var b cdxBOM
	if file.Subject != nil {
		b.subject = &cdxEntry{cdxFields: &file.Subject.cdxFields, line: file.Subject.Line}
		b.addXML(bom.Root, file.Subject.Components)
	}
	b.addXML(bom.Root, file.Components)
	b.addXMLDependencies(file.Dependencies)
	b.fill(doc)
	return nil
}

func (b *cdxBOM) addXML(parent int, components []cdxXMLComponent) {
	for i := range components {
		c := &components[i]
		b.entries = append(b.entries, cdxEntry{&c.cdxFields, c.Line, parent})
		b.addXML(len(b.entries)-1, c.Components)
	}
}

func (b *cdxBOM) addXMLDependencies(dependencies []cdxXMLDependency) {
	for _, d := range dependencies {
		for _, on := range d.DependsOn {
			b.dependencies = append(b.dependencies, [2]string{d.Ref, on.Ref})
		}
		b.addXMLDependencies(d.DependsOn)
	}
}
