package derived

import (
	"bufio"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/edsrzf/mmap-go"
	"github.com/gofrs/flock"

	"assay.example/assay/internal/durable"
)

// format is part of every file's name. Raise it with any change to what the files hold.
const format = 3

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

func (s *Shelf[T, P]) hasFile(version string) bool {
	_, err := os.Stat(s.path(version))
	return err == nil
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

func unchecked([]byte) bool { return true }

// earlier opens whichever version is there, if one is and its file passes a check.
func (s *Shelf[T, P]) earlier(passes func([]byte) bool) (_ P, release func()) {
	for _, path := range s.files() {
		if strings.HasSuffix(path, asideSuffix) {
			continue
		} else if content, file, err := s.open(path); err == nil {
			if passes(file) {
				return content, func() { _ = file.Unmap() }
			}
			_ = file.Unmap()
		}
	}
	return nil, func() {}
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

const asideSuffix = ".aside"

// save is for the holder of the lock. It also removes the other versions.
func (s *Shelf[T, P]) save(content P, path string) error {
	aside, err := os.OpenFile(path+asideSuffix, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	defer os.Remove(aside.Name())
	sum := crc32.New(castagnoli())
	out := bufio.NewWriter(io.MultiWriter(aside, sum))
	c := &Codec{out: out}
	content.LayOut(c)
	if err := cmp.Or(c.err, out.Flush(), binary.Write(aside, binary.LittleEndian, uint64(sum.Sum32())), aside.Close()); err != nil {
		return err
	}
	if err := durable.Replace(path, aside.Name()); err != nil {
		return err
	}
	s.removeAllBut(path)
	return nil
}

// KeepOnly deletes the files of every other version, also one that is being built.
func (s *Shelf[T, P]) KeepOnly(ctx context.Context, version string) error {
	lock := s.lock()
	defer lock.Close()
	if _, err := lock.TryLockContext(ctx, lockPoll); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	s.removeAllBut(s.path(version))
	return nil
}

const lockPoll = 20 * time.Millisecond

// lock is held by whoever builds.
func (s *Shelf[T, P]) lock() *flock.Flock { return flock.New(filepath.Join(s.Dir, s.Name+".lock")) }

// removeAllBut is for the holder of the lock.
func (s *Shelf[T, P]) removeAllBut(kept string) {
	s.remove(func(path string) bool { return path != kept })
}

// removeFinished needs no lock, since it leaves what a builder is writing.
func (s *Shelf[T, P]) removeFinished() {
	s.remove(func(path string) bool { return !strings.HasSuffix(path, asideSuffix) })
}

func (s *Shelf[T, P]) remove(isUnwanted func(path string) bool) {
	for _, path := range s.files() {
		if isUnwanted(path) {
			_ = os.Remove(path) // Windows refuses while it is open, and the next save tries again
		}
	}
}

func (s *Shelf[T, P]) path(version string) string {
	return filepath.Join(s.Dir, fmt.Sprintf("%s-%.10x", s.Name, sha256.Sum256(fmt.Append(nil, format, " ", version))))
}

func (s *Shelf[T, P]) files() (paths []string) {
	entries, _ := os.ReadDir(s.Dir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), s.Name+"-") {
			paths = append(paths, filepath.Join(s.Dir, entry.Name()))
		}
	}
	return paths
}

func (s *Shelf[T, P]) open(path string) (P, mmap.MMap, error) {
	mapped, err := mapFile(path)
	if err != nil {
		return nil, nil, err
	}
	content, err := s.decode(mapped)
	if err != nil {
		return nil, nil, errors.Join(err, mapped.Unmap())
	}
	return content, mapped, nil
}

func (s *Shelf[T, P]) copyOf(path string) (P, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	} else if !isWhole(data) {
		return nil, errDamaged
	}
	return s.decode(data)
}

func (s *Shelf[T, P]) decode(data []byte) (P, error) {
	if len(data) < sumSize || len(data) <= checkedOnOpening && !isWhole(data) {
		return nil, errDamaged
	}
	content, c := P(new(T)), &Codec{in: data[:len(data)-sumSize]}
	if content.LayOut(c); c.err != nil || len(c.in) > 0 {
		return nil, errDamaged
	}
	return content, nil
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
