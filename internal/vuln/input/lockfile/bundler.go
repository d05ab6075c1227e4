package lockfile

import (
	"slices"
	"strings"

	"assay.example/assay/internal/vuln/bom"
	"assay.example/assay/internal/vuln/ecosystem"
)

func bundlerFormat() bom.Format {
	return bom.Format{
		Name:   "Gemfile.lock",
		Files:  []string{"gemfile.lock", "gems.locked", "*.gemfile.lock"},
		Detect: func(t *bom.Text) bool { return isGemSource(opening(t)) && hasLine(t, "  remote:", "  specs:") },
		Read:   reader(ecosystem.RubyGems, readBundler),
	}
}

func isGemSource(section string) bool {
	return slices.Contains([]string{"GEM", "GIT", "PATH", "PLUGIN SOURCE"}, section)
}

type bundlerReader struct {
	*builder
	section, remote string
	// gem is the last one listed, whose dependencies follow it.
	gem int
}

func readBundler(t *bom.Text, b *builder) error {
	r := bundlerReader{builder: b, gem: bom.Root}
	complete := false
	for number, line := range t.Lines() {
		if !r.readLine(number, line) {
			return errUnexpected(number, strings.TrimSpace(line), "part of a Gemfile.lock")
		}
		complete = complete || r.section == "DEPENDENCIES"
	}
	if !complete {
		return errCutShort(t, "DEPENDENCIES")
	}
	return nil
}

func (r *bundlerReader) readLine(number int, line string) (ok bool) {
	indent, content := indentation(line)
	name, rest, _ := strings.Cut(content, " ")
	switch {
	case content == "" || content[0] == '#':
	case indent == 0:
		r.section, r.remote = content, ""
		return strings.Trim(content, "ABCDEFGHIJKLMNOPQRSTUVWXYZ ") == ""
	case r.section == "DEPENDENCIES":
		r.depend(need{from: bom.Root}, strings.TrimSuffix(name, "!"))
	case !isGemSource(r.section):
	case indent == 2:
		if name == "remote:" {
			r.remote = rest
		}
	case indent == 4:
		r.addGem(name, strings.Trim(rest, "()"), number)
		return strings.HasPrefix(rest, "(") && strings.HasSuffix(rest, ")")
	default:
		r.depend(need{from: r.gem}, name)
		return indent == 6
	}
	return true
}

func (r *bundlerReader) addGem(name, version string, line int) {
	version, _, _ = strings.Cut(version, "-") // a platform follows; versions have no hyphen
	e := entry{name: name, version: version, line: line, member: r.section == "PATH" && r.remote == "."}
	if !e.member {
		e.skip = skipFor(r.section == "GIT", r.section == "PATH", false)
	}
	r.gem = r.add(e, name)
}
