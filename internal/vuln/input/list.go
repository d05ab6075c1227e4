package input

import (
	"fmt"
	"strings"

	"assay.example/assay/internal/vuln/bom"
)

// listFormat is any text that names ids, package URLs or CPEs: a list, a
// spreadsheet's export, a bulletin. A directory search never takes it.
func listFormat() bom.Format {
	return bom.Format{Name: "list", Detect: isList, Read: readList}
}

func isList(t *bom.Text) bool {
	var found bom.Document
	return !t.Starts('{') && !t.Starts('[') && !t.Starts('<') && readList(&bom.Text{Bytes: t.Head()}, &found) == nil &&
		len(found.IDs)+len(found.Components) > 0
}

func readList(t *bom.Text, doc *bom.Document) error {
	cells := strings.NewReplacer(",", " ", ";", " ", "|", " ", `"`, " ")
	for number, line := range t.Lines() {
		if strings.ContainsRune(line, 0) {
			return fmt.Errorf("line %d: it is not text", number)
		}
		if !strings.HasPrefix(strings.TrimSpace(line), "#") {
			takeIdentifiers(doc, cells.Replace(line), number)
		}
	}
	return nil
}
