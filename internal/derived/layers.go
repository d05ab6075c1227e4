package derived

import (
	"context"
	"errors"
	"slices"
)

// Layers keeps what is derived from a large store in two files: one of the whole store at some version, and
// one of the records that have changed since. So a small change costs little, however large the store is.
type Layers[T any, P interface {
	*T
	Layered
}] struct {
	whole, changes Shelf[T, P]
}

// Place must come before any other method. The arguments are those of a [Shelf].
func (l *Layers[T, P]) Place(dir, name string, impatient bool) {
	l.whole.Dir, l.whole.Name, l.whole.Impatient = dir, name, impatient
	l.changes.Dir, l.changes.Name, l.changes.Impatient = dir, name+".changes", impatient
}

// Layered is a layout that embeds a [Layer].
type Layered interface {
	Layout
	layer() *Layer
}

// Layer is what each of the two files starts with.
type Layer struct {
	// IDs numbers the file's records. A builder fills and sorts it.
	IDs Dictionary
	// replaced numbers those of the whole file's records that have changed or gone.
	replaced []uint32
	// wholeVersion is that of the whole file: this one, or the one that it lies on.
	wholeVersion, kind, mark []uint8
}

func (l *Layer) layer() *Layer { return l }

// LayOut implements [Layout].
func (l *Layer) LayOut(c *Codec) {
	l.IDs.LayOut(c)
	Array(c, &l.replaced)
	Array(c, &l.wholeVersion)
	Array(c, &l.kind)
	Array(c, &l.mark)
}

// Replaced numbers the records of one of some layers that the next has changed or dropped.
func Replaced[P Layered](layers []P, i int) []uint32 {
	if i+1 == len(layers) {
		return nil
	}
	return layers[i+1].layer().replaced
}

// History tells what has changed in a store.
type History interface {
	// Mark describes the store as it is.
	Mark(ctx context.Context) ([]byte, error)
	// Since names the records that may have come, changed or gone since a mark, or reports that it cannot.
	Since(ctx context.Context, mark []byte) (ids []string, known bool, err error)
}

// Recipe makes one version of a store into files. Both builders may draw on earlier files.
type Recipe[P any] struct {
	Version string
	// Kind names what else a file depends on. Changes lie only on a whole file of their own kind.
	Kind string
	// History may be nil, and then each version is built whole.
	History History
	Whole   func(earlier []P) (P, error)
	Changes func(ids []string, whole P, earlier []P) (P, error)
}

// The whole is built anew once more than one record in this many has changed.
const wholeShare = 20

// Read lets use read a version, which it must not keep: the whole file, and then that of the changes if there is one.
func (l *Layers[T, P]) Read(ctx context.Context, r Recipe[P], use func([]P) error) error {
	if r.History != nil && !l.whole.has(r.Version) {
		if err := l.readBoth(ctx, r, use); !errors.Is(err, errAbsent) {
			return err
		}
	}
	return l.whole.Read(ctx, r.Version, l.wholeBuilder(ctx, r), func(whole P) error { return use([]P{whole}) })
}

func (l *Layers[T, P]) readBoth(ctx context.Context, r Recipe[P], use func([]P) error) error {
	return l.changes.Read(ctx, r.Version, l.changesBuilder(ctx, r), func(changes P) error {
		return l.whole.Read(ctx, string(changes.layer().wholeVersion), nil, func(whole P) error { return use([]P{whole, changes}) })
	})
}

// Update writes a version's files, without holding up readers.
func (l *Layers[T, P]) Update(ctx context.Context, r Recipe[P]) error {
	if r.History != nil && !l.whole.has(r.Version) {
		err := l.changes.Update(ctx, r.Version, l.changesBuilder(ctx, r))
		if err == nil {
			err = l.readBoth(ctx, r, func([]P) error { return nil })
		}
		if !errors.Is(err, errAbsent) {
			return err
		}
	}
	return l.whole.Update(ctx, r.Version, l.wholeBuilder(ctx, r))
}

// ReadOrEarlier is [Layers.Read], except that it builds nothing if there is an earlier version that will do.
func (l *Layers[T, P]) ReadOrEarlier(ctx context.Context, r Recipe[P], willDo func() bool, use func([]P) error) (err error) {
	defer l.whole.dropIfDamaged(&err)
	if !l.whole.hasFile(r.Version) && !l.changes.hasFile(r.Version) {
		whole, release := l.whole.earlier(unchecked)
		if whole != nil && string(whole.layer().kind) == r.Kind && willDo() {
			defer release()
			changes, release := l.changes.earlier(unchecked)
			defer release()
			if changes != nil && string(changes.layer().wholeVersion) == string(whole.layer().wholeVersion) {
				return use([]P{whole, changes})
			}
			return use([]P{whole})
		}
		release()
	}
	return l.Read(ctx, r, use)
}

// KeepOnly deletes the files that a version does not need, also those that are being built.
func (l *Layers[T, P]) KeepOnly(ctx context.Context, version string) error {
	needed := version
	if !l.whole.hasFile(version) {
		// With no such changes, no whole file is needed.
		_ = l.changes.Read(ctx, version, nil, func(changes P) error {
			needed = string(changes.layer().wholeVersion)
			return nil
		})
	}
	return errors.Join(l.changes.KeepOnly(ctx, version), l.whole.KeepOnly(ctx, needed))
}

func (l *Layers[T, P]) wholeBuilder(ctx context.Context, r Recipe[P]) Builder[P] {
	return func(earlier P) (_ P, err error) {
		var mark []byte
		if r.History != nil {
			if mark, err = r.History.Mark(ctx); err != nil {
				return nil, err
			}
		}
		changes, release := l.changes.earlier(isWhole)
		defer release()
		whole, err := r.Whole(present(earlier, changes))
		if err == nil {
			head := whole.layer()
			head.wholeVersion, head.kind, head.mark = []byte(r.Version), []byte(r.Kind), mark
			l.changes.removeFinished()
		}
		return whole, err
	}
}

// changesBuilder gives errAbsent if the version must be built whole.
func (l *Layers[T, P]) changesBuilder(ctx context.Context, r Recipe[P]) Builder[P] {
	return func(earlier P) (changes P, _ error) {
		version := l.wholeVersion(r.Kind)
		err := l.whole.Read(ctx, version, nil, func(whole P) error {
			under := whole.layer()
			ids, known, err := r.History.Since(ctx, under.mark)
			if err != nil {
				return err
			} else if !known || len(ids)*wholeShare > len(under.IDs.Ends) {
				return errAbsent
			} else if changes, err = r.Changes(ids, whole, present(earlier)); err != nil {
				return err
			}
			head := changes.layer()
			head.wholeVersion = []byte(version)
			for _, id := range ids {
				if at, found := under.IDs.Find(id); found {
					head.replaced = append(head.replaced, uint32(at))
				}
			}
			return nil
		})
		return changes, err
	}
}

// wholeVersion is that of the whole file that is there, if it is of a kind.
func (l *Layers[T, P]) wholeVersion(kind string) string {
	whole, release := l.whole.earlier(unchecked)
	defer release()
	if whole == nil || string(whole.layer().kind) != kind {
		return ""
	}
	return string(whole.layer().wholeVersion)
}

func present[T any, P ~*T](files ...P) []P {
	return slices.DeleteFunc(files, func(file P) bool { return file == nil })
}

// Close releases the files.
func (l *Layers[T, P]) Close() error { return errors.Join(l.changes.Close(), l.whole.Close()) }
