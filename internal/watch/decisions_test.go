package watch_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"assay.example/assay/internal/inventory"
	"assay.example/assay/internal/testkit"
	"assay.example/assay/internal/vuln"
	"assay.example/assay/internal/watch/events"
)

const inKEV = "it is in CISA KEV, so it has been exploited in the wild"

func (h *home) accept(asset, decision string) {
	h.t.Helper()
	call[any](h, "accept_risk", fmt.Sprintf(`{"id": %q, "asset": %q, "decision": %q, "owner": "ann", "reason": "unused", "expires": "30d"}`, ours, asset, decision))
	testkit.Must(h.t, h.NoticeOwnChanges(h.t.Context()))
}

func TestOneAlertSaysWhatChangedOnEveryAssetAndReopensARisk(t *testing.T) {
	h := newHome(t).asset("shop", "1.0.0", inventory.Context{Exposure: inventory.Internet}).asset("wiki", "1.1.0", inventory.Context{}).asset("blog", "2.0.0", inventory.Context{})
	h.accept("wiki", "track-star")
	h.expect()
	e := h.sync(kevWith(ours)).expect(
		"kev.added high "+ours+" entered CISA KEV",
		"decision.changed critical! "+ours+" went from Track* to Act on shop, wiki: "+inKEV)[1]
	want := &events.Decision{To: vuln.Act, Why: inKEV, Causes: []events.Type{events.KEVAdded}, Assets: []events.AssetChange{
		{Asset: "shop", Component: "left-pad 1.0.0", From: vuln.TrackStar, To: vuln.Act, Fixed: "2.0.0"},
		{Asset: "wiki", Component: "left-pad 1.1.0", From: vuln.TrackStar, To: vuln.Act, Fixed: "2.0.0", Reopened: true},
	}}
	if diff := cmp.Diff(want, e.Details.Decision) + cmp.Diff([]string{"shop", "wiki"}, e.Relevance.Assets); diff != "" {
		t.Error(diff)
	}
	h.asset("shop", "2.0.0", inventory.Context{}).expect("decision.changed info! " + ours + " is gone from shop; it was Act")
	h.asset("blog", "1.0.0", inventory.Context{}).expect("decision.changed high! " + ours + " is new on blog, at Act: " + inKEV)
}

func TestTheLastAssetToLoseAFlawHearsOfIt(t *testing.T) {
	h := newHome(t).sync(kevWith(ours)).asset("shop", "1.0.0", inventory.Context{})
	h.news()
	h.asset("shop", "2.0.0", inventory.Context{}).expect("decision.changed info! " + ours + " is gone from shop; it was Act")
}

func TestARiseWithinWhatWasAcceptedIsNoChangeButTheEndOfTheAcceptanceIs(t *testing.T) {
	h := newHome(t).asset("shop", "1.0.0", inventory.Context{})
	h.accept("shop", "attend")
	h.sync(scores("", "2026-01-01", ours+",0.1,0.96")).expect()

	expired := inventory.Update{Asset: inventory.Asset{Name: "shop"}}
	testkit.Must(t, expired.AddFile(inventory.Risks, "risks.toml", fmt.Appendf(nil, "[[risk]]\nid = %q\ndecision = 'attend'\nowner = 'ann'\nreason = 'unused'\nexpires = %s\n",
		ours, time.Now().AddDate(0, 0, -2).Format(time.DateOnly))))
	_, err := h.Env.UpdateAssets(t.Context(), []inventory.Update{expired})
	testkit.Must(t, err)
	testkit.Must(t, h.Notice(t.Context()))
	h.expect("decision.changed medium! " + ours + " is open again on shop, at Attend: the acceptance of its risk has ended")
}

func TestADriftOfScoresIsLowAndAJumpIsNot(t *testing.T) {
	h := newHome(t).asset("shop", "1.0.0", inventory.Context{})
	rose := ours + " went from Track* to Attend on shop: it has a high EPSS"
	h.sync(scores("", "2026-01-01", ours+",0.05,0.951")).expect("decision.changed low! " + rose)
	h.sync(scores("", "2026-01-02", ours+",0.05,0.949")).expect("decision.changed info! " + ours + " went from Attend to Track* on shop: no source gives it a severity")
	h.sync(scores("", "2026-01-03", ours+",0.6,0.99")).expect("epss.jumped low The EPSS of "+ours+" rose from 5.0% to 60.0%", "decision.changed medium! "+rose)
}

func TestTheFirstSyncOfAdvisoriesIsNoFloodAndALaterAdvisoryIsNews(t *testing.T) {
	h := emptyHome(t).asset("shop", "1.0.0", inventory.Context{}).sync(kevWith()).sync(firstFeeds())
	h.expect()
	later := testkit.Advisory("GHSA-bbbb-bbbb-bbbb", "npm", "left-pad", "introduced=0")
	h.sync(testkit.Archive("npm", later)).expect("decision.changed low! GHSA-bbbb-bbbb-bbbb is new on shop, at Track*: no source gives it a severity")
	// It is the same flaw when it gains a CVE.
	h.sync(testkit.Archive("npm", advisory("GHSA-bbbb-bbbb-bbbb", "CVE-2099-2000"))).expect()
}

func TestAFeedThatGoesStaleChangesNoDecision(t *testing.T) {
	h := emptyHome(t).sync(firstFeeds().With(scores("", "2020-01-01", ours+",0.6,0.99"))).asset("shop", "1.0.0", inventory.Context{})
	h.Mirror.MaxAge = time.Hour
	testkit.Must(t, h.Notice(t.Context()))
	if assets, err := h.Env.Assessments(t.Context()); err != nil || assets[0].Decision != vuln.Unknown {
		t.Fatalf("%+v, %v", assets[0], err)
	}
	h.expect()
}
