package sbom

import (
	"fmt"
	"strings"

	"assay.example/assay/internal/vuln/bom"
)

func spdxTags() bom.Format {
	return bom.Format{
		Name:  "SPDX 2 tag-value",
		Files: []string{"*.spdx", "*.spdx.txt"},
		Detect: func(t *bom.Text) bool {
			return !t.Starts('{') && !t.Starts('<') && t.Mentions("SPDXVersion:") && t.Mentions("SPDX-2")
		},
		Read: readSPDXTags,
	}
}

type tagReader struct {
	spdxDocument
	// inPackage is false in the sections about the document, a file or a snippet.
	inPackage bool
}

func readSPDXTags(t *bom.Text, doc *bom.Document) error {
	var r tagReader
	openText := 0 // the line on which an unfinished <text> began
	for number, line := range t.Lines() {
		if line = strings.TrimSpace(line); openText > 0 {
			if strings.Contains(line, "</text>") {
				openText = 0
			}
			continue
		}
		if line == "" || line[0] == '#' {
			continue
		}
		tag, value, ok := strings.Cut(line, ":")
		if !ok {
			return fmt.Errorf("line %d: %.60q is not a tag and a value; the file is damaged or cut short", number, line)
		}
		value, isText := strings.CutPrefix(strings.TrimSpace(value), "<text>")
		value, _, closed := strings.Cut(value, "</text>")
		if isText && !closed {
			openText = number
		}
		if err := r.read(number, strings.TrimSpace(tag), value); err != nil {
			return err
		}
	}
	if openText > 0 {
		return fmt.Errorf("line %d: <text> is never closed; the file is cut short", openText)
	}
	r.fill(doc)
	return nil
}

func (r *tagReader) read(line int, tag, value string) error {
	switch tag {
	case "DocumentName":
		r.name = value
	case "PackageName":
		r.packages, r.inPackage = append(r.packages, spdxPackage{name: value, line: line}), true
	case "FileName", "SnippetSPDXID":
		r.inPackage = false
	case "Relationship", "ExternalRef":
		fields := strings.Fields(value)
		if len(fields) < 3 {
			return fmt.Errorf("line %d: %s needs three parts; the file is damaged or cut short", line, tag)
		}
		if tag == "Relationship" {
			r.relate(fields[0], fields[1], fields[2])
		} else if r.inPackage {
			r.packages[len(r.packages)-1].addReference(fields[2])
		}
	}
	if !r.inPackage {
		return nil
	}
	switch p := &r.packages[len(r.packages)-1]; tag {
	case "SPDXID":
		p.id = value
	case "PackageVersion":
		p.version = value
	case "PrimaryPackagePurpose":
		p.purpose = value
	case "PackageSourceInfo":
		p.sourceInfo = value
	}
	return nil
}
