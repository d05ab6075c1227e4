package nickname

import (
	"context"
	"slices"
	"strings"

	"assay.example/assay/internal/derived"
	"assay.example/assay/internal/lazy"
	"assay.example/assay/internal/search"
)

// survey holds what some descriptions say of names. It is a layer, so that a sync need not read all of NVD again.
type survey struct {
	derived.Layer
	words derived.Dictionary
	// wordsOf lists each description's distinct words, and counts has the descriptions that use each word.
	wordsOf derived.Lists[uint32]
	counts  []uint32
	// names are those that the descriptions declare, and declarers numbers those descriptions.
	names     derived.Lists[uint8]
	declarers []uint32
}

func (s *survey) LayOut(c *derived.Codec) {
	for _, part := range []derived.Layout{&s.Layer, &s.words, &s.wordsOf, &s.names} {
		part.LayOut(c)
	}
	derived.Array(c, &s.counts)
	derived.Array(c, &s.declarers)
}

var declaration = lazy.Regexp(`(?:\baka|a\.k\.a\.?|known as|referred to as|dubbed|moniker of),? (?:the |an? )?["'“]([^"'”]{4,30})["'”]|` +
	`(?:\baka|known as|dubbed|part of) (?:the|an?) ([A-Z]\w+(?: [A-Z]\w+)?) (?:bug|attack|issue|exploit chain)|moniker of (\w+(?: [A-Z]\w+)?)`)

// The pattern is too slow to try on every description.
var declarationHints = []string{"aka", "a.k.a", "known as", "referred to as", "dubbed", "moniker", "part of the"}

func takeSurvey(ctx context.Context, corpus search.Corpus) (*survey, error) {
	s, numbers := &survey{}, map[string]uint32{}
	// lastUser holds, for each word, how many descriptions there were at its last use.
	var lastUser []int
	err := corpus.Each(ctx, func(d search.Document) error {
		s.IDs.Add([]byte(d.ID))
		text, user := d.Passages[0], len(s.IDs.Ends)
		for word := range strings.FieldsFuncSeq(strings.ToLower(text), isBetweenWords) {
			number, known := numbers[word]
			if !known {
				number = uint32(len(numbers))
				numbers[strings.Clone(word)], s.counts, lastUser = number, append(s.counts, 0), append(lastUser, 0)
				s.words.Add([]byte(word))
			}
			if lastUser[number] != user {
				s.counts[number], lastUser[number], s.wordsOf.Values = s.counts[number]+1, user, append(s.wordsOf.Values, number)
			}
		}
		s.wordsOf.Add(nil)
		if slices.ContainsFunc(declarationHints, func(hint string) bool { return strings.Contains(text, hint) }) {
			for _, groups := range declaration().FindAllStringSubmatch(text, -1) {
				s.names.Add([]byte(strings.Join(groups[1:], "")))
				s.declarers = append(s.declarers, uint32(user-1))
			}
		}
		return ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	s.IDs.Sort()
	s.words.Sort()
	return s, nil
}

// surveyed is a survey without the descriptions that a later one has replaced.
type surveyed struct {
	*survey
	replacedUses map[uint32]int
}

// addSurvey counts a feed's descriptions in.
func (c *census) addSurvey(source string, s *survey, replaced []uint32) {
	part, isReplaced := surveyed{s, map[uint32]int{}}, map[uint32]bool{}
	for _, description := range replaced {
		isReplaced[description] = true
		for _, word := range s.wordsOf.At(int(description)) {
			part.replacedUses[word]++
		}
	}
	c.surveys, c.descriptions = append(c.surveys, part), c.descriptions+len(s.IDs.Ends)-len(replaced)
	for i, description := range s.declarers {
		if !isReplaced[description] {
			c.declare(mention{cve: string(s.IDs.At(int(description))), source: source}, string(s.names.At(i)))
		}
	}
}

// describedWith counts the descriptions that use a word.
func (c *census) describedWith(word string) (count int) {
	for _, s := range c.surveys {
		if number, found := s.words.Find(word); found {
			count += int(s.counts[number]) - s.replacedUses[uint32(number)]
		}
	}
	return count
}
