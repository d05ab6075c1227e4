package agent_test

import (
	"strings"
	"testing"

	"assay.example/assay/internal/agent"
	"assay.example/assay/internal/testkit"
)

func TestAnyWordForAFlawListsThemAllAndAnyOtherIsNamed(t *testing.T) {
	a := testkit.AddSampleAssets(t, testkit.WithSample(t))
	for question, want := range map[string]string{
		"Which of our vulnerabilities are in KEV?":              "give 5 such vulnerabilities, the",
		"Which of our flaws are in KEV?":                        "give 5 such vulnerabilities, the",
		"Which of our open bugs are currently listed in KEV?":   "give 5 such vulnerabilities, the",
		"Which of our traversal vulns appear in CISA's KEV?":    `give 2 such vulnerabilities with the words "traversal"`,
		"Which zanzibar vulnerabilities are actively exploited": `no such vulnerability with the words "zanzibar"`,
	} {
		run, err := a.Agent().Ask(t.Context(), agent.Request{Question: question})
		if testkit.Must(t, err); !strings.Contains(run.Answer, want) {
			t.Errorf("%s\n%s", question, run.Answer)
		}
	}
}
