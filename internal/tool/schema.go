package tool

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/jsonschema-go/jsonschema"

	"assay.example/assay/internal/lazy"
	"assay.example/assay/internal/plainschema"
)

func inputSchema[In any](spec Spec) (*jsonschema.Resolved, error) {
	schema, err := plainSchema[In]()
	if err != nil {
		return nil, err
	}
	constrainFields(schema, reflect.TypeFor[In]())
	if spec.OwnItems != nil {
		for name := range spec.OwnItems() {
			schema.Properties[name].Items = nil
		}
	}
	return schema.Resolve(&jsonschema.ResolveOptions{ValidateDefaults: true})
}

func plainSchema[T any]() (*jsonschema.Schema, error) {
	return plainschema.For[T](map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[jsontext.Value](): {Type: "object"}, reflect.TypeFor[jsonschema.Schema](): {Type: "object"},
		reflect.TypeFor[[]byte](): {Type: "string", ContentEncoding: "base64"},
	})
}

// withOwn returns a copy of an input's schema, with the arguments that the tool checks itself in full.
func withOwn(input *jsonschema.Schema, own map[string]*jsonschema.Schema) *jsonschema.Schema {
	input = input.CloneSchemas()
	for name, items := range own {
		input.Properties[name].Items = items
	}
	return input
}

// constrainFields applies the tags of a struct's fields, and those of the structs in its lists.
func constrainFields(schema *jsonschema.Schema, of reflect.Type) {
	for _, field := range reflect.VisibleFields(of) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		property := schema.Properties[name]
		if property == nil {
			continue
		}
		if constrain(property, field.Tag); property.Items != nil && field.Type.Elem().Kind() == reflect.Struct {
			constrainFields(property.Items, field.Type.Elem())
		}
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

// rewordings turn the validator's messages, which start with a keyword of the schema, into plain ones.
var rewordings = []struct {
	pattern func() *regexp.Regexp
	plain   string
}{
	{lazy.Regexp(`: maximum: \S+ is greater than (\S+)\.0+$`), " must be at most $1"},
	{lazy.Regexp(`: minimum: \S+ is less than (\S+)\.0+$`), " must be at least $1"},
	{lazy.Regexp(`(?s): maxLength: .* more than (\d+)$`), " is longer than the limit of $1 characters"},
	{lazy.Regexp(`(?s): min(Length|Items): .* than 1$`), " must not be empty"},
	{lazy.Regexp(`: maxItems: .* greater than (\d+)$`), " has more than the limit of $1 items"},
	{lazy.Regexp(`(?s): enum: (.{0,60}).* does not equal any of: \[(.*)\]$`), ` cannot be "$1"; the choices are: $2`},
	{lazy.Regexp(`(?s): type: .* has type "(\w+)", want "(\w+)"$`), " must be of type $2, not $1"},
	{lazy.Regexp(`required: missing properties: \[(.*)\]$`), "$1 must be given"},
	{lazy.Regexp(`unexpected additional properties \[(.*)\]$`), "there is no argument $1"},
	{lazy.Regexp(`^\w+: (\w+)/items`), "an item of $1"},
}

// explain rewords the validator's message, and shortens it, since it may quote a whole document.
func explain(err error) string {
	text := strings.NewReplacer("validating root: ", "", "validating /properties/", "").Replace(err.Error())
	for _, r := range rewordings {
		text = r.pattern().ReplaceAllString(text, r.plain)
	}
	return fmt.Sprintf("%.300s", text)
}
