package tool

import (
	"context"
	"reflect"
	"strings"

	"github.com/go-json-experiment/json"
)

// Via returns the tool with its work done elsewhere. Its limits and checks stay, and send gets arguments that have passed
// them. Send hands the JSON that comes back to read, which gives it the tool's own type or says why it is no such result.
func (t *Tool) Via(send func(ctx context.Context, arguments []byte, read func([]byte) (any, error)) (any, error)) *Tool {
	moved := *t
	moved.run = func(ctx context.Context, arguments []byte) (any, error) { return send(ctx, arguments, t.read) }
	return &moved
}

// read checks a result against the schema first, since a field that is missing would decode as nothing found.
func (t *Tool) read(result []byte) (any, error) {
	schema, err := t.output()
	if err != nil {
		return nil, err
	}
	resolved, err := schema.Resolve(nil)
	if err != nil {
		return nil, err
	}
	var untyped any
	if err := json.Unmarshal(result, &untyped); err != nil {
		return nil, err
	}
	if err := resolved.Validate(untyped); err != nil {
		return nil, err
	}
	return t.decode(result)
}

func decode[Out any](result []byte) (any, error) {
	var out Out
	err := json.Unmarshal(result, &out)
	restoreNils(reflect.ValueOf(&out))
	return out, err
}

// restoreNils undoes [Encode]'s writing of a nil list as an empty one, since readers of results test for nil.
func restoreNils(v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer:
		restoreNils(v.Elem())
	case reflect.Slice:
		for i := range v.Len() {
			restoreNils(v.Index(i))
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			if value.Kind() == reflect.Slice && value.Len() == 0 && value.CanSet() && !strings.Contains(field.Tag.Get("json"), "omitzero") {
				value.SetZero()
			}
			restoreNils(value)
		}
	}
}
