package inbox_test

import (
	"testing"

	"assay.example/assay/internal/intel/edits"
	"assay.example/assay/internal/testkit"
	"assay.example/assay/internal/tool"
	"assay.example/assay/internal/watch/inbox"
)

func TestAnItemIsUndoneOnceAllItsEditsAre(t *testing.T) {
	atDesk(t, func(d *desk) {
		both := finding(inbox.NovelTechnique, candidate("a", 0.9), candidate("b", 0.8))
		it := d.raise(both, inbox.Taken)
		for i, id := range it.Decision.Edits {
			_, err := edits.Store{DB: d.DB}.Undo(d.ann, id)
			testkit.Must(d.T, err)
			read, err := d.Get(d.ann, it.ID)
			testkit.Must(d.T, err)
			listed, err := d.List(d.ann, inbox.Query{Status: "accepted", Paging: tool.Paging{Limit: 5}})
			testkit.Must(d.T, err)
			if len(read.Written) != 2 || read.Written[i].Undone == nil || read.Undone != (i == 1) || listed.Items[0].Undone != read.Undone {
				d.Errorf("after undoing %d: wrote %v; undone is %t, and %t in the list", i+1, read.Written, read.Undone, listed.Items[0].Undone)
			}
		}
	})
}
