// Package nickname learns from the mirror what people call well-known flaws,
// and finds those names in a text.
package nickname

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"assay.example/assay/internal/db"
	"assay.example/assay/internal/feed"
	"assay.example/assay/internal/search"
	"assay.example/assay/internal/vuln/cve"
	"assay.example/assay/internal/vuln/exploit"
	"assay.example/assay/internal/vuln/kev"
	"assay.example/assay/internal/vuln/product"
)

// Feeds lists where nicknames are learnt from.
var Feeds = slices.Concat([]*feed.Feed{kev.Feed}, exploit.Feeds, cve.Feeds)

// SmallFeeds lists those that are worth fetching for a nickname's sake.
var SmallFeeds = append([]*feed.Feed{kev.Feed}, exploit.SmallIndexes...)

// Nickname is a name, and what it stands for.
type Nickname struct {
	// Written is the name as the text has it.
	Written string `json:"written"`
	// CVEs start with the one that is most often meant.
	CVEs []string `json:"cves"`
	// Sources are the feeds that use the name for them.
	Sources []string `json:"sources"`
	// Certain is false if the name rests on one source, or if it is a product's too.
	Certain bool `json:"certain"`
	// Product is set if a product has the same name.
	Product bool `json:"product,omitzero"`
}

// maxWords is the length of the longest name.
const maxWords = 3

// rules is part of the table's version. Raise it with any change to what is learnt.
const rules = "2"

// Find returns the nicknames in a text, in its order. It fetches nothing and loads no model.
func Find(ctx context.Context, view *feed.View, index *search.Local, text string) (found []Nickname, err error) {
	table := search.Table{Name: "nicknames", Version: rules, Mirrored: true, Build: func(ctx context.Context) (map[string]string, error) { return learn(ctx, view, index.Dir) }}
	for _, f := range Feeds {
		info, _ := view.Info(ctx, f)
		table.Version += " " + info.Build
	}
	words := split(text)
	var keys []string
	for run := range runs(words) {
		keys = append(keys, key(run...))
	}
	known, err := index.Lookup(ctx, table, keys...)
	if err != nil {
		return nil, err
	}
	for start := 0; start < len(words); start++ {
		for end := min(start+maxWords, len(words)); end > start; end-- {
			entry, ok := known[key(words[start:end]...)]
			var n Nickname
			if err := db.FromJSON(&n).Scan(entry); !ok || err != nil {
				continue
			}
			// Among other words, a product's name is taken for the product.
			if n.Written = strings.Join(words[start:end], " "); !n.Product || end-start == len(words) {
				found, start = append(found, n), end-1
				delete(known, key(n.Written))
				break
			}
		}
	}
	return found, nil
}

// Is reports whether a text is the nickname and nothing else.
func (n Nickname) Is(text string) bool { return key(text) == key(n.Written) }

func split(text string) []string { return strings.FieldsFunc(text, isBetweenWords) }

func isBetweenWords(r rune) bool {
	return r > unicode.MaxLatin1 || !unicode.IsLetter(r) && !unicode.IsDigit(r)
}

// key is what the spellings of a name share: Dirty COW, DirtyCow, dirty-cow.
func key(words ...string) string { return product.Key(strings.Join(words, "")) }

// runs yields every run of words that is short enough to be a name.
func runs(words []string) func(func([]string) bool) {
	return func(yield func([]string) bool) {
		for start := range words {
			for end := start + 1; end <= min(start+maxWords, len(words)); end++ {
				if !yield(words[start:end]) {
					return
				}
			}
		}
	}
}
