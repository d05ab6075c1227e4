// Package ecosystem knows how each package ecosystem names packages, orders
// versions and, for distros, names releases.
package ecosystem

import (
	"slices"
	"strings"
)

// Ecosystem is the name of an OSV archive, without a release.
type Ecosystem string

// The ecosystems that other packages refer to by name.
const (
	Cargo     Ecosystem = "crates.io"
	Go        Ecosystem = "Go"
	Hex       Ecosystem = "Hex"
	Maven     Ecosystem = "Maven"
	NPM       Ecosystem = "npm"
	NuGet     Ecosystem = "NuGet"
	Packagist Ecosystem = "Packagist"
	Pub       Ecosystem = "Pub"
	PyPI      Ecosystem = "PyPI"
	RubyGems  Ecosystem = "RubyGems"
	Swift     Ecosystem = "SwiftURL"
	Alpine    Ecosystem = "Alpine"
	Debian    Ecosystem = "Debian"
	Ubuntu    Ecosystem = "Ubuntu"
	RedHat    Ecosystem = "Red Hat"
)

type traits struct {
	name     Ecosystem
	purlType string
	// distros are the purl namespaces and os-release ids of a distro.
	distros []string
	// releaseParts is how many dotted numbers name a release; 0 if it rolls.
	releaseParts int
	foldsCase    bool
}

var known = []traits{
	{name: NPM, purlType: "npm"},
	{name: Maven, purlType: "maven"},
	{name: PyPI, purlType: "pypi", foldsCase: true},
	{name: Go, purlType: "golang", foldsCase: true}, // purls lose the case of module paths
	{name: Cargo, purlType: "cargo", foldsCase: true},
	{name: RubyGems, purlType: "gem"},
	{name: NuGet, purlType: "nuget", foldsCase: true},
	{name: Packagist, purlType: "composer", foldsCase: true},
	{name: Hex, purlType: "hex", foldsCase: true},
	{name: Pub, purlType: "pub", foldsCase: true},
	{name: Swift, purlType: "swift", foldsCase: true},
	{name: "CRAN", purlType: "cran"},
	{name: "Hackage", purlType: "hackage"},
	{name: "Julia", purlType: "julia"},
	{name: "Bitnami", purlType: "bitnami", foldsCase: true},
	{name: Debian, purlType: "deb", distros: []string{"debian"}, releaseParts: 1},
	{name: Ubuntu, purlType: "deb", distros: []string{"ubuntu"}, releaseParts: 2},
	{name: Alpine, purlType: "apk", distros: []string{"alpine"}, releaseParts: 2},
	{name: "Wolfi", purlType: "apk", distros: []string{"wolfi"}},
	{name: "Chainguard", purlType: "apk", distros: []string{"chainguard"}},
	{name: "MinimOS", purlType: "apk", distros: []string{"minimos"}},
	{name: RedHat, purlType: "rpm", distros: []string{"redhat", "rhel"}, releaseParts: 1, foldsCase: true},
	{name: "AlmaLinux", purlType: "rpm", distros: []string{"almalinux", "alma"}, releaseParts: 1, foldsCase: true},
	{name: "Rocky Linux", purlType: "rpm", distros: []string{"rocky-linux", "rocky", "rockylinux"}, releaseParts: 1, foldsCase: true},
	{name: "openSUSE", purlType: "rpm", distros: []string{"opensuse", "opensuse-leap", "opensuse.leap"}, releaseParts: 2, foldsCase: true},
	{name: "SUSE", purlType: "rpm", distros: []string{"suse", "sles"}, releaseParts: 2, foldsCase: true},
	{name: "Mageia", purlType: "rpm", distros: []string{"mageia"}, releaseParts: 1, foldsCase: true},
	{name: "Azure Linux", purlType: "rpm", distros: []string{"azure-linux", "azurelinux", "mariner", "cbl-mariner"}, releaseParts: 1, foldsCase: true},
}

func find(match func(*traits) bool) *traits {
	for i := range known {
		if match(&known[i]) {
			return &known[i]
		}
	}
	return &traits{}
}

func (e Ecosystem) traits() *traits {
	return find(func(t *traits) bool { return t.name == e })
}

// All lists the ecosystems that Assay can match packages in.
func All() []Ecosystem {
	all := make([]Ecosystem, len(known))
	for i, t := range known {
		all[i] = t.name
	}
	return all
}

// Named finds an ecosystem by its OSV name, purl type or distro id, in any
// letter case. It returns "" when there is none.
func Named(name string) Ecosystem {
	name = strings.ToLower(name)
	return find(func(t *traits) bool {
		return strings.EqualFold(string(t.name), name) || slices.Contains(t.distros, name) ||
			(t.distros == nil && t.purlType == name)
	}).name
}

// IsDistro reports whether e is a Linux distribution.
func (e Ecosystem) IsDistro() bool { return e.traits().distros != nil }

// IsRPM reports whether e is a distribution built from RPM packages.
func (e Ecosystem) IsRPM() bool { return e.traits().purlType == "rpm" }

// Key normalises a package name, so that equal keys mean the same package.
func (e Ecosystem) Key(name string) string {
	switch e {
	case PyPI:
		name = strings.Join(strings.FieldsFunc(name, func(r rune) bool { return r == '-' || r == '_' || r == '.' }), "-")
	case Swift:
		name = strings.TrimSuffix(strings.TrimPrefix(name, "https://"), ".git")
	}
	if e.traits().foldsCase {
		return strings.ToLower(name)
	}
	return name
}
