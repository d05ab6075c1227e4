package feed

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

var errNoFiles = errors.New("not in the folder")

// IsIn reports whether a folder of feeds holds this one.
func (f *Feed) IsIn(root string) bool {
	_, err := f.filesUnder(root)
	return !errors.Is(err, errNoFiles)
}

func (f *Feed) filesUnder(root string) ([]string, error) {
	folder := filepath.Join(root, filepath.FromSlash(f.Name))
	entries, err := os.ReadDir(folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var files []string
	for _, entry := range entries {
		if !entry.IsDir() && f.owns(entry.Name()) {
			files = append(files, filepath.Join(folder, entry.Name()))
		}
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("%w (%s/%s)", errNoFiles, f.Name, f.Files[0])
	}
	return files, nil
}

func (f *Feed) owns(name string) bool {
	name = strings.TrimSuffix(strings.ToLower(name), ".gz")
	return !strings.HasPrefix(name, ".") && slices.ContainsFunc(f.Files, func(pattern string) bool {
		matched, _ := path.Match(pattern, name)
		return matched
	})
}

func (u *Update) importFiles(files []string) error {
	for _, file := range files {
		if err := u.importFile(file, filepath.Base(file)); err != nil {
			return err
		}
	}
	return nil
}
