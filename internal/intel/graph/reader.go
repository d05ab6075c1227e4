package graph

import (
	"cmp"
	"context"
	"slices"

	"assay.example/assay/internal/db"
	"assay.example/assay/internal/intel/source"
)

// Reader reads its stores as one graph. What they lack is in the view's coverage.
type Reader struct{ source.Reader }

// Entities returns those of the keys that exist, without their descriptions.
// Where stores share a key, such as a technique's, the first store's entity counts.
func (r Reader) Entities(ctx context.Context, keys []string) map[string]*Entity {
	found := map[string]*Entity{}
	for _, e := range source.Rows(ctx, r.Reader, func(e *Entity) []any { return []any{db.FromJSON(e)} },
		`SELECT entity FROM entities WHERE key`+source.Among+`AND`+source.Live+newestFirst, db.Set(keys)) {
		found[e.Key] = cmp.Or(found[e.Key], &e)
	}
	return found
}

const newestFirst = ` ORDER BY revision DESC, batch DESC`

func (r Reader) describe(ctx context.Context, e *Entity) {
	if texts := source.Rows(ctx, r.Reader, func(s *string) []any { return []any{s} },
		`SELECT description FROM entities WHERE key = $2 AND`+source.Live+newestFirst, e.Key); texts != nil {
		e.Description = texts[0]
	}
}

func (r Reader) claims(ctx context.Context, condition, order string, args ...any) []Claim {
	claims := source.Rows(ctx, r.Reader, func(c *Claim) []any {
		return append(c.Columns(), &c.Subject, &c.Relation, &c.Object, &c.Description, db.FromJSON(&c.Detail))
	}, `SELECT`+source.VersionColumns+`, subject, relation, object, description, detail FROM claims WHERE `+condition+` AND`+source.Live+`ORDER BY `+order, args...)
	claims = slices.DeleteFunc(source.Latest(claims, func(c *Claim) *source.Version { return &c.Version }), func(c Claim) bool { return c.Revoked })
	return slices.CompactFunc(claims, func(a, b Claim) bool {
		return a.Subject == b.Subject && a.Relation == b.Relation && a.Object == b.Object && a.Source == b.Source
	})
}

// From returns the claims whose subject is one of the keys.
func (r Reader) From(ctx context.Context, keys []string) []Claim {
	return r.claims(ctx, `subject`+source.Among, `subject, relation, object, source`, db.Set(keys))
}

// To returns the claims of a relation, or of any if it is empty, whose object is one of the keys.
func (r Reader) To(ctx context.Context, keys []string, relation string) []Claim {
	const order = `object, subject, relation, source`
	if relation == "" {
		return r.claims(ctx, `object`+source.Among, order, db.Set(keys))
	}
	return r.claims(ctx, `object`+source.Among+`AND relation = $3`, order, db.Set(keys), relation)
}

// maxRevocations is far above the longest real chain, and ends a loop.
const maxRevocations = 10

// Current maps each key to its entity or, if that was revoked, to the successor.
// A deprecated entity has none, and stays.
func (r Reader) Current(ctx context.Context, keys []string) map[string]*Entity {
	current := r.Entities(ctx, keys)
	for range maxRevocations {
		var revoked, successors []string
		for _, e := range current {
			if e.Retired == "revoked" {
				revoked = append(revoked, e.Key)
			}
		}
		if revoked == nil {
			break
		}
		next := map[string]string{}
		for _, c := range r.From(ctx, revoked) {
			if c.Relation == RevokedBy {
				next[c.Subject], successors = c.Object, append(successors, c.Object)
			}
		}
		if successors == nil {
			break
		}
		entities := r.Entities(ctx, successors)
		for key, e := range current {
			if successor := entities[next[e.Key]]; successor != nil {
				current[key] = successor
			}
		}
	}
	return current
}

// Name is one name of one entity.
type Name struct {
	Normalised, Spelling, Key string
	Kind                      Kind
	// Name is the entity's own.
	Name   string
	Source string
}

func (r Reader) names(ctx context.Context, condition, rest string, args ...any) []Name {
	return source.Rows(ctx, r.Reader, func(n *Name) []any { return []any{&n.Normalised, &n.Spelling, &n.Key, &n.Kind, &n.Name, &n.Source} },
		`SELECT normalised, spelling, key, kind, name, source FROM names WHERE `+condition+` AND`+source.Live+rest, args...)
}

// Names returns the entries for those of some normalised names that are known.
func (r Reader) Names(ctx context.Context, normalised []string) []Name {
	return r.names(ctx, `normalised`+source.Among, `ORDER BY key`, db.Set(normalised))
}

// AllNames returns every name and alias, but no key, of the entities of some kinds.
func (r Reader) AllNames(ctx context.Context, kinds ...Kind) []Name {
	wanted := make([]string, len(kinds))
	for i, kind := range kinds {
		wanted[i] = string(kind)
	}
	return r.names(ctx, `spelling <> key AND kind`+source.Among, ``, db.Set(wanted))
}

// similar returns a few names that start as the given one does.
func (r Reader) similar(ctx context.Context, name string) (spellings []string) {
	const shortest, most = 4, 6
	if name = Normalise(name); len(name) < shortest {
		return nil
	}
	for _, n := range r.names(ctx, `normalised > $2 AND normalised < $3 AND spelling NOT LIKE '%--%'`, `ORDER BY normalised LIMIT $4`, name, name+"zzzz", most) {
		// A suggestion ends up in errors, which carry no marking.
		if e := r.Entities(ctx, []string{n.Key})[n.Key]; e != nil && e.TLP.Restricted() {
			continue
		}
		if len(spellings) < most && !slices.ContainsFunc(spellings, func(s string) bool { return Normalise(s) == n.Normalised }) {
			spellings = append(spellings, n.Spelling)
		}
	}
	return spellings
}
