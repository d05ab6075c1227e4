package osv_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"assay.example/assay/internal/testkit"
	"assay.example/assay/internal/vuln/ecosystem"
	"assay.example/assay/internal/vuln/osv"
)

// Random stretches of versions, written as shuffled events, hold exactly the
// versions that they were made from.
func TestEventsInAnyOrder(t *testing.T) {
	const versions = 30
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		var events []string
		var affected [versions]bool
		for start := random.IntN(5); start < versions; {
			end, introduced := start+random.IntN(8), fmt.Sprintf("introduced=1.%d.0", start)
			if start == 0 {
				introduced = "introduced=0"
			}
			for v := start; v <= min(end, versions-1); v++ {
				affected[v] = true
			}
			switch events = append(events, introduced); {
			case end >= versions:
			case random.IntN(2) == 0:
				events = append(events, fmt.Sprintf("last_affected=1.%d.0", end))
			default:
				events = append(events, fmt.Sprintf("fixed=1.%d.0", end+1))
			}
			start = end + 1 + random.IntN(4)
		}
		random.Shuffle(len(events), func(i, j int) { events[i], events[j] = events[j], events[i] })
		record, err := osv.Parse([]byte(testkit.Advisory("A-1", "npm", "x", strings.Join(events, " "))), "")
		testkit.Must(t, err)
		for v, want := range affected {
			if got := osv.NewEvaluator(ecosystem.NPM).Affects(&record.Affected[0], fmt.Sprintf("1.%d.0", v)); got != want {
				t.Fatalf("%q: 1.%d.0 affected is %v", events, v, got)
			}
		}
	}
}

func TestListsLimitsAndCommits(t *testing.T) {
	record, err := osv.Parse([]byte(`{"id": "A-1", "affected": [{"package": {"ecosystem": "PyPI", "name": "x"}, "versions": ["0.5"], "ranges": [
		{"type": "GIT", "events": [{"introduced": "0"}, {"fixed": "abc"}]}, {"type": "ECOSYSTEM", "events": [{"introduced": "1"}, {"limit": "2"}]}]}]}`), "")
	testkit.Must(t, err)
	got := slices.DeleteFunc([]string{"0.4", "0.5", "1.5", "2"}, func(v string) bool { return !osv.NewEvaluator(ecosystem.PyPI).Affects(&record.Affected[0], v) })
	if !slices.Equal(got, []string{"0.5", "1.5"}) || record.Affected[0].Fixes() != nil {
		t.Errorf("affected: %q; fixes: %q", got, record.Affected[0].Fixes())
	}
}

func FuzzParse(f *testing.F) {
	for _, e := range []string{"npm", "Maven", "PyPI", "Debian:12", "Alpine:v3.1", "Red Hat", "RubyGems", "Packagist", "NuGet", "CRAN", "Hackage"} {
		f.Add(testkit.Advisory("A-1", e, "x", "introduced=1.0 fixed=1:2.0-r1 introduced=3 last_affected=4"), "1.5")
	}
	f.Fuzz(func(t *testing.T, text, version string) {
		record, err := osv.Parse([]byte(text), "")
		if err != nil {
			return
		}
		for i := range record.Affected {
			a := &record.Affected[i]
			evaluator := osv.NewEvaluator(a.Ecosystem)
			if evaluator.Affects(a, version) != osv.NewEvaluator(a.Ecosystem).Affects(a, version) || a.Advisory != record.ID {
				t.Errorf("%+v is not judged the same twice", a)
			}
		}
	})
}
