package vuln

import (
	"cmp"
	"slices"
	"strings"

	cvss20 "github.com/pandatix/go-cvss/20"
	cvss30 "github.com/pandatix/go-cvss/30"
	cvss31 "github.com/pandatix/go-cvss/31"
	cvss40 "github.com/pandatix/go-cvss/40"
)

// Severity is a qualitative rating. Unscored is not the lowest rating: it
// means that no source gave one.
type Severity string

// The severities.
const (
	Unscored   Severity = "unscored"
	Negligible Severity = "none"
	Low        Severity = "low"
	Medium     Severity = "medium"
	High       Severity = "high"
	Critical   Severity = "critical"
)

// Rank orders severities, the gravest highest.
func (s Severity) Rank() int {
	return slices.Index([]Severity{Unscored, Negligible, Low, Medium, High, Critical}, s)
}

// Rating is one source's view of how severe a flaw is. It has a CVSS score
// only when Version is set.
type Rating struct {
	Severity Severity `json:"severity"`
	Score    float64  `json:"score,omitzero"`
	Version  string   `json:"version,omitempty"`
	Vector   string   `json:"vector,omitempty"`
	Source   string   `json:"source"`
}

// ScoreRating rates a CVSS base score on its own version's scale.
func ScoreRating(score float64, version, vector, source string) Rating {
	r := Rating{Score: score, Version: version, Vector: vector, Source: source}
	switch {
	case score >= 9 && version != "2.0":
		r.Severity = Critical
	case score >= 7:
		r.Severity = High
	case score >= 4:
		r.Severity = Medium
	case score > 0 || version == "2.0":
		r.Severity = Low
	default:
		r.Severity = Negligible
	}
	return r
}

// VectorRating computes the score of a CVSS 2, 3 or 4 vector.
func VectorRating(vector, source string) (Rating, bool) {
	if v, err := cvss31.ParseVector(vector); err == nil {
		return ScoreRating(v.BaseScore(), "3.1", vector, source), true
	}
	if v, err := cvss40.ParseVector(vector); err == nil {
		return ScoreRating(v.Score(), "4.0", vector, source), true
	}
	if v, err := cvss30.ParseVector(vector); err == nil {
		return ScoreRating(v.BaseScore(), "3.0", vector, source), true
	}
	if v, err := cvss20.ParseVector(vector); err == nil {
		return ScoreRating(v.BaseScore(), "2.0", vector, source), true
	}
	return Rating{}, false
}

var severityWords = map[string]Severity{
	"critical": Critical, "high": High, "important": High, "medium": Medium, "moderate": Medium,
	"low": Low, "negligible": Low, "unimportant": Low,
}

// WordRating reads the severity words of GitHub, the distros and scanners.
func WordRating(word, source string) (Rating, bool) {
	severity, ok := severityWords[strings.ToLower(word)]
	return Rating{Severity: severity, Source: source}, ok
}

// BestRating picks the rating to decide on: CVSS 3 or 4 before CVSS 2 before a
// bare word, and among equals the gravest, since sources often disagree.
func BestRating(ratings []Rating) Rating {
	if len(ratings) == 0 {
		return Rating{Severity: Unscored}
	}
	return slices.MaxFunc(ratings, func(a, b Rating) int {
		return cmp.Or(cmp.Compare(a.tier(), b.tier()), cmp.Compare(a.Severity.Rank(), b.Severity.Rank()),
			cmp.Compare(a.Score, b.Score))
	})
}

func (r Rating) tier() int {
	switch r.Version {
	case "":
		return 0
	case "2.0":
		return 1
	}
	return 2
}
