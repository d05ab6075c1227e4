package sbom

import "assay.example/assay/internal/vuln/bom"

func cycloneDXJSON() bom.Format {
	return bom.Format{
		Name:   "CycloneDX JSON",
		Files:  []string{"*.json"},
		Detect: func(t *bom.Text) bool { return t.HasKey("bomFormat") },
		Read:   readCycloneDXJSON,
	}
}

type cdxJSONComponent struct {
	cdxFields
	Components []bom.Located[cdxJSONComponent] `json:"components"`
}

func readCycloneDXJSON(t *bom.Text, doc *bom.Document) error {
	var file struct {
		Metadata struct {
			Component *bom.Located[cdxJSONComponent] `json:"component"`
		} `json:"metadata"`
		Components   []bom.Located[cdxJSONComponent] `json:"components"`
		Dependencies []struct {
			Ref       string   `json:"ref"`
			DependsOn []string `json:"dependsOn"`
		} `json:"dependencies"`
	}
	if err := t.DecodeJSON(&file); err != nil {
		return err
	}
	var b cdxBOM
	var flatten func(parent int, components []bom.Located[cdxJSONComponent])
	flatten = func(parent int, components []bom.Located[cdxJSONComponent]) {
		for i := range components {
			c := &components[i]
			b.entries = append(b.entries, cdxEntry{&c.Value.cdxFields, t.LineAt(c.Offset), parent})
			flatten(len(b.entries)-1, c.Value.Components)
		}
	}
	if subject := file.Metadata.Component; subject != nil {
		b.subject = &cdxEntry{cdxFields: &subject.Value.cdxFields, line: t.LineAt(subject.Offset)}
		flatten(bom.Root, subject.Value.Components)
	}
	flatten(bom.Root, file.Components)
	for _, d := range file.Dependencies {
		for _, on := range d.DependsOn {
			b.dependencies = append(b.dependencies, [2]string{d.Ref, on})
		}
	}
	b.fill(doc)
	return nil
}
