package watch_test

import (
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"

	"assay.example/assay/internal/db"
	"assay.example/assay/internal/inventory"
	"assay.example/assay/internal/plain"
	"assay.example/assay/internal/testkit"
	"assay.example/assay/internal/watch"
	"assay.example/assay/internal/watch/briefing"
)

func secretOf(letter string) string {
	return "whsec_" + base64.StdEncoding.EncodeToString([]byte(strings.Repeat(letter, 32)))
}

type delivery struct {
	Headers map[string]string `json:"headers"`
	Body    string            `json:"body"`
}

// receiver answers with each of its statuses in turn, and then with 204.
type receiver struct {
	url      string
	mu       sync.Mutex
	statuses []int
	got      []delivery
}

func newReceiver(t *testing.T, statuses ...int) *receiver {
	t.Helper()
	server := testkit.NewPublishers(t)
	r := &receiver{url: server.URL + "/hush-path", statuses: statuses}
	server.Serve(testkit.Files{"moved": "a page"})
	server.Handle("hush-path", func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		d := delivery{map[string]string{}, string(body)}
		for name := range request.Header {
			d.Headers[strings.ToLower(name)] = request.Header.Get(name)
		}
		r.mu.Lock()
		defer r.mu.Unlock()
		w.Header().Set("Location", "/moved")
		w.Header().Set("Message", request.URL.Path)
		w.WriteHeader(append(r.statuses, http.StatusNoContent)[0])
		r.got, r.statuses = append(r.got, d), r.statuses[min(len(r.statuses), 1):]
	})
	return r
}

func (h *home) workOff(r *receiver) []delivery {
	h.t.Helper()
	testkit.Must(h.t, h.WorkOff(h.t.Context()))
	r.mu.Lock()
	defer r.mu.Unlock()
	got := r.got
	r.got = nil
	return got
}

func TestOnlyWhatMattersIsSentAndThePythonLibraryVerifiesIt(t *testing.T) {
	r := newReceiver(t)
	h := newHome(t, "webhook_url="+r.url, "webhook_secret="+secretOf("a")+" "+secretOf("b")).asset("café", "1.0.0", inventory.Context{})
	call[any](h, "post_alerts", `{"alerts": [{"id": "1", "title": "Unmarked"}, {"id": "2", "title": "Minor", "severity": "low", "tlp": "clear"},
		{"id": "3", "title": "TLP:RED inside", "tlp": "clear"}]}`)
	got := h.sync(kevWith(ours, "CVE-2099-0002")).workOff(r)
	if len(got) != 1 || !strings.HasPrefix(got[0].Body, `{"type":"decision.changed","timestamp":`) || h.workOff(r) != nil {
		t.Fatalf("sent %+v", got)
	}
	const verify = `
import json, sys
from standardwebhooks.webhooks import Webhook, WebhookVerificationError
sent = json.load(sys.stdin)
for secret in sys.argv[1:]:
    try:
        print(Webhook(secret).verify(sent["body"], sent["headers"])["data"]["subject"])
    except WebhookVerificationError:
        print("refused")`
	python := testkit.Python(t, "-c", verify, secretOf("a"), secretOf("b"), secretOf("c"))
	python.Stdin = strings.NewReader(db.JSON(got[0]))
	if out, err := python.CombinedOutput(); err != nil || string(out) != ours+"\n"+ours+"\nrefused\n" {
		t.Errorf("%s%v", out, err)
	}
}

func TestAFailedDeliveryIsTriedAgainWithItsID(t *testing.T) {
	r := newReceiver(t, http.StatusFound, http.StatusBadRequest, http.StatusOK, http.StatusGone)
	h := emptyHome(t, "webhook_url="+r.url, "webhook_secret="+secretOf("a"))
	workspace, err := h.Workspace.Open(t.Context())
	testkit.Must(t, err)
	later := func() []delivery {
		_, err := workspace.Exec(`UPDATE river_job SET scheduled_at = created_at`)
		testkit.Must(t, err)
		return h.workOff(r)
	}
	call[any](h, "post_alerts", `{"alerts": [{"id": "1", "title": "A", "tlp": "green"}]}`)
	got := h.workOff(r)
	if notes := call[*briefing.Brief](h, "brief", `{}`).Notes; len(got) < 3 && !strings.Contains(fmt.Sprint(notes), "Not delivered: 1 notification") {
		t.Errorf("the brief notes %q", notes)
	}
	if stored, _ := db.Column[string](t.Context(), workspace, `SELECT json(args) || json(coalesce(errors, '[]')) FROM river_job`); strings.Contains(fmt.Sprint(stored), "hush") {
		t.Errorf("the queue holds the URL: %s", stored)
	}
	for range 3 {
		got = append(got, later()...)
	}
	if len(got) != 3 || got[0].Headers["webhook-id"] != got[2].Headers["webhook-id"] || got[0].Body != got[2].Body {
		t.Errorf("sent %+v", got)
	}
	call[any](h, "post_alerts", `{"alerts": [{"id": "2", "title": "B", "tlp": "green"}]}`)
	if got := append(h.workOff(r), later()...); len(got) != 1 {
		t.Errorf("a receiver that is gone was asked %d times", len(got))
	}
}

func TestATrialSaysWhatIsWrongAndShowsNoSecret(t *testing.T) {
	r := newReceiver(t, http.StatusForbidden)
	got := call[*watch.TrialResult](emptyHome(t, "webhook_url="+r.url, "slack_url="+r.url), "test_notifications", `{}`).Trials
	if text := fmt.Sprint(got); len(r.got) != 1 || !strings.Contains(text, "webhook_secret is not set") || !strings.Contains(text, "403") || strings.Contains(text, "hush") {
		t.Error(text)
	}
}

const hostile = "<!channel> @everyone ``` [pay](https://bad.example/x) <img src=x> \u001b[2J & 203.0.113.9"

func TestABurstIsOneChatMessageInWhichTextStaysText(t *testing.T) {
	r := newReceiver(t)
	h := emptyHome(t, "slack_url="+r.url)
	call[any](h, "post_alerts", strings.ReplaceAll(alerts(1, 200), `"title"`, `"tlp": "green", "title"`))
	call[any](h, "post_alerts", `{"alerts": [{"id": "x", "severity": "high", "tlp": "green", "title": `+db.JSON(hostile)+`}]}`)
	got := h.workOff(r)
	var message struct {
		Text string `json:"text"`
	}
	testkit.Must(t, json.Unmarshal([]byte(got[0].Body), &message))
	parts := strings.Split(message.Text, "```")
	if len(got) != 1 || len(message.Text) > 4000 || !strings.HasPrefix(parts[1], "\n&lt;!channel&gt;") || !strings.Contains(parts[len(parts)-1], " more;") {
		t.Fatalf("%d messages: %s", len(got), message.Text)
	}
	for _, live := range []string{"<", "@everyone", "https://", "bad.example", "203.0.113.9", "\x1b"} {
		if strings.Contains(message.Text, live) {
			t.Errorf("%q is in %s", live, parts[1])
		}
	}
}

func TestTheBriefIsShortKeepsTextAsTextAndWithholdsByMarking(t *testing.T) {
	h := newHome(t)
	call[any](h, "post_alerts", `{"alerts": [{"id": "x", "severity": "high", "tlp": "green", "title": `+db.JSON(hostile)+`}]}`)
	call[any](h, "post_alerts", alerts(1, 30))
	b := call[*briefing.Brief](h, "brief", `{}`)
	if b.ChangeCount != 31 || len(b.Changes) != 15 || b.Changes[0].Subject != "x" || !b.TLP.Restricted() {
		t.Errorf("%+v", b)
	}
	b = call[*briefing.Brief](h, "brief", `{"tlp": "green"}`)
	var page plain.Page
	b.Text(&page)
	if shown := page.String() + b.Markdown(); b.Withheld != 30 || b.TLP.Restricted() || strings.Contains(shown, "Alert 1") || strings.Contains(shown, "\x1b") ||
		strings.Contains(shown, "bad.example") || strings.Contains(b.Markdown(), " <img") || strings.Contains(b.Markdown(), " [pay]") {
		t.Error(shown)
	}
	if b = call[*briefing.Brief](h, "brief", `{"since": "2999-01-01"}`); b.ChangeCount != 0 {
		t.Errorf("%+v", b)
	}
}
