package cases

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"assay.example/assay/internal/db"
	"assay.example/assay/internal/intel/tlp"
	"assay.example/assay/investigation"
	"assay.example/assay/observable"
)

func sourceTerm(name string) string { return "source " + strings.ToLower(name) }

// restricted is the term of an observable that is marked TLP:AMBER or above.
func restricted(key string) string { return "restricted " + key }

func isRestricted(m investigation.Marking) bool { return m.Exceeds("green") }

// terms returns what the case is to be found by, beyond what it had before the change.
func (c *Change) terms() (terms []string) {
	facts, whole := c.Added, isRestricted(c.Facts.Marking())
	if whole && !isRestricted(c.Before.Marking()) {
		facts = c.Facts.Facts()
	}
	for _, f := range facts {
		subject := f.Key
		switch {
		case f.Key == investigation.RootKey:
			continue
		case f.Observable != nil:
			terms = append(terms, f.Key)
		case f.Signal != nil:
			subject, terms = f.Signal.Subject, append(terms, sourceTerm(f.Source.Name))
		case f.Source.Name != "":
			terms = append(terms, sourceTerm(f.Source.Name))
		}
		if (f.Observable != nil || f.Signal != nil) && (whole || isRestricted(f.TLP)) {
			terms = append(terms, restricted(subject))
		}
	}
	return terms
}

// Restricted reports, for each value, whether any case has it marked TLP:AMBER or above.
func (s Store) Restricted(ctx context.Context, values []observable.Observable) ([]bool, error) {
	terms, marked := make([]string, len(values)), make([]bool, len(values))
	if s.DB == nil {
		return marked, nil
	}
	for i, o := range values {
		terms[i] = db.Storable(restricted(investigation.IdentityOf(o).Key()))
	}
	found, err := db.Column[string](ctx, s.DB, `SELECT DISTINCT term FROM case_terms WHERE term IN (SELECT key FROM json_each($1))`, db.Set(terms))
	slices.Sort(found)
	for i, term := range terms {
		_, marked[i] = slices.BinarySearch(found, term)
	}
	return marked, err
}

// Holder is an open case that holds a value.
type Holder struct {
	Case string
	TLP  tlp.Level
}

// OpenWith returns, for each value, the open cases that hold it.
func (s Store) OpenWith(ctx context.Context, values []observable.Observable) ([][]Holder, error) {
	type row struct {
		term string
		Holder
	}
	terms := make([]string, len(values))
	for i, o := range values {
		terms[i] = db.Storable(investigation.IdentityOf(o).Key())
	}
	rows, err := db.All(ctx, s.DB, func(r *row) []any { return []any{&r.term, &r.Case, &r.TLP} }, `SELECT term, id, tlp
		FROM case_terms JOIN cases ON id = case_id WHERE term IN (SELECT key FROM json_each($1)) AND status = $2 ORDER BY id`, db.Set(terms), string(Open))
	byTerm, holders := map[string][]Holder{}, make([][]Holder, len(values))
	for _, r := range rows {
		byTerm[r.term] = append(byTerm[r.term], r.Holder)
	}
	for i, term := range terms {
		holders[i] = byTerm[term]
	}
	return holders, err
}

// Related is another case that holds some of the same observables.
type Related struct {
	Listed
	// Shared has the keys of the strongest of SharedTotal observables.
	Shared      []string `json:"shared"`
	SharedTotal int      `json:"shared_total"`

	// rank is the place of the first of them among this case's.
	rank int
}

// Related returns the other cases that hold any of some observables, which are given
// the strongest first. The case with the strongest comes first, and then the one with the most.
func (s Store) Related(ctx context.Context, id string, observables []*investigation.ObservableResult) ([]*Related, error) {
	const mostShared = 5
	type holding struct {
		Listed
		key string
	}
	keys, ranks := make([]string, len(observables)), make(map[string]int, len(observables))
	for i, o := range observables {
		keys[i], ranks[o.Key] = o.Key, i
	}
	rows, err := db.All(ctx, s.DB, func(h *holding) []any { return append(h.columns(), &h.key) }, `SELECT `+listedColumns+`, term
		FROM case_terms JOIN cases ON id = case_id WHERE term IN (SELECT key FROM json_each($1)) AND id <> $2 AND status <> $3`, db.Set(keys), id, string(Merged))
	slices.SortFunc(rows, func(a, b holding) int { return ranks[a.key] - ranks[b.key] })
	var all []*Related
	byID := map[string]*Related{}
	for _, h := range rows {
		r := byID[h.ID]
		if r == nil {
			r = &Related{Listed: h.Listed, rank: ranks[h.key]}
			byID[h.ID], all = r, append(all, r)
		}
		if r.SharedTotal++; len(r.Shared) < mostShared {
			r.Shared = append(r.Shared, h.key)
		}
	}
	slices.SortFunc(all, func(a, b *Related) int {
		return cmp.Or(cmp.Compare(observables[b.rank].Score, observables[a.rank].Score), b.SharedTotal-a.SharedTotal, b.OpenedAt.Compare(a.OpenedAt), cmp.Compare(a.ID, b.ID))
	})
	return all, err
}
