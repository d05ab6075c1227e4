package eval

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"assay.example/assay/internal/eval/golden"
	"assay.example/assay/internal/fault"
	"assay.example/assay/internal/sheet"
	"assay.example/assay/internal/vuln/bom"
)

// Data has the paths of data sets. Each of the files is run on Feeds.
type Data struct {
	Feeds                      string
	Cases, Queries, Reports    string
	RightAnswers, WrongAnswers string
}

// given is what the data sets hold.
type given struct {
	cases                      *golden.Set
	queries, reports           []labelled
	rightAnswers, wrongAnswers string
}

// labelled is a text, and its right answer.
type labelled struct{ text, label string }

func (d Data) read() (g given, stamps []DataSet, err error) {
	if d.Feeds != "" {
		digest, err := digestOfFolder(d.Feeds)
		if err != nil {
			return g, nil, fault.Invalid("%s: %w", d.Feeds, err)
		}
		stamps = append(stamps, DataSet{"the feeds", digest})
	}
	for _, file := range []struct {
		path  string
		parse func(text []byte) error
	}{
		{d.Cases, func(text []byte) (err error) {
			g.cases, err = golden.Read(filepath.Base(d.Cases), text, os.DirFS(filepath.Dir(d.Cases)))
			return err
		}},
		{d.Queries, columnsInto(&g.queries, []string{"query", "description"}, []string{"cve", "codes", "id"})},
		{d.Reports, columnsInto(&g.reports, []string{"text"}, []string{"actor", "gt"})},
		{d.RightAnswers, answersInto(&g.rightAnswers)},
		{d.WrongAnswers, answersInto(&g.wrongAnswers)},
	} {
		if file.path == "" {
			continue
		} else if d.Feeds == "" {
			return g, nil, fault.Invalid("%s is run on real feeds; name their folder with --feeds", file.path)
		}
		content, err := os.ReadFile(file.path)
		if err != nil {
			return g, nil, fault.Invalid("%w", err)
		}
		text, err := bom.NewText(content)
		if err = errors.Join(err, file.parse(text.Bytes)); err != nil {
			return g, nil, fault.Invalid("%s: %w", file.path, err)
		}
		digest := sha256.Sum256(content)
		stamps = append(stamps, DataSet{filepath.Base(file.path), hex.EncodeToString(digest[:])})
	}
	return g, stamps, nil
}

// digestOfFolder covers the path and the content of each file below it.
func digestOfFolder(path string) (string, error) {
	folder, digest := os.DirFS(path), sha256.New()
	err := fs.WalkDir(folder, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		} else if info, err := fs.Stat(folder, name); err != nil || !info.Mode().IsRegular() {
			return err
		}
		file, err := folder.Open(name)
		if err != nil {
			return err
		}
		size, err := io.Copy(digest, file)
		fmt.Fprintf(digest, "\x00%q %d", name, size)
		return errors.Join(err, file.Close())
	})
	return hex.EncodeToString(digest.Sum(nil)), err
}

// columnsInto reads the rows of a table that have both cells. Each column is the first of its names that the header has.
func columnsInto(rows *[]labelled, textNames, labelNames []string) func([]byte) error {
	return func(content []byte) error {
		var text, label int
		table, err := sheet.Open(bytes.NewReader(content), func(header []string) bool {
			text, label = firstOf(header, textNames), firstOf(header, labelNames)
			return text >= 0 && label >= 0
		})
		if err == nil {
			err = table.Rows(func(_ int, cells []string) error {
				if max(text, label) < len(cells) && cells[text] != "" && cells[label] != "" {
					*rows = append(*rows, labelled{cells[text], cells[label]})
				}
				return nil
			})
		}
		if errors.Is(err, sheet.ErrNoHeader) || err == nil && *rows == nil {
			return fmt.Errorf("it needs rows with a column named %s, and one named %s", strings.Join(textNames, " or "), strings.Join(labelNames, " or "))
		}
		return err
	}
}

func firstOf(header, names []string) int {
	for _, name := range names {
		if at := slices.Index(header, name); at >= 0 {
			return at
		}
	}
	return -1
}

func answersInto(list *string) func([]byte) error {
	return func(text []byte) error {
		if *list = strings.TrimSpace(string(text)); !strings.HasPrefix(*list, "? ") || !strings.Contains(*list, "\n") {
			return errors.New(`it needs lines that start with "? " and a question, each with its answers on the lines below`)
		}
		return nil
	}
}
