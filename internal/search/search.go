// Package search ranks documents by their words (BM25), by their meaning
// (vectors), or by both. It knows no domain: a store describes itself as a
// [Corpus], and an [Index] follows it.
package search

import (
	"context"
	"time"

	"assay.example/assay/internal/derived"
)

// Index searches corpora. What it keeps is derived, and may be thrown away.
type Index interface {
	// Search answers from the corpus's present version, and catches up with it first if need be.
	Search(ctx context.Context, corpus Corpus, query Query) (*Result, error)
	// Update catches up ahead of any search, however long that takes.
	Update(ctx context.Context, corpus Corpus) error
}

// Corpus is a store's documents.
type Corpus struct {
	// Name is one word, such as "reports".
	Name string
	// Version changes whenever the documents do.
	Version string
	// Size is about how many documents there are, for showing progress.
	Size int
	// Mirrored is set if only a sync changes the documents; see [Local.AnnounceSync].
	Mirrored bool
	// Each yields every document once, and stops at the first error.
	Each func(ctx context.Context, yield func(Document) error) error

	// Read gives those of some documents that exist.
	Read func(ctx context.Context, ids []string) ([]Document, error)
	// History, if set, lets a [Local] read only the documents that have changed.
	History derived.History
	// List lets a [Remote] do the same. It gives only the ID, Version and Restricted of each.
	List func(ctx context.Context) ([]Document, error)
}

// Document is what a search finds a passage of.
type Document struct {
	ID string
	// Version changes whenever the text or the date does. Only a corpus with a List needs it.
	Version string
	// Title counts as part of each passage.
	Title    string
	Passages []string
	// Keywords are found by keyword alone, in each passage.
	Keywords string
	Date     time.Time
	// Citations makes a document that is much cited win a close call.
	Citations int
	// Restricted text never leaves the machine.
	Restricted bool
}

// Mode is a way of ranking.
type Mode string

// The modes.
const (
	Hybrid  Mode = "hybrid"
	Keyword Mode = "keyword"
	Vector  Mode = "vector"
)

// Query is one search.
type Query struct {
	Text  string
	Mode  Mode
	Limit int
	// PerDocument is the most passages to return of one document; 1 by default.
	PerDocument int
	// Since and Until are days, both included. A document with no date passes neither.
	Since, Until time.Time
	// Newest orders the passages that are on the topic by date, and so goes by keyword.
	Newest bool
	// Only, unless it is nil, holds the ids of the documents that may be returned.
	Only map[string]bool
	// Restricted text never leaves the machine.
	Restricted bool
}

// Result holds the best passages, best first.
type Result struct {
	// Mode is the one that was used.
	Mode Mode
	// Model names the embedding model, if one was used.
	Model string
	// Notes say where the search fell short of what was asked.
	Notes []string
	// Behind is the least number of documents that the index has yet to take in or give up.
	Behind int
	// Absent holds, in lower case, the query's ids, hashes and indicators that no passage has.
	Absent []string
	Hits   []Hit
}

// Hit is a passage that matches.
type Hit struct {
	ID      string
	Passage int
	// Score orders one result's hits, and means nothing beyond it.
	Score float64
	// By lists what found the passage: "exact", "keyword" and "vector".
	By []string
	// Coverage is the share of the query's words that the passage has, each weighed by its rarity.
	Coverage float64
}

// OnTopic is the least [Hit.Coverage] of a passage that bears on a query. A search has a best hit even if none does.
const OnTopic = 0.6

// Exact is in [Hit.By] if the passage has an id, a hash or an indicator that the query names.
const Exact = "exact"
