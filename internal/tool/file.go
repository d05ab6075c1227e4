package tool

import (
	"cmp"
	"encoding/base64"
	"path"
	"strings"

	"assay.example/assay/internal/fault"
)

// MaxFiles is the limit on the input of a tool that takes files' content.
const MaxFiles = 64 << 20

// File is a file as a caller sends it. No tool takes a path, so no caller can have the host's files read.
type File struct {
	Name   string `json:"name,omitempty"   jsonschema:"Its name, for people"`
	Text   string `json:"text,omitempty"   jsonschema:"Its content, if that is text"`
	Base64 string `json:"base64,omitempty" jsonschema:"Its content in base64, in place of text"`
}

// Read returns the last part of the file's name, and its content.
func (f File) Read() (name string, content []byte, err error) {
	name = path.Base(strings.ReplaceAll(cmp.Or(f.Name, "pasted"), `\`, "/"))
	if (f.Text == "") == (f.Base64 == "") {
		return name, nil, fault.Invalid("%.80s: it is empty, or has both text and base64", name)
	} else if f.Text != "" {
		return name, []byte(f.Text), nil
	}
	if content, err = base64.StdEncoding.DecodeString(f.Base64); err != nil {
		err = fault.Invalid("%.80s: %w", name, err)
	}
	return name, content, err
}
