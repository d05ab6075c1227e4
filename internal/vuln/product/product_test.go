package product_test

import (
	"cmp"
	"encoding/json"
	"strings"
	"testing"

	"assay.example/assay/internal/testkit"
	"assay.example/assay/internal/vuln/product"
)

func TestVersionOrder(t *testing.T) {
	ascending := strings.Fields("0.9 1.0-alpha 1.0b1 1.0rc1 1.0rc10 1.0 1.0a 1.0p1 1.0p2 1.0.1 1.0.1f 1.0.1z 1.0.1za 1.2 1.10 10")
	for i, a := range ascending {
		for j, b := range ascending {
			if got := product.Compare(a, b); got != cmp.Compare(i, j) {
				t.Errorf("%s against %s is %d", a, b, got)
			}
		}
	}
}

func FuzzCompareIsAnOrder(f *testing.F) {
	f.Add("1.0", "1.0.0rc1", "v1.0p1")
	f.Fuzz(func(t *testing.T, a, b, c string) {
		ab, bc := product.Compare(a, b), product.Compare(b, c)
		if ab != -product.Compare(b, a) || ab == bc && product.Compare(a, c) != ab {
			t.Errorf("%q, %q and %q are not in one order", a, b, c)
		}
	})
}

func FuzzCPE(f *testing.F) {
	f.Add(`cpe:2.3:a:acme:c\+\+_kit\:x:1.0:p1:*:*:*:*:*:*`)
	f.Add("cpe:/a:acme:c%2b%2b:1.0")
	f.Fuzz(func(t *testing.T, text string) {
		cpe, ok := product.ParseCPE(text)
		cpe.Part = "a"
		if again, _ := product.ParseCPE(cpe.String()); ok && product.Key(again.Product) != product.Key(cpe.Product) {
			t.Errorf("%q is written as %q", text, cpe.String())
		}
	})
}

func TestWhatCNAsWrite(t *testing.T) {
	for versions, want := range map[string]string{ // for 1.0, 1.5, 2.0 and 2.5: affected, not, or unreadable
		`{"version": "1.2", "lessThan": "2.0"}`:                                               "-A--",
		`{"version": "0", "lessThanOrEqual": "2.0"}`:                                          "AAA-",
		`{"version": "unspecified", "lessThan": "1.5"}`:                                       "A---",
		`{"version": "1", "lessThan": "1.*"}`:                                                 "AA--",
		`{"version": "1", "lessThan": "*", "changes": [{"at": "2", "status": "unaffected"}]}`: "AA--",
		`{"version": ">= 1.5, < 2.5"}`:                                                        "-AA-",
		`{"version": "2.x"}`:                                                                  "--AA",
		`{"version": "1.5 and earlier"}`:                                                      "AA--",
		`{"version": "see the advisory"}`:                                                     "????",
		`{"version": "0", "lessThan": "abcdef123456", "versionType": "git"}`:                  "????",
	} {
		var a product.Applicability
		testkit.Must(t, json.Unmarshal([]byte(`{"statements": [{"versions": [{"status": "affected", `+versions[1:]+`]}]}`), &a))
		var got strings.Builder
		for _, version := range []string{"1.0", "1.5", "2.0", "2.5"} {
			got.WriteString(map[product.Verdict]string{{Affected: true}: "A", {}: "-", {Unreadable: true}: "?"}[a.Evaluate(version, nil)])
		}
		if got.String() != want {
			t.Errorf("%s gives %s, want %s", versions, &got, want)
		}
	}
}

func TestBanners(t *testing.T) {
	for banner, want := range map[string]product.Build{
		"8.9p1 Ubuntu 3ubuntu0.13 Ubuntu Linux": {Upstream: "8.9p1", Distro: "Ubuntu", Revision: "3ubuntu0.13"},
		"5.9p1 Debian 5ubuntu1.10":              {Upstream: "5.9p1", Distro: "Ubuntu", Revision: "5ubuntu1.10"},
		"8.4p1 Debian 5+deb11u1 protocol 2.0":   {Upstream: "8.4p1", Distro: "Debian", Revision: "5+deb11u1"},
		"5.7.32-0ubuntu0.18.04.1":               {Upstream: "5.7.32", Distro: "Ubuntu", Revision: "0ubuntu0.18.04.1"},
		"2.4.6 (CentOS)":                        {Upstream: "2.4.6", Distro: "CentOS"},
		"2.4.52 on Ubuntu 22.04":                {Upstream: "2.4.52", Distro: "Ubuntu"},
		"7.4 protocol 2.0":                      {Upstream: "7.4"},
	} {
		if got := product.ReadBuild(banner, strings.Fields(banner)[0]); got != want {
			t.Errorf("%s gives %+v", banner, got)
		}
	}
}
