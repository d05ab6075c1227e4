package lockfile

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"assay.example/assay/internal/vuln/bom"
)

// object is a JSON object in the file's order, which a map would lose.
type object[T any] []property[T]

type property[T any] struct {
	name   string
	offset int64
	value  T
}

// UnmarshalJSONFrom implements [json.UnmarshalerFrom].
func (o *object[T]) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	if d.PeekKind() != '{' {
		// This accepts null, and the [] that PHP writes for an empty object.
		return json.UnmarshalDecode(d, new([0]struct{}))
	}
	if _, err := d.ReadToken(); err != nil {
		return err
	}
	for {
		name, err := d.ReadToken()
		if err != nil || name.Kind() == '}' {
			return err
		}
		*o = append(*o, property[T]{name: name.String(), offset: d.InputOffset()})
		if err := json.UnmarshalDecode(d, &(*o)[len(*o)-1].value); err != nil {
			return err
		}
	}
}

// names is a JSON object whose values do not matter.
type names = object[bom.Ignored]
