package app_test

import (
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"assay.example/assay/internal/testkit"
	"assay.example/assay/internal/vuln"
	"assay.example/assay/internal/vuln/report"
	"assay.example/assay/internal/vuln/triage"
)

const nvdAPI = "services.nvd.nist.gov/rest/json/cves/2.0"

func asked(requests []string, part string) bool {
	return slices.ContainsFunc(requests, func(r string) bool { return strings.Contains(r, part) })
}

func TestAFirstQuestionFetchesOnlyWhatItNeeds(t *testing.T) {
	a, p := online(t, "nvd_api_key=the-key")
	serveSignals(p)
	p.Handle(nvdAPI, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Apikey") == "the-key" {
			_, _ = io.WriteString(w, testkit.NVDFile(testkit.CVE(r.URL.Query().Get("cveIds"), `"metrics": {"cvssMetricV31": [{"cvssData": {"baseScore": 9.8}}]}`)))
		}
	})
	r, requests := testkit.Triage(t, a, triage.Request{}, "CVE-2099-0101"), p.Requests()
	if r.Rule != "high-severity-no-exploitation" || !r.Complete {
		t.Errorf("%s, gaps %q", r.Rule, r.Gaps)
	}
	if asked(requests, "/feeds/json/") || asked(requests, "cvelistV5") || asked(requests, "osv") {
		t.Errorf("it asked for %q", requests)
	}
}

func TestATypedIDFallsBackToTheCVEList(t *testing.T) {
	a, p := online(t)
	serveSignals(p)
	p.Serve(testkit.Files{rawAddress + "CVEProject/cvelistV5/main/cves/2099/123xxx/CVE-2099-123456.json": `{"cveMetadata": {"cveId": "CVE-2099-123456"}}`})
	if r := testkit.Triage(t, a, triage.Request{}, "CVE-2099-123456"); r.Rule != "unscored" {
		t.Errorf("%s: %+v", r.Decision, r.Coverage)
	}
	// NVD's API answers 404 here, as it does to a bad key.
	if r := testkit.Triage(t, a, triage.Request{}, testkit.WithExploit); r.Complete {
		t.Error("with no record and a failed source, the report is complete")
	}
}

func TestNothingFromAFileIsSent(t *testing.T) {
	a, p := online(t)
	serveSignals(p)
	p.Serve(testkit.Files{npmAddress + "all.zip": testkit.Files{
		"A-1.json": testkit.Advisory("A-1", "npm", "private-name", "introduced=0", `"aliases": ["CVE-2099-0101"]`),
	}.Zip()})
	r := testkit.Triage(t, a, triage.Request{}, testkit.SBOM("pkg:npm/private-name@1.0.0", "pkg:gem/private-gem@1.0"), "CVE-2099-0102\nGHSA-aaaa-aaaa-aaaa\n")
	if len(r.Findings) != 1 || !strings.Contains(r.Gaps[0], "osv/RubyGems") {
		t.Errorf("%d findings, gaps %q", len(r.Findings), r.Gaps)
	}
	if requests := p.Requests(); asked(requests, "private") || asked(requests, "CVE-2099") || asked(requests, "GHSA") || asked(requests, "api.") {
		t.Errorf("it asked for %q", requests)
	}
}

func TestAnOutageUsesTheLastGoodData(t *testing.T) {
	a, _ := online(t, "max_age=7d")
	testkit.Import(t, a, testkit.Signals().With(testkit.Archive("npm", testkit.Advisory("A-1", "npm", "x", "introduced=0", `"aliases": ["`+testkit.InKEV+`"]`))).Write(t))
	if r := testkit.Triage(t, a, triage.Request{}, "pkg:npm/x@1.0.0"); r.Decision != vuln.Act || r.Complete || !strings.Contains(r.Gaps[0], "days old; fetching it failed") {
		t.Errorf("%s, gaps %q", r.Decision, r.Gaps)
	}
}

func TestLive(t *testing.T) {
	a, p := online(t)
	serveSignals(p)
	p.Handle("api.osv.dev/v1/querybatch", func(w http.ResponseWriter, r *http.Request) {
		var batch struct {
			Queries []struct {
				Package   struct{ Name, Ecosystem string }
				PageToken string `json:"page_token"`
			}
		}
		_ = json.NewDecoder(r.Body).Decode(&batch)
		var results []string
		for _, q := range batch.Queries {
			switch {
			case q.Package.Name != "Acme.Web" || q.Package.Ecosystem != "NuGet":
				results = append(results, `{}`)
			case q.PageToken == "":
				results = append(results, `{"next_page_token": "more"}`)
			default:
				results = append(results, `{"vulns": [{"id": "A-1"}]}`)
			}
		}
		_, _ = io.WriteString(w, `{"results": [`+strings.Join(results, ",")+`]}`)
	})
	p.Serve(testkit.Files{
		"api.osv.dev/v1/vulns/A-1":           testkit.Advisory("A-1", "NuGet", "Acme.Web", "introduced=0 fixed=2.0.0", `"aliases": ["CVE-2099-0012"]`),
		"api.github.com/search/repositories": `{"items": [{"full_name": "a/CVE-2099-0012-poc"}, {"full_name": "a/CVE-2099-00129"}]}`,
	})
	live := triage.Request{Options: triage.Options{Live: true, FailOn: "act"}}
	r := testkit.Triage(t, a, live, testkit.SBOM("pkg:nuget/Other@1.0.0", "pkg:nuget/Acme.Web@1.0.0"))
	// Nuclei has a check for this CVE, so the lead makes it a public exploit.
	if len(r.Findings) != 1 || r.Rule != "public-exploit" || r.Findings[0].ExploitTotal != 2 || r.Findings[0].Fixed != "2.0.0" || asked(p.Requests(), "all.zip") {
		t.Fatalf("%s, gaps %q", r.Rule, r.Gaps)
	}
	p.Handle("api.osv.dev/v1/querybatch", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadRequest) })
	if r := testkit.Triage(t, a, live, "pkg:nuget/Acme.Web@1.0.0"); r.Gate.Result != report.CannotAssess {
		t.Errorf("when the API fails, the gate says %s", r.Gate.Result)
	}
}
