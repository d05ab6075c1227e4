package lockfile

import (
	"cmp"
	"slices"
	"strings"

	"assay.example/assay/internal/lazy"
	"assay.example/assay/internal/vuln/bom"
	"assay.example/assay/internal/vuln/ecosystem"
)

const skipSwiftRegistry = "a registry identifier, where advisories name a repository"

func swiftFormat() bom.Format {
	return bom.Format{
		Name:  "Package.resolved",
		Files: []string{"package.resolved"},
		Detect: func(t *bom.Text) bool {
			// Nix's pinning tools also have "pins", but as an object.
			return (t.HasKey("pins") || t.HasKey("object")) && swiftPinList().Match(t.Head())
		},
		Read: reader(ecosystem.Swift, readSwift),
	}
}

var swiftPinList = lazy.Regexp(`"pins"\s*:\s*\[`)

type swiftPin struct {
	Identity      string `json:"identity"`
	Kind          string `json:"kind"`
	Location      string `json:"location"`
	RepositoryURL string `json:"repositoryURL"` // version 1
	State         struct {
		Version  string `json:"version"`
		Revision string `json:"revision"`
	} `json:"state"`
}

type swiftPins struct {
	Pins []bom.Located[swiftPin] `json:"pins"`
}

func readSwift(t *bom.Text, b *builder) error {
	var lock struct {
		swiftPins
		Object swiftPins `json:"object"` // version 1
	}
	if err := t.DecodeJSON(&lock); err != nil {
		return err
	}
	for _, located := range slices.Concat(lock.Pins, lock.Object.Pins) {
		pin := located.Value
		location := cmp.Or(pin.Location, pin.RepositoryURL)
		e := entry{
			name:    cmp.Or(repositoryName(location), pin.Identity),
			version: cmp.Or(pin.State.Version, pin.State.Revision),
			line:    t.LineAt(located.Offset),
			skip:    skipFor(pin.State.Version == "", hasAnyPrefix(location, "/", "file:"), false),
		}
		if e.name == "" {
			return errIncomplete(e.line)
		}
		if pin.Kind == "registry" {
			e.skip = skipSwiftRegistry
		}
		b.add(e)
	}
	return nil
}

// repositoryName reduces a URL, or git's "user@host:path", to "host/path".
func repositoryName(location string) string {
	_, name, isURL := strings.Cut(withoutCredentials(location), "://")
	if !isURL {
		name = strings.Replace(location[strings.IndexByte(location, '@')+1:], ":", "/", 1)
	}
	return strings.TrimSuffix(strings.TrimSuffix(name, "/"), ".git")
}
