package toolset

import (
	"context"

	"assay.example/assay/internal/fault"
	"assay.example/assay/internal/tool"
	"assay.example/assay/internal/vuln/bom"
	"assay.example/assay/internal/vuln/ecosystem"
	"assay.example/assay/internal/vuln/input"
	"assay.example/assay/internal/vuln/input/nmap"
	"assay.example/assay/internal/vuln/match"
)

func documentTools() tool.Catalogue {
	return tool.Catalogue{
		tool.New(tool.Spec{
			Name: "sbom_ingest", Toolset: vulnerabilities, MaxInput: tool.MaxFiles,
			Description: "List the components of an SBOM (CycloneDX, SPDX) or a lockfile. Stores nothing; use triage to find their vulnerabilities.",
		}, listComponents),
		tool.New(tool.Spec{
			Name: "nmap_parse_xml", Toolset: vulnerabilities, MaxInput: tool.MaxFiles,
			Description: "List the open ports in Nmap's XML output, with their products, versions and CPEs.",
		}, listServices),
	}
}

// DocumentInput is one file's content.
type DocumentInput struct {
	Content string `json:"content" jsonschema:"The text of the file"`
	tool.Paging
}

// ComponentsResult has one page of a document's distinct components.
type ComponentsResult struct {
	Format     string      `json:"format"`
	Subject    string      `json:"subject,omitempty"`
	Components []Component `json:"components"`
	tool.Page
}

// Component is one entry of an SBOM.
type Component struct {
	Name      string              `json:"name"`
	Version   string              `json:"version"`
	Ecosystem ecosystem.Ecosystem `json:"ecosystem,omitempty"`
	PURL      string              `json:"purl,omitempty"`
	Dev       bool                `json:"dev,omitzero"`
	// Path leads from a direct dependency down to the component.
	Path []string `json:"path"`
}

func (in DocumentInput) read() (*bom.Document, *tool.Pager, error) {
	pager, err := tool.NewPager(in.Paging)
	if err != nil {
		return nil, nil, err
	}
	doc, err := input.Parse("content", []byte(in.Content))
	return doc, pager, err
}

func listComponents(_ context.Context, in DocumentInput) (*ComponentsResult, error) {
	doc, pager, err := in.read()
	if err != nil {
		return nil, err
	}
	out := &ComponentsResult{Format: doc.Format, Subject: doc.Subject.Name}
	for _, t := range tool.Take(pager, match.Targets([]*bom.Document{doc})) {
		c, at := Component{Name: t.Name, Version: t.Version, Ecosystem: t.Ecosystem, PURL: t.URL(), Dev: t.Dev}, t.Occurrences[0]
		for _, path := range at.Graph.Paths(at.Index, 1) {
			c.Path = path
		}
		out.Components = append(out.Components, c)
	}
	out.Page = pager.Page
	return out, nil
}

// ServicesResult has one page of a scan's services.
type ServicesResult struct {
	Services []Service `json:"services"`
	// Problems names what Nmap did not finish.
	Problems []string `json:"problems,omitempty"`
	tool.Page
}

// Service is one product on one open port.
type Service struct {
	Address string   `json:"address"`
	Product string   `json:"product"`
	Version string   `json:"version,omitempty"`
	Banner  string   `json:"banner,omitempty"`
	CPEs    []string `json:"cpes"`
}

func listServices(_ context.Context, in DocumentInput) (*ServicesResult, error) {
	doc, pager, err := in.read()
	if err != nil {
		return nil, err
	}
	if doc.Format != nmap.Format().Name {
		return nil, fault.Invalid("the content is %s, not Nmap XML", doc.Format)
	}
	out := &ServicesResult{}
	for _, c := range doc.Components {
		if c.Service == nil {
			out.Problems = append(out.Problems, c.Name+": "+c.Skip)
			continue
		}
		out.Services = append(out.Services, Service{c.Service.Address, c.Name, c.Version, c.Service.Banner, c.CPEs})
	}
	out.Services, out.Problems = tool.Take(pager, out.Services), tool.Take(pager, out.Problems)
	out.Page = pager.Page
	return out, nil
}
