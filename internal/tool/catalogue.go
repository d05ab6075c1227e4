package tool

import (
	"slices"
	"strings"

	"assay.example/assay/internal/fault"
)

// Catalogue is every tool, in the order in which they are listed to users.
type Catalogue []*Tool

// Find returns the tool with a name. The error lists the known ones.
func (c Catalogue) Find(name string) (*Tool, error) {
	if i := slices.IndexFunc(c, func(t *Tool) bool { return t.Name == name }); i >= 0 {
		return c[i], nil
	}
	names := make([]string, len(c))
	for i, t := range c {
		names[i] = t.Name
	}
	return nil, fault.Invalid("there is no tool %.80q; the tools are %s", name, strings.Join(names, ", "))
}
