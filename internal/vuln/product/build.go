package product

import (
	"strings"

	"assay.example/assay/internal/lazy"
)

// Build is what a banner shows about who packaged a product. Distros backport
// fixes without changing the upstream version.
type Build struct {
	// Upstream is the version without a packager's suffix.
	Upstream string
	// Distro is empty if the banner shows none.
	Distro string
	// Revision is the package's own, such as "3ubuntu0.13", if the banner has it.
	Revision string
}

var (
	distroName = lazy.Regexp(`(?i)ubuntu|debian|raspbian|red ?hat|\brhel\b|centos|fedora|suse|alpine|amazon|rocky|almalinux|oracle linux|freebsd`)
	// "Ubuntu 3ubuntu0.13", "Debian-5+deb11u1", or glued to the version as in "5.7.32-0ubuntu0.18.04.1".
	debianRevision = lazy.Regexp(`(?i)(?:(?:ubuntu|debian)[ -](\d+(?:[a-z+~][0-9a-z.+~]*)?)|-(\d[0-9.]*(?:ubuntu|\+deb)[0-9a-z.+~]*))(?:[\s;)]|$)`)
	packagerSuffix = lazy.Regexp(`(?i)-(?:\d[0-9.]*(?:ubuntu|\+deb|\.el\d).*|log|community.*)$`)
)

// ReadBuild reads the banner of a product with a version.
func ReadBuild(banner, version string) Build {
	b := Build{Upstream: packagerSuffix().ReplaceAllString(version, ""), Distro: distroName().FindString(banner)}
	if m := debianRevision().FindStringSubmatch(banner); m != nil {
		b.Revision = strings.ToLower(m[1] + m[2])
	}
	switch lower := strings.ToLower(banner); {
	case strings.Contains(lower, "ubuntu"): // older builds also say Debian
		b.Distro = "Ubuntu"
	case strings.Contains(lower, "debian"), strings.Contains(b.Revision, "+deb"):
		b.Distro = "Debian"
	case b.Distro == "" && strings.Contains(version, ".el"):
		b.Distro = "Red Hat"
	}
	return b
}
