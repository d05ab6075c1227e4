package app_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"assay.example/assay/internal/access"
	"assay.example/assay/internal/app"
	"assay.example/assay/internal/intel/tlp"
	"assay.example/assay/internal/testkit"
)

func TestAServerIndexesWhatIsAddedWithoutBeingAsked(t *testing.T) {
	a := testkit.NewApp(t)
	serveBackground(t, a)
	var indexed []string
	for _, title := range []string{"first", "second"} {
		addReport(t, a, title, "The "+title+" leak.", tlp.Clear)
		for before, began := indexed, time.Now(); len(indexed) != 1 || slices.Equal(indexed, before); time.Sleep(20 * time.Millisecond) {
			if indexed, _ = filepath.Glob(filepath.Join(a.Env.LocalIndex().Dir, "reports.words-????????????????????")); time.Since(began) > time.Minute {
				t.Fatalf("the %s report was not indexed", title)
			}
		}
	}
}

func callAsAnalyst(t *testing.T, a *app.App, name, arguments string) string {
	t.Helper()
	return callIn(a.As(t.Context(), access.Caller{Name: "analyst", Role: access.Analyst}), t, a.Catalogue(), name, arguments)
}

func indexFiles(a *app.App, pattern string) []string {
	paths, _ := filepath.Glob(filepath.Join(a.Env.LocalIndex().Dir, pattern))
	return paths
}

func TestWritesLeaveTheGraphToItsNextReader(t *testing.T) {
	a := testkit.WithSample(t)
	callAsAnalyst(t, a, "get_neighbourhood", `{"name": "APT41"}`)
	before := indexFiles(a, "graph-*")
	callAsAnalyst(t, a, "update_asset", `{"asset": "kiosk", "software": "Apache 2.4.49"}`)
	callAsAnalyst(t, a, "ingest", `{"file": {"name": "note.txt", "text": "Quokka\n\nAPT41 struck again."}}`)
	callAsAnalyst(t, a, "create_indicator", `{"value": "wombat.example", "threats": ["APT41"], "confidence": 80, "rationale": "Seen"}`)
	callAsAnalyst(t, a, "link_entities", `{"from": "APT41", "relation": "exploits", "to": "CVE-2021-41773", "confidence": 80, "rationale": "Seen"}`)
	if after := indexFiles(a, "graph-*"); len(before) != 1 || !slices.Equal(before, after) {
		t.Errorf("the graph was %v, and is %v", before, after)
	}
	shown := callAsAnalyst(t, a, "get_neighbourhood", `{"name": "APT41", "limit": 500}`) + callAsAnalyst(t, a, "get_attack_paths", `{}`)
	for _, want := range []string{"kiosk", "Quokka", "wombat.example"} {
		if !strings.Contains(shown, want) {
			t.Errorf("the graph lacks %s", want)
		}
	}
}

func TestAnEditKnowsANameThatWasJustImported(t *testing.T) {
	a := testkit.WithSample(t)
	callAsAnalyst(t, a, "get_neighbourhood", `{"name": "APT41"}`)
	testkit.Ingest(t, a, testkit.Files{"newt.json": `{"type": "bundle", "objects": [{"type": "intrusion-set",
		"id": "intrusion-set--0f1e2d3c-4b5a-4978-8695-a4b3c2d1e0f9", "name": "Amber Newt", "aliases": ["Eft"]}]}`})
	if made := callAsAnalyst(t, a, "create_indicator", `{"value": "newt.example", "threats": ["Eft"], "confidence": 80, "rationale": "Seen"}`); !strings.Contains(made, "indicates Amber Newt") {
		t.Error(made)
	}
}

func TestNoIndexKeepsWhatWasDeleted(t *testing.T) {
	a := testkit.WithSample(t)
	isOnDisk := func(word string) bool {
		return slices.ContainsFunc(indexFiles(a, "*"), func(path string) bool {
			content, err := os.ReadFile(path)
			return err == nil && strings.Contains(strings.ToLower(string(content)), word)
		})
	}
	callAsAnalyst(t, a, "update_asset", `{"asset": "wombat", "software": "Apache 2.4.49"}`)
	callAsAnalyst(t, a, "ingest", `{"source": "desk", "file": {"name": "note.txt", "text": "Quokka\n\nAPT41 struck again."}}`)
	for word, deletion := range map[string][2]string{"quokka": {"retract_source", `{"source": "desk"}`}, "wombat": {"remove_asset", `{"asset": "wombat"}`}} {
		if testkit.Must(t, a.Reindex(t.Context())); !isOnDisk(word) {
			t.Fatalf("%s was never indexed", word)
		}
		if callAsAnalyst(t, a, deletion[0], deletion[1]); isOnDisk(word) {
			t.Errorf("%s is still in the index", word)
		}
	}
}
