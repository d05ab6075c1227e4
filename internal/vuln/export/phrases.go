package export

import (
	"fmt"
	"slices"
	"strings"

	"assay.example/assay/internal/feed"
	"assay.example/assay/internal/plain"
	"assay.example/assay/internal/vuln"
	"assay.example/assay/internal/vuln/report"
)

// The wording that the formats for people share. None of it is escaped yet.

// SampleNotice labels whatever rests on the built-in sample.
const SampleNotice = "SAMPLE DATA: this rests on Assay's small built-in sample, not on the real feeds."

// Verdict is the decision, with a mark if the report is not complete.
func Verdict(r *report.Report) string {
	verdict := r.Decision.Title()
	if g := r.Gate; g != nil {
		verdict = map[string]string{report.Pass: "Passed", report.Fail: "Failed", report.CannotAssess: "Could not assess"}[g.Result]
	}
	if !r.Complete {
		verdict += " (incomplete)"
	}
	return verdict
}

// Headline is the verdict and its reason, in one sentence.
func Headline(r *report.Report) string {
	if r.Gate != nil {
		return Verdict(r) + ": " + r.Gate.Reason + "."
	}
	return Verdict(r) + ": " + r.Summary
}

// Tally says how many findings there are, and how much was checked.
func Tally(r *report.Report) string {
	var byDecision []string
	for _, d := range append(slices.Clone(vuln.Rungs), vuln.Unknown) {
		if n := r.Counts.ByDecision[string(d)]; n > 0 {
			byDecision = append(byDecision, plain.Number(n)+" "+d.Title())
		}
	}
	text := fmt.Sprintf("%s checked, %s not checked", plain.Number(r.Counts.Checked), plain.Number(r.Counts.Unchecked))
	if partly := len(r.Unchecked) - r.Counts.Unchecked; partly > 0 {
		text = fmt.Sprintf("%s checked (%s only in part), %s not checked", plain.Number(r.Counts.Checked), plain.Number(partly), plain.Number(r.Counts.Unchecked))
	}
	if r.Counts.OmittedDev > 0 {
		text += ", " + plain.Number(r.Counts.OmittedDev) + " for development left out"
	}
	if text += ". " + plain.Count(r.Counts.Findings, "finding"); byDecision != nil {
		text += ": " + strings.Join(byDecision, ", ")
	}
	if r.Counts.Suppressed > 0 {
		text += "; " + plain.Number(r.Counts.Suppressed) + " suppressed"
	}
	return text + "."
}

// Remarks says what typed names were taken to mean, and gives the report's notes.
func Remarks(r *report.Report) (lines []string) {
	for _, reading := range r.Readings {
		lines = append(lines, fmt.Sprintf("%q was read as %s.", reading.Words, strings.TrimRight(reading.As, ":*")))
	}
	return append(lines, r.Notes...)
}

// Decision writes a finding's decision, with its floor if it is unknown.
func Decision(f *report.Finding) string {
	if f.Decision == vuln.Unknown {
		return "Unknown, at least " + f.AtLeast.Title()
	}
	return f.Decision.Title()
}

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

func places(locations []report.Location, limit int) string {
	all := make([]string, len(locations))
	for i, l := range locations {
		all[i] = l.String()
	}
	return plain.Some(all, limit)
}

// path is how a component is pulled in, or "" if it is a direct dependency.
func path(c *report.Component) string {
	if len(c.Locations) == 0 || len(c.Locations[0].Paths) == 0 || len(c.Locations[0].Paths[0]) < 2 {
		return ""
	}
	steps := c.Locations[0].Paths[0]
	const longest = 4
	if len(steps) > longest {
		steps = []string{steps[0], "...", steps[len(steps)-2], steps[len(steps)-1]}
	}
	return strings.Join(steps, " > ")
}

// flags is the short form of what stands out about a finding.
func flags(f *report.Finding) string {
	all := []string{
		when(f.Malicious, "malware"), when(f.KEV != nil, "KEV"), when(f.PublicExploit && f.KEV == nil, "exploit"),
		when(f.Match == report.Unconfirmed, "unconfirmed"), when(f.Component != nil && f.Component.Dev, "dev"), when(f.Baseline != report.Known, f.Baseline),
	}
	return strings.Join(slices.DeleteFunc(all, func(flag string) bool { return flag == "" }), ",")
}

// Upgrade words a fix.
func Upgrade(fix report.Fix) string {
	total := len(fix.Clears) + len(fix.Remains)
	switch {
	case fix.Remove:
		return "remove it; it is malware"
	case fix.Beyond != "":
		return fmt.Sprintf("upgrade past %s, the last version listed as affected%s", fix.Beyond,
			when(fix.Upgrade != "", fmt.Sprintf("; %s clears %d of %d findings", fix.Upgrade, len(fix.Clears), total)))
	case fix.Upgrade == "":
		return "no fix is known for its " + plain.Count(total, "finding")
	case len(fix.Remains) > 0:
		return fmt.Sprintf("upgrade to %s, which clears %d of %d findings", fix.Upgrade, len(fix.Clears), total)
	}
	return "upgrade to " + fix.Upgrade + ", which clears " + plain.Count(total, "finding")
}

func suppression(s *report.Suppression) string {
	if s.Status == report.Accepted {
		return fmt.Sprintf("accepted by %s until %s: %s", s.Owner, s.Expires, s.Reason)
	}
	return s.Status + when(s.Justification != "", ", "+s.Justification) + when(s.Justification == "" && s.Reason != "", ", "+s.Reason) + " (" + s.Source + ")"
}

// Sources names the feeds that were read, with their dates, and those that were not.
func Sources(coverage []feed.Coverage) string {
	var read, unread []string
	for _, c := range coverage {
		if c.AsOf == "" || c.Status == feed.Failed {
			unread = append(unread, c.Feed+when(c.Status == feed.Failed, " (failed)"))
		} else {
			read = append(read, c.Feed+" "+c.AsOf+when(c.Status == feed.Stale, " (stale)"))
		}
	}
	return strings.TrimSpace(when(read != nil, strings.Join(read, ", ")+".") + when(unread != nil, " Not read: "+strings.Join(unread, ", ")+"."))
}

// UncheckedGroups lists what was not checked, by reason, naming up to limit for each.
func UncheckedGroups(unchecked []report.Unchecked, limit int) []Fact {
	var reasons []string
	names := map[string][]string{}
	for _, u := range unchecked {
		if names[u.Reason] == nil {
			reasons = append(reasons, u.Reason)
		}
		name := strings.TrimSpace(u.Name + " " + u.Version)
		if len(u.Locations) > 0 && u.Locations[0].Address != "" {
			name += " on " + places(u.Locations, 1)
		}
		names[u.Reason] = append(names[u.Reason], name)
	}
	groups := make([]Fact, len(reasons))
	for i, reason := range reasons {
		groups[i] = Fact{reason, plain.Some(names[reason], limit)}
	}
	return groups
}
