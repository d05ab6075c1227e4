package app_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"assay.example/assay/internal/app"
	"assay.example/assay/internal/feed"
	"assay.example/assay/internal/testkit"
	"assay.example/assay/internal/tool"
	"assay.example/assay/internal/vuln/triage"
)

const (
	kevFile  = "kev/known_exploited_vulnerabilities.json"
	epssFile = "epss/epss_scores-current.csv"
)

func syncFeeds(t *testing.T, a *app.App, opts feed.Options, names ...string) map[string]feed.Outcome {
	t.Helper()
	outcomes, err := a.Sync(t.Context(), names, opts)
	testkit.Must(t, err)
	byName := map[string]feed.Outcome{}
	for _, o := range outcomes {
		byName[o.Feed] = o
	}
	return byName
}

func importFiles(t *testing.T, a *app.App, files testkit.Files) map[string]feed.Outcome {
	t.Helper()
	return syncFeeds(t, a, feed.Options{From: files.Write(t)})
}

// call returns a tool's result as compact JSON.
func call(t *testing.T, a *app.App, name, arguments string) string {
	t.Helper()
	return callIn(t.Context(), t, a.Tools(), name, arguments)
}

func callIn(ctx context.Context, t *testing.T, catalogue tool.Catalogue, name, arguments string) string {
	t.Helper()
	operation, err := catalogue.Find(name)
	testkit.Must(t, err)
	result, err := operation.Call(ctx, []byte(arguments))
	testkit.Must(t, err)
	return string(result.JSON)
}

func expectIn(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("%s is not in:\n%s", want, text)
		}
	}
}

func TestABrokenFileKeepsTheOldDataAndStopsNoOtherFeed(t *testing.T) {
	record := testkit.Advisory("A-1", "npm", "x", "introduced=0")
	good := testkit.Files{
		kevFile: testkit.KEV("CVE-2099-0001"), "nvd/nvdcve-2.0-2026.json.gz": testkit.Gzip(testkit.NVDFile(testkit.CVE("CVE-2099-0001"))),
		"osv/npm/all.zip": testkit.Files{"A-1.json": record}.Zip(), epssFile + ".gz": testkit.Gzip(testkit.Signals()[epssFile]),
	}
	a := testkit.Import(t, testkit.NewApp(t), good.Write(t))
	for path, content := range good {
		name := filepath.ToSlash(filepath.Dir(path))
		for _, broken := range []string{content[:len(content)-3], content[:len(content)/2], "", "<html>Access denied</html>"} {
			outcomes := importFiles(t, a, testkit.Files{path: broken, "nuclei/cves.json": `{"ID": "CVE-2099-0001"}`})
			if o := outcomes[name]; o.Result != feed.NotSynced || o.Records != 1 || outcomes["nuclei"].Result != feed.Updated {
				t.Errorf("%s as %.20q: %+v", path, broken, o)
			}
		}
	}
}

func TestATableThatHalvesIsRefused(t *testing.T) {
	table := func(rows int) testkit.Files {
		var text strings.Builder
		for i := range rows {
			fmt.Fprintf(&text, "CVE-2099-%d,0.1,0.1\n", 1000+i)
		}
		return testkit.Files{epssFile: "cve,epss,percentile\n" + text.String()}
	}
	a := testkit.Import(t, testkit.NewApp(t), table(200).Write(t))
	if o := importFiles(t, a, table(50))["epss"]; o.Result != feed.NotSynced || o.Records != 200 {
		t.Errorf("%+v", o)
	}
	if o := syncFeeds(t, a, feed.Options{From: table(50).Write(t), Rebuild: true})["epss"]; o.Records != 50 {
		t.Errorf("with rebuild: %+v", o)
	}
}

func TestABadRecordIsCountedAndNamed(t *testing.T) {
	outcomes := importFiles(t, testkit.NewApp(t), testkit.Files{
		kevFile:                    testkit.KEV("CVE-2099-0001", "bad-id"),
		epssFile:                   "cve,epss,percentile\nCVE-2099-0001,0.1,0.2\nCVE-2099-0002,high,0.2\n",
		"nvd/nvdcve-2.0-2026.json": testkit.NVDFile(testkit.CVE("CVE-2099-0002", `"metrics": 7`), testkit.CVE("CVE-2099-0001")),
		"osv/npm/all.zip":          testkit.Files{"A-1.json": testkit.Advisory("A-1", "npm", "x", "introduced=0"), "A-2.json": "{"}.Zip(),
	})
	for name, want := range map[string]string{"kev": "bad-id", "epss": "line 3", "nvd": "CVE-2099-0002", "osv/npm": "A-2.json"} {
		if o := outcomes[name]; o.Records != 1 || o.Rejected != 1 || !strings.Contains(o.Problems[0], want) {
			t.Errorf("%+v", o)
		}
	}
	if o := outcomes["attack"]; o.Result != feed.Skipped {
		t.Errorf("a feed that the folder lacks: %+v", o)
	}
}

func TestTheNewestRecordWinsInAnyOrder(t *testing.T) {
	version := func(day, text string) testkit.Files {
		return testkit.Files{
			"nvd/nvdcve-2.0-2026.json": testkit.NVDFile(testkit.CVE("CVE-2099-0001", `"lastModified": "`+day+`", "descriptions": [{"lang": "en", "value": "`+text+`"}]`)),
			"osv/npm/a.json":           testkit.Advisory("A-1", "npm", text, "introduced=0", `"modified": "`+day+`"`),
			epssFile:                   "#score_date:" + day + "\ncve,epss,percentile\nCVE-2099-0001,0." + day[5:7] + ",0.5\n",
		}
	}
	older, newer := version("2026-01-01T00:00:00Z", "older"), version("2026-02-01T00:00:00Z", "newer")
	for _, order := range [][]testkit.Files{{older, newer}, {newer, older}} {
		a := testkit.NewApp(t)
		for _, files := range order {
			testkit.Import(t, a, files.Write(t))
		}
		expectIn(t, call(t, a, "cve_lookup", `{"id": "CVE-2099-0001"}`), `"newer"`)
		expectIn(t, call(t, a, "cve_semantic_search", `{"query": "newer"}`), "CVE-2099-0001")
		expectIn(t, call(t, a, "cve_semantic_search", `{"query": "older"}`), `"results":[]`)
		expectIn(t, call(t, a, "osv_lookup", `{"purl": "pkg:npm/newer@1.0.0"}`), "A-1")
		expectIn(t, call(t, a, "osv_lookup", `{"purl": "pkg:npm/older@1.0.0"}`), `"results":[]`)
		expectIn(t, call(t, a, "epss_score", `{"ids": ["CVE-2099-0001"]}`), `"probability":0.02`)
	}
}

func TestAgeIsTheDatasOwnUnlessThatIsImpossible(t *testing.T) {
	fileDate := time.Date(2025, 3, 4, 12, 0, 0, 0, time.UTC)
	for stated, want := range map[string]string{"2026-01-02T10:00:00.1234Z": "2026-01-02", "2999-01-01T00:00:00Z": "2025-03-04", "0001-01-01T00:00:00Z": "2025-03-04"} {
		folder := testkit.Files{kevFile: `{"dateReleased": "` + stated + `", ` + testkit.KEV("CVE-2099-0001")[1:]}.Write(t)
		testkit.Must(t, os.Chtimes(filepath.Join(folder, kevFile), fileDate, fileDate))
		if got := testkit.Import(t, testkit.NewApp(t, "max_age=7d"), folder).Status(t.Context())[0]; got.AsOf != want || got.State != feed.Outdated {
			t.Errorf("stating %s: %s as of %s", stated, got.State, got.AsOf)
		}
	}
}

func TestAFewFreshRecordsLeaveAFeedStale(t *testing.T) {
	archive := func(modified string, ids ...string) string {
		files := testkit.Files{}
		for _, id := range ids {
			files["osv/npm/"+id+".json"] = testkit.Advisory(id, "npm", "x", "introduced=0", `"modified": "`+modified+`"`)
		}
		return files.Write(t)
	}
	a, now := testkit.NewApp(t, "max_age=7d"), time.Now().UTC().Format(time.RFC3339)
	testkit.Import(t, a, archive("2026-01-01T00:00:00Z", "A-1", "A-2", "A-3"))
	expectIn(t, call(t, testkit.Import(t, a, archive(now, "OWN-1")), "osv_lookup", `{"purl": "pkg:npm/x@1.0.0"}`), "OWN-1", `"status":"stale"`)
	expectIn(t, call(t, testkit.Import(t, a, archive(now, "A-1", "A-2", "A-3")), "osv_lookup", `{"purl": "pkg:npm/x@1.0.0"}`), `"status":"found"`)
}

func TestTablesAsSpreadsheetsSaveThem(t *testing.T) {
	for _, table := range []string{
		"\uFEFFEPSS scores\r\n\r\nCVE;EPSS;Percentile\r\n;;\r\ncve-2099-0001;0,25;0,5\r\n", "percentile\tcve\tepss\n0.5\t\"CVE-2099-0001\"\t2.5E-1",
	} {
		a := testkit.Import(t, testkit.NewApp(t), testkit.Files{epssFile: table}.Write(t))
		expectIn(t, call(t, a, "epss_score", `{"ids": ["CVE-2099-0001"]}`), `"probability":0.25,"percentile":0.5`)
	}
}

func TestARequestSeesOneVersionWhileFeedsAreReplaced(t *testing.T) {
	a := testkit.WithFeeds(t, testkit.Archive("npm", testkit.Advisory("A-1", "npm", "x", "introduced=0", `"aliases": ["`+testkit.InKEV+`"]`)))
	folder, done := testkit.Signals().Write(t), make(chan struct{})
	go func() {
		defer close(done)
		for range 20 {
			_, _ = a.Sync(t.Context(), nil, feed.Options{From: folder})
		}
	}()
	for syncing := true; syncing; {
		select {
		case <-done:
			syncing = false
		default:
		}
		if r := testkit.Triage(t, a, triage.Request{}, "pkg:npm/x@1.0.0"); r.Rule != "kev-active-exploitation" || !r.Complete {
			t.Errorf("%s, gaps %q", r.Rule, r.Gaps)
		}
	}
}
