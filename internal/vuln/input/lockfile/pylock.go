package lockfile

import (
	"strings"

	"assay.example/assay/internal/lazy"
	"assay.example/assay/internal/vuln/bom"
	"assay.example/assay/internal/vuln/ecosystem"
)

var markerGroup = lazy.Regexp(`["']([^"']+)["'] in dependency_groups`)

func pylockFormat() bom.Format {
	return bom.Format{
		Name:  "pylock.toml",
		Files: []string{"pylock.toml", "pylock.*.toml"},
		Detect: func(t *bom.Text) bool {
			first := opening(t)
			return strings.HasPrefix(first, "lock-version") && strings.Contains(first, "=") ||
				strings.Contains(first, " = ") && hasLine(t, "lock-version") && hasLine(t, "created-by")
		},
		Read: reader(ecosystem.PyPI, readPylock),
	}
}

func readPylock(t *bom.Text, b *builder) error {
	var lock struct {
		Packages []struct {
			pythonReference
			Marker         string
			Dependencies   []pythonReference
			VCS, Directory *struct{}
			Archive        struct{ URL, Path string }
		}
	}
	outline, err := decodeTOML(t, "packages", &lock)
	if err != nil {
		return err
	}
	for i, p := range lock.Packages {
		if p.Name == "" {
			return errIncomplete(outline.line(i))
		}
		from := b.add(entry{
			name: p.Name, version: p.Version, line: outline.line(i), dev: isDevMarker(p.Marker),
			skip: skipFor(p.VCS != nil, p.Directory != nil || p.Archive.Path != "", p.Archive.URL != ""),
		}, p.keys()...)
		for _, dependency := range p.Dependencies {
			b.depend(need{from: from}, dependency.keys()...)
		}
	}
	return nil
}

// isDevMarker reports whether only development groups select a package.
func isDevMarker(marker string) bool {
	var groups []string
	for _, match := range markerGroup().FindAllStringSubmatch(marker, -1) {
		groups = append(groups, match[1])
	}
	return onlyDevGroups(groups, soundsLikeDevGroup) && !strings.Contains(marker, "in extras")
}
