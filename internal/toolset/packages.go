package toolset

import (
	"cmp"
	"context"
	"slices"

	"assay.example/assay/internal/fault"
	"assay.example/assay/internal/feed"
	"assay.example/assay/internal/tool"
	"assay.example/assay/internal/vuln"
	"assay.example/assay/internal/vuln/bom"
	"assay.example/assay/internal/vuln/ecosystem"
	"assay.example/assay/internal/vuln/match"
	"assay.example/assay/internal/vuln/osv"
	"assay.example/assay/internal/vuln/patch"
	"assay.example/assay/internal/vuln/report"
)

func packageTools(mirror *feed.Mirror) tool.Catalogue {
	return tool.Catalogue{onMirror(mirror, tool.Spec{
		Name: "osv_lookup", Toolset: vulnerabilities, Outside: true,
		Description: "List the OSV advisories that affect one version of a package, or those that have an id. " +
			"Give a purl; or an ecosystem, a name and a version; or an id.",
	}, lookUpOSV)}
}

// OSVInput names a package or an advisory.
type OSVInput struct {
	PURL      string `json:"purl,omitempty" max:"2000" jsonschema:"A package URL with a version, such as pkg:npm/lodash@4.17.15"`
	Ecosystem string `json:"ecosystem,omitempty" max:"60" jsonschema:"As OSV names it, such as PyPI, Maven or Debian:12"`
	Name      string `json:"name,omitempty" max:"500" jsonschema:"The package's name; group:artifact for Maven"`
	Version   string `json:"version,omitempty" max:"256" jsonschema:"One exact version"`
	ID        string `json:"id,omitempty" max:"100" jsonschema:"An advisory's or a CVE's id"`
	tool.Paging
}

// OSVResult has one page of advisories.
type OSVResult struct {
	// Unchecked is why the package could not be checked, if it could not.
	Unchecked string     `json:"unchecked,omitempty"`
	Results   []Advisory `json:"results"`
	tool.Page
	feed.Covered
}

// Advisory is one flaw of the package, or one record that has the id.
type Advisory struct {
	ID        string           `json:"id"`
	Aliases   []string         `json:"aliases"`
	Summary   string           `json:"summary,omitempty"`
	Severity  vuln.Severity    `json:"severity"`
	Malicious bool             `json:"malicious,omitzero"`
	Withdrawn string           `json:"withdrawn,omitempty"`
	Fixed     string           `json:"fixed,omitempty"`
	Affects   []report.Affects `json:"affects,omitempty"`
}

func lookUpOSV(ctx context.Context, view *feed.View, in OSVInput) (*OSVResult, error) {
	pager, err := tool.NewPager(in.Paging)
	if err != nil {
		return nil, err
	}
	out := &OSVResult{}
	if in.ID != "" && in.PURL+in.Name == "" {
		out.Results = advisoriesNamed(ctx, view, vuln.CanonicalID(in.ID))
	} else if c, err := in.component(); err != nil {
		return nil, err
	} else {
		out.Results, out.Unchecked = advisoriesAffecting(ctx, view, c)
	}
	out.Results = tool.Take(pager, out.Results)
	out.Page = pager.Page
	return out, nil
}

func (in OSVInput) component() (c bom.Component, err error) {
	if in.ID != "" || (in.PURL == "") == (in.Name == "") {
		return c, fault.Invalid("osv_lookup needs one of these: a purl; an ecosystem, a name and a version; or an id")
	}
	if c.Identify(in.PURL, ecosystem.Listing{Name: in.Name, Version: in.Version}); c.Skip != "" {
		return c, fault.Invalid("%s", c.Skip)
	}
	if in.PURL == "" {
		e, release := ecosystem.Split(in.Ecosystem)
		if c.Ecosystem = ecosystem.Named(string(e)); c.Ecosystem == "" {
			return c, fault.Invalid("there is no ecosystem %q; the ecosystems are %q", in.Ecosystem, ecosystem.All())
		}
		c.SetRelease(cmp.Or(release, in.Ecosystem), ecosystem.OS{})
	}
	return c, nil
}

func advisoriesAffecting(ctx context.Context, view *feed.View, c bom.Component) (all []Advisory, unchecked string) {
	targets, matcher := match.Targets([]*bom.Document{{Components: []bom.Component{c}}}), &match.Matcher{View: view}
	view.Need(ctx, matcher.Feeds(targets)...)
	matcher.Match(ctx, targets)
	for _, m := range targets[0].Matches {
		all = append(all, Advisory{
			ID: m.IDs[0], Aliases: m.IDs[1:], Summary: m.Summary, Severity: vuln.BestRating(m.Ratings).Severity, Malicious: m.Malicious, Fixed: m.Fixed,
		})
	}
	return all, targets[0].Unchecked
}

func advisoriesNamed(ctx context.Context, view *feed.View, id string) (all []Advisory) {
	const maxPackages = 50
	for _, r := range osv.Typed(ctx, view, []string{id}) {
		affects := patch.Affected(nil, []*osv.Record{r})
		all = append(all, Advisory{
			ID: r.ID, Aliases: slices.DeleteFunc(r.IDs(), func(other string) bool { return other == r.ID }), Summary: r.Summary, Severity: vuln.BestRating(r.Ratings).Severity, Malicious: r.Malicious,
			Withdrawn: r.Withdrawn, Affects: affects[:min(len(affects), maxPackages)],
		})
	}
	return all
}
