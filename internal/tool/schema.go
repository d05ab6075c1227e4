package tool

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

func inputSchema[In any]() (*jsonschema.Resolved, error) {
	schema, err := plainSchema[In]()
	if err != nil {
		return nil, err
	}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[In]()) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if property := schema.Properties[name]; property != nil {
			constrain(property, field.Tag)
		}
	}
	return schema.Resolve(&jsonschema.ResolveOptions{ValidateDefaults: true})
}

func plainSchema[T any]() (*jsonschema.Schema, error) {
	schema, err := jsonschema.For[T](nil)
	if err == nil {
		dropNull(schema)
	}
	return schema, err
}

// dropNull removes the unions with null that are inferred for slices and
// pointers: some model providers refuse a whole request for one of them.
func dropNull(s *jsonschema.Schema) {
	if s == nil {
		return
	}
	if types := slices.DeleteFunc(slices.Clone(s.Types), func(t string) bool { return t == "null" }); len(types) == 1 {
		s.Type, s.Types = types[0], nil
	}
	dropNull(s.Items)
	dropNull(s.AdditionalProperties)
	for _, property := range s.Properties {
		dropNull(property)
	}
}

// constrain applies a field's tags. Min and max bound a number's value, or the
// length of a string or a list.
func constrain(s *jsonschema.Schema, tag reflect.StructTag) {
	bound := func(key string) (*int, *float64) {
		n, err := strconv.Atoi(tag.Get(key))
		if err != nil {
			return nil, nil
		}
		return &n, new(float64(n))
	}
	shortest, lowest := bound("min")
	longest, highest := bound("max")
	choices := s
	switch s.Type {
	case "string":
		s.MinLength, s.MaxLength = shortest, longest
	case "array":
		s.MinItems, s.MaxItems, choices = shortest, longest, s.Items
	default:
		s.Minimum, s.Maximum = lowest, highest
	}
	for choice := range strings.FieldsSeq(tag.Get("enum")) {
		choices.Enum = append(choices.Enum, choice)
	}
	if value, ok := tag.Lookup("default"); ok {
		if s.Type == "string" {
			value = strconv.Quote(value)
		}
		s.Default = []byte(value)
	}
}

// usage lists a tool's arguments, so that a refused caller can try again.
func usage(s *jsonschema.Schema) string {
	arguments := make([]string, len(s.PropertyOrder))
	for i, name := range s.PropertyOrder {
		kind := s.Properties[name].Type
		if slices.Contains(s.Required, name) {
			kind += ", required"
		}
		arguments[i] = fmt.Sprintf("%s (%s)", name, kind)
	}
	return "it takes " + strings.Join(arguments, ", ")
}

// explain shortens the validator's message, which may quote a whole document.
func explain(err error) string {
	text := strings.NewReplacer("validating root: ", "", "validating /properties/", "", "/1 ", " ").Replace(err.Error())
	return fmt.Sprintf("%.300s", text)
}
