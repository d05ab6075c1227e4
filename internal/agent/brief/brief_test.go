package brief_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"assay.example/assay/internal/agent/brief"
	"assay.example/assay/internal/model"
	"assay.example/assay/internal/runs"
)

func TestWhatBearsOnTheQuestionSurvivesAnyCut(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 25 {
		answer := make([]string, 20+random.IntN(200))
		for i := range answer {
			answer[i] = fmt.Sprintf("- Host %d has nothing of note%s. [E1]", i, strings.Repeat(" at all", random.IntN(200)))
		}
		at := 1 + random.IntN(len(answer)-2)
		answer[at], answer[at+1] = "- "+strings.Repeat("Filler. ", random.IntN(300))+"The **printer** is open to CVE-2099-0001. [E2] [E3]", "- Not checked: kev is stale. [E1]"
		tokens := 500 + random.IntN(500)
		b := brief.Fit(brief.OfAnswer("## Hosts\n"+strings.Join(answer, "\n")), "Is the printer open to CVE-2099-0001?", tokens)
		if !strings.Contains(b.Text, "printer is open to CVE-2099-0001. [E2] [E3]") || !strings.Contains(b.Text, "kev is stale") || !strings.HasPrefix(b.Text, "Hosts\n") ||
			model.EstimateText(b.Text) > tokens || strings.Count(b.Text, "\n")-1+b.Left != len(answer) || b.Cut() == "" {
			t.Fatalf("within %d tokens: %+v", tokens, b)
		}
	}
}

func TestAResultBecomesLinesThatSayWhoseTheyAre(t *testing.T) {
	result := `{"results": [{"id": "CVE-2099-0001", "tags": ["a", "b\nc"], "kev": {"listed": true}, "none": null}], "coverage": [{"feed": "kev", "status": "stale"}], "total": 1}`
	b := brief.Fit(brief.OfResult(runs.Evidence{ID: "E4", Tool: "look", Input: []byte(`{}`), Result: []byte(result)}), "", 1000)
	want := "look {}\nresult: total 1 [E4]\nresults: id CVE-2099-0001; tags a, b c [E4]\nkev of CVE-2099-0001: listed true [E4]\ncoverage: feed kev; status stale [E4]\n"
	if b.Text != want || b.Cut() != "" {
		t.Error(b.Text)
	}
}

func FuzzOfResult(f *testing.F) {
	f.Add(`{"a": [1, {"b": [[]]}, "c"]}`)
	f.Add(`[{"a": }`)
	f.Fuzz(func(t *testing.T, result string) {
		for _, l := range brief.OfResult(runs.Evidence{ID: "E1", Result: []byte(result)}) {
			if strings.Contains(l.Text, "\n") || l.Cites != "[E1]" {
				t.Errorf("%+v", l)
			}
		}
	})
}
