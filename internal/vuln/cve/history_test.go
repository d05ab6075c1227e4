package cve_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"assay.example/assay/internal/app"
	"assay.example/assay/internal/search"
	"assay.example/assay/internal/testkit"
	"assay.example/assay/internal/vuln/cve"
)

func record(number int, description string, extra ...string) string {
	return testkit.CVE(fmt.Sprintf("CVE-2099-%04d", number), append(extra, fmt.Sprintf(`"descriptions": [{"lang": "en", "value": %q}]`, description))...)
}

func delta(records ...string) testkit.Files {
	return testkit.Files{"nvd/nvdcve-2.0-modified.json": testkit.NVDFile(records...)}
}

func corpusOf(t *testing.T, a *app.App) search.Corpus {
	view := a.Env.Mirror.View()
	t.Cleanup(view.Close)
	return cve.Corpus(t.Context(), view)
}

func withManyCVEs(t *testing.T, first ...string) *app.App {
	for i := len(first) + 1; i <= 200; i++ {
		first = append(first, record(i, "An ordinary flaw."))
	}
	return testkit.WithFeeds(t, testkit.NVD(first...))
}

func TestTheHistoryNamesWhatChanged(t *testing.T) {
	a := withManyCVEs(t)
	mark, err := corpusOf(t, a).History.Mark(t.Context())
	testkit.Must(t, err)
	for _, step := range []struct {
		feed  string
		files testkit.Files
		want  string
	}{
		{"nvd", delta(record(2, "An ordinary flaw.")), ""},
		{"nvd", delta(record(2, "An ordinary flaw."), record(200, "Reworded.")), "0200"},
		{"nvd", delta(record(201, "New.")), "0200 0201"},
		{"kev", testkit.Files{"kev/known_exploited_vulnerabilities.json": testkit.KEV("CVE-2099-0007")}, "0001 0007 0200 0201"},
	} {
		testkit.Import(t, a, step.files.Write(t), step.feed)
		ids, known, err := corpusOf(t, a).History.Since(t.Context(), mark)
		if got := strings.ReplaceAll(strings.Join(ids, " "), "CVE-2099-", ""); got != step.want || !known || err != nil {
			t.Errorf("%q, %v, %v; want %q", got, known, err, step.want)
		}
	}
	if _, known, _ := corpusOf(t, withManyCVEs(t)).History.Since(t.Context(), mark); known {
		t.Error("a mirror knows another's history")
	}
}

func TestSearchAndNicknamesFollowADelta(t *testing.T) {
	a := withManyCVEs(t, record(1, `A quokka overflows, aka "Quiet Drip".`), record(2, `A wombat leaks, aka "Themefall".`))
	state := func() (all []string) {
		for _, word := range []string{"quokka", "wombat"} {
			result, err := a.Env.LocalIndex().Search(t.Context(), corpusOf(t, a), search.Query{Text: word, Mode: search.Keyword, Limit: 5})
			testkit.Must(t, err)
			for _, hit := range result.Hits {
				all = append(all, word+" "+hit.ID)
			}
		}
		names, err := a.Env.Nicknames(t.Context(), "Quiet Drip, Themefall and Loudleak")
		testkit.Must(t, err)
		for _, name := range names {
			all = append(all, name.Written+" "+name.CVEs[0])
		}
		return all
	}
	if got := state(); len(got) != 4 {
		t.Fatal(got)
	}
	testkit.Import(t, a, delta(record(1, "A numbat overflows."), record(2, "Withdrawn.", `"vulnStatus": "Rejected"`), record(300, `A quokka leaks, aka "Loudleak".`)).Write(t), "nvd")
	if got := state(); !slices.Equal(got, []string{"quokka CVE-2099-0300", "Loudleak CVE-2099-0300"}) {
		t.Error(got)
	}
}
