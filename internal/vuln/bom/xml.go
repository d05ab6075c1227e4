package bom

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
)

// MaxDepth is how deeply an XML input may nest. The JSON decoder stops at 10,000.
const MaxDepth = 1000

// The decoder expands no entity but XML's own five and fetches nothing: a
// DOCTYPE is passed over, and a reference to what it declares is an error.
func (t *Text) xmlDecoder() *xml.Decoder {
	d := xml.NewDecoder(bytes.NewReader(t.Bytes))
	d.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	return d
}

// XMLRoot returns the local name of the root element, or "" if there is none.
func (t *Text) XMLRoot() string {
	if !t.Starts('<') {
		return ""
	}
	d := t.xmlDecoder()
	for {
		token, err := d.RawToken()
		if err != nil {
			return ""
		}
		if start, ok := token.(xml.StartElement); ok {
			return start.Name.Local
		}
	}
}

// DecodeXML reads the whole text into v. Elements with a located name gain the
// attribute "line", which holds their line in the file.
func (t *Text) DecodeXML(v any, located ...string) error {
	tokens := &xmlTokens{raw: t.xmlDecoder(), located: located}
	d := xml.NewTokenDecoder(tokens)
	err := d.Decode(v)
	for err == nil {
		var token xml.Token
		token, err = d.Token()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if _, ok := token.(xml.StartElement); ok {
			err = errors.New("a second document follows the first; give each a file of its own")
		}
	}
	line, column := tokens.raw.InputPos()
	if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
		err = errors.New(syntax.Msg)
		if syntax.Msg == "unexpected EOF" {
			err = errors.New("it ends too early; the file is cut short")
		}
	}
	return fmt.Errorf("line %d, column %d: invalid XML: %w", line, column, err)
}

type xmlTokens struct {
	raw     *xml.Decoder
	located []string
	depth   int
}

func (x *xmlTokens) Token() (xml.Token, error) {
	line, _ := x.raw.InputPos()
	token, err := x.raw.RawToken()
	switch element := token.(type) {
	case xml.EndElement:
		x.depth--
	case xml.StartElement:
		if x.depth++; x.depth > MaxDepth {
			return nil, fmt.Errorf("elements nest deeper than the limit of %d", MaxDepth)
		}
		if slices.Contains(x.located, element.Name.Local) {
			element.Attr = append(element.Attr, xml.Attr{Name: xml.Name{Local: "line"}, Value: strconv.Itoa(line)})
			return element, nil
		}
	}
	return token, err
}
