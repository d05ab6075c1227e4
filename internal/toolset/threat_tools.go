package toolset

import (
	"slices"

	"assay.example/assay/internal/tool"
)

// Graph is the toolset of the threat graph.
const Graph = "graph"

func threatTools(env *Env) tool.Catalogue {
	return slices.Concat(editTools(env), tool.Catalogue{
		onThreats(env, "search_threat_actors", "Find actors by sector, origin, motive, technique, software, CVE, recent activity or words. Gives the link that meets each filter.",
			(*Threats).searchActors),
		onMirror(env.Mirror, tool.Spec{
			Name: "search_vulnerabilities", Toolset: Graph,
			Description: "Find CVEs by severity, exploitation, the day they came under attack or were published, actor, sector, words, or being on our assets.",
		}, env.searchVulnerabilities),
		onMirror(env.Mirror, tool.Spec{
			Name: "search_indicators", Toolset: Graph,
			Description: "Find reported indicators by threat, tag, type, source, date or a part of the value; the newest first, each with its verdict.",
		}, env.searchIndicators),
		onThreats(env, "get_attack_paths", "Get the best paths from threats through CVEs to our assets, each link with its source. Start from an actor, a campaign, malware, "+
			"a CVE, an indicator or an asset; with none, lists who can reach any asset.", (*Threats).attackPaths),
		onMirror(env.Mirror, tool.Spec{
			Name: "get_affected_assets", Toolset: Graph, Outside: true,
			Description: "Say which of our assets have a CVE or an advisory, any CVE that an actor or malware exploits, or some software; and what could not be checked.",
		}, env.affectedAssets),
		onMirror(env.Mirror, tool.Spec{Name: "list_assets", Toolset: Graph, Description: "List our assets, the most urgent first, each with its context and its decision."}, env.ListAssets),
		onThreats(env, "get_neighbourhood", "Get what is linked to anything in the joined graph, which also has indicators, reports, sectors and our assets.", (*Threats).neighbourhood),
		onMirror(env.Mirror, tool.Spec{
			Name: "trace_campaign_infrastructure", Toolset: Graph,
			Description: "Get the indicators of a campaign, an actor or malware over time, each with how it is tied and its verdict today.",
		}, env.traceInfrastructure),
		onThreats(env, "detect_threat_communities", "Group actors by the software, techniques and CVEs that they share (Louvain), with what binds each group.", (*Threats).communities),
		onThreats(env, "identify_key_techniques", "Rank techniques by PageRank and betweenness, among all threats or those that attack a sector, with their mitigations.",
			(*Threats).keyTechniques),
		onThreats(env, "calculate_vulnerability_criticality", "Score CVEs from 0 to 100 by severity, exploitation, centrality and our exposure. With no ids, ranks all "+
			"that our assets have, and says what to patch first.", (*Threats).criticality),
		onThreats(env, "find_similar_campaigns", "Find the campaigns most like a campaign, or the actors most like an actor. Rare traits count most.", (*Threats).similar),
		onThreats(env, "predict_likely_targets", "Rank the sectors that an actor may attack next, with a back-test beside the most-popular baseline.", (*Threats).predictTargets),
		onThreats(env, "predict_technique_adoption", "Rank the techniques that an actor may take up next, with a back-test beside the most-popular baseline.", (*Threats).predictTechniques),
	})
}
