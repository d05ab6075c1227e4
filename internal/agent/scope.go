package agent

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"assay.example/assay/internal/inventory"
	"assay.example/assay/internal/lazy"
)

var (
	ourWords       = []string{"we", "our", "ours", "my", "inventory"}
	assetWords     = []string{"assets", "asset", "systems", "servers", "hosts", "machines", "inventory"}
	ownershipWords = []string{"own", "owns", "owner", "owned", "responsible"}
	riskWords      = []string{"reach", "reaches", "path", "paths", "patch", "fix", "affected", "exposed", "vulnerable", "risk"}

	exposurePhrase = lazy.Regexp(`(?i)\b(not |non-)?(?:(internal)|(?:internet|public|externally)[- ](?:facing|exposed)|external|(?:exposed to|reachable from|facing|faces?|on) the internet)\b`)
	// "Critical" is said of flaws too, so it counts only beside a word for assets.
	criticalityPhrase = lazy.Regexp(`(?i)\b(?:(?:most |business[- ]|mission[- ])?(critical) +(assets|systems|servers|hosts)|(assets|systems|servers|hosts) +are (critical)|(low|medium|high)[- ]criticality)\b`)
)

// readScope notes which of the user's assets the question is about, and returns the text without those words.
func (q *question) readScope(ctx context.Context, list func(context.Context) ([]inventory.Asset, error), text string) (rest string) {
	if !q.has(slices.Concat(ourWords, assetWords, ownershipWords, riskWords, flawWords, []string{"run", "runs", "kev", "cves", "facing", "criticality"})...) {
		return text
	}
	var assets []inventory.Asset
	assets, q.assetsErr = list(ctx)
	q.asset, text = q.assetIn(assets, text)
	isOurs := q.has(ourWords...) || q.has("assets") || q.has(assetWords...) && (q.has("facing") || strings.Contains(text, "the internet")) && q.has("which", "list", "many")
	if q.scope.Asset = q.asset; q.asset != "" || !isOurs {
		return text
	}
	if m := exposurePhrase().FindStringSubmatch(text); m != nil {
		q.scope.Exposure, text = inventory.Internet, strings.Replace(text, m[0], "", 1)
		if (m[1] == "") != (m[2] == "") {
			q.scope.Exposure = inventory.Internal
		}
	}
	if m := criticalityPhrase().FindStringSubmatch(text); m != nil {
		q.scope.Criticality, text = strings.ToLower(m[1]+m[4]+m[5]), strings.Replace(text, m[0], m[2]+m[3], 1)
	}
	for _, a := range assets {
		if before, after, found := cutWords(text, a.Owner, !isQuestionWord(a.Owner)); found && q.has(ownershipWords...) && q.scope.Owner == "" {
			q.scope.Owner, text = a.Owner, before+" "+after
		}
		if a.Sector != "" && !slices.ContainsFunc(q.ourSectors, func(s string) bool { return strings.EqualFold(s, a.Sector) }) {
			q.ourSectors = append(q.ourSectors, a.Sector)
		}
	}
	return text
}

// cutWords cuts a text around a name that stands in it as whole words.
func cutWords(text, name string, anyCase bool) (before, after string, found bool) {
	words, wanted := strings.Fields(strings.NewReplacer("?", " ", ",", " ").Replace(strings.TrimSuffix(text, "."))), len(strings.Fields(name))
	for start := 0; wanted > 0 && start+wanted <= len(words); start++ {
		if said := strings.Join(words[start:start+wanted], " "); said == name || anyCase && strings.EqualFold(said, name) {
			return strings.Join(words[:start], " "), strings.Join(words[start+wanted:], " "), true
		}
	}
	return text, "", false
}

// assetIn returns the asset that a text names, and the text without it. An asset is often named by an everyday
// word, so the name counts only as it is spelt and in a question about risk, or where an asset would stand.
func (q *question) assetIn(assets []inventory.Asset, text string) (asset, rest string) {
	rest = text
	for _, a := range assets {
		before, after, found := cutWords(text, a.Name, true)
		_, _, exact := cutWords(text, a.Name, false)
		previous, next := strings.ToLower(before[strings.LastIndexByte(before, ' ')+1:]), cmp.Or(after, " ")[0]
		placed := slices.Contains([]string{"is", "on", "does", "owns"}, previous) && (next < '0' || next > '9')
		if found && (placed || exact && q.has(append(slices.Clip(riskWords), ownershipWords...)...)) && len(a.Name) > len(asset) && !isQuestionWord(a.Name) {
			asset, rest = a.Name, before+" "+after
		}
	}
	return asset, rest
}
