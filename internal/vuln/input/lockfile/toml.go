package lockfile

import (
	"bytes"
	"errors"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"assay.example/assay/internal/vuln/bom"
)

// tomlOutline says where the tables of an array of packages stand.
type tomlOutline struct {
	lines []int
	// trailer is the offset of a [metadata] table that follows them, or 0.
	trailer int
}

// line returns the line of the array's i-th table, or 0 if it is written inline.
func (o tomlOutline) line(i int) int {
	if i >= len(o.lines) {
		return 0
	}
	return o.lines[i]
}

// decodeTOML reads the text into v, and outlines its array of packages.
func decodeTOML(t *bom.Text, array string, v any) (tomlOutline, error) {
	outline, wellFormed := outlineTOML(t, array)
	text := t.Bytes
	if wellFormed && outline.trailer > 0 {
		// Older files end in a table with a checksum for every package, and
		// the decoder's time is quadratic in the keys of one table.
		text = text[:outline.trailer]
	}
	err := toml.Unmarshal(text, v)
	if err == nil {
		return outline, nil
	}
	line := 0
	if placed, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ = placed.Position()
	}
	return outline, errorAt(line, "invalid TOML: %.200s", strings.TrimPrefix(err.Error(), "toml: "))
}

func outlineTOML(t *bom.Text, array string) (outline tomlOutline, wellFormed bool) {
	var p unstable.Parser
	for p.Reset(t.Bytes); p.NextExpression(); {
		expression := p.Expression()
		if expression.Kind == unstable.KeyValue {
			continue
		}
		key := expression.Child()
		switch name := string(key.Data); {
		case key.Next() != nil: // a table within another
		case name == array:
			outline = tomlOutline{lines: append(outline.lines, t.LineAt(int64(key.Raw.Offset)))}
		case name == "metadata":
			outline.trailer = bytes.LastIndexByte(t.Bytes[:key.Raw.Offset], '\n') + 1
		}
	}
	return outline, p.Error() == nil
}

// opensLikeTOMLLock reports whether the text starts as the lockfiles of Cargo,
// Poetry, PDM and uv do, which only their later lines tell apart.
func opensLikeTOMLLock(t *bom.Text) bool {
	first := opening(t)
	version, isVersion := strings.CutPrefix(first, "version = ")
	return isVersion && len(version) == 1 || hasAnyPrefix(first, "[[package]]", "package = []", "[metadata]", "[root]")
}
