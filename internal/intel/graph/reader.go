package graph

import (
	"context"
	"slices"

	"assay.example/assay/internal/db"
	"assay.example/assay/internal/feed"
)

// Reader reads some feeds as one graph. What they lack is in the view's coverage.
type Reader struct {
	View  *feed.View
	Feeds []*feed.Feed
}

const amongKeys = ` IN (SELECT value FROM json_each(?))`

func gather[T any](ctx context.Context, r Reader, columns func(*T) []any, query string, args ...any) (all []T) {
	for _, f := range r.Feeds {
		all = append(all, feed.Rows(ctx, r.View, f, columns, query, args...)...)
	}
	return all
}

// Entities returns those of the keys that exist, without their descriptions.
func (r Reader) Entities(ctx context.Context, keys []string) map[string]*Entity {
	found := map[string]*Entity{}
	for _, e := range gather(ctx, r, func(e *Entity) []any { return []any{db.FromJSON(e)} },
		`SELECT entity FROM entities WHERE key`+amongKeys, db.JSON(keys)) {
		found[e.Key] = &e
	}
	return found
}

func (r Reader) describe(ctx context.Context, e *Entity) {
	for _, text := range gather(ctx, r, func(s *string) []any { return []any{s} }, `SELECT description FROM entities WHERE key = ?`, e.Key) {
		e.Description = text
	}
}

func claimColumns(c *Claim) []any {
	return []any{&c.Subject, &c.Relation, &c.Object, &c.Source, &c.Description, &c.Derived}
}

// From returns the claims whose subject is one of the keys.
func (r Reader) From(ctx context.Context, keys []string) []Claim {
	return gather(ctx, r, claimColumns, `SELECT * FROM claims WHERE subject`+amongKeys+` ORDER BY subject, relation, object`, db.JSON(keys))
}

// To returns the claims of a relation, or of any if it is empty, whose object is one of the keys.
func (r Reader) To(ctx context.Context, keys []string, relation string) []Claim {
	query, args := `SELECT * FROM claims WHERE object`+amongKeys, []any{db.JSON(keys)}
	if relation != "" {
		query, args = query+` AND relation = ?`, append(args, relation)
	}
	return gather(ctx, r, claimColumns, query+` ORDER BY object, subject`, args...)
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
type Name struct{ Normalised, Key, Spelling string }

func nameColumns(n *Name) []any { return []any{&n.Normalised, &n.Key, &n.Spelling} }

// Names returns the entries for those of some normalised names that are known.
func (r Reader) Names(ctx context.Context, normalised []string) []Name {
	return gather(ctx, r, nameColumns, `SELECT * FROM names WHERE name`+amongKeys+` ORDER BY key`, db.JSON(normalised))
}

// similar returns a few names that start as the given one does.
func (r Reader) similar(ctx context.Context, name string) (spellings []string) {
	const shortest, most = 4, 6
	if name = Normalise(name); len(name) < shortest {
		return nil
	}
	for _, n := range gather(ctx, r, nameColumns, `SELECT * FROM names WHERE name > ?1 AND name < ?1 || '~' ORDER BY name LIMIT ?2`, name, most) {
		spellings = append(spellings, n.Spelling)
	}
	return slices.Compact(spellings[:min(len(spellings), most)])
}
