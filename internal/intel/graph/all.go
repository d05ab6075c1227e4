package graph

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"assay.example/assay/internal/db"
	"assay.example/assay/internal/intel/source"
)

// Version changes whenever the entities or the claims that the reader sees do.
// It reads none of them, and lists no feed in the coverage.
func (r Reader) Version(ctx context.Context) string {
	sum := sha256.New()
	for _, f := range r.Feeds {
		info, _ := r.View.Info(ctx, f)
		fmt.Fprintf(sum, "%q %q ", f.Name, info.Build)
	}
	var batches []int64
	if r.DB != nil {
		var err error
		// Lists of indicators change often, and most have no part in the graph.
		batches, err = db.Column[int64](ctx, r.DB, `SELECT id FROM batches b WHERE visible AND source NOT IN (SELECT key FROM json_each($1)) AND
			(EXISTS (SELECT 1 FROM entities WHERE source = b.source) OR EXISTS (SELECT 1 FROM claims WHERE source = b.source)) ORDER BY id`, db.Set(r.Without))
		if err != nil {
			r.View.NoteFailure(source.Workspace, err)
		}
	}
	fmt.Fprintf(sum, "%q %d", slices.Sorted(slices.Values(r.Hidden)), batches)
	return fmt.Sprintf("%.16x", sum.Sum(nil))
}

// Consult lists the stores in the coverage, for a caller that answers from something derived from them.
func (r Reader) Consult(ctx context.Context) {
	source.Rows(ctx, r.Reader, func(n *int) []any { return []any{n} },
		`SELECT 1 FROM entities WHERE`+source.Live+`UNION ALL SELECT 1 FROM claims WHERE`+source.Live+`LIMIT 1`)
}

func descriptionColumn(wanted bool) string {
	if wanted {
		return `description`
	}
	return `''`
}

type microseconds struct{ into *time.Time }

func (m microseconds) Scan(value any) error {
	count, _ := value.(int64) // the column is never null
	*m.into = time.UnixMicro(count).UTC()
	return nil
}

// AllEntities returns every entity, the retired ones too, in the order of their keys.
// Where stores share a key, the first store's entity counts, as in [Reader.Entities].
// What is kept of the result is sound only if the view has no ReadFailure.
func (r Reader) AllEntities(ctx context.Context, withDescriptions bool) []Entity {
	all := source.Rows(ctx, r.Reader, func(e *Entity) []any { return []any{db.FromJSON(e), &e.Description, microseconds{&e.Modified}} },
		`SELECT entity, `+descriptionColumn(withDescriptions)+`, revision FROM entities WHERE`+source.Live+newestFirst)
	return firstOfEach(all, func(a, b *Entity) int { return strings.Compare(a.Key, b.Key) })
}

// AllClaims returns the latest version of every claim that is not revoked, by subject,
// relation, object and source. Either end may be a revoked entity: see [Successors].
func (r Reader) AllClaims(ctx context.Context, withDescriptions bool) []Claim {
	return r.latestClaims(ctx, withDescriptions, `TRUE`)
}

// ClaimsOf is [Reader.AllClaims] for one source, or for all if its name is empty, without the descriptions.
func (r Reader) ClaimsOf(ctx context.Context, name string) []Claim {
	if name == "" {
		return r.AllClaims(ctx, false)
	}
	return r.latestClaims(ctx, false, `source = $2`, name)
}

func (r Reader) latestClaims(ctx context.Context, withDescriptions bool, condition string, args ...any) []Claim {
	all := source.Rows(ctx, r.Reader, func(c *Claim) []any {
		return append(c.Columns(), &c.Subject, &c.Relation, &c.Object, &c.Description, db.FromJSON(&c.Detail))
	}, `SELECT`+source.VersionColumns+`, subject, relation, object, `+descriptionColumn(withDescriptions)+`, detail FROM claims WHERE `+condition+` AND`+source.Live, args...)
	all = slices.DeleteFunc(source.Latest(all, func(c *Claim) *source.Version { return &c.Version }), func(c Claim) bool { return c.Revoked })
	return firstOfEach(all, func(a, b *Claim) int {
		if order := strings.Compare(a.Subject, b.Subject); order != 0 {
			return order
		}
		return cmp.Or(strings.Compare(a.Relation, b.Relation), strings.Compare(a.Object, b.Object), strings.Compare(a.Source, b.Source))
	})
}

// firstOfEach sorts rows, and keeps the first of those that are equal. It moves positions, since rows are large.
func firstOfEach[T any](rows []T, compare func(a, b *T) int) []T {
	order := make([]int, len(rows))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(compare(&rows[a], &rows[b]), a-b) })
	order = slices.CompactFunc(order, func(a, b int) bool { return compare(&rows[a], &rows[b]) == 0 })
	kept := make([]T, len(order))
	for i, at := range order {
		kept[i] = rows[at]
	}
	return kept
}

// Successors maps the key of each revoked entity to that of the last one to replace it, as [Reader.Current] does.
func Successors(entities []Entity, claims []Claim) map[string]string {
	revoked := make(map[string]bool, len(entities))
	for i := range entities {
		revoked[entities[i].Key] = entities[i].Retired == "revoked"
	}
	next := map[string]string{}
	for i := range claims {
		if c := &claims[i]; c.Relation == RevokedBy && revoked[c.Subject] {
			if _, exists := revoked[c.Object]; exists {
				next[c.Subject] = c.Object
			}
		}
	}
	last := make(map[string]string, len(next))
	for key := range next {
		last[key] = key
		for range maxRevocations {
			last[key] = cmp.Or(next[last[key]], last[key])
		}
	}
	return last
}

// Counterparts is [Found.CounterpartOf] for all the current actors, malware and tools at once.
func Counterparts(entities []Entity) map[string]string {
	var ranked []*Entity
	for i := range entities {
		if e := &entities[i]; e.Retired == "" && (e.Kind == Actor || e.Kind.family() == Malware) {
			ranked = append(ranked, e)
		}
	}
	rank := func(e *Entity) int {
		return slices.Index([]bool{IsCatalogued(e.Key), len(e.Aliases) > 3, true}, true)
	}
	slices.SortStableFunc(ranked, func(a, b *Entity) int { return rank(a) - rank(b) })
	counterparts, leaders := map[string]string{}, map[string][]*Entity{}
	for _, e := range ranked {
		names := slices.Concat([]string{e.Name, e.ownName(), e.Key}, e.Aliases)
		best := unlike
		for i := range names {
			names[i] = Normalise(names[i])
			for _, leader := range leaders[names[i]] {
				if like := compare(e, leader); like > best && !IsCatalogued(e.Key) {
					best, counterparts[e.Key] = like, leader.Key
				}
			}
		}
		for _, name := range names {
			if best == unlike && len(leaders[name]) < maxNamesakes {
				leaders[name] = append(leaders[name], e)
			}
		}
	}
	return counterparts
}

// maxNamesakes keeps the pairing linear when a source gives everything one alias.
const maxNamesakes = 32

// OwnNames returns the entity's name, with and without what sources add to it.
func (e *Entity) OwnNames() []string { return slices.Compact([]string{e.Name, e.ownName()}) }
