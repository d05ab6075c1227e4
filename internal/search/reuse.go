package search

import (
	"runtime/debug"
	"strings"
	"sync"

	"assay.example/assay/internal/derived"
)

// Most of an index's cost is in taking texts apart, and few change from one version to the
// next. So a builder copies what an unchanged passage gave last time, and only weighs it anew.

// release is part of each digest, since another release may take a text apart in another way.
var release = sync.OnceValue(func() string {
	if build, ok := debug.ReadBuildInfo(); ok {
		return build.Main.Version
	}
	return ""
})

func digestOfPassage(d Document, passage int) uint64 {
	return digestOf(strings.Join([]string{release(), d.Title, d.Keywords, d.Passages[passage]}, "\x00"))
}

// firstOrEmpty chooses the earlier file to copy from. A second holds only a few changes, which are quick to make again.
func firstOrEmpty[T any](earlier []*T) *T { return append(earlier, new(T))[0] }

// unchanged finds a passage in a file, if it has the same digest there.
func (t *contents) unchanged(digests []uint64, id string, passage int, digest uint64) (int, bool) {
	at, found := t.locate(Hit{ID: id, Passage: passage})
	return at.passage, found && digests[at.passage] == digest
}

// earlierTerms is an earlier index, turned back into each passage's terms.
type earlierTerms struct {
	*keywordIndex
	byPassage derived.Lists[uint32]
	countsOf  []uint8
	// renumbered holds each term's new number plus one, once a passage has needed it.
	renumbered []uint32
}

func termsIn(x *keywordIndex) *earlierTerms {
	e := &earlierTerms{keywordIndex: x, renumbered: make([]uint32, len(x.postings.Ends))}
	e.byPassage, e.countsOf = transpose(x.postings, x.counts, len(x.boosts))
	return e
}

// copyPassage reports whether the earlier index has the passage.
func (b *keywordBuilder) copyPassage(e *earlierTerms, id string, passage int, digest uint64) bool {
	at, found := e.unchanged(e.digests, id, passage, digest)
	if !found {
		return false
	}
	for i, end := derived.Span(e.byPassage.Ends, at); i < end; i++ {
		term := e.byPassage.Values[i]
		if e.renumbered[term] == 0 {
			e.renumbered[term] = b.number(e.terms.View(term)) + 1
		}
		b.terms.Values, b.counts = append(b.terms.Values, e.renumbered[term]-1), append(b.counts, e.countsOf[i])
	}
	return true
}
