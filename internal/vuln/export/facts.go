package export

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"assay.example/assay/internal/feed"
	"assay.example/assay/internal/plain"
	"assay.example/assay/internal/vuln/decide"
	"assay.example/assay/internal/vuln/report"
)

// Fact is a labelled statement about a finding.
type Fact struct{ Label, Value string }

// Facts lists the evidence on a finding. Links to exploits are left to the format.
func Facts(f *report.Finding, coverage []feed.Coverage) []Fact {
	facts := []Fact{{"Decision", Decision(f) + " by the rule " + f.Rule + ": " + f.Reason}}
	if c := f.Component; c != nil {
		facts = append(facts, Fact{"Installed", c.Label() + when(c.Dev, " (development only)")},
			Fact{"Fixed in", fixedIn(f)}, Fact{"Found in", places(c.Locations, 4) + when(c.LocationTotal > 0, ", of "+plain.Number(c.LocationTotal)+" in all")},
			Fact{"Path", path(c)})
	}
	facts = append(facts, Fact{"Severity", severity(f)}, Fact{"KEV", exploitation(f, coverage)}, Fact{"EPSS", epssScore(f, coverage)},
		Fact{"Exploits", exploits(f, coverage)}, Fact{"Fixes", knownFixes(f)})
	if d := f.Deadline; d != nil {
		facts = append(facts, Fact{"BOD 26-04", d.Text + when(d.Assumed != nil, " (assumed: "+strings.Join(d.Assumed, ", ")+")")})
	}
	facts = append(append(facts, attack(f.Attack)...), Fact{"Also named", plain.Some(f.Aliases, 4)}, Fact{"Baseline", f.Baseline})
	for _, note := range f.Notes {
		facts = append(facts, Fact{"Note", note})
	}
	return slices.DeleteFunc(append(facts, Fact{"Action", f.Action}), func(f Fact) bool { return f.Value == "" })
}

func fixedIn(f *report.Finding) string {
	if f.LastAffected != "" {
		return "not recorded; the last version listed as affected is " + f.LastAffected
	}
	return cmp.Or(f.Fixed, "no fixed version is known")
}

func severity(f *report.Finding) string {
	switch r := f.Rating; {
	case r == nil:
		return "unscored"
	case r.Version == "":
		return fmt.Sprintf("%s (%s)", r.Severity, r.Source)
	default:
		return fmt.Sprintf("%s, %.1f (CVSS %s, %s)", r.Severity, r.Score, r.Version, r.Source)
	}
}

// absent words a negative, which holds only if one of the feeds is current.
func absent(text string, coverage []feed.Coverage, feeds ...string) string {
	if slices.ContainsFunc(coverage, func(c feed.Coverage) bool { return c.Current() && slices.Contains(feeds, c.Feed) }) {
		return text
	}
	return "unknown: the feed is missing or stale"
}

func exploitation(f *report.Finding, coverage []feed.Coverage) string {
	if f.KEV == nil {
		return absent("not listed", coverage, "kev")
	}
	return "listed on " + f.KEV.Added + ", due " + f.KEV.Due + when(f.KEV.Ransomware, "; used by ransomware")
}

func epssScore(f *report.Finding, coverage []feed.Coverage) string {
	if f.EPSS == nil {
		return absent("no score", coverage, "epss")
	}
	return fmt.Sprintf("%s chance of exploitation in 30 days; percentile %.1f", decide.Percent(f.EPSS.Probability), min(100*f.EPSS.Percentile, 99.9))
}

func exploits(f *report.Finding, coverage []feed.Coverage) string {
	switch {
	case f.PublicExploit:
		return "public; " + plain.Count(f.ExploitTotal, "reference")
	case f.ExploitTotal > 0:
		return "none proven; " + plain.Count(f.ExploitTotal, "reference") + " that may only detect or name it"
	}
	return absent("none known", coverage, "exploitdb", "metasploit")
}

func knownFixes(f *report.Finding) string {
	var all []string
	for _, a := range f.Affects {
		if len(a.Fixed) > 0 && len(all) < 3 {
			all = append(all, a.Name+when(a.Ecosystem != "", " ("+a.Ecosystem+")")+" "+plain.Some(a.Fixed, 6))
		}
	}
	return strings.Join(all, "; ")
}

func attack(a *report.Attack) []Fact {
	if a == nil {
		return nil
	}
	var curated, inferred, mitigations []string
	for _, t := range a.Techniques {
		if t.Inferred {
			inferred = append(inferred, t.ID+" "+t.Name)
		} else {
			curated = append(curated, t.ID+" "+t.Name)
		}
	}
	for _, m := range a.Mitigations {
		mitigations = append(mitigations, m.ID+" "+m.Name)
	}
	techniques := strings.Join(curated, ", ") + when(curated != nil && inferred != nil, "; ") +
		when(inferred != nil, "inferred from the weakness: "+strings.Join(inferred, ", ")) +
		when(a.Total > len(a.Techniques), fmt.Sprintf("; %d more", a.Total-len(a.Techniques)))
	return []Fact{{"ATT&CK", techniques}, {"Mitigations", strings.Join(mitigations, ", ")}}
}
