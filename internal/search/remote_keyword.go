package search

import (
	"context"
	"slices"
	"strconv"

	"assay.example/assay/internal/search/engine"
)

const (
	// A search waits for this many documents to be indexed, or for an endpoint to embed this many, and no more.
	documentBudget, endpointBudget = 200, 16
	// spare is how many times more passages an engine is asked for than are ranked, since its order is only near to the final one.
	spare = 2
)

// weighTerms catches up, and learns how rare the query's terms are.
func (r *remoteSearch) weighTerms(ctx context.Context, s *searching) error {
	terms := slices.Concat(s.phrase.identifiers, s.phrase.terms, s.phrase.joined)
	tokens := make([]string, len(terms))
	for i, term := range terms {
		tokens[i] = tokenOf(term)
	}
	census, behind, err := r.words(r.listing, s.corpus).follow(ctx, tokens, documentBudget)
	if err != nil {
		return err
	}
	total := totalOf(census)
	s.result.Behind, r.inEngine, r.having = behind, map[string]int{}, map[string]int{}
	for i, term := range terms {
		r.inEngine[term], r.having[term] = census.Having[i], census.Having[i]
	}
	if r.listing.withholdsAny {
		err = r.Local.readKeywords(ctx, r.listing.withheld(s.corpus), func(k keywords) {
			for _, layer := range k {
				total.Passages, total.Length = total.Passages+int64(layer.size), total.Length+int64(len(layer.impacts))
			}
			for term := range r.having {
				r.having[term] += k.having(term)
			}
		})
	}
	r.passages, r.usualLength = int(total.Passages), float32(max(total.Length, 1))/float32(max(total.Passages, 1))
	return err
}

func (r *remoteSearch) rarityOf(term string) float32 {
	return rarity(min(r.having[term], r.passages), r.passages)
}

// probe puts the identifiers ahead of any words. For the newest, a passage's share of the words outweighs its BM25 score.
func (r *remoteSearch) probe(p phrase, newest bool) engine.Probe {
	const outweighs, rounding, leastFloor = 1000, 0.999, 1e-6
	probe, total, forPresence := engine.Probe{UsualLength: r.usualLength}, float32(0), float32(0)
	for _, term := range p.terms {
		total += r.rarityOf(term)
	}
	if newest {
		forPresence, probe.Floor = outweighs, max(outweighs*OnTopic*total*rounding, leastFloor)
	}
	add := func(term string, share, bonus float32) {
		t := engine.Term{Token: tokenOf(term), Rarity: r.rarityOf(term), Share: share, Bonus: bonus}
		if r.inEngine[term] > 0 && !slices.ContainsFunc(probe.Terms, func(other engine.Term) bool { return other.Token == t.Token }) {
			probe.Terms = append(probe.Terms, t)
		}
	}
	for _, term := range p.identifiers {
		add(term, 1, outweighs*(total+1))
	}
	for _, term := range p.terms {
		add(term, 1, forPresence*r.rarityOf(term))
	}
	for _, term := range p.joined {
		add(term, joinedWeight, 0)
	}
	return probe
}

func (r *remoteSearch) byKeyword(ctx context.Context, s *searching) ([]Hit, error) {
	table := r.words(r.listing, s.corpus).table
	matches, err := r.find(ctx, s, table, r.probe(s.phrase, s.query.Newest), spare*s.depth)
	withheld, notWithheld := []Hit(nil), s.phrase.identifiers
	if err == nil && r.listing.withholdsAny {
		err = r.Local.readKeywords(ctx, r.listing.withheld(s.corpus), func(k keywords) {
			withheld, notWithheld = k.search(s.phrase, r.rarityOf, s.query, s.depth)
		})
	}
	if err != nil {
		return nil, err
	}
	candidates, err := r.read(ctx, s, matches, withheld)
	if err != nil {
		return nil, err
	}
	hits, unseen := r.order(s, candidates)
	for _, identifier := range unseen {
		if !slices.Contains(notWithheld, identifier) {
			continue
		}
		// Passages with the other identifiers may have crowded it out.
		if elsewhere, err := r.find(ctx, s, table, r.probe(phrase{identifiers: []string{identifier}}, false), 1); err != nil {
			return nil, err
		} else if elsewhere == nil {
			s.result.Absent = append(s.result.Absent, identifier)
		}
	}
	return hits, nil
}

// order ranks the candidates in an index of their own, where each is a document. It also returns the identifiers that none has.
func (r *remoteSearch) order(s *searching, candidates []candidate) (hits []Hit, unseen []string) {
	b := newKeywordBuilder()
	for i, c := range candidates {
		b.index.add(Document{ID: strconv.Itoa(i), Date: c.Date, Passages: []string{""}})
		b.addPassage(*c.Document, c.passage)
	}
	hits, unseen = keywordsIn(b.invert(r.usualLength)).search(s.phrase, r.rarityOf, Query{PerDocument: 1, Newest: s.query.Newest}, s.depth)
	for i, hit := range hits {
		at, _ := strconv.Atoi(hit.ID)
		hits[i].ID, hits[i].Passage = candidates[at].ID, candidates[at].passage
	}
	return hits, unseen
}
