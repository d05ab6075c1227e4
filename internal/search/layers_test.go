package search_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"assay.example/assay/internal/config"
	"assay.example/assay/internal/search"
	"assay.example/assay/internal/testkit"
)

// journal is a store that tells of each change, and counts the documents that it hands out.
type journal struct {
	store
	changed []string
	reads   int
}

func (j *journal) Mark(context.Context) ([]byte, error) { return make([]byte, len(j.changed)), nil }

func (j *journal) Since(_ context.Context, mark []byte) ([]string, bool, error) {
	return slices.Compact(slices.Sorted(slices.Values(j.changed[len(mark):]))), true, nil
}

func (j *journal) corpus() search.Corpus {
	c := j.store.corpus()
	c.Read = func(ctx context.Context, ids []string) ([]search.Document, error) {
		j.reads += len(ids)
		return j.read(ctx, ids)
	}
	c = search.ByListing(c)
	c.History = j
	return c
}

func fillers() (documents []search.Document) {
	for i := range 100 {
		documents = append(documents, note(fmt.Sprint("filler-", i), "nothing much"))
	}
	return documents
}

func passagesOf(result *search.Result) (all []string) {
	for _, hit := range result.Hits {
		all = append(all, fmt.Sprintf("%s/%d %v %.4f", hit.ID, hit.Passage, hit.By, hit.Coverage))
	}
	return slices.Sorted(slices.Values(all))
}

func TestAFewChangesAreAllThatIsRead(t *testing.T) {
	vocabulary, random := strings.Fields("leak crash heap 2.4.49 bad.example CVE-2099-0001"), rand.New(rand.NewPCG(5, 6))
	word := func() string { return vocabulary[random.IntN(len(vocabulary))] }
	model, j := modelOf(t, "leak", "crash", "heap"), &journal{}
	change := func(id string) {
		if j.changed = append(j.changed, id); random.IntN(4) == 0 {
			j.retract(id)
		} else {
			j.put(search.Document{ID: id, Passages: []string{word(), word()}[:1+random.IntN(2)], Date: time.Date(2020+random.IntN(4), 1, 1, 0, 0, 0, 0, time.UTC)})
		}
	}
	j.put(fillers()...)
	for i := range 6 {
		change(fmt.Sprint(i))
	}
	followed, layered := indexIn(t, t.TempDir(), model), 0
	for round := range 30 {
		change(fmt.Sprint(random.IntN(10)))
		j.reads = 0
		if testkit.Must(t, followed.Update(t.Context(), j.corpus())); j.reads <= 10 {
			layered++
		}
		anew := indexIn(t, t.TempDir(), model)
		for _, mode := range modes {
			for _, q := range []search.Query{{}, {Since: time.Date(2022, 1, 1, 0, 0, 0, 0, time.UTC)}, {Newest: true}} {
				q.Text, q.Mode, q.PerDocument, q.Limit = word(), mode, 2, 20
				_, got := ranked(t, followed, j.corpus(), q)
				_, want := ranked(t, anew, j.corpus(), q)
				if !slices.Equal(passagesOf(got), passagesOf(want)) || !slices.Equal(got.Absent, want.Absent) {
					t.Fatalf("round %d, %+v: %+v, want %+v", round, q, got, want)
				}
			}
		}
	}
	if layered < 20 || layered > 28 {
		t.Errorf("%d of 30 versions were layered; most should be, but not all", layered)
	}
}

func TestLayersRankAsOne(t *testing.T) {
	s, index := new(store).put(fillers()...), indexIn(t, t.TempDir(), modelOf(t, "leak", "crash"))
	s.put(note("a", "leak crash"), note("c", "leak among many other words"))
	testkit.Must(t, index.Update(t.Context(), s.corpus()))
	s.put(note("b", "leak crash and others"), note("d", "see CVE-2099-0001"))
	for query, want := range map[string]string{"leak crash": "abc", "leak crash CVE-2099-0001": "dabc"} {
		if got, _ := ranked(t, index, s.corpus(), search.Query{Text: query}); got != want {
			t.Errorf("%s finds %q, want %q", query, got, want)
		}
	}
}

func TestNoFileKeepsWhatWasDeleted(t *testing.T) {
	dir := t.TempDir()
	s, index := new(store).put(fillers()...).put(note("a", "quokka")), indexIn(t, dir, modelOf(t, "leak"))
	onDisk := func() (words string, files int) {
		testkit.Must(t, index.Update(t.Context(), s.corpus()))
		paths, _ := filepath.Glob(filepath.Join(dir, "*-*"))
		for _, word := range []string{"quokka", "wombat"} {
			if slices.ContainsFunc(paths, func(path string) bool {
				content, err := os.ReadFile(path)
				return err == nil && strings.Contains(string(content), word)
			}) {
				words += word
			}
		}
		return words, len(paths)
	}
	onDisk()
	s.put(note("b", "wombat"))
	if words, files := onDisk(); words != "quokkawombat" || files != 4 {
		t.Fatalf("after an addition, %d files hold %q", files, words)
	}
	s.retract("a")
	s.retract("b")
	if words, files := onDisk(); words != "" || files != 2 {
		t.Errorf("%d files hold %q", files, words)
	}
}

func TestAPurgeNeedsNoModel(t *testing.T) {
	dir, model := t.TempDir(), modelOf(t, "leak")
	s := new(store).put(fillers()...)
	files := func(settings config.Embedding, pattern string) int {
		index := indexIn(t, dir, settings)
		_ = index.Update(t.Context(), s.corpus()) // fails with no model
		testkit.Must(t, index.Purge(t.Context(), s.corpus()))
		paths, _ := filepath.Glob(filepath.Join(dir, pattern))
		return len(paths)
	}
	files(model, "*")
	if s.put(note("a", "leak")); files(model, "*-*") != 4 {
		t.Error("a purge took what is still needed")
	}
	if s.retract("filler-1"); files(config.Embedding{}, "*.vectors*-*") != 0 {
		t.Error("a purge left the vectors")
	}
}

func TestChangesOutliveTheLossOfTheWholeFile(t *testing.T) {
	dir, model := t.TempDir(), modelOf(t, "leak")
	s, first := new(store).put(fillers()...).put(note("a", "leak")), indexIn(t, dir, model)
	testkit.Must(t, first.Update(t.Context(), s.corpus()))
	testkit.Must(t, first.Update(t.Context(), s.put(note("b", "a second leak")).corpus()))
	testkit.Must(t, first.Close())
	whole, _ := filepath.Glob(filepath.Join(dir, "*.words-*"))
	testkit.Must(t, os.Remove(whole[0]))
	if got, _ := ranked(t, indexIn(t, dir, model), s.corpus(), search.Query{Text: "leak"}); got != "ab" {
		t.Errorf("found %q", got)
	}
}
