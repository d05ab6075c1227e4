package triage_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"assay.example/assay/internal/testkit"
	"assay.example/assay/internal/vuln/report"
	"assay.example/assay/internal/vuln/triage"
)

var (
	advisory = testkit.Advisory
	archive  = testkit.Archive
)

// outline gives each finding as "id>fixed", with "?" if it is unconfirmed, then
// "-id" for what was dismissed and "!name" for what was not checked.
func outline(r *report.Report) string {
	var parts []string
	for _, f := range r.Findings {
		part := strings.TrimSuffix(f.ID+">"+f.Fixed, ">")
		if f.Match == report.Unconfirmed {
			part += "?"
		}
		parts = append(parts, part)
	}
	slices.Sort(parts)
	for _, d := range r.Dismissed {
		parts = append(parts, "-"+d.ID)
	}
	for _, u := range r.Unchecked {
		parts = append(parts, "!"+u.Name)
	}
	return strings.Join(parts, " ")
}

// scenario is some feeds, and the outline of the report on each input.
type scenario struct {
	feeds testkit.Files
	want  map[string]string
}

func runScenarios(t *testing.T, scenarios map[string]scenario) {
	t.Helper()
	for name, s := range scenarios {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			a := testkit.WithFeeds(t, s.feeds)
			for input, want := range s.want {
				if got := outline(testkit.Triage(t, a, triage.Request{}, input)); got != want {
					t.Errorf("%s\n got %q\nwant %q", input, got, want)
				}
			}
		})
	}
}

func TestNamesOfPackages(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("acme-x==1.0\r\n")
	testkit.Must(t, err)
	runScenarios(t, map[string]scenario{
		"files as Windows writes them": {archive("PyPI", advisory("A-1", "PyPI", "acme-x", "introduced=0 fixed=2")), map[string]string{
			utf16: "A-1>2",
			"\uFEFF" + testkit.SBOM("pkg:pypi/acme-x@1.0") + "\r\n": "A-1>2",
		}},
		"a version outside the purl": {archive("npm", advisory("A-1", "npm", "acme-x", "introduced=0 fixed=2.0.0")), map[string]string{
			`{"bomFormat": "CycloneDX", "components": [{"version": "1.0.0", "purl": "pkg:npm/acme-x"}]}`: "A-1>2.0.0",
		}},
		"no exact version": {
			archive("PyPI", advisory("A-1", "PyPI", "acme-x", "introduced=0"), advisory("A-2", "PyPI", "acme-y", "introduced=0")),
			map[string]string{
				"acme-x\nacme-y==1.0\n": "A-2 !acme-x", "acme-x>=1.0\nacme-y==1.*\n": "!acme-x !acme-y", "pkg:pypi/acme-x": "!acme-x",
			},
		},
		"PyPI names are normalised on both sides, and npm's are not": {
			archive("PyPI", advisory("A-1", "PyPI", "ACME_web-kit", "introduced=0")).With(archive("npm", advisory("A-2", "npm", "acme-x", "introduced=0"))),
			map[string]string{"Acme.Web_Kit==1.0\n": "A-1", "pkg:npm/acme.x@1.0.0": ""},
		},
		"a Maven group that a generator guessed": {archive("Maven", advisory("A-1", "Maven", "org.acme:core", "introduced=0 fixed=2")), map[string]string{
			`{"bomFormat": "CycloneDX", "components": [{"purl": "pkg:maven/core/core@1", "cpe": "cpe:/a:core:core:1"}]}`: "A-1>2?",
			"pkg:maven/org.other/core@1": "", "pkg:maven/org.acme/core@v2.0": "", "core 1.0": "A-1>2",
		}},
		"a local crate may be a patched copy": {archive("crates.io", advisory("A-1", "crates.io", "x", "introduced=0")), map[string]string{
			"version = 3\n\n[[package]]\nname = \"x\"\nversion = \"1.0.0\"\n": "A-1?",
		}},
		"a go.mod that may leave modules out": {archive("Go", advisory("A-1", "Go", "acme.example/x", "introduced=0")), map[string]string{
			"module a\n\ngo 1.16\n\nrequire acme.example/x v1.0.0\n": "A-1 !indirect dependencies",
		}},
		"npm scopes": {
			archive("npm", advisory("A-1", "npm", "acme-x", "introduced=0"), advisory("A-2", "npm", "@types/acme-x", "introduced=0")),
			map[string]string{"pkg:npm/%40types/acme-x@1.0.0": "A-2", "pkg:npm/@types/acme-x@1.0.0": "A-2", "pkg:npm/acme-x@1.0.0": "A-1"},
		},
		"spellings of Go's standard library": {archive("Go", advisory("A-1", "Go", "stdlib", "introduced=0 fixed=1.22.2")), map[string]string{
			"pkg:golang/std@go1.22.1": "A-1>1.22.2", "pkg:golang/stdlib@v1.22.1": "A-1>1.22.2", "pkg:golang/stdlib@1.22.1": "A-1>1.22.2",
			"pkg:golang/stdlib@go1.22.2": "", "module acme.example/app\n\ngo 1.22.1\n": "",
		}},
		"an ecosystem that only another archive mentions": {
			archive("npm", advisory("A-1", "npm", "acme-x", "introduced=0"), advisory("A-2", "RubyGems", "acme-x", "introduced=0")),
			map[string]string{"pkg:gem/acme-x@1.0": "!acme-x"},
		},
	})
}

func TestVersionOrder(t *testing.T) {
	const pseudo = "0.0.0-20210301000000-aaaaaaaaaaaa"
	runScenarios(t, map[string]scenario{
		"Go pseudo-versions": {
			archive("Go", advisory("A-1", "Go", "acme.example/a", "introduced=0 fixed="+pseudo), advisory("A-2", "Go", "acme.example/b", "introduced=0 fixed=1.8.0")),
			map[string]string{
				"pkg:golang/acme.example/a@v0.4.0":                             "",
				"pkg:golang/acme.example/a@v0.0.0-20200101000000-bbbbbbbbbbbb": "A-1>" + pseudo,
				"pkg:golang/acme.example/b@v0.0.0-20200101000000-bbbbbbbbbbbb": "A-2>1.8.0?",
			},
		},
		"Maven": {archive("Maven", advisory("A-1", "Maven", "acme:x", "introduced=0 fixed=3.2.0")), map[string]string{
			"pkg:maven/acme/x@3.2.0.RELEASE": "", "pkg:maven/acme/x@3.2.0.Final": "", "pkg:maven/acme/x@3.2.0-acme-2": "",
			"pkg:maven/acme/x@3.2.0-rc1": "A-1>3.2.0", "pkg:maven/acme/x@3.2.0-rc1?type=jar": "A-1>3.2.0",
		}},
		"last affected": {archive("npm", advisory("A-1", "npm", "x", "introduced=1.0.0 last_affected=1.4.0")), map[string]string{
			"pkg:npm/x@1.4.0": "A-1", "pkg:npm/x@1.4.1": "", "pkg:npm/x@0.9.0": "",
		}},
		"unsorted events": {archive("npm", advisory("A-1", "npm", "x", "introduced=2.0.0 fixed=2.3.0 introduced=0 fixed=1.9.0")), map[string]string{
			"pkg:npm/x@1.0.0": "A-1>1.9.0", "pkg:npm/x@1.9.5": "", "pkg:npm/x@2.1.0": "A-1>2.3.0",
		}},
	})
}

func TestDistros(t *testing.T) {
	runScenarios(t, map[string]scenario{
		"epochs and tildes": {
			archive("Debian", advisory("A-1", "Debian:12", "acme", "introduced=0 fixed=2:8.4-1"), advisory("A-2", "Debian:12", "ssl", "introduced=0 fixed=3.0.9-1")),
			map[string]string{
				"pkg:deb/debian/acme@9.0-1?epoch=2&distro=debian-12": "", "pkg:deb/debian/acme@9.0-1?distro=debian-12": "A-1>2:8.4-1",
				"pkg:deb/debian/ssl@3.0.9-1~deb12u1": "A-2>3.0.9-1",
			},
		},
		"source packages": {archive("Debian", advisory("A-1", "Debian:12", "acme", "introduced=0 fixed=2.4-2")), map[string]string{
			"pkg:deb/debian/libacme1@2.4-1?upstream=acme&distro=debian-12":         "A-1>2.4-2",
			"pkg:deb/debian/libacme1@9.0-1?upstream=acme%402.4-1&distro=debian-12": "A-1>2.4-2",
		}},
		"binary packages with no source": {archive("Debian", advisory("A-1", "Debian:12", "acme", "introduced=0 fixed=2")), map[string]string{
			"pkg:deb/debian/libacme1@1?distro=debian-12": "!libacme1",
			testkit.SBOM("pkg:deb/debian/quiet@1?distro=debian-12", "pkg:deb/debian/libacme1@2?distro=debian-12&upstream=acme"): "",
		}},
		"only the matching release": {
			archive("Debian", advisory("A-1", "Debian:12", "acme", "", `"affected": [`+
				testkit.Affected("Debian:12", "acme", "introduced=0 fixed=2.4-1+deb12u1")+", "+testkit.Affected("Debian:13", "acme", "introduced=0 fixed=2.6-1")+"]")),
			map[string]string{
				"pkg:deb/debian/acme@2.4-1+deb12u2?distro=bookworm": "", "pkg:deb/debian/acme@2.4-2?distro=debian-13": "A-1>2.6-1",
				"pkg:deb/debian/acme@2.4-1": "!acme", "pkg:deb/debian/acme@2.4-1?distro=debian-8": "!acme",
			},
		},
		"a bundle folds into its CVEs, and their own records are more exact": {
			archive("Debian",
				advisory("DSA-1-1", "Debian:12", "acme", "introduced=0 fixed=1.0-5", `"upstream": ["CVE-2099-0101", "CVE-2099-0102", "CVE-2099-0103"]`),
				advisory("DEBIAN-CVE-2099-0101", "Debian:12", "acme", "introduced=0 fixed=1.0-4", `"upstream": ["CVE-2099-0101"]`),
				advisory("DEBIAN-CVE-2099-0102", "Debian:12", "acme", "introduced=0 fixed=1.0-2", `"upstream": ["CVE-2099-0102"]`)),
			map[string]string{"pkg:deb/debian/acme@1.0-3?distro=debian-12": "CVE-2099-0101>1.0-4 CVE-2099-0103>1.0-5"},
		},
		"Alpine": {archive("Alpine", advisory("A-1", "Alpine:v3.17", "acme", "introduced=0 fixed=1.2.3-r10")), map[string]string{
			"pkg:apk/alpine/libacme@1.2.3-r9?upstream=acme&distro=alpine-3.17.2": "A-1>1.2.3-r10", "pkg:apk/alpine/acme@1.2.3_p1-r0?distro=3.17.2": "",
		}},
		"Ubuntu": {
			archive("Ubuntu",
				advisory("UBUNTU-CVE-2099-0101", "Ubuntu:22.04:LTS", "acme", "introduced=0 fixed=1:2.0-1ubuntu0.10"),
				advisory("USN-1-1", "Ubuntu:22.04:LTS", "acme", "introduced=0 fixed=1:2.0-1ubuntu0.10", `"upstream": ["CVE-2099-0101", "UBUNTU-CVE-2099-0101"]`),
				advisory("USN-2-1", "Ubuntu:Pro:FIPS-updates:22.04:LTS", "acme", "introduced=0 fixed=1:9.0")),
			map[string]string{
				"pkg:deb/ubuntu/acme@2.0-1ubuntu0.9?epoch=1&distro=ubuntu-22.04": "CVE-2099-0101>1:2.0-1ubuntu0.10",
				"pkg:deb/ubuntu/acme@1:2.0-1ubuntu0.10?distro=jammy":             "",
			},
		},
		"parallel lines of an RPM": {
			archive("Red Hat",
				advisory("RHSA-2099:1", "Red Hat:enterprise_linux:9::appstream", "web", "introduced=0 fixed=1.22.1-1.module+el9", `"upstream": ["CVE-2099-0101"]`),
				advisory("RHSA-2099:2", "Red Hat:enterprise_linux:9::appstream", "web", "introduced=0 fixed=1.20.1-2.module+el9", `"upstream": ["CVE-2099-0101"]`),
				advisory("RHSA-2099:3", "Red Hat:enterprise_linux:9::baseos", "libc", "introduced=0 fixed=2.34-60.el9_2.7", `"upstream": ["CVE-2099-0102"]`),
				advisory("RHSA-2099:4", "Red Hat:rhel_eus:9.0::baseos", "libc", "introduced=0 fixed=2.34-28.el9_0.4", `"upstream": ["CVE-2099-0102"]`)),
			map[string]string{
				"pkg:rpm/redhat/web@1.20.1-2.module%2Bel9": "", "pkg:rpm/redhat/web@1.20.1-1.module%2Bel9": "CVE-2099-0101>1.20.1-2.module+el9",
				"pkg:rpm/redhat/libc@2.34-28.el9_0.4": "", "pkg:rpm/redhat/libc@2.34-28.el9_0.2": "CVE-2099-0102>2.34-28.el9_0.4",
				"pkg:rpm/redhat/libc@2.34-40.el9_1.1": "CVE-2099-0102>2.34-60.el9_2.7",
			},
		},
		"RPM distros": {
			archive("Red Hat",
				advisory("RHSA-2099:1", "Red Hat:enterprise_linux:9::baseos", "acme", "introduced=0 fixed=1:3.0.7-25.el9", `"related": ["CVE-2099-0101"]`),
				advisory("RHSA-2099:2", "Red Hat:enterprise_linux:9::appstream", "nodejs", "introduced=0 fixed=1:20.11.1-1.module+el9.3.0+1+a")).
				With(archive("Rocky Linux", advisory("RLSA-2099:1", "Rocky Linux:8", "acme", "introduced=0 fixed=0:1.10-2.el8"))),
			map[string]string{
				"pkg:rpm/rhel/acme-libs@3.0.7-9.el9?epoch=1&upstream=acme-3.0.7-9.el9.src.rpm&distro=rhel-9.2": "CVE-2099-0101>1:3.0.7-25.el9",
				"pkg:rpm/redhat/acme@3.0.7-25.el9?epoch=1":                                                     "",
				"pkg:rpm/redhat/nodejs@18.1.0-1.module%2Bel9.3.0?epoch=1":                                      "RHSA-2099:2>1:20.11.1-1.module+el9.3.0+1+a?",
				"pkg:rpm/redhat/nodejs@16.1.0-1.el9?epoch=1":                                                   "",
				"pkg:rpm/redhat/nodejs@20.1.0-1.module%2Bel9.3.0?epoch=1":                                      "RHSA-2099:2>1:20.11.1-1.module+el9.3.0+1+a",
				"pkg:rpm/rocky/acme@1.9-2.el8?distro=rocky-8.9":                                                "RLSA-2099:1>0:1.10-2.el8",
				"pkg:rpm/centos/acme@1.9-2.el7":                                                                "!acme",
			},
		},
	})
}

func TestANestedComponentIsOneFindingWithEveryPath(t *testing.T) {
	a := testkit.WithFeeds(t, archive("npm", advisory("A-1", "npm", "acme-x", "introduced=0")))
	const x = `"components": [{"purl": "pkg:npm/acme-x@1.0.0"}]`
	r := testkit.Triage(t, a, triage.Request{}, `{"bomFormat": "CycloneDX", "components": [{"name": "a", `+x+`}, {"name": "b", `+x+`}]}`)
	if got := outline(r); got != "A-1 !a !b" {
		t.Fatal(got)
	}
	if diff := cmp.Diff([][]string{{"a", "acme-x@1.0.0"}, {"b", "acme-x@1.0.0"}}, r.Findings[0].Component.Locations[0].Paths); diff != "" {
		t.Error(diff)
	}
}

func TestAliasesFold(t *testing.T) {
	a := testkit.WithFeeds(t, archive("PyPI",
		advisory("GHSA-aaaa-aaaa-aaaa", "PyPI", "x", "introduced=0 fixed=1.1", `"aliases": ["`+testkit.InKEV+`"]`),
		advisory("PYSEC-2099-1", "PyPI", "x", "introduced=0 fixed=1.2", `"aliases": ["`+testkit.InKEV+`"]`),
		advisory("PYSEC-2099-2", "PyPI", "x", "introduced=0 fixed=1.1", `"aliases": ["GHSA-aaaa-aaaa-aaaa"]`),
		advisory("GHSA-bbbb-bbbb-bbbb", "PyPI", "y", "introduced=0", `"aliases": ["CVE-2099-0101"]`),
		advisory("GHSA-cccc-cccc-cccc", "PyPI", "y", "introduced=0", `"aliases": ["CVE-2099-0102"]`),
		advisory("PYSEC-2099-3", "PyPI", "y", "introduced=0", `"aliases": ["CVE-2099-0101", "CVE-2099-0102"]`),
		advisory("GHSA-dddd-dddd-dddd", "PyPI", "z", "introduced=0", `"aliases": ["CVE-2098-0001", "`+testkit.InKEV+`"]`)))
	trivy := `{"SchemaVersion": 2, "Results": [{"Type": "pip", "Vulnerabilities": [{"VulnerabilityID": "` + testkit.InKEV + `", "PkgName": "X", "InstalledVersion": "1.0"}]}]}`
	r := testkit.Triage(t, a, triage.Request{}, "pkg:pypi/x@1.0", "x==1.0\n", trivy)
	if f := r.Findings[0]; outline(r) != testkit.InKEV+">1.2" || f.KEV == nil || len(f.Aliases) != 3 || r.Counts.Checked != 1 {
		t.Errorf("one flaw in three inputs: %s, %+v", outline(r), f)
	}
	if got := outline(testkit.Triage(t, a, triage.Request{}, "pkg:pypi/y@1.0")); got != "CVE-2099-0101 CVE-2099-0102" {
		t.Errorf("two flaws that one advisory names together: %s", got)
	}
	if r := testkit.Triage(t, a, triage.Request{}, "pkg:pypi/z@1.0"); r.Driver != testkit.InKEV || len(r.Findings) != 1 {
		t.Errorf("the exploited CVE of two does not lead: %s", outline(r))
	}
}

func TestAWithdrawnAdvisoryPassesAndSaysWhy(t *testing.T) {
	aliases := `"aliases": ["` + testkit.InKEV + `"]`
	a, gate := testkit.WithFeeds(t, archive("npm", advisory("A-1", "npm", "x", "introduced=0", aliases))), triage.Request{Options: triage.Options{FailOn: "act"}}
	if r := testkit.Triage(t, a, gate, "pkg:npm/x@1.0.0"); r.Gate.Result != report.Fail {
		t.Fatal(r.Gate)
	}
	testkit.Import(t, a, archive("npm", `{"id": "A-1", "modified": "2026-05-01T00:00:00Z", "withdrawn": "2026-05-01T00:00:00Z"}`).Write(t))
	r := testkit.Triage(t, a, gate, "pkg:npm/x@1.0.0")
	if r.Gate.Result != report.Pass || outline(r) != "-A-1" || !strings.Contains(r.Dismissed[0].Reason, "withdrawn on 2026-05-01") {
		t.Errorf("%+v, %+v", r.Gate, r.Dismissed)
	}
}

func TestMalwareIsAct(t *testing.T) {
	a := testkit.WithFeeds(t, archive("npm",
		advisory("MAL-2099-1", "npm", "by-id", "introduced=0"),
		advisory("A-1", "npm", "by-weakness", "introduced=0", `"database_specific": {"cwe_ids": ["CWE-506"]}`),
		advisory("A-2", "npm", "by-summary", "introduced=0", `"summary": "Two acme versions published containing credential stealing malware"`),
		advisory("A-3", "npm", "victim", "introduced=0", `"summary": "Malicious package may escape the sandbox of a malware scanner"`)))
	for name, want := range map[string]string{"by-id": "malicious-package", "by-weakness": "malicious-package", "by-summary": "malicious-package", "victim": "unscored"} {
		if r := testkit.Triage(t, a, triage.Request{}, "pkg:npm/"+name+"@1.0.0"); r.Rule != want || r.Fixes[0].Remove != (want != "unscored") {
			t.Errorf("%s: %s, %+v", name, r.Rule, r.Fixes)
		}
	}
}

func TestTheUpgradeClearsWhatItCanAndBringsInNothing(t *testing.T) {
	a := testkit.WithFeeds(t, archive("npm",
		advisory("A-1", "npm", "x", "introduced=0 fixed=1.1.0 introduced=2.0.0 fixed=2.1.0"),
		advisory("A-2", "npm", "x", "introduced=0 fixed=2.0.0"),
		advisory("A-3", "npm", "x", "introduced=2.1.0 fixed=2.1.1"),
		advisory("A-4", "npm", "x", "introduced=2.1.1 fixed=3.0.0", `"withdrawn": "2026-01-01T00:00:00Z"`),
		advisory("A-5", "npm", "x", "introduced=0"),
		advisory("A-6", "npm", "x", "introduced=0 last_affected=1.5.0")))
	fix := testkit.Triage(t, a, triage.Request{}, "pkg:npm/x@1.0.0").Fixes[0]
	if fix.Upgrade != "2.1.1" || !slices.Equal(fix.Clears, []string{"A-1", "A-2", "A-6"}) || !slices.Equal(fix.Remains, []string{"A-5"}) {
		t.Errorf("%+v", fix)
	}
}

func TestDevelopmentDependencies(t *testing.T) {
	a := testkit.WithFeeds(t, archive("npm", advisory("A-1", "npm", "x", "introduced=0")))
	const dev = `{"bomFormat": "CycloneDX", "components": [{"purl": "pkg:npm/x@1.0.0", "scope": "excluded"}, {"purl": "pkg:npm/y@1.0.0"}]}`
	omit := triage.Request{Options: triage.Options{OmitDev: true}}
	if r := testkit.Triage(t, a, triage.Request{}, dev); !r.Findings[0].Component.Dev {
		t.Error("it is not marked")
	}
	if r := testkit.Triage(t, a, omit, dev); outline(r) != "" || r.Counts.OmittedDev != 1 {
		t.Errorf("it is not left out and counted: %+v", r.Counts)
	}
	if r := testkit.Triage(t, a, omit, dev, testkit.SBOM("pkg:npm/x@1.0.0")); outline(r) != "A-1" {
		t.Error("it is left out, although another input ships it")
	}
}
