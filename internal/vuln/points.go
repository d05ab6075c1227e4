package vuln

import "strings"

// DecisionPoints are the SSVC values that CISA publishes for a CVE. They
// describe the day in AsOf and can lag KEV. A value not published is empty.
type DecisionPoints struct {
	Exploitation    string `json:"exploitation,omitempty"`     // none, poc, active
	Automatable     string `json:"automatable,omitempty"`      // no, yes
	TechnicalImpact string `json:"technical_impact,omitempty"` // partial, total
	AsOf            string `json:"as_of,omitempty"`
}

// ReadDecisionPoints reads SSVC's list of one-key objects, which NVD and the
// CVE List spell differently.
func ReadDecisionPoints(options []map[string]string, timestamp string) *DecisionPoints {
	points := &DecisionPoints{}
	points.AsOf, _, _ = strings.Cut(timestamp, "T")
	squash := func(s string) string { return strings.ToLower(strings.ReplaceAll(s, " ", "")) }
	for _, option := range options {
		for key, value := range option {
			switch value := strings.TrimPrefix(squash(value), "public"); squash(key) + "=" + value {
			case "exploitation=none", "exploitation=poc", "exploitation=active":
				points.Exploitation = value
			case "automatable=no", "automatable=yes":
				points.Automatable = value
			case "technicalimpact=partial", "technicalimpact=total":
				points.TechnicalImpact = value
			}
		}
	}
	return points
}
