// Package durable replaces files so that a crash leaves the old content or the
// new, never a mixture.
package durable

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// WriteFile is [os.WriteFile], all or nothing.
func WriteFile(path string, content []byte, mode fs.FileMode) error {
	// Renaming over a link or a device would replace it, not write to it.
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return os.WriteFile(path, content, mode)
	}
	aside, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+"-*")
	if err != nil {
		return err
	}
	defer os.Remove(aside.Name())
	_, err = aside.Write(content)
	if err := errors.Join(err, aside.Chmod(mode), aside.Close()); err != nil {
		return err
	}
	return Replace(path, aside.Name())
}

// Replace flushes the file at aside to disk and moves it to path.
func Replace(path, aside string) error {
	if err := flush(aside, os.O_RDWR); err != nil {
		return err
	}
	if err := os.Rename(aside, path); err != nil {
		return err
	}
	// Windows cannot flush a directory. At worst the old file comes back, whole.
	_ = flush(filepath.Dir(path), os.O_RDONLY)
	return nil
}

func flush(path string, flag int) error {
	f, err := os.OpenFile(path, flag, 0)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}
