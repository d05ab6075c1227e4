package mcp

import (
	"maps"
	"slices"
	"strings"

	"assay.example/assay/internal/app"
	"assay.example/assay/internal/fault"
	"assay.example/assay/internal/tool"
)

// The sets that are no toolset of the catalogue.
const (
	// Default is small enough for a client that shows its model every tool at every turn.
	Default = "default"
	all     = "all"
)

// everyday has one tool for each thing that analysts commonly want. Where tools overlap, it has the one that covers the rest.
var everyday = []string{
	"ask", "triage", "cve_lookup", "cve_semantic_search", "kev_check",
	"ioc_lookup", "extract_observables", "keyword_search", "graph_query",
	"get_affected_assets", "get_attack_paths", "attribute_activity",
	"case_list", "case_report", "case_explain", "case_new", "case_record",
}

// setsOf returns the tools of each set that a client can choose, by its name.
func setsOf(a *app.App) map[string]tool.Catalogue {
	catalogue := a.Catalogue()
	sets := map[string]tool.Catalogue{all: catalogue}
	configured := map[string]bool{"enrich_all": a.Env.CanEnrich(), "web_search": a.Env.CanSearchWeb()}
	for _, t := range catalogue {
		sets[t.Toolset] = append(sets[t.Toolset], t)
		if slices.Contains(everyday, t.Name) || configured[t.Name] {
			sets[Default] = append(sets[Default], t)
		}
	}
	return sets
}

// choose returns the tools of some sets.
func choose(a *app.App, names []string) (chosen tool.Catalogue, err error) {
	sets := setsOf(a)
	if len(names) == 0 {
		return nil, errNoSet("", sets)
	}
	for _, name := range names {
		set := sets[strings.ToLower(strings.TrimSpace(name))]
		if set == nil {
			return nil, errNoSet(name, sets)
		}
		chosen = append(chosen, set...)
	}
	return chosen, nil
}

func errNoSet(name string, sets map[string]tool.Catalogue) error {
	return fault.NotFound("there is no toolset %.40q; the toolsets are %s", name, strings.Join(slices.Sorted(maps.Keys(sets)), ", "))
}

// errNoTool says where a tool is to be had, if it is anywhere.
func (d *door) errNoTool(name string) error {
	if t, err := d.app.Catalogue().Find(name); err == nil {
		return fault.NotFound("%s is not offered here; connect to /mcp/%s, or run `assay mcp --toolsets %[2]s`", name, t.Toolset)
	}
	return fault.NotFound("there is no tool %.80q", name)
}
