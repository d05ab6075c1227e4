package observable_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"assay.example/assay/observable"
)

func describe(found []observable.Observable) string {
	parts := make([]string, len(found))
	for i, o := range found {
		parts[i] = string(o.Type) + "=" + o.Value
	}
	return strings.Join(parts, " ")
}

const md5 = "0123456789abcdef0123456789abcdef"

var examples = map[string]string{
	"hxxps[:]//drop.example[.]org/x1":                      "url=https://drop.example.org/x1",
	"198[.]51[.]100[.]23 and 203.0.113.0/24":               "ipv4=198.51.100.23 cidr=203.0.113.0/24",
	"192.0.2.256 1.192.0.2.5 192.0.2":                      "",
	"192.000.002.007:80, 192.0.2.1-192.0.2.3":              "ipv4=192.0.2.7 ipv4=192.0.2.1 ipv4=192.0.2.3",
	"203.0.113.9/24. 192.0.2.1/192.0.2.2":                  "cidr=203.0.113.0/24 ipv4=192.0.2.1 ipv4=192.0.2.2",
	"version 1.2.3.4 in Chrome/119.0.0.0":                  "",
	"09:41:27 2001:db8:a:b:c:d:e:f1 2001:db8:77::5":        "ipv6=2001:db8:a:b:c:d:e:f1 ipv6=2001:db8:77::5",
	"[IPv6:2001:DB8::1]:443 ::ffff:192.0.2.4":              "ipv6=2001:db8::1 ipv4=192.0.2.4",
	"a1:b2:c3:d4:e5:f6:a7:b8 abcd::face std::a1":           "",
	"iwr('https://get.example[.]net/s2.txt');exit":         "url=https://get.example.net/s2.txt",
	"(see https://a.example/w_(x)?q=1,2).":                 "url=https://a.example/w_(x)?q=1,2",
	"http://a.example/x,http://b.example/y;2027":           "url=http://a.example/x url=http://b.example/y",
	`{"u":"https:\/\/a.example\/x"}`:                       "url=https://a.example/x",
	"https://bank.example@192.0.2.1:8/login":               "url=https://bank.example@192.0.2.1:8/login",
	"${jndi:ldap://a.example:1389/x}":                      "url=ldap://a.example:1389/x",
	"a[.]example/gate.php":                                 "domain=a.example url=a.example/gate.php",
	"data.station.example.com hotpot.example.com":          "domain=data.station.example.com domain=hotpot.example.com",
	"qzv-shop[.]co[.]uk _task._q7.example.net run.exe":     "domain=qzv-shop.co.uk domain=_task._q7.example.net",
	"a [.] example [dot] com, b (at) example(.)org":        "domain=a.example.com email=b@example.org",
	"notes.zip, qzv[.]zip, co.uk, WScript.Shell, a.do(":    "domain=qzv.zip",
	`C:\temp\cmd.com \\files.example\share`:                "domain=files.example",
	"\u0430pple.example 访问b.example，":                      "domain=xn--pple-43d.example domain=b.example",
	"a.exam\u200bple \x1b[31m192.0.2.1\x1b[0m":             "domain=a.example ipv4=192.0.2.1",
	"mailto:First.Last+x@Mail.Example?subject=a":           "email=First.Last+x@mail.example",
	strings.ToUpper(md5) + ".exe 0x" + md5:                 "md5=" + md5,
	strings.Repeat(md5, 4) + " " + strings.Repeat("1", 32): "sha512=" + strings.Repeat(md5, 4),
	"CVE\u20112099\u20111234 exploit/cve_2099_5678_rce":    "cve=CVE-2099-1234 cve=CVE-2099-5678",
	"https://a.example/T1059/001/" + md5:                   "url=https://a.example/T1059/001/" + md5 + " technique=T1059.001",
}

func TestExtract(t *testing.T) {
	for text, want := range examples {
		if got := describe(observable.Extract(text)); got != want {
			t.Errorf("%q\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestPositionsAreThoseOfTheTextAsWritten(t *testing.T) {
	const text = "é (a[.]example) and A.EXAMPLE."
	var got []string
	for _, span := range observable.Extract(text)[0].Spans {
		got = append(got, text[span.Start:span.End])
	}
	if !slices.Equal(got, []string{"a[.]example", "A.EXAMPLE"}) {
		t.Errorf("got %q", got)
	}
}

func TestRoles(t *testing.T) {
	report := "A title\nvendor.example/blog/a-title\n" + strings.Repeat("Some prose. ", 200)
	for text, want := range map[string]string{ // each observable's role, by its first letter
		"a.example 192.0.2.1 " + md5:                                   "iii",
		"10.0.0.1 8.8.8.8 d41d8cd98f00b204e9800998ecf8427e":            "ccc",
		"a[.]example, as b.example says; also www.a.example":           "ici",
		"a[.]example drops http://b.example/x.exe":                     "ii",
		"github[.]com hxxps://github[.]com/a/b a@gmail[.]com":          "cii",
		"https://attack.mitre.org/software/ tips@fbi.gov":              "cc",
		"a.example\n\nReferences\nhttps://b.example/\nIOCs\nc.example": "ici",
		report + "a.example and help@vendor.example":                   "ccic",
	} {
		var got strings.Builder
		for _, o := range observable.Extract(text) {
			got.WriteByte(o.Role[0])
		}
		if got.String() != want {
			t.Errorf("%.70q gives %s, want %s", text, &got, want)
		}
	}
}

func TestWhatIsDefangedReadsBack(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for range 300 {
		n, m := random.IntN(256), 1+random.IntN(9999)
		for kind, value := range map[observable.Type]string{
			observable.IPv4: fmt.Sprintf("198.51.%d.%d", n, m%256), observable.IPv6: fmt.Sprintf("2001:db8:%x::%x", m, n+1),
			observable.CIDR: fmt.Sprintf("2001:db8:%x::/48", m), observable.Domain: fmt.Sprintf("h%d.n%d.example", n, m),
			observable.Email: fmt.Sprintf("a.%d@n%d.example", n, m), observable.URL: fmt.Sprintf("https://n%d.example:%d/a.b?u=http://c.example", n, m),
		} {
			defanged := observable.Defang(kind, value)
			found := observable.Extract([]string{"", "(", "see: ", "\"", "| "}[n%5] + defanged + []string{"", ")", ".", "\",", " |"}[m%5])
			if describe(found) != string(kind)+"="+value || !found[0].Defanged || strings.Contains(defanged, "://"+value[len(value)-3:]) {
				t.Fatalf("%s reads back as %s", defanged, describe(found))
			}
		}
	}
}

func FuzzExtract(f *testing.F) {
	for text := range examples {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, o := range observable.Extract(text) {
			if o.Value == "" || strings.ContainsAny(o.Value, " \n") {
				t.Errorf("%q gives the value %q", text, o.Value)
			}
			for _, span := range o.Spans {
				if span.Start < 0 || span.Start >= span.End || span.End > len(text) {
					t.Errorf("%q has %s at %v", text, o.Value, span)
				}
			}
		}
	})
}

// The time per byte should not depend on the size, whatever the text is made of.
func BenchmarkRepetitiveText(b *testing.B) {
	for _, unit := range []string{"a", "a.", "1.", "1:", "abcd:", "1@", "1+", "[.] ", "a[.]com/", "1:a=", "[", "a.com/", "a.com/(", "http://", "http://a.com/?=,", "1.1.1.1/", "CVE-", "é."} {
		for _, size := range []int{1 << 16, 1 << 20} {
			text := strings.Repeat(unit, size/len(unit))
			b.Run(fmt.Sprintf("%q/%d", unit, size), func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					observable.Extract(text)
				}
			})
		}
	}
}
