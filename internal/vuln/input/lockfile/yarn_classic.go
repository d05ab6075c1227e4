package lockfile

import (
	"cmp"
	"strings"

	"assay.example/assay/internal/vuln/bom"
	"assay.example/assay/internal/vuln/ecosystem"
)

func yarnClassicFormat() bom.Format {
	return bom.Format{
		Name:  "yarn.lock",
		Files: []string{"yarn.lock"},
		Detect: func(t *bom.Text) bool {
			first := opening(t)
			return hasBanner(t, "yarn lockfile v1") ||
				strings.Contains(first, "@") && strings.HasSuffix(first, ":") && hasLine(t, `  version "`)
		},
		Read: reader(ecosystem.NPM, readYarnClassic),
	}
}

type yarnClassicEntry struct {
	line int
	// descriptors and dependencies are each "name@range".
	descriptors, dependencies []string
	version, resolved         string
	// section is the last field that opened a nested list.
	section string
}

func readYarnClassic(t *bom.Text, b *builder) error {
	var entries []yarnClassicEntry
	for number, line := range t.Lines() {
		indent, content := indentation(line)
		heading, isHeading := strings.CutSuffix(content, ":")
		switch {
		case content == "" || content[0] == '#':
		case strings.Count(content, `"`)%2 != 0:
			return errorAt(number, "a quotation mark is not closed; the file is damaged or cut short")
		case indent == 0 && isHeading:
			entries = append(entries, yarnClassicEntry{line: number, descriptors: yarnDescriptors(heading)})
		case indent == 0 || entries == nil || !isHeading && !strings.Contains(content, " "):
			return errUnexpected(number, content, "part of a yarn.lock entry")
		default:
			entries[len(entries)-1].readField(indent, content)
		}
	}
	for i := range entries {
		if err := entries[i].addTo(b); err != nil {
			return err
		}
	}
	return nil
}

// yarnDescriptors splits the list that heads an entry, in either generation.
func yarnDescriptors(heading string) []string {
	return strings.Split(strings.ReplaceAll(heading, `"`, ""), ", ")
}

func (y *yarnClassicEntry) readField(indent int, content string) {
	key, value, _ := strings.Cut(strings.ReplaceAll(content, `"`, ""), " ")
	switch {
	case indent > 2:
		if y.section == "dependencies:" || y.section == "optionalDependencies:" {
			y.dependencies = append(y.dependencies, key+"@"+value)
		}
	case key == "version":
		y.version = value
	case key == "resolved":
		y.resolved = value
	default:
		y.section = key
	}
}

func (y *yarnClassicEntry) addTo(b *builder) error {
	name, wanted := splitNPM(y.descriptors[0])
	if target, isAlias := strings.CutPrefix(wanted, "npm:"); isAlias {
		name, _ = splitNPM(target)
	}
	if name == "" || y.version == "" {
		return errIncomplete(y.line)
	}
	skip := cmp.Or(npmSkip(wanted), npmSkip(y.resolved))
	from := b.add(entry{name: name, version: y.version, skip: skip, line: y.line}, y.descriptors...)
	for _, dependency := range y.dependencies {
		// Not required: the file leaves out what a workspace satisfies.
		b.depend(need{from: from}, dependency)
	}
	return nil
}
