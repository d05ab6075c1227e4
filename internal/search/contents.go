package search

import (
	"cmp"
	"math"
	"slices"
	"time"

	"assay.example/assay/internal/derived"
)

// contents numbers a file's documents, and their passages in one run.
type contents struct {
	derived.Layer
	// ends holds, for each document, the number after that of its last passage.
	ends []uint32
	days []int32
}

func (t *contents) LayOut(c *derived.Codec) {
	t.Layer.LayOut(c)
	derived.Array(c, &t.ends)
	derived.Array(c, &t.days)
}

func (t *contents) add(d Document) {
	t.IDs.Add([]byte(d.ID))
	t.ends, t.days = append(t.ends, uint32(t.passages()+len(d.Passages))), append(t.days, dayOf(d.Date))
}

func (t *contents) passages() int {
	if len(t.ends) == 0 {
		return 0
	}
	return int(t.ends[len(t.ends)-1])
}

// dayOf counts from the zero time, so that no date is day 0.
func dayOf(date time.Time) int32 {
	const day = 24 * 60 * 60
	return int32((date.Unix() - time.Time{}.Unix()) / day)
}

// Admits reports whether a document passes the query's filters.
func (q Query) Admits(id string, date time.Time) bool { return q.filter()(id, dayOf(date)) }

// days returns the first and the last that the query admits.
func (q Query) days() (first, last int32) {
	if first, last = dayOf(q.Since), dayOf(q.Until); last != 0 {
		first = max(first, 1)
	}
	return first, cmp.Or(last, math.MaxInt32)
}

func (q Query) filter() func(id string, day int32) bool {
	first, last := q.days()
	return func(id string, day int32) bool { return day >= first && day <= last && (q.Only == nil || q.Only[id]) }
}

// current says which passages are left when some documents have been replaced. It is nil if none has.
func (t *contents) current(replaced []uint32) []bool {
	if len(replaced) == 0 {
		return nil
	}
	current := slices.Repeat([]bool{true}, t.passages())
	for _, document := range replaced {
		first, end := derived.Span(t.ends, int(document))
		clear(current[first:end])
	}
	return current
}

// admitted says which of the current passages pass the query's filters. It is nil if all passages do.
func (t *contents) admitted(q Query, current []bool) []bool {
	if q.Only == nil && q.Since.IsZero() && q.Until.IsZero() {
		return current
	}
	admitted, admits := make([]bool, t.passages()), q.filter()
	for document, day := range t.days {
		if admits(t.IDs.View(uint32(document)), day) {
			for passage, end := derived.Span(t.ends, document); passage < end; passage++ {
				admitted[passage] = isAmong(current, passage)
			}
		}
	}
	return admitted
}

func isAmong[N int | uint32](passages []bool, passage N) bool {
	return passages == nil || passages[passage]
}

// scored is a passage, by its number in a file.
type scored struct {
	document, passage int
	score             float32
}

// best returns the admitted passages with the highest scores above 0.
func (t *contents) best(scores []float32, admitted []bool, limit, perDocument int) []scored {
	var best, own []scored
	floor, passage := float32(0), 0
	for document, end := range t.ends {
		for own = own[:0]; passage < int(end); passage++ {
			if scores[passage] > floor && isAmong(admitted, passage) {
				own = keep(own, scored{document, passage, scores[passage]}, perDocument)
			}
		}
		for _, s := range own {
			if best = keep(best, s, limit); len(best) == limit {
				floor = best[limit-1].score
			}
		}
	}
	return best
}

// keep puts s in its place among the best, after any that score the same.
func keep(best []scored, s scored, limit int) []scored {
	at := len(best)
	for at > 0 && best[at-1].score < s.score {
		at--
	}
	best = slices.Insert(best, at, s)
	return best[:min(len(best), limit)]
}

func (t *contents) hit(s scored, by Mode) Hit {
	first, _ := derived.Span(t.ends, s.document)
	return Hit{ID: string(t.IDs.At(s.document)), Passage: s.passage - first, Score: float64(s.score), By: []string{string(by)}}
}

// locate finds a hit of another file in this one.
func (t *contents) locate(h Hit) (scored, bool) {
	document, found := t.IDs.Find(h.ID)
	if !found {
		return scored{}, false
	}
	first, end := derived.Span(t.ends, document)
	return scored{document: document, passage: first + h.Passage}, first+h.Passage < end
}
