// Package testkit builds the real parts that tests run against: folders of
// feeds, mirrors, and publishers on loopback.
package testkit

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// Files holds content by slash-separated path.
type Files map[string]string

// With returns the files and some more.
func (f Files) With(more ...Files) Files {
	all := maps.Clone(f)
	for _, m := range more {
		maps.Copy(all, m)
	}
	return all
}

// Write puts the files in a new temporary directory.
func (f Files) Write(t *testing.T) string {
	t.Helper()
	root := t.TempDir()
	for path, content := range f {
		path = filepath.Join(root, filepath.FromSlash(path))
		Must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		Must(t, os.WriteFile(path, []byte(content), 0o600))
	}
	return root
}

// Zip packs the files. Writing to memory cannot fail.
func (f Files) Zip() string {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, path := range slices.Sorted(maps.Keys(f)) {
		w, _ := archive.Create(path)
		_, _ = w.Write([]byte(f[path]))
	}
	_ = archive.Close()
	return packed.String()
}

// Gzip compresses text.
func Gzip(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return packed.String()
}

// Must ends the test on an error.
func Must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Data returns a path in the folder of real data, or skips the test if there is none.
func Data(t *testing.T, path string) string {
	t.Helper()
	root := os.Getenv("ASSAY_TEST_DATA")
	if root == "" {
		t.Skip("ASSAY_TEST_DATA is not set")
	}
	return filepath.Join(root, filepath.FromSlash(path))
}
