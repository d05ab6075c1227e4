package agent

import (
	"slices"
	"strings"

	"assay.example/assay/internal/fault"
	"assay.example/assay/internal/tool"
)

// selection names tools and toolsets. Nil is no choice at all, which allows every tool; empty allows none.
type selection []string

func (s selection) names(t tool.Spec) bool {
	return slices.Contains(s, t.Name) || slices.Contains(s, t.Toolset)
}

func (s selection) allows(t tool.Spec) bool { return s == nil || s.names(t) }

func (a *Agent) allows(chosen selection, l lookup) bool {
	t, err := a.Tools.Find(l.tool)
	return err != nil || chosen.allows(t.Spec) // a missing tool is reported when it is called
}

// extras are the tools that a template can do without, unless its plan starts with one.
var extras = []string{"list_reports", "vector_search", "enrich_all", "get_neighbourhood", "calculate_vulnerability_criticality"}

// lacking returns a tool that a plan needs and the user did not choose, if there is one.
func (a *Agent) lacking(chosen selection, plan []lookup) string {
	for i, l := range plan {
		if !a.allows(chosen, l) && (i == 0 || !slices.Contains(extras, l.tool)) {
			return l.tool
		}
	}
	return ""
}

// checkChoices refuses a misspelt name, which would otherwise just leave a tool out.
func (a *Agent) checkChoices(r Request) error {
	for _, name := range slices.Concat(r.Tools, r.Grant) {
		isToolset := slices.ContainsFunc(a.Tools, func(t *tool.Tool) bool { return t.Toolset == name })
		// Outside servers' tools are not known until a run asks for them.
		protocol, _, _ := strings.Cut(name, "_")
		if _, err := a.Tools.Find(name); err != nil && !isToolset && protocol != "mcp" && protocol != "a2a" {
			return err
		}
	}
	if r.Template != "" && !r.Use(a.Models) {
		return fault.Invalid("a template shapes a model's prose, and no model is in use")
	}
	return nil
}

// usualTools are offered when neither the user nor the orchestrator has chosen. All of them at once would cost 15,000 tokens a call.
var usualTools = selection{"keyword_search", "graph_query", "cve_semantic_search", "web_search"}

// mayCall reports whether a model may be offered a tool.
func (w *work) mayCall(t *tool.Tool) bool {
	if !selection(w.Request.Tools).allows(t.Spec) || t.Writes && !selection(w.Grant).names(t.Spec) {
		return false
	}
	switch t.Toolset {
	case "web":
		return w.Env.CanSearchWeb()
	case "enrichment":
		return w.Env.CanEnrich()
	case "cases":
		// Only the case that the user named is the model's to read.
		return false
	}
	return true
}

// talksToStrangers reports whether a model can have a tool send words of its own choosing off the machine.
// The other tools that reach outside send only advisories' ids, to their publishers.
func talksToStrangers(t *tool.Tool) bool { return t.Toolset == "web" || t.Toolset == "enrichment" }

func those(tools tool.Catalogue, keep func(*tool.Tool) bool) tool.Catalogue {
	return slices.DeleteFunc(slices.Clone(tools), func(t *tool.Tool) bool { return !keep(t) })
}

func namesOf(tools tool.Catalogue) []string {
	names := make([]string, len(tools))
	for i, t := range tools {
		names[i] = t.Name
	}
	return names
}
