package derived

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"sync"

	"github.com/edsrzf/mmap-go"
)

// Shelf keeps the present version of one derived file. Each version has a name
// of its own and is never written again, so readers take no lock on it.
type Shelf[T any, P interface {
	*T
	Layout
}] struct {
	Dir, Name string
	// Impatient makes a reader give up while someone else builds.
	Impatient bool

	mu      sync.RWMutex
	version string
	content P
	file    mmap.MMap
}

// Builder makes a file's content, and may draw on that of an earlier version,
// if there is one. What it returns beside an error is kept for the next try.
type Builder[P any] func(earlier P) (P, error)

var (
	errBusy   = errors.New("the index is being rebuilt")
	errAbsent = errors.New("the index has no such version")
)

// Read lets use read a version's content, which it must not keep. With no builder, the version must be there.
func (s *Shelf[T, P]) Read(ctx context.Context, version string, build Builder[P], use func(P) error) (err error) {
	defer s.dropIfDamaged(&err)
	if used, err := s.readCurrent(version, use); used {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.content == nil || s.version != version {
		if err := s.load(ctx, version, build); err != nil {
			return err
		}
	}
	return use(s.content)
}

// dropIfDamaged is deferred around a use. Checking a whole large file would cost more than a query, so damage shows only when it is met.
func (s *Shelf[T, P]) dropIfDamaged(err *error) {
	switch failure := recover().(type) {
	case nil:
	case runtime.Error:
		*err = errors.Join(fmt.Errorf("the index file %s is damaged, and will be rebuilt: %w", s.Name, failure), s.Close())
		s.removeFinished()
	default:
		panic(failure)
	}
}

func (s *Shelf[T, P]) readCurrent(version string, use func(P) error) (bool, error) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if s.content == nil || s.version != version {
		return false, nil
	}
	return true, use(s.content)
}

func (s *Shelf[T, P]) load(ctx context.Context, version string, build Builder[P]) error {
	content, file, err := s.open(s.path(version))
	if err != nil && build == nil {
		return errAbsent
	} else if err != nil {
		// In a home that cannot be written, what was built serves from memory.
		if content, err = s.make(ctx, version, build, s.Impatient); content == nil {
			return err
		}
		if saved, savedFile, err := s.open(s.path(version)); err == nil {
			content, file = saved, savedFile
		}
	}
	err = s.release()
	s.version, s.content, s.file = version, content, file
	return err
}

// Update writes a version's file, without holding up readers.
func (s *Shelf[T, P]) Update(ctx context.Context, version string, build Builder[P]) error {
	if _, file, err := s.open(s.path(version)); err == nil {
		return file.Unmap()
	}
	_, err := s.make(ctx, version, build, false)
	return err
}

// make builds a version and saves it. With content, an error means that it could not be saved.
func (s *Shelf[T, P]) make(ctx context.Context, version string, build Builder[P], impatient bool) (P, error) {
	lock := s.lock()
	defer lock.Close()
	unwritable := os.MkdirAll(s.Dir, 0o700)
	if unwritable == nil {
		var locked bool
		if locked, unwritable = lock.TryLock(); unwritable == nil && !locked {
			if impatient {
				return nil, errBusy
			}
			_, unwritable = lock.TryLockContext(ctx, lockPoll)
		}
	}
	// Whoever held the lock may have built this very version.
	if content, err := s.copyOf(s.path(version)); err == nil {
		return content, nil
	}
	// Damage must not pass into the next version.
	earlier, release := s.earlier(isWhole)
	defer release()
	content, err := build(earlier)
	switch {
	case err != nil && content != nil && unwritable == nil:
		return nil, errors.Join(err, s.save(content, s.path("unfinished")))
	case err != nil:
		return nil, err
	case unwritable != nil:
		return content, unwritable
	}
	return content, s.save(content, s.path(version))
}

// has also counts a version that could not be saved, and so waits for a reader that is building.
func (s *Shelf[T, P]) has(version string) bool {
	if s.hasFile(version) {
		return true
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.content != nil && s.version == version
}

// ReadOrEarlier is [Shelf.Read], except that it builds nothing if there is an earlier version that will do.
func (s *Shelf[T, P]) ReadOrEarlier(ctx context.Context, version string, build Builder[P], willDo func(earlier P) bool, use func(P) error) (err error) {
	defer s.dropIfDamaged(&err)
	if !s.hasFile(version) {
		earlier, release := s.earlier(unchecked)
		if earlier != nil && willDo(earlier) {
			defer release()
			return use(earlier)
		}
		release()
	}
	return s.Read(ctx, version, build, use)
}

func (s *Shelf[T, P]) release() error {
	if s.content = nil; s.file == nil {
		return nil
	}
	return s.file.Unmap()
}

// Close releases the file.
func (s *Shelf[T, P]) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.release()
}
