package search

import (
	"cmp"
	"slices"
	"time"

	"assay.example/assay/internal/derived"
)

// keywords is the layers of an index, for one search.
type keywords []keywordLayer

type keywordLayer struct {
	*keywordIndex
	// current says which passages no later layer has replaced, and size counts those.
	current []bool
	size    int
}

func keywordsIn(layers ...*keywordIndex) (k keywords) {
	for i, x := range layers {
		layer := keywordLayer{x, x.current(derived.Replaced(layers, i)), x.passages()}
		for _, document := range derived.Replaced(layers, i) {
			first, end := derived.Span(x.ends, int(document))
			layer.size -= end - first
		}
		k = append(k, layer)
	}
	return k
}

// having counts the passages that have a term.
func (k keywords) having(term string) (count int) {
	for _, layer := range k {
		passages, _ := layer.postingsOf(term)
		if count += len(passages); layer.current == nil {
			continue
		}
		for _, passage := range passages {
			if !layer.current[passage] {
				count--
			}
		}
	}
	return count
}

func (k keywords) rarityOf(term string) float32 {
	all := 0
	for _, layer := range k {
		all += layer.size
	}
	return rarity(k.having(term), all)
}

// search ranks by BM25, after the passages that have the most of the identifiers.
// It also returns the identifiers that no admitted passage has.
func (k keywords) search(p phrase, rarityOf func(string) float32, q Query, limit int) (hits []Hit, absent []string) {
	rarities, ceiling := map[string]float32{}, float32(0)
	for _, term := range slices.Concat(p.identifiers, p.terms, p.joined) {
		rarities[term] = rarityOf(term)
	}
	rankings := make([]keywordRanking, len(k))
	for i, layer := range k {
		rankings[i] = keywordRanking{keywordIndex: layer.keywordIndex, phrase: p, rarities: rarities, admitted: layer.admitted(q, layer.current)}
		ceiling = max(ceiling, rankings[i].scoreByWords())
	}
	for _, r := range rankings {
		hits = append(hits, r.hits(ceiling, q, limit)...)
	}
	for _, identifier := range p.identifiers {
		if !slices.ContainsFunc(rankings, func(r keywordRanking) bool { return r.admitsAnyWith(identifier) }) {
			absent = append(absent, identifier)
		}
	}
	slices.SortStableFunc(hits, func(a, b Hit) int { return cmp.Compare(b.Score, a.Score) })
	return hits[:min(len(hits), limit)], absent
}

// keywordRanking is one layer's part in a search.
type keywordRanking struct {
	*keywordIndex
	phrase   phrase
	rarities map[string]float32
	admitted []bool
	scores   []float32
}

// joinedWeight is low, since two words side by side are seldom one.
const joinedWeight = 0.5

// scoreByWords returns the highest score.
func (r *keywordRanking) scoreByWords() (ceiling float32) {
	p, scores := r.phrase, make([]float32, len(r.boosts))
	for i, term := range slices.Concat(p.identifiers, p.terms, p.joined) {
		passages, impacts := r.postingsOf(term)
		weight := r.rarities[term] * impactStep
		if i >= len(p.identifiers)+len(p.terms) {
			weight *= joinedWeight
		}
		for j, passage := range passages {
			scores[passage] += weight * float32(impacts[j])
		}
	}
	for passage, boost := range r.boosts {
		if scores[passage] *= boost; scores[passage] > ceiling {
			ceiling = scores[passage]
		}
	}
	r.scores = scores
	return ceiling
}

// hits takes the highest score that words alone gave in any layer.
func (r *keywordRanking) hits(ceiling float32, q Query, limit int) (hits []Hit) {
	for _, identifier := range r.phrase.identifiers {
		passages, _ := r.postingsOf(identifier)
		for _, passage := range passages {
			r.scores[passage] += ceiling
		}
	}
	if q.Newest {
		r.scoreByDate(ceiling)
	}
	for _, s := range r.best(r.scores, r.admitted, limit, q.PerDocument) {
		hit := r.hit(s, Keyword)
		if r.coverage(r.phrase.identifiers, s.passage) > 0 {
			hit.By = []string{Exact}
		}
		hit.Coverage = r.coverage(r.phrase.terms, s.passage)
		hits = append(hits, hit)
	}
	return hits
}

func (r *keywordRanking) admitsAnyWith(term string) bool {
	passages, _ := r.postingsOf(term)
	return slices.ContainsFunc(passages, func(passage uint32) bool { return isAmong(r.admitted, passage) })
}

// scoreByDate leaves the passages that are on the topic, and lets their words decide only within a day.
func (r *keywordRanking) scoreByDate(ceiling float32) {
	// Counted from here, a float has room for a fraction beside the day.
	epoch := dayOf(time.Unix(0, 0))
	for document, day := range r.days {
		for passage, end := derived.Span(r.ends, document); passage < end; passage++ {
			if score := r.scores[passage]; score > 0 && (r.coverage(r.phrase.identifiers, passage) > 0 || r.coverage(r.phrase.terms, passage) >= OnTopic) {
				r.scores[passage] = float32(max(day-epoch, 0)) + min(score/ceiling, 1)/2
			} else {
				r.scores[passage] = 0
			}
		}
	}
}

func (r *keywordRanking) coverage(terms []string, passage int) float64 {
	var matched, all float32
	for _, term := range terms {
		passages, _ := r.postingsOf(term)
		if _, found := slices.BinarySearch(passages, uint32(passage)); found {
			matched += r.rarities[term]
		}
		all += r.rarities[term]
	}
	if all == 0 {
		return 0
	}
	return float64(matched / all)
}
