package triage_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"assay.example/assay/internal/testkit"
	"assay.example/assay/internal/tool"
	"assay.example/assay/internal/vuln/report"
	"assay.example/assay/internal/vuln/triage"
	"assay.example/assay/internal/vuln/waiver"
)

func statement(id, status, day, product string, subcomponents ...string) string {
	for i, s := range subcomponents {
		subcomponents[i] = fmt.Sprintf(`{"@id": %q}`, s)
	}
	return fmt.Sprintf(`{"vulnerability": {"name": %q}, "status": %q, "justification": "vulnerable_code_not_present", "timestamp": "2026-01-%sT00:00:00Z",
		"products": [{"@id": %q, "subcomponents": [%s]}]}`, id, status, day, product, strings.Join(subcomponents, ","))
}

func withVEX(t *testing.T, statements ...string) (request triage.Request) {
	t.Helper()
	testkit.Must(t, request.VEX.Add("vex.json", []byte(`{"statements": [`+strings.Join(statements, ",")+`]}`)))
	return request
}

func TestVEX(t *testing.T) {
	const id, ghsa, x = "CVE-2099-0101", "GHSA-aaaa-aaaa-aaaa", "pkg:npm/acme-x@1.0.0"
	a := testkit.WithFeeds(t, archive("npm", advisory(ghsa, "npm", "acme-x", "introduced=0", `"aliases": ["`+id+`"]`)))
	of := func(app string) string {
		return `{"bomFormat": "CycloneDX", "metadata": {"component": {"purl": "` + app + `"}}, "components": [{"purl": "` + x + `?arch=any"}]}`
	}
	const nested = `{"bomFormat": "CycloneDX", "components": [
		{"purl": "pkg:npm/app-a@1.0.0", "components": [{"purl": "` + x + `"}]}, {"purl": "pkg:npm/app-b@1.0.0", "components": [{"purl": "` + x + `"}]}]}`
	const shared = `{"bomFormat": "CycloneDX", "components": [{"bom-ref": "a", "purl": "pkg:npm/app-a@1.0.0"}, {"bom-ref": "b", "purl": "pkg:npm/app-b@1.0.0"},
		{"bom-ref": "x", "purl": "` + x + `"}], "dependencies": [{"ref": "a", "dependsOn": ["x"]}, {"ref": "b", "dependsOn": ["x"]}]}`
	underA, underB := statement(id, "not_affected", "02", "pkg:npm/app-a", "pkg:npm/acme-x"), statement(id, "fixed", "02", "pkg:npm/app-b", "pkg:npm/acme-x")
	itself := statement(id, "not_affected", "02", x)

	for name, c := range map[string]struct {
		input            string
		statements       []string
		open, suppressed int
	}{
		"the package itself":                 {x, []string{itself}, 0, 1},
		"another version":                    {"pkg:npm/acme-x@1.1.0", []string{itself}, 1, 0},
		"by an alias, in another case":       {x, []string{statement(strings.ToUpper(ghsa), "not_affected", "02", x)}, 0, 1},
		"another flaw":                       {x, []string{statement("CVE-2099-0102", "not_affected", "02", x)}, 1, 0},
		"a later affected, listed first":     {x, []string{statement(id, "affected", "03", x), itself}, 1, 0},
		"an earlier affected, listed last":   {x, []string{itself, statement(id, "affected", "01", x)}, 0, 1},
		"under investigation":                {x, []string{statement(id, "under_investigation", "02", x)}, 1, 0},
		"a qualifier only on the component":  {of("pkg:npm/app-a@2.0.0"), []string{underA}, 0, 1},
		"a qualifier that differs":           {of("pkg:npm/app-a@2.0.0"), []string{statement(id, "not_affected", "02", x+"?arch=arm")}, 1, 0},
		"another product":                    {of("pkg:npm/app-b@2.0.0"), []string{underA}, 1, 0},
		"another subcomponent":               {of("pkg:npm/app-a@2.0.0"), []string{statement(id, "not_affected", "02", "pkg:npm/app-a", "pkg:npm/acme-y")}, 1, 0},
		"an image":                           {of("pkg:oci/app@sha256%3Aab?repository_url=index.docker.io/acme/app"), []string{statement(id, "fixed", "02", "pkg:oci/app?repository_url=docker.io/acme/app")}, 0, 1},
		"nested under one of two products":   {nested, []string{underA}, 1, 1},
		"shared with a product not covered":  {shared, []string{underA}, 1, 0},
		"shared, and both products covered":  {shared, []string{underA, underB}, 0, 1},
		"a later affected under one product": {shared, []string{itself, statement(id, "affected", "03", "pkg:npm/app-b", "pkg:npm/acme-x")}, 1, 0},
	} {
		if r := testkit.Triage(t, a, withVEX(t, c.statements...), c.input); len(r.Findings) != c.open || len(r.Suppressed) != c.suppressed {
			t.Errorf("%s: %d open and %d suppressed, want %d and %d", name, len(r.Findings), len(r.Suppressed), c.open, c.suppressed)
		}
	}
	r := testkit.Triage(t, a, withVEX(t, underA), nested)
	if got := fmt.Sprint(r.Findings[0].Component.Locations[0].Paths); got != "[[app-b@1.0.0 acme-x@1.0.0]]" {
		t.Errorf("the open finding has the paths %s", got)
	}
}

func TestAStatementCoversOneCVEOfABundle(t *testing.T) {
	const purl = "pkg:deb/debian/acme@1?distro=debian-12"
	a := testkit.WithFeeds(t, archive("Debian", advisory("DSA-1-1", "Debian:12", "acme", "introduced=0", `"upstream": ["CVE-2099-0101", "`+testkit.InKEV+`"]`)))
	one := strings.Replace(statement("CVE-2099-0101", "not_affected", "02", purl), `"name"`, `"aliases": ["DSA-1-1"], "name"`, 1)
	if got := outline(testkit.Triage(t, a, withVEX(t, one), purl)); got != testkit.InKEV {
		t.Errorf("open: %q", got)
	}
}

func TestAFlawThatSpreadsIsNotKnown(t *testing.T) {
	a := testkit.WithFeeds(t, twoFlaws, testkit.NVD(cve("CVE-2099-0101", vulnerable("acme:server:1.0"))))
	host, sbom := scan("Acme", "1.0", "cpe:/a:acme:server:1.0"), testkit.SBOM("pkg:npm/quiet@1.0.0")
	for want, input := range map[string]string{report.New: host, report.Worse: sbom} {
		saved, err := tool.Encode(testkit.Triage(t, a, triage.Request{}, input))
		testkit.Must(t, err)
		baseline, err := waiver.ParseBaseline("base", saved)
		testkit.Must(t, err)
		r := testkit.Triage(t, a, triage.Request{Baseline: baseline}, input, strings.Replace(input, "192.0.2.5", "192.0.2.6", 1))
		if len(r.Findings) != 1 || r.Findings[0].Baseline != want {
			t.Errorf("%+v, want it %s", r.Findings[0], want)
		}
	}
}

func TestAnAcceptedRiskLapses(t *testing.T) {
	const id = "CVE-2099-0101"
	a := testkit.WithFeeds(t, archive("npm",
		advisory("GHSA-aaaa-aaaa-aaaa", "", "", "", `"aliases": ["`+id+`"], "affected": [`+
			testkit.Affected("npm", "x", "introduced=0")+", "+testkit.Affected("npm", "y", "introduced=0")+"]")))
	accepted := func(daysLeft int) triage.Request {
		risks, err := waiver.ParseRisks("risks", fmt.Appendf(nil, "[[risk]]\nid = 'ghsa-aaaa-aaaa-aaaa'\npackage = 'pkg:npm/x@1.0.0'\ndecision = 'Track*'\nowner = 'ops'\n"+
			"reason = 'unused'\nexpires = %s\n", time.Now().UTC().AddDate(0, 0, daysLeft).Format(time.DateOnly)))
		testkit.Must(t, err)
		return triage.Request{Risks: risks}
	}
	if r := testkit.Triage(t, a, accepted(1), "pkg:npm/x@1.0.0 pkg:npm/x@2.0.0 pkg:npm/y@1.0.0"); len(r.Suppressed) != 2 || len(r.Findings) != 1 {
		t.Errorf("%d suppressed and %d open, want both versions of x and not y", len(r.Suppressed), len(r.Findings))
	}
	if r := testkit.Triage(t, a, accepted(-1), "pkg:npm/x@1.0.0"); len(r.Findings) != 1 || !strings.Contains(r.Findings[0].Notes[0], "expired") {
		t.Errorf("after its last day: %+v", r.Findings)
	}
	testkit.Import(t, a, testkit.Files{"kev/known_exploited_vulnerabilities.json": testkit.KEV(id)}.Write(t))
	if r := testkit.Triage(t, a, accepted(1), "pkg:npm/x@1.0.0"); len(r.Findings) != 1 || !strings.Contains(r.Findings[0].Notes[0], "risen to Act") {
		t.Errorf("once it is in KEV: %+v", r.Findings)
	}
}

func TestABaselineFailsOnlyWhatIsNewOrWorse(t *testing.T) {
	const id = "CVE-2099-0101"
	a := testkit.WithFeeds(t, twoFlaws, testkit.Files{"osv/npm/more.json": advisory("A-3", "npm", "rising", "introduced=0", `"aliases": ["`+id+`"]`)})
	saved, err := tool.Encode(testkit.Triage(t, a, triage.Request{}, "pkg:npm/exploited@1.0.0 pkg:npm/rising@1.0.0"))
	testkit.Must(t, err)
	request := gateAt("track-star")
	request.Baseline, err = waiver.ParseBaseline("base", saved)
	testkit.Must(t, err)
	testkit.Import(t, a, testkit.Files{"kev/known_exploited_vulnerabilities.json": testkit.KEV(id, testkit.InKEV)}.Write(t))

	for name, want := range map[string]string{"exploited": report.Known, "quiet": report.New, "rising": report.Worse} {
		r := testkit.Triage(t, a, request, "pkg:npm/"+name+"@2.0.0")
		if r.Findings[0].Baseline != want || (r.Gate.Result == report.Pass) != (want == report.Known) {
			t.Errorf("%s is %s, and the gate says %s", name, r.Findings[0].Baseline, r.Gate.Result)
		}
	}
}
