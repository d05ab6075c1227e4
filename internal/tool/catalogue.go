package tool

import (
	"context"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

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
	return nil, fault.NotFound("there is no tool %.80q; the tools are %s", name, strings.Join(names, ", "))
}

// Described is a tool as callers are told of it.
type Described struct {
	Spec
	Input  *jsonschema.Schema `json:"input_schema"`
	Output *jsonschema.Schema `json:"output_schema"`
}

// Describe returns each tool with its schemas.
func (c Catalogue) Describe() (all []Described, err error) {
	all = make([]Described, len(c))
	for i := 0; i < len(c) && err == nil; i++ {
		all[i].Spec = c[i].Spec
		all[i].Input, all[i].Output, err = c[i].Schemas()
	}
	return all, err
}

// Call runs a tool on the JSON of a Go value.
func (c Catalogue) Call(ctx context.Context, name string, in any) (Result, error) {
	t, err := c.Find(name)
	if err != nil {
		return Result{}, err
	}
	arguments, err := Encode(in)
	if err != nil {
		return Result{}, err
	}
	return t.Call(ctx, arguments)
}
