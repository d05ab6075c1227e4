package watch_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"assay.example/assay/internal/access"
	"assay.example/assay/internal/app"
	"assay.example/assay/internal/fault"
	"assay.example/assay/internal/inventory"
	"assay.example/assay/internal/testkit"
	"assay.example/assay/internal/watch"
	"assay.example/assay/internal/watch/detect"
	"assay.example/assay/internal/watch/events"
)

const (
	kevFile     = "kev/known_exploited_vulnerabilities.json"
	epssFile    = "epss/epss_scores-current.csv"
	exploitFile = "exploitdb/files_exploits.csv"
	// ours is in the package that the assets have.
	ours = "CVE-2099-1000"
)

// home is an Assay, and how far a test has read its events.
type home struct {
	*app.App
	t    *testing.T
	read string
}

func advisory(id, cve string) string {
	return testkit.Advisory(id, "npm", "left-pad", "introduced=0 fixed=2.0.0", fmt.Sprintf(`"aliases": [%q]`, cve))
}

func firstFeeds() testkit.Files {
	return testkit.Signals().With(testkit.Archive("npm", advisory("GHSA-aaaa-aaaa-aaaa", ours)), scores("", "2019-01-01", testkit.InKEV+",0.9,0.99"))
}

func emptyHome(t *testing.T, settings ...string) *home {
	t.Helper()
	return &home{App: testkit.NewApp(t, append(settings, "embedding_model=off", "research=false")...), t: t, read: "0"}
}

// newHome has had its first sync.
func newHome(t *testing.T, settings ...string) *home {
	t.Helper()
	return emptyHome(t, settings...).sync(firstFeeds())
}

func (h *home) sync(files testkit.Files) *home {
	h.t.Helper()
	testkit.Import(h.t, h.App, files.Write(h.t))
	return h
}

func kevWith(ids ...string) testkit.Files {
	return testkit.Files{kevFile: testkit.KEV(append(ids, testkit.InKEV)...)}
}

func (h *home) asset(name, version string, context inventory.Context) *home {
	h.t.Helper()
	_, err := h.Env.UpdateAssets(h.t.Context(), []inventory.Update{testkit.AssetOf(h.t, name, context, testkit.SBOM("pkg:npm/left-pad@"+version))})
	testkit.Must(h.t, err)
	testkit.Must(h.t, h.NoticeOwnChanges(h.t.Context()))
	return h
}

func (h *home) ingest(files testkit.Files) *home {
	h.t.Helper()
	testkit.Must(h.t, testkit.Ingest(h.t, h.App, files).Refresh(h.t.Context()))
	return h
}

func (h *home) try(operation, arguments string) (any, error) {
	result, err := h.Catalogue().Call(h.As(h.t.Context(), access.Caller{Name: "ann", Role: access.Admin}), operation, jsontext.Value(arguments))
	return result.Value, err
}

func call[Out any](h *home, operation, arguments string) Out {
	h.t.Helper()
	value, err := h.try(operation, arguments)
	testkit.Must(h.t, err)
	out, _ := value.(Out)
	return out
}

func (h *home) watch(kind, name string) *home {
	h.t.Helper()
	call[any](h, "watch", fmt.Sprintf(`{"kind": %q, "name": %q}`, kind, name))
	return h
}

// news returns the events since it was last called.
func (h *home) news() (all []events.Event) {
	h.t.Helper()
	for {
		batch := call[*watch.FollowResult](h, "follow_events", fmt.Sprintf(`{"after": %q}`, h.read))
		if h.read, all = batch.Next, append(all, batch.Events...); batch.Events == nil {
			return all
		}
	}
}

// expect holds the news to lines of a type, a severity, a title, and "!" for an alert.
func (h *home) expect(lines ...string) []events.Event {
	h.t.Helper()
	all := h.news()
	var got []string
	for _, e := range all {
		got = append(got, fmt.Sprint(e.Type, " ", e.Severity, map[bool]string{true: "!"}[e.IsAlert()], " ", e.Title))
	}
	if strings.Join(got, "\n") != strings.Join(lines, "\n") {
		h.t.Fatalf("the events are:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(lines, "\n"))
	}
	return all
}

// rss is a feed of items, each a title and a text with a bar between.
func rss(publisher string, items ...string) testkit.Files {
	text := []byte(`<rss version="2.0"><channel><title>News</title>`)
	for _, item := range items {
		title, story, _ := strings.Cut(item, "|")
		text = fmt.Appendf(text, `<item><guid>%s</guid><title>%s</title><description>%s</description></item>`, strings.ReplaceAll(item, " ", "-"), title, story)
	}
	return testkit.Files{publisher + ".xml": string(text) + `</channel></rss>`}
}

func TestAnAlertThatIsBlankOrPastTheCalendarIsRefused(t *testing.T) {
	h := emptyHome(t)
	for _, alert := range []detect.Alert{
		{ID: "1", Title: "Late", Time: "9999-12-31T23:59:59-23:00"}, {ID: "2", Title: "Early", Time: "0000-01-01T00:00:00+05:00"}, {ID: "3", Title: " "},
	} {
		if _, err := detect.Post(t.Context(), h.Env, detect.Alerts{Alerts: []detect.Alert{alert}}); !fault.IsInvalid(err) {
			t.Errorf("%+v gives %v", alert, err)
		}
	}
}
