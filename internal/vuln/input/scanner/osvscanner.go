package scanner

import (
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"assay.example/assay/internal/vuln/bom"
	"assay.example/assay/internal/vuln/ecosystem"
	"assay.example/assay/internal/vuln/osv"
)

func osvScanner() bom.Format {
	return bom.Format{
		Name:  "osv-scanner JSON",
		Files: []string{"*.json"},
		Detect: func(t *bom.Text) bool {
			return t.HasKey("results") && (t.HasKey("experimental_config") || t.Mentions(`"ecosystem"`) && t.Mentions(`"packages"`))
		},
		Read: readOSVScanner,
	}
}

type osvPackage struct {
	Package struct {
		Name      string `json:"name"`
		Binary    string `json:"os_package_name"`
		Version   string `json:"version"`
		Ecosystem string `json:"ecosystem"`
	} `json:"package"`
	Groups          []string         `json:"dependency_groups"`
	Vulnerabilities []jsontext.Value `json:"vulnerabilities"`
}

func readOSVScanner(t *bom.Text, doc *bom.Document) error {
	var report struct {
		Results []struct {
			Packages []bom.Located[osvPackage] `json:"packages"`
		} `json:"results"`
	}
	if err := t.DecodeJSON(&report); err != nil {
		return err
	}
	doc.Scanned = true
	for _, result := range report.Results {
		for _, located := range result.Packages {
			c, err := located.Value.component()
			if c.Line = t.LineAt(located.Offset); err != nil {
				return fmt.Errorf("line %d: an advisory of %.100q: %w", c.Line, c.Name, err)
			}
			if c.Reported != nil {
				doc.Add(c)
			}
		}
	}
	return nil
}

func (p *osvPackage) component() (bom.Component, error) {
	e, release := ecosystem.Split(p.Package.Ecosystem)
	c := bom.Component{Package: ecosystem.Package{Ecosystem: ecosystem.Named(string(e)), Release: release, Name: p.Package.Name, Version: p.Package.Version}}
	if p.Package.Binary != "" {
		c.Name, c.Source = p.Package.Binary, p.Package.Name
	}
	c.Dev = len(p.Groups) > 0 && !slices.ContainsFunc(p.Groups, func(group string) bool { return group != "dev" && group != "test" })
	for _, text := range p.Vulnerabilities {
		record, err := osv.Parse(text, "")
		if err != nil {
			return c, err
		}
		r := bom.Reported{
			ID: record.ID, Aliases: record.Aliases, Bundled: record.Bundled, Summary: record.Summary, Ratings: record.Ratings,
			Malicious: record.Malicious,
		}
		for _, a := range record.Affected {
			if a.Ecosystem == e && a.Release == release && e.Key(a.Name) == e.Key(p.Package.Name) {
				r.Fixes = append(r.Fixes, a.Fixes()...)
			}
		}
		c.Reported = append(c.Reported, r)
	}
	return c, nil
}
