package input

import (
	"bytes"
	"path"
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

func mentions(file string, words ...string) bool {
	content, err := ReadFile(file)
	content = bytes.ToLower(content)
	return err != nil || slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(content, []byte(strings.ToLower(word))) })
}

// declaresDependencies tells a project's manifest from a file that only holds settings.
func declaresDependencies(file string) bool {
	return mentions(file, "depend", "require", "package ", "packagereference", "packages]", "gem", "deps", "workspace", "<modules>")
}

// listsMember reports whether a workspace's manifest has a path, or a pattern,
// that takes in a directory below it.
func listsMember(manifest, directory string) bool {
	content, _ := ReadFile(manifest) // what cannot be read lists nothing
	// Maven's modules and Mix's applications nest.
	e := manifestOf(manifest)
	nests := e == ecosystem.Maven || e == ecosystem.Hex
	for word := range strings.FieldsFuncSeq(string(content), func(r rune) bool { return strings.ContainsRune("\"'<>[], \t\r\n", r) }) {
		word = strings.TrimPrefix(word, "./")
		matched, _ := path.Match(word, directory)
		parent, isTree := strings.CutSuffix(word, "/**")
		if matched && word != "*" || (isTree || nests) && strings.HasPrefix(directory, parent+"/") {
			return true
		}
	}
	return false
}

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
	beside := map[place]string{}
	for _, file := range files {
		beside[place{filepath.Dir(file), manifestOf(file)}] = file
	}
	return slices.DeleteFunc(files, func(file string) bool {
		own := place{filepath.Dir(file), manifestOf(file)}
		at := own
		for !locked[at] && at.directory != filepath.Dir(at.directory) {
			at.directory = filepath.Dir(at.directory)
		}
		// pnpm lists its members by their directories, and the others by name.
		relative, _ := filepath.Rel(at.directory, own.directory)
		relative = filepath.ToSlash(relative)
		return locked[own] || locked[at] && listsMember(beside[at], relative) || slices.Contains(members[at], relative) ||
			members[at] != nil && mentions(file, members[at]...)
	})
}
