// Package search turns people's words into full-text queries.
package search

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"assay.example/assay/internal/db"
)

// Tokenizer is the FTS5 tokenizer that indexes must use for [Expression].
const Tokenizer = `porter unicode61`

const (
	maxTerms = 48
	// A term in more than this share of a large index costs most of a query's
	// time and says little about relevance.
	commonShare, largeIndex = 0.05, 2000
)

// Expression turns free text into an FTS5 query for any of its words, or ""
// if it has none. Words are quoted, so that text is never read as query syntax,
// and one such as "2.4.49" matches only as a whole. The index is the name of an
// FTS5 table that holds the given number of documents.
func Expression(ctx context.Context, q db.Querier, index string, documents int, text string) (string, error) {
	var terms []string
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), isSeparator) {
		if term := `"` + strings.Trim(word, ".") + `"`; term != `""` && len(terms) < maxTerms && !slices.Contains(terms, term) {
			terms = append(terms, term)
		}
	}
	if documents < largeIndex {
		return strings.Join(terms, " OR "), nil
	}
	var telling []string
	cutoff := int(float64(documents) * commonShare)
	for _, term := range terms {
		hits, err := db.Column[int](ctx, q, `SELECT count(*) FROM (SELECT 1 FROM `+index+`(?) LIMIT ?)`, term, cutoff)
		if err != nil {
			return "", err
		}
		if hits[0] > 0 && hits[0] < cutoff {
			telling = append(telling, term)
		}
	}
	// With little else to go on, common words still rank one document over another.
	if len(telling) < 3 {
		telling = terms
	}
	return strings.Join(telling, " OR "), nil
}

func isSeparator(r rune) bool { return r != '.' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
