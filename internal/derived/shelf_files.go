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
	"strings"
	"time"

	"github.com/edsrzf/mmap-go"
	"github.com/gofrs/flock"

	"assay.example/assay/internal/durable"
)

// format is part of every file's name. Raise it with any change to what the files hold.
const format = 3

func (s *Shelf[T, P]) hasFile(version string) bool {
	_, err := os.Stat(s.path(version))
	return err == nil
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
