package sbom

import (
	"cmp"

	"assay.example/assay/internal/vuln/bom"
)

func spdx3() bom.Format {
	return bom.Format{
		Name:   "SPDX 3 JSON-LD",
		Files:  []string{"*.json", "*.jsonld"},
		Detect: func(t *bom.Text) bool { return t.HasKey("@graph") && t.Mentions("spdx") },
		Read:   readSPDX3,
	}
}

type spdx3Element struct {
	Type        string     `json:"type"`
	ID          string     `json:"spdxId"`
	Name        string     `json:"name"`
	Version     bom.Scalar `json:"software_packageVersion"`
	PURL        string     `json:"software_packageUrl"`
	Purpose     string     `json:"software_primaryPurpose"`
	SourceInfo  string     `json:"software_sourceInfo"`
	Identifiers []struct {
		Value string `json:"identifier"`
	} `json:"externalIdentifier"`
	Roots        []string `json:"rootElement"`
	Relationship string   `json:"relationshipType"`
	Scope        string   `json:"scope"`
	From         string   `json:"from"`
	To           []string `json:"to"`
}

func readSPDX3(t *bom.Text, doc *bom.Document) error {
	var file struct {
		Graph []bom.Located[spdx3Element] `json:"@graph"`
	}
	if err := t.DecodeJSON(&file); err != nil {
		return err
	}
	var d spdxDocument
	var roots []string
	isPackage := map[string]bool{}
	for _, located := range file.Graph {
		switch e := located.Value; e.Type {
		case "software_Package", "ai_AIPackage", "dataset_DatasetPackage":
			p := spdxPackage{
				id: e.ID, name: e.Name, version: string(e.Version), purl: e.PURL, purpose: e.Purpose,
				sourceInfo: e.SourceInfo, line: t.LineAt(located.Offset),
			}
			for _, identifier := range e.Identifiers {
				p.addReference(identifier.Value)
			}
			d.packages, isPackage[e.ID] = append(d.packages, p), true
		case "SpdxDocument", "software_Sbom":
			d.name, roots = cmp.Or(d.name, e.Name), append(roots, e.Roots...)
		default:
			d.relate3(e)
		}
	}
	for _, root := range roots {
		if isPackage[root] {
			d.described = append(d.described, root)
		}
	}
	d.fill(doc)
	return nil
}

func (d *spdxDocument) relate3(e spdx3Element) {
	switch e.Relationship {
	case "dependsOn", "contains", "hasStaticLink", "hasDynamicLink", "hasOptionalDependency", "hasProvidedDependency", "hasPrerequisite", "usesTool":
		for _, to := range e.To {
			d.edges = append(d.edges, spdxEdge{e.From, to, e.Scope == "test" || e.Scope == "development"})
		}
	}
}
