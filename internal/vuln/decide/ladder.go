// Package decide holds the policies: pure functions from the evidence on a
// flaw to a decision.
package decide

import (
	"fmt"
	"slices"

	"assay.example/assay/internal/vuln"
	"assay.example/assay/internal/vuln/epss"
	"assay.example/assay/internal/vuln/exploit"
	"assay.example/assay/internal/vuln/kev"
)

// Signals is the evidence on one flaw. What is not known is nil.
type Signals struct {
	Malicious bool
	KEV       *kev.Entry
	EPSS      *epss.Score
	Exploits  []exploit.Reference
	Rating    vuln.Rating
	Points    *vuln.DecisionPoints
}

// Outcome is a decision, the rule that gave it, and why in words.
type Outcome struct {
	Decision vuln.Decision
	Rule     string
	Reason   string
}

const (
	highProbability     = 0.5
	highPercentile      = 0.95
	elevatedProbability = 0.10
)

func (s *Signals) highEPSS() bool {
	return s.EPSS != nil && (s.EPSS.Probability >= highProbability || s.EPSS.Percentile >= highPercentile)
}

func (s *Signals) publicExploit() bool { return exploit.IsPublic(s.Exploits) }

type rung struct {
	Outcome
	holds func(*Signals) bool
}

var malware = Outcome{vuln.Act, "malicious-package", "the advisory says that the package is malware"}

var ladder = []rung{
	{malware, func(s *Signals) bool { return s.Malicious }},
	{
		Outcome{vuln.Act, "ransomware", "it is in CISA KEV, with known use by ransomware"},
		func(s *Signals) bool { return s.KEV != nil && s.KEV.Ransomware },
	},
	{
		Outcome{vuln.Act, "kev-active-exploitation", "it is in CISA KEV, so it has been exploited in the wild"},
		func(s *Signals) bool { return s.KEV != nil },
	},
	{
		Outcome{vuln.Act, "public-exploit+high-epss", "it has a public exploit and a high EPSS"},
		func(s *Signals) bool { return s.publicExploit() && s.highEPSS() },
	},
	{Outcome{vuln.Attend, "public-exploit", "it has a public exploit"}, (*Signals).publicExploit},
	{Outcome{vuln.Attend, "high-epss", "it has a high EPSS"}, (*Signals).highEPSS},
	{
		Outcome{vuln.TrackStar, "elevated-epss", "it has an EPSS of at least 10%"},
		func(s *Signals) bool { return s.EPSS != nil && s.EPSS.Probability >= elevatedProbability },
	},
	{
		Outcome{vuln.TrackStar, "high-severity-no-exploitation", "it is severe, but no exploitation is known"},
		func(s *Signals) bool { return s.Rating.Severity.Rank() >= vuln.High.Rank() },
	},
	{
		Outcome{vuln.TrackStar, "unscored", "no source gives it a severity"},
		func(s *Signals) bool { return s.Rating.Severity == vuln.Unscored },
	},
	{Outcome{vuln.Track, "baseline", "it is not severe, and no exploitation is known"}, func(*Signals) bool { return true }},
}

// Ladder returns the outcome of the first rung that holds.
func Ladder(s *Signals) Outcome {
	return ladder[slices.IndexFunc(ladder, func(r rung) bool { return r.holds(s) })].Outcome
}

// Rung is a rule's place on the ladder, from 0 at the top. Any other rule comes last.
func Rung(rule string) int {
	for i := range ladder {
		if ladder[i].Rule == rule {
			return i
		}
	}
	return len(ladder)
}

// Percent writes an EPSS figure without rounding it to nothing or to certainty.
func Percent(fraction float64) string {
	switch {
	case fraction < 0.001:
		return "<0.1%"
	case fraction > 0.999:
		return ">99.9%"
	}
	return fmt.Sprintf("%.1f%%", 100*fraction)
}
