package analysis

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"assay.example/assay/internal/intel/graph"
	"assay.example/assay/internal/intel/threat"
	"assay.example/assay/internal/intel/tlp"
	"assay.example/assay/internal/inventory"
	"assay.example/assay/internal/plain"
	"assay.example/assay/internal/vuln"
	"assay.example/assay/internal/vuln/report"
)

// Criticality ranks a flaw for this user. It orders work, and changes no decision.
type Criticality struct {
	ID string `json:"id"`
	// Score is the sum of the parts' points, out of 100.
	Score     float64      `json:"score"`
	Parts     []Part       `json:"parts"`
	Actors    []threat.Ref `json:"actors,omitempty"`
	Exposures []Exposure   `json:"exposures,omitempty"`
	// TLP marks the links to the actors.
	TLP tlp.Level `json:"tlp,omitempty"`
}

// Part is one of the four things that make a flaw critical.
type Part struct {
	Name   string  `json:"name"`
	Points float64 `json:"points"`
	Of     float64 `json:"of"`
	Reason string  `json:"reason"`
	// Assumed is set if the evidence is missing, and half the points stand in.
	Assumed bool `json:"assumed,omitzero"`
}

func (p Part) String() string {
	return fmt.Sprintf("%v of %v for %s%s: %s", p.Points, p.Of, p.Name, map[bool]string{true: ", assumed"}[p.Assumed], p.Reason)
}

// Exposure is a finding on an asset.
type Exposure struct {
	Asset inventory.Asset `json:"asset"`
	inventory.Finding
}

const assumed = -1

func (c *Criticality) add(name string, of, share float64, reason string) {
	p := Part{Name: name, Of: of, Reason: reason, Assumed: share == assumed}
	if p.Assumed {
		share = 0.5
	}
	p.Points = math.Round(10*of*share) / 10
	c.Parts, c.Score = append(c.Parts, p), math.Round(10*(c.Score+p.Points))/10
}

// Rater rates flaws against one graph and one inventory.
type Rater struct {
	*threat.Graph
	NoAssets bool

	// ranks holds, in order, those of the flaws that some threat is linked to.
	ranks []float64
}

// Rate takes a flaw's evidence, and where the user has it.
func (r *Rater) Rate(f *report.Finding, exposures []Exposure) Criticality {
	c := Criticality{ID: f.ID, Exposures: exposures}
	share, reason := severity(f)
	c.add("severity", 25, share, reason)
	share, reason = exploitation(f)
	c.add("exploitation", 35, share, reason)
	share, reason = r.centrality(&c)
	c.add("centrality", 15, share, reason)
	share, reason = r.exposure(exposures)
	c.add("exposure", 25, share, reason)
	return c
}

func severity(f *report.Finding) (float64, string) {
	switch {
	case f.Malicious:
		return 1, "The package is malware."
	case f.Rating != nil && f.Rating.Version != "":
		return f.Rating.Score / 10, fmt.Sprintf("CVSS %.1f, per %s.", f.Rating.Score, f.Rating.Source)
	case f.Severity == vuln.Unscored:
		return assumed, "No source gives a severity."
	}
	return map[vuln.Severity]float64{vuln.Critical: 0.95, vuln.High: 0.8, vuln.Medium: 0.55, vuln.Low: 0.2}[f.Severity], "It is rated " + string(f.Severity) + "."
}

func exploitation(f *report.Finding) (share float64, reason string) {
	switch {
	case f.Malicious:
		return 1, "Having it is being attacked."
	case f.KEV != nil && f.KEV.Ransomware:
		return 1, "It is in CISA KEV, and used by ransomware."
	case f.KEV != nil:
		return 0.9, "It is in CISA KEV."
	case f.Decision == vuln.Unknown:
		return assumed, "A feed on exploitation is missing or stale."
	}
	reason = "No exploit is known"
	if f.PublicExploit {
		share, reason = 0.4, "An exploit is public"
	}
	if f.EPSS != nil {
		share, reason = share+0.4*f.EPSS.Probability, fmt.Sprintf("%s, and EPSS is %.1f%%", reason, 100*f.EPSS.Probability)
	}
	return share, reason + "."
}

func (r *Rater) isLinked(n threat.Node) bool {
	for range r.In(n, graph.Exploits, r.Of(graph.Actor, graph.Technique)) {
		return true
	}
	return false
}

func (r *Rater) centrality(c *Criticality) (float64, string) {
	n, found := r.Find(c.ID)
	if !found || !r.isLinked(n) {
		return 0, "No source links it to an actor, malware or a technique."
	}
	if r.ranks == nil {
		for flaw := range r.Of(graph.Vulnerability).Nodes {
			if r.isLinked(flaw) {
				r.ranks = append(r.ranks, r.Rank(flaw))
			}
		}
		slices.Sort(r.ranks)
	}
	below, _ := slices.BinarySearch(r.ranks, r.Rank(n))
	doers := r.Doers(n, graph.Exploits)
	c.TLP = r.Marking(c.TLP, doers)
	for _, actor := range slices.Sorted(maps.Keys(doers)) {
		c.Actors = append(c.Actors, r.Ref(actor))
	}
	share := float64(below+1) / float64(len(r.ranks))
	reason := fmt.Sprintf("Its PageRank is at the percentile %.0f of the %s that threats are linked to.", 100*share, plain.Count(len(r.ranks), "flaw"))
	if c.Actors != nil {
		reason += " It is exploited by " + plain.Some(threat.Labels(c.Actors), 5) + "."
	}
	return share, reason
}

func (r *Rater) exposure(exposures []Exposure) (float64, string) {
	if r.NoAssets {
		return assumed, "The inventory is empty."
	}
	if len(exposures) == 0 {
		return 0, "It was found on no asset."
	}
	weight := func(e Exposure) float64 {
		if e.Match == report.Unconfirmed {
			return 0.7 * e.Asset.Weight()
		}
		return e.Asset.Weight()
	}
	worst, assets := slices.MaxFunc(exposures, func(a, b Exposure) int { return cmp.Compare(weight(a), weight(b)) }), map[string]bool{}
	for _, e := range exposures {
		assets[e.Asset.Name] = true
	}
	facts := append(inventory.Context{Criticality: worst.Asset.Criticality, Exposure: worst.Asset.Exposure}.Facts(), worst.Match+" match")
	return weight(worst), fmt.Sprintf("It is on %s; above all %s (%s).", plain.Count(len(assets), "asset"), worst.Asset.Name, strings.Join(facts, ", "))
}
