package triage_test

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"assay.example/assay/internal/testkit"
	"assay.example/assay/internal/vuln"
	"assay.example/assay/internal/vuln/report"
	"assay.example/assay/internal/vuln/triage"
)

func gateAt(threshold string) triage.Request {
	return triage.Request{Options: triage.Options{FailOn: threshold}}
}

var twoFlaws = archive("npm",
	advisory("A-1", "npm", "exploited", "introduced=0", `"aliases": ["`+testkit.InKEV+`"]`), advisory("A-2", "npm", "quiet", "introduced=0"))

func TestAMissingSignalMakesAnythingShortOfActUnknown(t *testing.T) {
	for path := range testkit.Signals() {
		feeds := testkit.Signals().With(twoFlaws)
		maps.DeleteFunc(feeds, func(other, _ string) bool { return other == path })
		a := testkit.Import(t, testkit.NewApp(t), feeds.Write(t))

		r := testkit.Triage(t, a, gateAt("act"), "pkg:npm/quiet@1.0.0")
		if r.Decision != vuln.Unknown || r.AtLeast != vuln.TrackStar || r.Complete || r.Gate.Result != report.CannotAssess {
			t.Errorf("without %s: %s at least %s, gate %s", path, r.Decision, r.AtLeast, r.Gate.Result)
		}
		if r := testkit.Triage(t, a, gateAt("track-star"), "pkg:npm/quiet@1.0.0"); r.Gate.Result != report.Fail {
			t.Errorf("without %s, at_least does not reach the threshold", path)
		}
		if r := testkit.Triage(t, a, gateAt("never"), "pkg:npm/clean@1.0.0"); r.Gate.Result != report.CannotAssess {
			t.Errorf("without %s, a clean input passes", path)
		}
		if r := testkit.Triage(t, a, gateAt("act"), "pkg:npm/exploited@1.0.0"); !strings.HasPrefix(path, "kev/") && r.Decision != vuln.Act {
			t.Errorf("without %s, an exploited flaw is %s", path, r.Decision)
		}
	}
}

func TestStaleAdvisoriesAreNotClean(t *testing.T) {
	a := testkit.Import(t, testkit.NewApp(t, "max_age=7d"), testkit.Signals().With(twoFlaws).Write(t))
	if r := testkit.Triage(t, a, gateAt("act"), "pkg:npm/clean@1.0.0"); r.Decision != vuln.Unknown || r.Gate.Result != report.CannotAssess {
		t.Errorf("nothing found: %s, gate %s", r.Decision, r.Gate.Result)
	}
	if r := testkit.Triage(t, a, gateAt("act"), "pkg:npm/exploited@1.0.0"); r.Complete || r.Gate.Result != report.Fail {
		t.Errorf("an exploited flaw: complete %v, gate %s", r.Complete, r.Gate.Result)
	}
}

func TestADamagedFeedIsAGap(t *testing.T) {
	for _, name := range []string{"kev.db", "osv/npm.db"} {
		a := testkit.WithFeeds(t, twoFlaws)
		a.Mirror.Close()
		testkit.Must(t, os.WriteFile(filepath.Join(a.Config.MirrorDir(), name), []byte("not a database"), 0o600))
		if r := testkit.Triage(t, a, gateAt("act"), "pkg:npm/clean@1.0.0"); r.Gate.Result != report.CannotAssess || !strings.Contains(r.Gaps[0], "--rebuild") {
			t.Errorf("%s: gate %s, gaps %q", name, r.Gate.Result, r.Gaps)
		}
	}
}

func TestAScannerThatFoundNothingPasses(t *testing.T) {
	r := testkit.Triage(t, testkit.WithFeeds(t), gateAt("act"), `{"matches": [], "descriptor": {"name": "grype"}}`)
	if r.Decision != vuln.None || r.Gate.Result != report.Pass {
		t.Errorf("%s, gate %s", r.Decision, r.Gate.Result)
	}
}
