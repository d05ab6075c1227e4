package input

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"assay.example/assay/internal/fault"
	"assay.example/assay/internal/lazy"
	"assay.example/assay/internal/vuln/bom"
)

// These hold installed copies of dependencies, whose own lockfiles say nothing
// about the project.
var installedDirectories = []string{".git", "node_modules", "vendor", ".venv", "venv", "site-packages", ".tox", "bower_components"}

// Files with these names list dependencies in ways that Assay does not read.
var unsupported = strings.Fields("bun.lockb deno.lock podfile.lock conan.lock renv.lock environment.yml environment.yaml conda-lock.yml " +
	"pixi.lock cabal.project.freeze stack.yaml.lock paket.lock gopkg.lock glide.lock")

// A name like this is meant as an input, so the file is never passed over in silence.
var suggestiveName = lazy.Regexp(`(^|[._-])(s?bom|cdx|cyclonedx|spdx|syft|grype|trivy|nmap)([._-].*)?\.(json|xml)(\.gz)?$|\.(cdx|spdx)(\.ya?ml|\.rdf|\.gz)?$|` +
	`^requirements.*\.(txt|lock)$`)

type search struct {
	root      string
	exclude   []string
	formats   []bom.Format
	documents []*bom.Document
	manifests []string
}

// Search reads every input in a directory tree, except under the paths or names
// that match a pattern in exclude. What looks like a list of dependencies and
// cannot be read becomes a component that cannot be checked.
func Search(root string, exclude []string) ([]*bom.Document, error) {
	formats := slices.DeleteFunc(Formats(), func(f bom.Format) bool { return f.Files == nil })
	s := &search{root: filepath.Clean(root), exclude: exclude, formats: formats}
	// The separator makes the walk follow a root that is a link.
	if err := filepath.WalkDir(s.root+string(filepath.Separator), s.visit); err != nil {
		return nil, err
	}
	for _, file := range unlocked(s.manifests, s.documents) {
		s.addUnread(file, "a manifest with no lockfile or SBOM, so no versions are known")
	}
	if len(s.documents) == 0 {
		return nil, fault.Invalid("%s: the directory holds no SBOM, lockfile or scan", root)
	}
	return s.documents, nil
}

func (s *search) visit(file string, entry fs.DirEntry, err error) error {
	relative, _ := filepath.Rel(s.root, file)
	switch name := strings.ToLower(filepath.Base(file)); {
	case err != nil:
		return describe(file, err)
	case relative == ".":
	case slices.Contains(installedDirectories, name) || s.isExcluded(filepath.ToSlash(relative)):
		if entry.IsDir() {
			return filepath.SkipDir
		}
	case entry.IsDir():
	case entry.Type() == fs.ModeSymlink && s.leadsToOtherDirectory(file):
		s.addUnread(file, "a link to a directory elsewhere, which is not followed")
	case manifestOf(file) != "":
		if declaresDependencies(file) {
			s.manifests = append(s.manifests, file)
		}
	case slices.Contains(unsupported, name):
		s.addUnread(file, "a lockfile that Assay does not read; make an SBOM of it")
	case filepath.Base(filepath.Dir(file)) == "requirements":
		return s.consider(file, "any-requirements-"+name) // a candidate, but it may as well be prose
	default:
		return s.consider(file, name)
	}
	return nil
}

func (s *search) isExcluded(relative string) bool {
	return slices.ContainsFunc(s.exclude, func(pattern string) bool {
		pattern = path.Clean(filepath.ToSlash(pattern))
		byPath, _ := path.Match(pattern, relative)
		byName, _ := path.Match(pattern, path.Base(relative))
		return byPath || byName
	})
}

func (s *search) leadsToOtherDirectory(link string) bool {
	resolve := func(path string) string {
		path, _ = filepath.Abs(path)
		path, _ = filepath.EvalSymlinks(path) // a broken link leads to no directory
		return path + string(filepath.Separator)
	}
	info, _ := os.Stat(link)
	return info != nil && info.IsDir() && !strings.HasPrefix(resolve(link), resolve(s.root))
}

func (s *search) consider(file, name string) error {
	var candidates []bom.Format
	isLockfile := false
	for _, format := range s.formats {
		for _, pattern := range format.Files {
			if matched, _ := path.Match(pattern, name); matched {
				candidates, isLockfile = append(candidates, format), isLockfile || pattern == name
			}
		}
	}
	meant := isLockfile || suggestiveName().MatchString(name)
	if meant {
		candidates = s.formats
	}
	if candidates == nil {
		return nil
	}
	if info, _ := os.Stat(file); !meant && (info == nil || info.Size() > MaxBytes) || info != nil && !info.Mode().IsRegular() {
		return nil
	}
	text, err := readText(file)
	if err != nil {
		return err
	}
	doc, err := parse(file, text, candidates)
	if doc != nil {
		s.documents = append(s.documents, doc)
	}
	if doc != nil || err != nil || !meant {
		return err
	}
	return s.explain(file, text, isLockfile)
}

func readText(file string) (*bom.Text, error) {
	content, err := ReadFile(file)
	if err != nil {
		return nil, err
	}
	return bom.NewText(content)
}

// explain deals with a file that is meant as an input and is none. One that is
// broken is an error, and one of some other kind is only not checked.
func (s *search) explain(file string, text *bom.Text, isLockfile bool) error {
	why, structured := explainUnknown(text), slices.Contains([]string{".json", ".xml"}, strings.ToLower(filepath.Ext(file)))
	onlyComments := true
	for line := range bytes.Lines(text.Bytes) {
		line = bytes.TrimSpace(line)
		onlyComments = onlyComments && (len(line) == 0 || line[0] == '#')
	}
	switch {
	case errors.Is(why, ErrVEX), onlyComments && !structured && !isLockfile:
	case isLockfile, structured && errors.Is(why, errBroken):
		return describe(file, why)
	default:
		s.addUnread(file, why.Error())
	}
	return nil
}

func (s *search) addUnread(file, reason string) {
	doc := &bom.Document{Name: file, Format: "not read"}
	doc.Skip(file, reason)
	s.documents = append(s.documents, doc)
}
