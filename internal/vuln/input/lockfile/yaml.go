package lockfile

import (
	"bytes"
	"errors"
	"io"
	"iter"
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"assay.example/assay/internal/vuln/bom"
)

// yamlNode is walked, not decoded: decoding checks for repeated keys in
// quadratic time. The zero value stands for what a file leaves out.
type yamlNode struct{ node *yaml.Node }

// readYAML calls read for each document in the text.
func readYAML(t *bom.Text, read func(yamlNode) error) error {
	for d := yaml.NewDecoder(bytes.NewReader(t.Bytes)); ; {
		var document yaml.Node
		switch err := d.Decode(&document); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return yamlError(t, err)
		}
		if err := rejectAliases(&document); err != nil {
			return err
		}
		for _, top := range document.Content {
			if err := read(yamlNode{top}); err != nil {
				return err
			}
		}
	}
}

func yamlError(t *bom.Text, err error) error {
	message := strings.TrimPrefix(err.Error(), "yaml: ")
	place, rest, _ := strings.Cut(strings.TrimPrefix(message, "line "), ": ")
	line, notNumber := strconv.Atoi(place)
	if notNumber != nil {
		// The parser gives no place for the first line or for a control character.
		control := bytes.IndexFunc(t.Bytes, func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) })
		line, rest = t.LineAt(int64(control)), message
	}
	return errorAt(line, "invalid YAML: %.200s", rest)
}

// rejectAliases refuses what no package manager writes and what can multiply a
// file's size. The parser has already limited the depth.
func rejectAliases(n *yaml.Node) error {
	if n.Kind == yaml.AliasNode {
		return errorAt(n.Line, "a lockfile may not use YAML aliases")
	}
	for _, child := range n.Content {
		if err := rejectAliases(child); err != nil {
			return err
		}
	}
	return nil
}

func (n yamlNode) exists() bool { return n.node != nil }

func (n yamlNode) isMapping() bool { return n.exists() && n.node.Kind == yaml.MappingNode }

// pairs yields the keys and values of a mapping.
func (n yamlNode) pairs() iter.Seq2[*yaml.Node, yamlNode] {
	return func(yield func(*yaml.Node, yamlNode) bool) {
		for i := 0; n.isMapping() && i+1 < len(n.node.Content); i += 2 {
			if !yield(n.node.Content[i], yamlNode{n.node.Content[i+1]}) {
				return
			}
		}
	}
}

func (n yamlNode) get(name string) yamlNode {
	for key, value := range n.pairs() {
		if key.Value == name {
			return value
		}
	}
	return yamlNode{}
}

func (n yamlNode) text() string {
	if !n.exists() {
		return ""
	}
	return n.node.Value
}
