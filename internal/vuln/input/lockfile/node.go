package lockfile

import (
	"cmp"
	"path"
	"strings"
)

// splitNPM splits "name@rest", where the name may start with a scope's "@".
func splitNPM(s string) (name, rest string) {
	if at := strings.IndexByte(s[min(1, len(s)):], '@'); at >= 0 {
		return s[:at+1], s[at+2:]
	}
	return s, ""
}

// npmSkip says why what a locator points at is no release. Any other tarball's
// URL counts as one, since it cannot be told from that of a private registry.
func npmSkip(locator string) string {
	revision := hasAnyPrefix(locator, "git+", "git:", "git@", "ssh:", "github:", "gitlab:", "bitbucket:") ||
		containsAny(locator, ".git#", "#commit=", "/tar.gz/", "/archive/")
	return skipFor(revision, hasAnyPrefix(locator, "file:", "link:", "portal:", "exec:"), false)
}

// npmVersionSkip is [npmSkip] for a locator that stands in place of the version.
func npmVersionSkip(version string) string {
	return cmp.Or(npmSkip(version), skipFor(false, false, strings.Contains(version, "://")))
}

// nodeManifest is what a lockfile repeats from a package.json.
type nodeManifest struct {
	Name     string `json:"name"`
	Version  string `json:"version"`
	Regular  names  `json:"dependencies"`
	Optional names  `json:"optionalDependencies"`
	Peer     names  `json:"peerDependencies"`
	Dev      names  `json:"devDependencies"`
}

const (
	nodeModules = "node_modules/"
	// maxInstallPath is what file systems allow. It bounds the cost of a look-up.
	maxInstallPath = 4096
)

// nodeTree is the directories into which packages are installed.
type nodeTree struct {
	occupants map[string]int
	installed []nodePackage
}

type nodePackage struct {
	dir      string
	index    int
	manifest *nodeManifest
}

func newNodeTree() *nodeTree { return &nodeTree{occupants: map[string]int{}} }

func (n *nodeTree) install(dir string, index int, manifest *nodeManifest, line int) error {
	if len(dir) > maxInstallPath {
		return errorAt(line, "the package's path is longer than the limit of %d bytes", maxInstallPath)
	}
	n.occupants[dir] = index
	n.installed = append(n.installed, nodePackage{dir, index, manifest})
	return nil
}

// link gives each package an edge to what Node.js would load for it.
func (n *nodeTree) link(b *builder) {
	for _, p := range n.installed {
		linkAll := func(dependencies names, dev bool) {
			for _, dependency := range dependencies {
				if to, ok := n.resolve(p.dir, dependency.name); ok {
					b.doc.Link(p.index, to, dev)
				}
			}
		}
		linkAll(p.manifest.Regular, false)
		linkAll(p.manifest.Optional, false)
		linkAll(p.manifest.Peer, false)
		linkAll(p.manifest.Dev, true)
	}
}

// resolve looks for a name in the node_modules of dir and of each one above it.
func (n *nodeTree) resolve(dir, name string) (int, bool) {
	for {
		if i, ok := n.occupants[installPath(dir, name)]; ok || dir == "" {
			return i, ok
		}
		dir, _ = path.Split(dir)
		dir = strings.TrimSuffix(strings.TrimSuffix(dir, nodeModules), "/")
	}
}

func installPath(dir, name string) string {
	if dir == "" {
		return nodeModules + name
	}
	return dir + "/" + nodeModules + name
}
