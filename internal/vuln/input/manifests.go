package input

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"assay.example/assay/internal/vuln/bom"
	"assay.example/assay/internal/vuln/ecosystem"
)

// A manifest declares dependencies without fixing their versions. The keys are
// names or extensions.
var manifests = map[string]ecosystem.Ecosystem{
	"package.json": ecosystem.NPM, "pom.xml": ecosystem.Maven, "build.gradle": ecosystem.Maven, "build.gradle.kts": ecosystem.Maven,
	"build.sbt": ecosystem.Maven, "cargo.toml": ecosystem.Cargo, "pyproject.toml": ecosystem.PyPI, "pipfile": ecosystem.PyPI,
	"setup.py": ecosystem.PyPI, "gemfile": ecosystem.RubyGems, "composer.json": ecosystem.Packagist, "pubspec.yaml": ecosystem.Pub,
	"mix.exs": ecosystem.Hex, "package.swift": ecosystem.Swift, ".csproj": ecosystem.NuGet, ".fsproj": ecosystem.NuGet,
	".vbproj": ecosystem.NuGet, "packages.config": ecosystem.NuGet,
}

func manifestOf(file string) ecosystem.Ecosystem {
	name := strings.ToLower(filepath.Base(file))
	if e := manifests[name]; e != "" {
		return e
	}
	return manifests[filepath.Ext(name)]
}

type place struct {
	directory string
	ecosystem ecosystem.Ecosystem
}

// What a manifest says when the projects below it share its lockfile.
var workspaceWords = []string{`"workspaces"`, "workspace]", "<modules>", "subprojects", "apps_path", "workspace:"}

// unlocked returns the manifests that no document speaks for: neither one
// beside them, nor that of a workspace above them.
func unlocked(files []string, documents []*bom.Document) []string {
	locked, members := map[place]bool{}, map[place][]string{}
	for _, doc := range documents {
		directory := filepath.Dir(doc.Name)
		if slices.Contains([]string{"target", "build"}, filepath.Base(directory)) {
			directory = filepath.Dir(directory)
		}
		locked[place{directory, doc.Subject.Ecosystem}] = true
		for i := range doc.Components {
			c := &doc.Components[i]
			at := place{directory, c.Ecosystem}
			if locked[at] = true; c.Grouping && !strings.HasPrefix(c.Name, ".") {
				members[at] = append(members[at], c.Name)
			}
		}
	}
	mentions := func(file string, words []string) bool {
		content, _ := ReadFile(file) // what cannot be read mentions nothing
		return slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(content, []byte(word)) })
	}
	isWorkspace := map[place]bool{}
	for _, file := range files {
		if at := (place{filepath.Dir(file), manifestOf(file)}); locked[at] && mentions(file, workspaceWords) {
			isWorkspace[at] = true
		}
	}
	return slices.DeleteFunc(files, func(file string) bool {
		own := place{filepath.Dir(file), manifestOf(file)}
		at := own
		for !locked[at] && at.directory != filepath.Dir(at.directory) {
			at.directory = filepath.Dir(at.directory)
		}
		// pnpm lists its members by their directories, and the others by name.
		relative, _ := filepath.Rel(at.directory, own.directory)
		return locked[own] || isWorkspace[at] || slices.Contains(members[at], filepath.ToSlash(relative)) || members[at] != nil && mentions(file, members[at])
	})
}
