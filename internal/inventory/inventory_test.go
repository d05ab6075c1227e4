package inventory_test

import (
	"context"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"assay.example/assay/internal/app"
	"assay.example/assay/internal/fault"
	"assay.example/assay/internal/inventory"
	"assay.example/assay/internal/testkit"
	"assay.example/assay/internal/toolset"
	"assay.example/assay/internal/vuln/report"
	"assay.example/assay/internal/vuln/triage"
)

const flaw = "CVE-2099-0002"

func advisories() testkit.Files {
	return testkit.Archive("npm", testkit.Advisory("GHSA-2222-2222-2222", "npm", "acme-x", "introduced=0 fixed=2.0.0", `"aliases": ["`+flaw+`"]`)).
		With(testkit.NVD(testkit.CVE("CVE-2099-0003")))
}

func update(t *testing.T, a *app.App, updates ...inventory.Update) []toolset.UpdatedAsset {
	t.Helper()
	updated, err := a.Env.UpdateAssets(t.Context(), updates)
	testkit.Must(t, err)
	return updated
}

func TestAnInputReplacesOnlyItsOwnKind(t *testing.T) {
	testkit.OnBothEngines(t, func(t *testing.T, workspace *sql.DB) {
		store, feeds := inventory.Store{DB: workspace}, testkit.WithFeeds(t, advisories())
		assessor := &inventory.Assessor{
			Mirror: func(context.Context) string { return "" }, Progress: func(int, int) {},
			Triage: func(_ context.Context, r triage.Request) (*report.Report, error) {
				return testkit.Triage(t, feeds, r), nil
			},
		}
		apply := func(name, content string) inventory.Outcome {
			outcomes, err := store.Apply(t.Context(), []inventory.Update{testkit.AssetOf(t, name, inventory.Context{}, content)})
			testkit.Must(t, err)
			testkit.Must(t, assessor.Save(t.Context(), store))
			return outcomes[0]
		}
		findings := func() int {
			all, err := assessor.Findings(t.Context(), store, "", map[string]bool{"GHSA-2222-2222-2222": true})
			testkit.Must(t, err)
			return len(all[0].Findings)
		}
		old := testkit.SBOM("pkg:npm/acme-x@1.0.0", "pkg:npm/acme_y@1.0.0")
		if first := apply("Shop", old); !first.Created || findings() != 1 || apply("shop ", old).Changes != nil {
			t.Errorf("the first: %+v", first)
		}
		apply("SHOP", testkit.Scan("OpenSSH", "7.4"))
		between := time.Now()
		time.Sleep(2 * time.Millisecond)
		if change := apply("shop", testkit.SBOM("pkg:npm/acme-x@2.0.0", "pkg:npm/acme_y@1.0.0")).Changes[0]; findings() != 0 ||
			!slices.Equal(change.Added, []string{"acme-x 2.0.0"}) || !slices.Equal(change.Removed, []string{"acme-x 1.0.0"}) {
			t.Errorf("the upgrade: %+v", change)
		}
		for text, want := range map[string]string{"ACME-": "[acme-x 2.0.0 on Shop]", "e_": "[acme_y 1.0.0 on Shop]", "ssh": "[OpenSSH 7.4 on Shop]", "%": "[]"} {
			if got, err := store.Running(t.Context(), text); err != nil || fmt.Sprint(got) != want {
				t.Errorf("%s is %v, %v", text, got, err)
			}
		}
		if then, err := store.Request(t.Context(), inventory.Asset{Name: "shop"}, between); err != nil || then.Documents[0].Components[0].Version != "1.0.0" {
			t.Errorf("the old SBOM was not kept: %v", err)
		}
		history, err := store.History(t.Context(), "shop")
		if err != nil || len(history) != 5 || history[0].Kind != "decision" {
			t.Errorf("%+v, %v", history, err)
		}
		_, err = store.Remove(t.Context(), "shop")
		if _, gone := store.History(t.Context(), "shop"); err != nil || !fault.IsInvalid(gone) {
			t.Errorf("%v, %v", err, gone)
		}
	})
}

func TestWritersOfOneAssetLoseNothing(t *testing.T) {
	testkit.OnBothEngines(t, func(t *testing.T, workspace *sql.DB) {
		store := inventory.Store{DB: workspace}
		var group sync.WaitGroup
		for i := range 12 {
			u := testkit.AssetOf(t, "shop", inventory.Context{}, testkit.SBOM(fmt.Sprintf("pkg:npm/acme-x@1.0.%d", i)))
			group.Go(func() {
				if _, err := store.Apply(t.Context(), []inventory.Update{u}); err != nil {
					t.Error(err)
				}
			})
		}
		group.Wait()
		history, _ := store.History(t.Context(), "shop")
		if current, _ := store.Running(t.Context(), "acme"); len(history) != 12 || len(current) != 1 {
			t.Errorf("%d changes, and %v", len(history), current)
		}
	})
}

func TestFindingsFollowTheMirrorAndTheContext(t *testing.T) {
	a, sbom := testkit.WithFeeds(t, advisories()), testkit.SBOM("pkg:npm/acme-x@1.0.0")
	update(t, a, testkit.AssetOf(t, "plain", inventory.Context{}, sbom), testkit.AssetOf(t, "minor", inventory.Context{Criticality: "Low", Exposure: "no"}, sbom),
		testkit.AssetOf(t, "vital", inventory.Context{Criticality: "mission-critical"}, sbom))
	decisions := func() (all string) {
		for _, asset := range testkit.Call[*toolset.AssetsResult](t, a, "list_assets", `{}`).Assets {
			all += fmt.Sprintf("%s:%s:%s ", asset.Name, asset.DecidedBy, asset.Decision)
		}
		return all
	}
	if got := decisions(); got != "vital:cisa:attend plain:ladder:track-star minor:cisa:track " {
		t.Error(got)
	}
	// A feed that a question fetched changes the mirror with no sync around it.
	other := testkit.WithFeeds(t, testkit.Files{"kev/known_exploited_vulnerabilities.json": testkit.KEV(testkit.InKEV, flaw)})
	testkit.Must(t, os.Rename(filepath.Join(other.Mirror.Dir, "kev.db"), filepath.Join(a.Mirror.Dir, "kev.db")))
	const exploited = "vital:cisa:act plain:ladder:act minor:cisa:attend "
	store, _ := a.Env.Inventory(t.Context())
	before, _ := store.History(t.Context(), "plain")
	if got := decisions(); got != exploited {
		t.Error(got)
	}
	if after, _ := store.History(t.Context(), "plain"); len(after) != len(before) {
		t.Error("a tool that only reads wrote")
	}
	testkit.Must(t, a.Refresh(t.Context()))
	if after, _ := store.History(t.Context(), "plain"); decisions() != exploited || !strings.HasPrefix(after[0].Summary, "Act: "+flaw) {
		t.Errorf("%+v", after)
	}
}

func TestAreWeAffected(t *testing.T) {
	a := testkit.WithFeeds(t, advisories())
	expect := func(name, status, text string) {
		t.Helper()
		r := testkit.Call[*toolset.AffectedResult](t, a, "get_affected_assets", fmt.Sprintf(`{"name": %q}`, name))
		if said := fmt.Sprint(r.Summary, r.Notes, r.Installed, r.Unsettled); r.Status != status || !strings.Contains(said, text) {
			t.Errorf("%s: %s: %s", name, r.Status, said)
		}
	}
	expect(flaw, "unknown", "inventory is empty")
	update(t, a, testkit.AssetOf(t, "new", inventory.Context{}, testkit.SBOM("pkg:npm/acme-x@2.0.0")))
	expect(flaw, toolset.NotFound, "acme-x 2.0.0 on new")
	expect("CVE-2099-0003", "unknown", "which software")
	expect("CVE-2099-9999", "unknown", "which software")
	expect("acme", toolset.NotFound, "is installed")
	update(t, a, testkit.AssetOf(t, "loose", inventory.Context{}, testkit.SBOM("pkg:npm/acme-x", "pkg:npm/other@1.0.0")))
	expect(flaw, "unknown", "acme-x (no version) on loose: no version is known")
	update(t, a, testkit.AssetOf(t, "old", inventory.Context{}, testkit.SBOM("pkg:npm/acme-x@1.0.0")))
	expect("ghsa-2222-2222-2222", toolset.Affected, "1 of 3 assets")
	cleared := inventory.Update{Asset: inventory.Asset{Name: "old"}}
	testkit.Must(t, cleared.AddFile(inventory.VEX, "vex", []byte(`{"@context": "https://openvex.dev/ns/v0.2.0", "timestamp": "2026-01-01T00:00:00Z", "statements": [
		{"vulnerability": {"name": "`+flaw+`"}, "products": [{"@id": "pkg:npm/acme-x@1.0.0"}], "status": "not_affected", "justification": "component_not_present"}]}`)))
	update(t, a, cleared)
	expect(flaw, "unknown", "loose")
}
