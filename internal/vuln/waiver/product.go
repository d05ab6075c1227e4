package waiver

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/package-url/packageurl-go"

	"assay.example/assay/internal/vuln/bom"
	"assay.example/assay/internal/vuln/ecosystem"
	"assay.example/assay/internal/vuln/product"
)

// vexProduct is a product or a subcomponent, which older documents give as a string.
type vexProduct struct {
	ID          string `json:"@id"`
	Identifiers struct {
		PURL  string `json:"purl"`
		CPE22 string `json:"cpe22"`
		CPE23 string `json:"cpe23"`
	} `json:"identifiers"`
	Subcomponents []vexProduct `json:"subcomponents"`
}

func (p *vexProduct) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	if d.PeekKind() == '"' {
		return json.UnmarshalDecode(d, &p.ID)
	}
	type fields vexProduct
	return json.UnmarshalDecode(d, (*fields)(p))
}

func (p *vexProduct) identifier() string {
	return cmp.Or(p.Identifiers.PURL, p.Identifiers.CPE23, p.Identifiers.CPE22, p.ID)
}

// covers reports whether a statement on the product speaks for a component in it.
func (p *vexProduct) covers(c *bom.Component) bool {
	return len(p.Subcomponents) == 0 || slices.ContainsFunc(p.Subcomponents, func(sub vexProduct) bool { return sub.names(c) })
}

func (p *vexProduct) names(c *bom.Component) bool {
	return slices.ContainsFunc([]string{p.ID, p.Identifiers.PURL, p.Identifiers.CPE23, p.Identifiers.CPE22}, func(identifier string) bool {
		if cpe, ok := product.ParseCPE(identifier); ok {
			return cpeNames(cpe, c)
		}
		if strings.HasPrefix(identifier, "pkg:") {
			return purlNames(identifier, &c.Package)
		}
		return identifier != "" && identifier == c.Name
	})
}

// purlNames reports whether a purl covers a package. What the purl leaves out,
// such as the version or a qualifier, may be anything.
func purlNames(purl string, p *ecosystem.Package) bool {
	// Most packages are ruled out by the end of their names, without parsing anything.
	if end := p.Name[strings.LastIndexAny(p.Name, "/:-_.+@")+1:]; !strings.Contains(strings.ToLower(purl), strings.ToLower(end)) && p.Ecosystem != "" && end != "stdlib" {
		return false
	}
	stated, err := ecosystem.FromPURL(purl, ecosystem.Listing{})
	pattern, _ := packageurl.FromString(purl)
	actual, actualErr := packageurl.FromString(p.URL())
	e := p.Ecosystem
	switch {
	case err != nil || actualErr != nil || stated.Ecosystem != e:
		return false
	case e == "":
		if pattern.Type != actual.Type || pattern.Namespace != actual.Namespace || pattern.Name != actual.Name ||
			pattern.Version != "" && pattern.Version != actual.Version {
			return false
		}
	case e.Key(stated.Name) != e.Key(p.Name), stated.Version != "" && e.Canonical(stated.Version) != e.Canonical(p.Version):
		return false
	}
	qualifiers := actual.Qualifiers.Map()
	return !slices.ContainsFunc(pattern.Qualifiers, func(q packageurl.Qualifier) bool {
		switch {
		case q.Key == "epoch", q.Key == "type" && q.Value == "jar" && qualifiers["type"] == "":
			return false // part of the version, and Maven's default
		case q.Key == "distro" && e.IsDistro():
			return stated.Release != p.Release
		case q.Key == "repository_url":
			return registry(q.Value) != registry(qualifiers[q.Key])
		}
		return q.Value != qualifiers[q.Key]
	})
}

// registry gives Docker Hub, which has several names, one.
func registry(repository string) string {
	return strings.TrimPrefix(strings.TrimPrefix(strings.TrimPrefix(repository, "index."), "docker.io/"), "library/")
}

func cpeNames(pattern product.CPE, c *bom.Component) bool {
	version := pattern.FullVersion()
	return slices.ContainsFunc(c.CPEs, func(text string) bool {
		cpe, _ := product.ParseCPE(text)
		return slices.Contains(product.Renames(cpe.Name), pattern.Name) &&
			(version == "" || product.Compare(version, product.ReadBuild("", c.Version).Upstream) == 0)
	})
}
