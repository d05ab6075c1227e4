package feed

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// maxPreamble is how many lines may stand above a table's header.
const maxPreamble = 20

// Table reads a CSV file by the names in its header.
type Table struct {
	// Preamble holds the lines above the header: comments or a title.
	Preamble []string

	update  *Update
	name    string
	reader  *csv.Reader
	cap     *cappedReader
	columns []int
}

// Table finds the header that has all the columns, in any letter case and with
// commas, semicolons or tabs between them.
func (f *File) Table(columns ...string) (*Table, error) {
	text, err := f.Text()
	if err != nil {
		return nil, err
	}
	t := &Table{update: f.update, name: f.Name, cap: &cappedReader{text, maxRecord}}
	lines := bufio.NewReader(t.cap)
	for len(t.Preamble) < maxPreamble {
		line, err := lines.ReadString('\n')
		for _, separator := range ",;\t" {
			if t.columns = findColumns(line, separator, columns); t.columns != nil {
				t.reader = csv.NewReader(lines)
				t.reader.Comma, t.reader.FieldsPerRecord, t.reader.LazyQuotes, t.reader.ReuseRecord = separator, -1, true, true
				return t, nil
			}
		}
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		t.Preamble = append(t.Preamble, line)
	}
	return nil, fmt.Errorf("it has no header with the columns %s", strings.Join(columns, ", "))
}

func findColumns(line string, separator rune, wanted []string) []int {
	names := strings.Split(strings.ToLower(line), string(separator))
	for i, name := range names {
		names[i] = strings.Trim(name, " \t\r\n\"")
	}
	found := make([]int, len(wanted))
	for i, name := range wanted {
		if found[i] = slices.Index(names, name); found[i] < 0 {
			return nil
		}
	}
	return found
}

// Rows calls each with the wanted cells of every row that is not empty. A row
// that is too short, or for which each returns an error, is rejected.
func (t *Table) Rows(each func(cells []string) error) error {
	cells, widest := make([]string, len(t.columns)), slices.Max(t.columns)
	for {
		t.cap.left = maxRecord
		row, err := t.reader.Read()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if !slices.ContainsFunc(row, func(cell string) bool { return strings.TrimSpace(cell) != "" }) {
			continue
		}
		if len(row) <= widest {
			err = errors.New("too few columns")
		} else {
			for i, column := range t.columns {
				cells[i] = strings.TrimSpace(row[column])
			}
			err = each(cells)
		}
		if err != nil {
			line, _ := t.reader.FieldPos(0)
			t.update.Reject(fmt.Sprintf("%s line %d", t.name, line+len(t.Preamble)+1), err)
		}
	}
}
