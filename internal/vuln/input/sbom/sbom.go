// Package sbom reads CycloneDX and SPDX.
package sbom

import (
	"slices"
	"strings"

	"assay.example/assay/internal/vuln/bom"
)

// Formats lists the SBOM formats.
func Formats() []bom.Format {
	return []bom.Format{cycloneDXJSON(), cycloneDXXML(), spdxJSON(), spdx3(), spdxTags()}
}

// references turns a document's own identifiers into component indexes.
type references map[string]int

// link ignores what refers to anything but a component: a file, a service or
// another document.
func (r references) link(doc *bom.Document, from, to string, dev bool) {
	parent, knownParent := r[from]
	child, knownChild := r[to]
	if knownParent && knownChild {
		doc.Link(parent, child, dev)
	}
}

// isContainerOfOthers reports whether a CycloneDX type or an SPDX purpose
// marks an entry whose contents are listed on their own.
func isContainerOfOthers(kind string) bool {
	kind = strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(kind))
	return slices.Contains([]string{"operatingsystem", "container"}, kind)
}
