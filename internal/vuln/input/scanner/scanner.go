// Package scanner reads other scanners' reports, so that their findings can be
// prioritised again. What they matched is taken as it stands.
package scanner

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"

	"assay.example/assay/internal/vuln"
	"assay.example/assay/internal/vuln/bom"
	"assay.example/assay/internal/vuln/ecosystem"
)

// Formats lists the scanners.
func Formats() []bom.Format { return []bom.Format{grype(), trivy(), osvScanner()} }

// The names that Grype and Trivy have for kinds of package, for those reports
// that give no purl.
var packageKinds = map[ecosystem.Ecosystem]string{
	ecosystem.Cargo:     "rust-crate rustbinary rust-binary",
	ecosystem.Go:        "go-module gomod gobinary",
	ecosystem.Maven:     "java-archive jenkins-plugin jar pom gradle sbt",
	ecosystem.NPM:       "node-pkg yarn pnpm bun",
	ecosystem.NuGet:     "dotnet dotnet-core packages-props",
	ecosystem.Packagist: "php-composer composer-vendor",
	ecosystem.PyPI:      "python python-pkg pip pipenv poetry uv",
	ecosystem.RubyGems:  "bundler gemspec",
}

// identify names a package by its purl, or else by its kind.
func identify(purl, kind string, listed ecosystem.Listing) bom.Component {
	var c bom.Component
	// The finding stands even if the purl is bad.
	if c.Identify(purl, listed); c.PURL != "" {
		return c
	}
	c.Skip, c.Name = "", cmp.Or(listed.Name, c.Name)
	if kind == "deb" || kind == "rpm" || kind == "apk" {
		kind = listed.OS.Name
	}
	c.Ecosystem = ecosystem.Named(kind)
	for e, kinds := range packageKinds {
		if slices.Contains(strings.Fields(kinds), kind) {
			c.Ecosystem = e
		}
	}
	c.SetRelease("", listed.OS)
	return c
}

// image names a scanned image as VEX statements do, if its digest is known.
func image(name string, digests []string) ecosystem.Package {
	for _, reference := range digests {
		if repository, digest, ok := strings.Cut(reference, "@"); ok {
			purl := "pkg:oci/" + path.Base(repository) + "@" + url.QueryEscape(digest) + "?repository_url=" + url.QueryEscape(repository)
			return ecosystem.Package{Name: cmp.Or(name, repository), PURL: purl}
		}
	}
	return ecosystem.Package{Name: name}
}

// ratings reads a scanner's severity word and its CVSS vectors.
func ratings(source, word string, vectors ...string) []vuln.Rating {
	var all []vuln.Rating
	if rating, ok := vuln.WordRating(word, source); ok {
		all = append(all, rating)
	}
	for _, vector := range vectors {
		if rating, ok := vuln.VectorRating(vector, source); ok {
			all = append(all, rating)
		}
	}
	return all
}
