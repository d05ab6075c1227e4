package decide_test

import (
	"encoding/csv"
	"os"
	"slices"
	"testing"

	"assay.example/assay/internal/testkit"
	"assay.example/assay/internal/vuln"
	"assay.example/assay/internal/vuln/decide"
	"assay.example/assay/internal/vuln/epss"
	"assay.example/assay/internal/vuln/exploit"
	"assay.example/assay/internal/vuln/kev"
)

func references(kinds ...exploit.Kind) (all []exploit.Reference) {
	for _, kind := range kinds {
		all = append(all, exploit.Reference{Kind: kind})
	}
	return all
}

func TestLadder(t *testing.T) {
	score := func(probability, percentile float64) *epss.Score {
		return &epss.Score{Probability: probability, Percentile: percentile}
	}
	for i, c := range []struct {
		signals decide.Signals
		want    string
	}{
		{decide.Signals{Malicious: true, KEV: &kev.Entry{Ransomware: true}}, "malicious-package"},
		{decide.Signals{KEV: &kev.Entry{Ransomware: true}}, "ransomware"},
		{decide.Signals{KEV: &kev.Entry{}, Exploits: references(exploit.Code), EPSS: score(1, 1)}, "kev-active-exploitation"},
		{decide.Signals{Exploits: references(exploit.Code), EPSS: score(0.5, 0)}, "public-exploit+high-epss"},
		{decide.Signals{Exploits: references(exploit.Code), EPSS: score(0.499, 0.949)}, "public-exploit"},
		{decide.Signals{Exploits: references(exploit.Check, exploit.Lead)}, "public-exploit"},
		{decide.Signals{Exploits: references(exploit.Lead, exploit.Lead), EPSS: score(0, 0.95)}, "high-epss"},
		{decide.Signals{Exploits: references(exploit.Check), EPSS: score(0.10, 0.94)}, "elevated-epss"},
		{decide.Signals{EPSS: score(0.099, 0.94), Rating: vuln.ScoreRating(7, "3.1", "", "")}, "high-severity-no-exploitation"},
		{decide.Signals{Rating: vuln.BestRating(nil)}, "unscored"},
		{decide.Signals{Rating: vuln.ScoreRating(6.9, "3.1", "", "")}, "baseline"},
		{decide.Signals{Rating: vuln.ScoreRating(0, "3.1", "", "")}, "baseline"},
	} {
		if got := decide.Ladder(&c.signals).Rule; got != c.want {
			t.Errorf("case %d gives %s, want %s", i, got, c.want)
		}
	}
}

func TestCISAsTable(t *testing.T) {
	file, err := os.Open(testkit.Data(t, "eval/cisa-ssvc.csv"))
	testkit.Must(t, err)
	defer file.Close()
	rows, err := csv.NewReader(file).ReadAll()
	if err != nil || len(rows) != 1+36 {
		t.Fatalf("%d rows, %v", len(rows), err)
	}
	for _, row := range rows[1:] {
		points := &vuln.DecisionPoints{Exploitation: row[0], Automatable: row[1], TechnicalImpact: row[2]}
		if got, _ := decide.CISA(&decide.Signals{Points: points}, decide.Context{Mission: row[3]}); got.Decision.Title() != row[4] {
			t.Errorf("%v gives %s", row, got.Decision)
		}
	}
}

// Whatever an unknown input turns out to be, the assumed result was no milder.
func TestAssumptionsAreCautious(t *testing.T) {
	for _, entry := range []*kev.Entry{nil, {}} {
		assumed, row := decide.CISA(&decide.Signals{KEV: entry}, decide.Context{})
		deadline := decide.Deadline(&decide.Signals{KEV: entry}, decide.Context{})
		if !row.Automatable.Assumed || !row.TechnicalImpact.Assumed || !row.Mission.Assumed || len(deadline.Assumed) != 3 {
			t.Errorf("assumptions are not marked: %+v, %+v", row, deadline)
		}
		for i := range 2 * 2 * 2 * 3 {
			s := &decide.Signals{KEV: entry, Points: &vuln.DecisionPoints{
				Automatable: []string{"no", "yes"}[i%2], TechnicalImpact: []string{"partial", "total"}[i/2%2],
			}}
			context := decide.Context{Exposed: []string{"no", "yes"}[i/4%2], Mission: decide.Missions[i/8]}
			actual, _ := decide.CISA(s, context)
			if days := decide.Deadline(s, context).Days; actual.Decision.Urgency() > assumed.Decision.Urgency() || days != 0 && days < deadline.Days {
				t.Errorf("%+v with %+v is more urgent than what is assumed", s.Points, context)
			}
		}
	}
}

func TestNewerEvidenceRaisesCISAsExploitation(t *testing.T) {
	none := &vuln.DecisionPoints{Exploitation: "none"}
	for want, s := range map[string]decide.Signals{
		"active": {Points: none, KEV: &kev.Entry{}}, "poc": {Points: none, Exploits: references(exploit.Code)},
		"none": {Points: none, Exploits: references(exploit.Lead)}, "poc (assumed)": {Exploits: references(exploit.Lead)},
	} {
		if _, row := decide.CISA(&s, decide.Context{}); row.Exploitation.String() != want {
			t.Errorf("got %s, want %s", row.Exploitation, want)
		}
	}
}

func TestDeadlines(t *testing.T) {
	const triage = -3 // three days, with a forensic check
	for _, row := range []struct {
		entry   *kev.Entry
		exposed string
		want    []int
	}{
		{&kev.Entry{}, "yes", []int{14, triage, 3, triage}},
		{&kev.Entry{}, "no", []int{14, 14, 14, triage}},
		{nil, "yes", []int{60, 14, 14, 3}},
		{nil, "no", []int{0, 0, 60, 60}},
	} {
		var got []int
		for _, automatable := range []string{"no", "yes"} {
			for _, impact := range []string{"partial", "total"} {
				points := &vuln.DecisionPoints{Automatable: automatable, TechnicalImpact: impact}
				d := decide.Deadline(&decide.Signals{KEV: row.entry, Points: points}, decide.Context{Exposed: row.exposed})
				if d.ForensicTriage {
					d.Days = -d.Days
				}
				got = append(got, d.Days)
			}
		}
		if !slices.Equal(got, row.want) {
			t.Errorf("in KEV %v, exposed %s: got %v, want %v", row.entry != nil, row.exposed, got, row.want)
		}
	}
}
