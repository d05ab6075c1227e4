package sbom

import "assay.example/assay/internal/vuln/bom"

func spdxJSON() bom.Format {
	return bom.Format{
		Name:  "SPDX 2 JSON",
		Files: []string{"*.json"},
		Detect: func(t *bom.Text) bool {
			return t.HasKey("SPDXID") || t.HasKey("spdxVersion") || t.HasKey("sbom") && t.Mentions(`"spdxVersion"`)
		},
		Read: readSPDXJSON,
	}
}

type spdxFile struct {
	Name      string   `json:"name"`
	Describes []string `json:"documentDescribes"`
	Packages  []bom.Located[struct {
		ID         string     `json:"SPDXID"`
		Name       string     `json:"name"`
		Version    bom.Scalar `json:"versionInfo"`
		Purpose    string     `json:"primaryPackagePurpose"`
		SourceInfo string     `json:"sourceInfo"`
		References []struct {
			Locator string `json:"referenceLocator"`
		} `json:"externalRefs"`
	}] `json:"packages"`
	Relationships []struct {
		Subject string `json:"spdxElementId"`
		Kind    string `json:"relationshipType"`
		Object  string `json:"relatedSpdxElement"`
	} `json:"relationships"`
	// GitHub's API wraps the document.
	Wrapped *spdxFile `json:"sbom"`
}

func readSPDXJSON(t *bom.Text, doc *bom.Document) error {
	file := &spdxFile{}
	if err := t.DecodeJSON(file); err != nil {
		return err
	}
	if file.Wrapped != nil {
		file = file.Wrapped
	}
	d := spdxDocument{name: file.Name, described: file.Describes, packages: make([]spdxPackage, len(file.Packages))}
	for i, located := range file.Packages {
		p := located.Value
		d.packages[i] = spdxPackage{
			id: p.ID, name: p.Name, version: string(p.Version), purpose: p.Purpose, sourceInfo: p.SourceInfo, line: t.LineAt(located.Offset),
		}
		for _, r := range p.References {
			d.packages[i].addReference(r.Locator)
		}
	}
	for _, r := range file.Relationships {
		d.relate(r.Subject, r.Kind, r.Object)
	}
	d.fill(doc)
	return nil
}
