package eval

import (
	"os"
	"testing"
	"testing/fstest"
)

func TestTheStampTellsFeedsApart(t *testing.T) {
	stampOf := func(path, content string) DataSet {
		folder := t.TempDir()
		if err := os.CopyFS(folder, fstest.MapFS{path: {Data: []byte(content)}}); err != nil {
			t.Fatal(err)
		}
		_, stamps, err := Data{Feeds: folder}.read()
		if err != nil {
			t.Fatal(err)
		}
		return stamps[0]
	}
	if first := stampOf("kev/a.json", "1"); stampOf("kev/a.json", "1") != first || stampOf("kev/a.json", "2") == first || stampOf("kev/b.json", "1") == first {
		t.Error("the digest does not follow the files' paths and contents alone")
	}
}
