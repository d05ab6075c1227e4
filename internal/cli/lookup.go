package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"assay.example/assay/internal/intel/indicator"
	"assay.example/assay/internal/plain"
	"assay.example/assay/internal/toolset"
	"assay.example/assay/internal/vuln/export"
	"assay.example/assay/observable"
)

func (s *invocation) lookupCommand() *cobra.Command {
	var outside, details bool
	var caseID string
	command := &cobra.Command{
		Use:     "lookup [VALUE|FILE]...",
		Short:   "Get a verdict on addresses, domains, URLs and hashes",
		Long:    "Look values up in the mirrored and imported sources. They may be defanged, and may\nbe lines of a log. With no value, or -, they are read from standard input.",
		Example: "  assay lookup 198.51.100.7 'hxxps://bad[.]example/login'\n  assay lookup --case fw-0131 < firewall.log\n  assay lookup bad.example --enrich",
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) == 0 {
				args = []string{"-"}
			}
			lines, err := s.typedLines(args)
			if err != nil {
				return err
			}
			result, err := s.app.Env.Lookup(command.Context(), lines, outside)
			if err != nil {
				return err
			}
			if result.Blind && result.Counts[indicator.Unknown] > 0 {
				s.exitCode = exitCannotAssess
			}
			// The verdicts are shown even if the case cannot be opened.
			if err := s.print(result, func(p *plain.Page) { writeLookup(p, result, details) }); err != nil || caseID == "" {
				return err
			}
			return s.openCaseFromHits(command.Context(), caseID, result.Hits(), outside)
		},
	}
	command.Flags().BoolVar(&outside, "enrich", false, "also ask the providers that are configured")
	command.Flags().BoolVar(&details, "details", false, "show the reasons and claims of every value, however many there are")
	command.Flags().StringVar(&caseID, "case", "", "open a case with this `id` from the malicious and the suspicious values")
	return command
}

func writeLookup(p *plain.Page, r *toolset.LookupResult, details bool) {
	const shownInFull = 3
	if r.Sample {
		p.Paragraph(export.SampleNotice)
	}
	var counts []string
	for _, verdict := range indicator.Verdicts {
		if n := r.Counts[verdict]; n > 0 {
			counts = append(counts, plain.Number(n)+" "+string(verdict))
		}
	}
	if !r.Complete {
		p.Paragraph("Incomplete: %s; see the end for what was not checked.", strings.Join(counts, ", "))
	} else if len(r.Results) > 1 {
		p.Paragraph("%s: %s.", plain.Count(len(r.Results), "value"), strings.Join(counts, ", "))
	}
	worstFirst := slices.SortedStableFunc(slices.Values(r.Results), func(a, b *toolset.LookedUp) int {
		return slices.Index(indicator.Verdicts, a.Verdict) - slices.Index(indicator.Verdicts, b.Verdict)
	})
	if details || len(worstFirst) <= shownInFull {
		for _, l := range worstFirst {
			writeLookedUp(p, l)
		}
	} else {
		writeVerdicts(p, worstFirst)
	}
	p.Heading("Sources: %s", export.Sources(r.Coverage))
	for _, gap := range r.Problems() {
		p.Hang("  ! ", gap)
	}
	if r.Unread != nil {
		p.Hang("  ! ", fmt.Sprintf("%s held no indicator: %s", plain.Count(len(r.Unread), "line"), plain.Some(r.Unread, 5)))
	}
}

func writeVerdicts(p *plain.Page, results []*toolset.LookedUp) {
	rows := [][]string{{"VERDICT", "VALUE", "AGE", "EVIDENCE"}}
	var unanswered []string
	for _, l := range results {
		row, notes := []string{string(l.Verdict), observable.Defang(l.Type, l.Value), "", ""}, slices.Clone(l.Labels)
		if accusing := l.Accusations(); accusing != nil {
			c := accusing[0]
			if others := indicator.CountSources(accusing) - 1; others > 0 {
				c.Source += fmt.Sprint(" +", others)
			}
			row[2] = fmt.Sprintf("%.0f d", max(time.Since(c.Latest()).Hours()/24, 0))
			notes = slices.Concat(notes, []string{c.Source}, c.Qualifiers(), c.Threats[:min(len(c.Threats), 1)])
		}
		if l.LeadsTo != "" {
			notes = append(notes, "leads to "+observable.DefangText(plain.Shorten(l.LeadsTo, 80)))
		}
		if at := slices.IndexFunc(l.Claims, func(c indicator.Claim) bool { return c.Stance == indicator.Vouches }); at >= 0 {
			notes = append(notes, "benign per "+l.Claims[at].Source)
		}
		for _, w := range l.Warnings[:min(len(l.Warnings), 1)] {
			notes = append(notes, w.Name())
		}
		if n := len(l.Reports) + l.MoreReports; n > 0 {
			notes = append(notes, "in "+plain.Count(n, "report"))
		}
		for _, o := range l.Unanswered() {
			notes, unanswered = append(notes, "not checked by "+o.Provider), append(unanswered, o.Provider+": "+o.Summary)
		}
		row[3] = strings.Join(notes, ", ")
		rows = append(rows, row)
	}
	p.Gap()
	p.Table(rows, 0, 1, 2, 3)
	slices.Sort(unanswered)
	for _, why := range slices.Compact(unanswered) {
		p.Hang("  ! ", why)
	}
}

func writeLookedUp(p *plain.Page, l *toolset.LookedUp) {
	p.Heading("%s: %s", observable.Defang(l.Type, l.Value), strings.Join(append([]string{strings.ToUpper(string(l.Verdict))}, l.Labels...), ", "))
	for _, reason := range l.Reasons {
		p.Hang("  ", reason)
	}
	for _, dissent := range l.Dissent {
		p.Field("Dissent", dissent)
	}
	for _, c := range l.Claims {
		p.Field("Claim", c.Source+": "+strings.Join(c.Particulars(), "; "))
	}
	if l.MoreClaims > 0 {
		p.Field("Claim", "and "+plain.Number(l.MoreClaims)+" more")
	}
	if l.OtherURLs > 0 {
		p.Field("Host", plain.Count(l.OtherURLs, "other listed URL"))
	}
	var titles []string
	for _, w := range l.Warnings {
		titles = append(titles, cmp.Or(w.Title, w.List))
	}
	p.Field("Warning", strings.Join(titles, "; "))
	for _, m := range l.Reports {
		p.Field("Mentioned", fmt.Sprintf("%s %s (%s, %s, %s), as %s", m.Report.ID, m.Report.Title, m.Report.Source, m.Report.Date().Format(time.DateOnly), m.Report.TLP.Label(), m.Role))
	}
	for _, o := range l.Opinions {
		p.Field("Provider", o.Provider+": "+toolset.DescribeOpinion(o))
	}
}
