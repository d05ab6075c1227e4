package lockfile

import (
	"bytes"
	"strings"

	"assay.example/assay/internal/lazy"
	"assay.example/assay/internal/vuln/bom"
	"assay.example/assay/internal/vuln/ecosystem"
)

var (
	// mixPair matches the start of `"app": {:source, :package or "url", "version"`.
	mixPair       = lazy.Regexp(`^"?(\w+)"?\s*(?::|=>)\s*\{\s*:(\w+),\s*:?"?([^",}]+)"?(?:,\s*"([^"]*)")?`)
	mixDependency = lazy.Regexp(`\{:"?(\w+)"?,`)
)

func mixFormat() bom.Format {
	return bom.Format{
		Name:  "mix.lock",
		Files: []string{"mix.lock"},
		Detect: func(t *bom.Text) bool {
			first := opening(t)
			return first == "%{}" || strings.HasPrefix(first, "%{") && (t.Mentions("{:hex,") || t.Mentions("{:git,"))
		},
		Read: reader(ecosystem.Hex, readMix),
	}
}

// readMix splits the file, an Elixir map, at the commas between its pairs.
func readMix(t *bom.Text, b *builder) error {
	depth, start, quoted := 0, 0, false
	for at := max(0, bytes.Index(t.Bytes, []byte("%{"))); at < len(t.Bytes); at++ {
		switch c := t.Bytes[at]; {
		case c == '\\':
			at++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '{' || c == '[':
			if depth++; depth == 1 {
				start = at + 1
			}
		case depth == 1 && (c == ',' || c == '}'):
			pair := strings.TrimLeft(string(t.Bytes[start:at]), " \t\r\n")
			if err := addMixPair(b, pair, t.LineAt(int64(at-len(pair)))); err != nil || c == '}' {
				return err
			}
			start = at + 1
		case c == '}' || c == ']':
			depth--
		}
	}
	return errCutShort(t, "the closing brace")
}

func addMixPair(b *builder, pair string, line int) error {
	if pair == "" {
		return nil
	}
	match := mixPair().FindStringSubmatch(pair)
	if match == nil {
		first, _, _ := strings.Cut(pair, "\n")
		return errUnexpected(line, strings.TrimSpace(first), "a locked dependency")
	}
	app, source := match[1], match[2]
	e := entry{name: match[3], version: match[4], line: line}
	if source != "hex" {
		e.name, e.skip = app, skipFor(source != "path", true, false)
	}
	from := b.add(e, app)
	for _, dependency := range mixDependency().FindAllStringSubmatch(pair[len(match[0]):], -1) {
		b.depend(need{from: from}, dependency[1])
	}
	return nil
}
