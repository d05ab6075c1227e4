package export_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"assay.example/assay/internal/fault"
	"assay.example/assay/internal/sample"
	"assay.example/assay/internal/testkit"
	"assay.example/assay/internal/vuln/export"
	"assay.example/assay/internal/vuln/report"
	"assay.example/assay/internal/vuln/triage"
	"assay.example/assay/internal/vuln/waiver"
)

func tryRender(t *testing.T, r *report.Report, name string) ([]byte, error) {
	t.Helper()
	format, err := export.Find(name)
	testkit.Must(t, err)
	return format.Render(r, export.Options{Root: "/repo"})
}

func render(t *testing.T, r *report.Report, name string) []byte {
	t.Helper()
	output, err := tryRender(t, r, name)
	testkit.Must(t, err)
	return output
}

// fullReport has findings from an SBOM and a scan, and some of each kind of suppression.
func fullReport(t *testing.T) *report.Report {
	t.Helper()
	risks, err := waiver.ParseRisks("risks", []byte("[[risk]]\nid='CVE-2022-1471'\ndecision='attend'\nowner='ops'\nreason='unused'\nexpires=2999-01-01"))
	testkit.Must(t, err)
	request := triage.Request{Risks: risks, Options: triage.Options{Exposed: "yes"}}
	testkit.Must(t, request.VEX.Add("vex", []byte(`{"statements": [{"vulnerability": {"name": "CVE-2021-23337"}, "products": [{"@id": "pkg:npm/lodash"}],
		"status": "not_affected", "justification": "vulnerable_code_not_in_execute_path"}]}`)))
	r := testkit.Triage(t, testkit.WithSample(t), request, string(sample.Inputs()[sample.SBOM]), string(sample.Inputs()[sample.Scan]))
	if len(r.Suppressed) != 2 {
		t.Fatalf("%d findings are suppressed", len(r.Suppressed))
	}
	return r
}

func TestOutputsFitTheirSchemas(t *testing.T) {
	full, clean := fullReport(t), testkit.Triage(t, testkit.WithSample(t), triage.Request{}, "pkg:npm/clean@1.0.0")
	for _, c := range []struct {
		format, schema string
		report         *report.Report
	}{{"sarif", "sarif-schema-2.1.0.json", full}, {"sarif", "sarif-schema-2.1.0.json", clean}, {"openvex", "openvex-0.2.0.schema.json", full}} {
		compiler := jsonschema.NewCompiler()
		compiler.AssertFormat()
		schema, err := compiler.Compile(testkit.Data(t, "schemas/"+c.schema))
		testkit.Must(t, err)
		document, err := jsonschema.UnmarshalJSON(bytes.NewReader(render(t, c.report, c.format)))
		testkit.Must(t, errors.Join(err, schema.Validate(document)))
	}
}

func TestASavedReportRendersTheSame(t *testing.T) {
	fresh := fullReport(t)
	saved, err := report.Parse("saved", render(t, fresh, "json"))
	testkit.Must(t, err)
	for _, name := range export.Names() {
		if want, got := render(t, fresh, name), render(t, saved, name); !bytes.Equal(want, got) {
			t.Errorf("%s differs:\n%s\n%s", name, want, got)
		}
	}
}

type sarif struct {
	Runs []struct {
		Tool struct {
			Driver struct {
				Rules []struct{ Properties map[string]any }
			}
		}
		Results []struct {
			Locations []struct {
				PhysicalLocation struct{ ArtifactLocation struct{ URI string } }
			}
			PartialFingerprints struct{ PrimaryLocationLineHash string }
		}
	}
}

func asSARIF(t *testing.T, r *report.Report) (log sarif) {
	t.Helper()
	testkit.Must(t, json.Unmarshal(render(t, r, "sarif"), &log))
	return log
}

func TestSARIFLocationsAreRelativePaths(t *testing.T) {
	r := testkit.Triage(t, testkit.WithSample(t), triage.Request{}, string(sample.Inputs()[sample.Scan]))
	for file, want := range map[string]string{
		"": "input", "stdin": "stdin", "/repo/a b/scan.xml": "a%20b/scan.xml", "/elsewhere/scan.xml": "scan.xml", "../scan.xml": "scan.xml",
		"./192.0.2.5:22.xml": "192.0.2.5%3A22.xml",
	} {
		r.Findings[0].Component.Locations[0].File = file
		got := asSARIF(t, r).Runs[0].Results[0].Locations[0].PhysicalLocation.ArtifactLocation.URI
		if u, err := url.Parse(got); got != want || err != nil || u.Scheme != "" {
			t.Errorf("%q becomes %q, want %q", file, got, want)
		}
	}
}

func TestSARIFRulesAndFingerprints(t *testing.T) {
	both := `"aliases": ["CVE-2099-0101"], "database_specific": {"cwe_ids": ["CWE-1", "CWE-1"]}, "affected": [` +
		testkit.Affected("npm", "x", "introduced=0") + ", " + testkit.Affected("npm", "y", "introduced=0") + "]"
	a := testkit.WithFeeds(t, testkit.Archive("npm", testkit.Advisory("A-1", "", "", "", both)))
	run := asSARIF(t, testkit.Triage(t, a, triage.Request{}, testkit.SBOM("pkg:npm/x@1.0.0", "pkg:npm/y@1.0.0"))).Runs[0]
	if rules := run.Tool.Driver.Rules; len(run.Results) != 2 || fmt.Sprint(rules) != "[{map[tags:[security vulnerability external/cwe/cwe-1]]}]" {
		t.Fatalf("%d results under the rules %v", len(run.Results), rules)
	}
	later := asSARIF(t, testkit.Triage(t, a, triage.Request{}, testkit.SBOM("pkg:npm/new@1.0.0", "pkg:npm/x@1.1.0"))).Runs[0]
	if x, y := run.Results[0].PartialFingerprints, run.Results[1].PartialFingerprints; x == y || x != later.Results[0].PartialFingerprints {
		t.Error("fingerprints are not distinct and stable")
	}
	if output := render(t, testkit.Triage(t, a, triage.Request{}, "pkg:npm/z@1.0.0"), "sarif"); !bytes.Contains(output, []byte(`"results": []`)) {
		t.Errorf("with no finding:\n%s", output)
	}
}

func TestOpenVEXStatuses(t *testing.T) {
	var document struct {
		Statements []struct {
			Vulnerability struct{ Name string }
			Status        string
		}
	}
	testkit.Must(t, json.Unmarshal(render(t, fullReport(t), "openvex"), &document))
	got := map[string]string{}
	for _, s := range document.Statements {
		got[s.Vulnerability.Name] = s.Status
	}
	for id, want := range map[string]string{
		"CVE-2021-44228": "affected", "CVE-2022-1471": "affected", "CVE-2021-23337": "not_affected", "CVE-2021-41773": "under_investigation",
	} {
		if got[id] != want {
			t.Errorf("%s is %q, want %q", id, got[id], want)
		}
	}
	if _, err := tryRender(t, testkit.Triage(t, testkit.WithSample(t), triage.Request{}, "CVE-2021-44228"), "openvex"); !fault.IsInvalid(err) {
		t.Errorf("a bare CVE gives %v", err)
	}
}

func TestOurOpenVEXReadsBack(t *testing.T) {
	var request triage.Request
	testkit.Must(t, request.VEX.Add("ours", render(t, fullReport(t), "openvex")))
	r := testkit.Triage(t, testkit.WithSample(t), request, string(sample.Inputs()[sample.SBOM]))
	if len(r.Suppressed) != 1 || r.Suppressed[0].ID != "CVE-2021-23337" {
		t.Errorf("suppressed: %+v", r.Suppressed)
	}
}

func TestTextFitsEightyColumnsAndLeadsWithTheVerdict(t *testing.T) {
	text := string(render(t, fullReport(t), "text"))
	if !strings.HasPrefix(text, "ACT (incomplete): ") {
		t.Errorf("it starts %.40q", text)
	}
	for line := range strings.SplitSeq(text, "\n") {
		if utf8.RuneCountInString(line) > 80 && !strings.Contains(line, "https://") {
			t.Errorf("too long: %s", line)
		}
	}
}

func TestTextFromInputsStaysText(t *testing.T) {
	const name = `x\u001b[2J\n::error::owned | <img src=x> [click](https://bad.example)\u202e`
	r := testkit.Triage(t, testkit.WithFeeds(t), triage.Request{}, `{"SchemaVersion": 2, "Results": [{"Vulnerabilities": [
		{"VulnerabilityID": "`+name+`", "PkgName": "`+name+`", "InstalledVersion": "`+name+`", "FixedVersion": "`+name+`", "Title": "`+name+`"},
		{"VulnerabilityID": "A-2", "PkgName": "`+name+`"}]}]}`, `{"bomFormat": "CycloneDX", "components": [{"name": "`+name+`"}]}`)
	for format, forbidden := range map[string][]string{
		"text": {"\x1b", "\u202e", "::error"}, "markdown": {"\x1b", " <img", " [click](", "owned | "}, "sarif": {" [click]("},
	} {
		output := string(render(t, r, format))
		for _, text := range forbidden {
			if at := strings.Index(output, text); at >= 0 && (format != "sarif" || strings.Contains(output[max(at-60, 0):at], `"text"`)) {
				t.Errorf("%s holds %q:\n%s", format, text, output)
			}
		}
	}
}

// A saved report can have been edited, so whatever parses must also render.
func FuzzSavedReport(f *testing.F) {
	f.Add(`{"decision": "act", "gate": {"result": "fail"}, "findings": [{"id": "A-1", "component": {"purl": "pkg:npm/a", "locations": [{"paths": [["a", "b"]]}]}}, {"id": "A-2"}],
		"suppressed": [{"id": "A-3", "suppression": {"status": "accepted"}}], "fixes": [{"component": {}}], "unchecked": [{"name": "a"}]}`)
	f.Fuzz(func(t *testing.T, saved string) {
		r, err := report.Parse("saved", []byte(saved))
		if err != nil {
			return
		}
		for _, name := range export.Names() {
			if _, err := tryRender(t, r, name); err != nil && !fault.IsInvalid(err) {
				t.Errorf("%s: %v", name, err)
			}
		}
	})
}
