package search

import (
	"context"
	"maps"
	"slices"

	"assay.example/assay/internal/derived"
)

// Table is a small map that is derived from a store, and kept beside the indexes.
type Table struct {
	// Name, Version and Mirrored are as in a [Corpus].
	Name, Version string
	Mirrored      bool
	Build         func(context.Context) (map[string]string, error)
}

type storedTable struct {
	keys   derived.Dictionary
	values derived.Lists[uint8]
}

func (t *storedTable) LayOut(c *derived.Codec) {
	t.keys.LayOut(c)
	t.values.LayOut(c)
}

// DropEarlier deletes the files of a table's other versions.
func (l *Local) DropEarlier(ctx context.Context, table Table) error {
	return l.shelvesOf(table.Name).table.KeepOnly(ctx, table.Version)
}

// Lookup returns the values of those keys that a table has, and builds it if need be.
func (l *Local) Lookup(ctx context.Context, table Table, keys ...string) (map[string]string, error) {
	build := func(*storedTable) (*storedTable, error) {
		entries, err := table.Build(ctx)
		if err != nil {
			return nil, err
		}
		stored := &storedTable{}
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			stored.keys.Add([]byte(key))
			stored.values.Add([]byte(entries[key]))
		}
		stored.keys.Sort()
		return stored, nil
	}
	found, willDo := map[string]string{}, func(*storedTable) bool { return table.Mirrored && l.anotherSyncs(ctx) }
	return found, l.shelvesOf(table.Name).table.ReadOrEarlier(ctx, table.Version, build, willDo, func(stored *storedTable) error {
		for _, key := range keys {
			if at, ok := stored.keys.Find(key); ok {
				found[key] = string(stored.values.At(at))
			}
		}
		return nil
	})
}
