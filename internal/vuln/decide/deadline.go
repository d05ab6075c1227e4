package decide

import (
	"fmt"

	"assay.example/assay/internal/vuln/report"
)

type allowance struct {
	days   int // 0 is the next upgrade
	triage bool
}

// The timelines of BOD 26-04, by KEV and exposure. The columns are not
// automatable with partial, then total impact; and automatable with the same.
var directive = map[[2]bool][4]allowance{
	{true, true}:   {{14, false}, {3, true}, {3, false}, {3, true}},
	{true, false}:  {{14, false}, {14, false}, {14, false}, {3, true}},
	{false, true}:  {{60, false}, {14, false}, {14, false}, {3, false}},
	{false, false}: {{0, false}, {0, false}, {60, false}, {60, false}},
}

// Deadline returns the time that BOD 26-04 allows for a fix.
func Deadline(s *Signals, c Context) *report.Deadline {
	p, exposed := points(s, c), point(c.Exposed, "you", "yes")
	column := 0
	if p.Automatable.Value == "yes" {
		column += 2
	}
	if p.TechnicalImpact.Value == "total" {
		column++
	}
	a := directive[[2]bool{s.KEV != nil, exposed.Value == "yes"}][column]
	d := &report.Deadline{Days: a.days, ForensicTriage: a.triage, Exposed: exposed, Text: fmt.Sprintf("%d days", a.days)}
	if a.days == 0 {
		d.Text = "at the next major upgrade"
	} else if a.triage {
		d.Text += ", with a forensic check for compromise"
	}
	for _, input := range []struct {
		name string
		report.Point
	}{{"exposure", exposed}, {"automatable", p.Automatable}, {"technical impact", p.TechnicalImpact}} {
		if input.Assumed {
			d.Assumed = append(d.Assumed, input.name)
		}
	}
	return d
}
