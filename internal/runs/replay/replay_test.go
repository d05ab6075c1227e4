package replay_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"assay.example/assay/internal/app"
	"assay.example/assay/internal/db"
	"assay.example/assay/internal/runs"
	"assay.example/assay/internal/runs/replay"
	"assay.example/assay/internal/sample"
	"assay.example/assay/internal/testkit"
	"assay.example/assay/internal/tool"
	"assay.example/assay/internal/toolset"
	"assay.example/assay/internal/vuln/triage"
)

func evidence(t *testing.T, a *app.App, name string, input any) runs.Evidence {
	t.Helper()
	found, err := a.Tools().Find(name)
	testkit.Must(t, err)
	result, err := found.Call(t.Context(), []byte(db.JSON(input)))
	testkit.Must(t, err)
	return runs.Evidence{Tool: name, Input: []byte(db.JSON(input)), Result: result.JSON}
}

// replayed stores a run as it is given, so that the audit log vouches for it and only its verdicts can differ.
func replayed(t *testing.T, a *app.App, all ...runs.Evidence) *replay.Result {
	t.Helper()
	run := runs.Start("ask", "?")
	for _, e := range all {
		run.Cite(e)
	}
	store, err := a.Runs(t.Context())
	testkit.Must(t, err)
	testkit.Must(t, store.Save(t.Context(), run))
	r, err := a.Replay(t.Context(), run.ID)
	testkit.Must(t, err)
	return r
}

func with(t *testing.T, e runs.Evidence, old, replacement string) runs.Evidence {
	t.Helper()
	if !strings.Contains(string(e.Input)+string(e.Result), old) {
		t.Fatalf("there is no %s in %s", old, e.Result)
	}
	e.Input, e.Result = []byte(strings.ReplaceAll(string(e.Input), old, replacement)), []byte(strings.ReplaceAll(string(e.Result), old, replacement))
	return e
}

const vex = `{"@context": "https://openvex.dev/ns/v0.2.0", "statements": [{"vulnerability": {"name": "CVE-2021-44228"},
	"products": [{"@id": "pkg:maven/org.apache.logging.log4j/log4j-core"}], "status": "fixed"}]}`

func risk(decision, expires string) string {
	return fmt.Sprintf("[[risk]]\nid = 'CVE-2022-42889'\nowner = 'ops'\nreason = 'r'\ndecision = '%s'\nexpires = %s\n", decision, expires)
}

func TestEveryTriageGivesItsVerdictsAgain(t *testing.T) {
	whole, blind := testkit.WithSample(t), testkit.Import(t, testkit.NewApp(t), testkit.NVD(testkit.CVE("CVE-2021-44228")).Write(t))
	random := rand.New(rand.NewPCG(5, 6))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	for i := range 80 {
		a, in := whole, toolset.TriageInput{Paging: tool.Paging{Limit: tool.MaxLimit}}
		if i%5 == 0 {
			a = blind
		}
		in.Query, in.Risks = pick("CVE-2021-44228", "Apache 2.4.49", "CVE-2099-9999", "pkg:npm/left-pad@1.3.0"), pick("", risk("act", "2999-01-01"), risk("track", "2999-01-01"), risk("act", "2001-01-01"))
		in.Options = triage.Options{Policy: pick("ladder", "cisa"), FailOn: pick("", "act", "attend", "never"), Strict: i%3 == 0}
		if in.Policy == "cisa" {
			in.Mission = pick("", "low", "medium")
		}
		if i%2 == 0 {
			in.Baseline = string(evidence(t, a, "triage", in).Result)
		}
		if name := pick("", sample.SBOM, sample.Scan); name != "" {
			in.Documents, in.VEX = []string{string(sample.Inputs()[name])}, []string{vex}[:i%4/2]
		}
		if i%7 == 0 {
			in.Paging = tool.Paging{Limit: 2, Cursor: pick("", "1")}
		}
		if r := replayed(t, a, evidence(t, a, "triage", in)); r.Outcome == replay.Differs || r.Compared == 0 && in.Cursor == "" {
			t.Fatalf("%+v of %q: %+v", in.Options, in.Query, r)
		}
	}
}

func TestAVerdictThatItsEvidenceDoesNotGiveDiffers(t *testing.T) {
	a := testkit.WithSample(t)
	const text = "pkg:maven/org.apache.commons/commons-text@1.9"
	gate := triage.Options{FailOn: "act"}
	plain := evidence(t, a, "triage", toolset.TriageInput{Query: "CVE-2021-44228", Options: gate})
	cisa := evidence(t, a, "triage", toolset.TriageInput{Query: "CVE-2021-44228", Options: triage.Options{Policy: "cisa"}})
	accepted := evidence(t, a, "triage", toolset.TriageInput{Query: text, Risks: risk("act", "2999-01-01"), Options: gate})
	known := evidence(t, a, "triage", toolset.TriageInput{Query: "CVE-2021-44228", Baseline: string(plain.Result), Options: gate})
	looked := evidence(t, a, "ioc_lookup", toolset.LookupValues{Values: []string{"203.0.113.70", "https://www.google.com/url?q=https://login.tidewater-pay.example/sso"}})
	testkit.Must(t, os.RemoveAll(a.Config.MirrorDir()))
	if r := replayed(t, a, plain, cisa, accepted, known, looked); r.Outcome != replay.Same || !strings.Contains(db.JSON(r), "malicious wrapped") {
		t.Fatalf("%+v", r)
	}
	for want, e := range map[string]runs.Evidence{
		"act kev-active-exploitation CVE-2021-44228": with(t, plain, `"ransomware":true`, `"ransomware":false`),
		"act ransomware CVE-2021-44228":              with(t, plain, `"decision":"act"`, `"decision":"track"`),
		"fail on act":                                with(t, plain, `"result":"fail"`, `"result":"pass"`),
		"attend cisa-ssvc CVE-2021-44228":            with(t, with(t, cisa, `"automatable":{"value":"yes"`, `"automatable":{"value":"no"`), `"total","source"`, `"partial","source"`),
		"act public-exploit+high-epss":               with(t, accepted, "2999-01-01", "2001-01-01"),
		"act ransomware worse":                       with(t, known, `\"decision\":\"act\"`, `\"decision\":\"track\"`),
		"unknown no-current-evidence":                with(t, looked, `"state":"current"`, `"state":"expired"`),
	} {
		r := replayed(t, a, e)
		if r.Outcome != replay.Differs || r.Problems != nil || !strings.Contains(db.JSON(r.Verdicts[:r.Differences]), `"replayed":"`+want+`"`) {
			t.Errorf("want %s: %+v", want, r)
		}
	}
	if r := replayed(t, a, with(t, plain, `"findings":[`, `"findings":[null,`)); r.Outcome != replay.Differs || r.Problems == nil {
		t.Errorf("%+v", r)
	}
}

func TestProvidersOpinionsAreWeighedAgainWithoutAskingThem(t *testing.T) {
	p := testkit.NewPublishers(t)
	p.Serve(testkit.Files{"api.abuseipdb.com/api/v2/check": `{"data": {"abuseConfidenceScore": 90, "totalReports": 3, "lastReportedAt": "` + time.Now().UTC().Format(time.RFC3339) + `"}}`})
	a := testkit.Import(t, testkit.NewApp(t, p.Setting(), "abuseipdb_key=the-test-key"), testkit.IndicatorFeeds().Write(t))
	values := toolset.EnrichInput{Values: []string{"203.0.113.7"}}
	local, outside := evidence(t, a, "ioc_lookup", values), evidence(t, a, "enrich_all", values)
	p.Requests()
	if r := replayed(t, a, outside, local); r.Outcome != replay.Same || r.Compared != 2 || r.Verdicts[1].Replayed != "malicious" {
		t.Errorf("%+v", r)
	}
	if r := replayed(t, a, local, with(t, outside, `"verdict":"malicious"`, `"verdict":"benign"`)); r.Outcome != replay.Differs {
		t.Errorf("%+v", r)
	}
	if r := replayed(t, a, outside); r.Outcome != replay.NoVerdict || r.Notes == nil || p.Requests() != nil {
		t.Errorf("%+v", r)
	}
}

func TestARunThatWasEditedToAgreeWithItselfDiffersFromTheLog(t *testing.T) {
	a := testkit.WithSample(t)
	e := evidence(t, a, "triage", toolset.TriageInput{Query: "CVE-2021-44228"})
	id := replayed(t, a, e).Run
	workspace, err := a.Workspace.Open(t.Context())
	testkit.Must(t, err)
	milder := with(t, with(t, e, `"ransomware":true`, `"ransomware":false`), `"rule":"ransomware"`, `"rule":"kev-active-exploitation"`)
	_, err = workspace.Exec(`UPDATE run_evidence SET result = $1`, db.Pack(milder.Result))
	testkit.Must(t, err)
	if r, err := a.Replay(t.Context(), id); err != nil || r.Outcome != replay.Differs || r.Differences != 0 || !strings.Contains(r.Problems[0], "not as it was") {
		t.Errorf("%+v, %v", r, err)
	}
}
