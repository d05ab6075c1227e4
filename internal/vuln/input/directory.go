package input

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"assay.example/assay/internal/fault"
	"assay.example/assay/internal/vuln/bom"
	"assay.example/assay/internal/vuln/ecosystem"
)

// These hold installed copies of dependencies, whose own lockfiles say nothing
// about the project.
var installedDirectories = []string{".git", "node_modules", "vendor", ".venv", "venv", "site-packages", ".tox", "bower_components"}

// A manifest declares dependencies without fixing their versions.
var manifests = map[string]ecosystem.Ecosystem{
	"package.json": ecosystem.NPM, "pom.xml": ecosystem.Maven, "build.gradle": ecosystem.Maven, "build.gradle.kts": ecosystem.Maven,
	"cargo.toml": ecosystem.Cargo, "pyproject.toml": ecosystem.PyPI, "pipfile": ecosystem.PyPI, "gemfile": ecosystem.RubyGems,
	"composer.json": ecosystem.Packagist, "pubspec.yaml": ecosystem.Pub, "mix.exs": ecosystem.Hex, ".csproj": ecosystem.NuGet,
}

type search struct {
	formats   []bom.Format
	documents []*bom.Document
	manifests []string
}

// Search reads every input in a directory tree. A manifest that no lockfile or
// SBOM speaks for becomes a component that cannot be checked.
func Search(root string) ([]*bom.Document, error) {
	s := &search{formats: Formats()}
	// The separator makes the walk follow a root that is a link.
	err := filepath.WalkDir(filepath.Clean(root)+string(filepath.Separator), func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return describe(file, err)
		case !entry.IsDir():
			return s.visit(file)
		case slices.Contains(installedDirectories, entry.Name()) && filepath.Clean(file) != filepath.Clean(root):
			return filepath.SkipDir
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	s.addUnlockedManifests()
	if len(s.documents) == 0 {
		return nil, fault.Invalid("%s: the directory holds no SBOM, lockfile or scan", root)
	}
	return s.documents, nil
}

func (s *search) visit(file string) error {
	name := strings.ToLower(filepath.Base(file))
	if manifestOf(name) != "" {
		s.manifests = append(s.manifests, file)
		return nil
	}
	if filepath.Base(filepath.Dir(file)) == "requirements" {
		name = "requirements-" + name
	}
	certain := false // that a file of this name is meant as an input
	var candidates []bom.Format
	for _, format := range s.formats {
		for _, pattern := range format.Files {
			if matched, _ := path.Match(pattern, name); matched {
				candidates, certain = append(candidates, format), certain || pattern == name
			}
		}
	}
	certain = certain || strings.Contains(name, ".cdx.") || strings.Contains(name, ".spdx") || strings.Contains(name, "bom.")
	if candidates == nil {
		return nil
	}
	return s.read(file, candidates, certain)
}

func (s *search) read(file string, candidates []bom.Format, certain bool) error {
	if info, err := os.Stat(file); !certain && (err != nil || info.Size() > MaxBytes) || err == nil && !info.Mode().IsRegular() {
		return nil
	}
	content, err := ReadFile(file)
	if err != nil {
		return err
	}
	text, err := bom.NewText(content)
	if err != nil {
		return describe(file, err)
	}
	doc, err := parse(file, text, candidates)
	if doc != nil {
		s.documents = append(s.documents, doc)
	} else if err == nil && certain {
		s.addUnread(file, explainUnknown(text).Error())
	}
	return err
}

func (s *search) addUnread(file, reason string) {
	s.documents = append(s.documents, &bom.Document{
		Name: file, Format: "not read", Components: []bom.Component{{Package: ecosystem.Package{Name: file}, Skip: reason}},
	})
}

func manifestOf(name string) ecosystem.Ecosystem {
	if e := manifests[name]; e != "" {
		return e
	}
	return manifests[filepath.Ext(name)]
}

func (s *search) addUnlockedManifests() {
	type place struct {
		directory string
		ecosystem ecosystem.Ecosystem
	}
	locked := map[place]bool{}
	for _, doc := range s.documents {
		directory := filepath.Dir(doc.Name)
		locked[place{directory, doc.Subject.Ecosystem}] = true
		for i := range doc.Components {
			locked[place{directory, doc.Components[i].Ecosystem}] = true
		}
	}
	for _, file := range s.manifests {
		// A workspace keeps one lockfile, above its members.
		at := place{filepath.Dir(file), manifestOf(strings.ToLower(filepath.Base(file)))}
		for !locked[at] && at.directory != filepath.Dir(at.directory) {
			at.directory = filepath.Dir(at.directory)
		}
		if !locked[at] {
			s.addUnread(file, "a manifest with no lockfile or SBOM beside it, so no versions are known")
		}
	}
}
