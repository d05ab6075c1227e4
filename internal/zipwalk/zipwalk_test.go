package zipwalk_test

import (
	"archive/zip"
	"bytes"
	"io"
	"maps"
	"strconv"
	"strings"
	"testing"

	"assay.example/assay/internal/testkit"
	"assay.example/assay/internal/zipwalk"
)

func unpack(archive string) (testkit.Files, error) {
	files := testkit.Files{}
	return files, zipwalk.Walk(strings.NewReader(archive), int64(len(archive)), func(e *zipwalk.Entry) error {
		content, err := e.Open()
		if err != nil {
			return err
		}
		text, err := io.ReadAll(content)
		files[e.Name] = string(text)
		return err
	})
}

func TestMoreEntriesThanTheClassicFormatCounts(t *testing.T) {
	const entries = 1<<16 + 10
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	for i := range entries {
		entry, _ := w.CreateHeader(&zip.FileHeader{Name: strconv.Itoa(i), Method: zip.Store})
		_, _ = io.WriteString(entry, "x")
	}
	testkit.Must(t, w.SetComment("a comment"))
	testkit.Must(t, w.Close())
	if files, err := unpack(packed.String()); err != nil || len(files) != entries {
		t.Errorf("%d entries, %v", len(files), err)
	}
}

var small = testkit.Files{"a.json": strings.Repeat("abc", 50), "b/c.json": ""}

func TestDamageNeverChangesContentSilently(t *testing.T) {
	archive := small.Zip()
	for i := range len(archive) {
		if _, err := unpack(archive[:i]); err == nil {
			t.Errorf("cut at %d, it passes", i)
		}
		flipped := []byte(archive)
		flipped[i] ^= 0x55
		if files, err := unpack(string(flipped)); err == nil {
			for name, content := range files {
				if want, known := small[name]; known && content != want || len(files) != len(small) {
					t.Errorf("with byte %d flipped, it gives %q", i, files)
				}
			}
		}
	}
}

func FuzzWalk(f *testing.F) {
	f.Add(small.Zip())
	f.Add(testkit.Files{}.Zip())
	f.Fuzz(func(t *testing.T, archive string) {
		files, err := unpack(archive)
		if err != nil {
			return
		}
		for name := range files {
			if strings.HasSuffix(name, "/") { // the writer takes it for a directory
				return
			}
		}
		if again, err := unpack(files.Zip()); err != nil || !maps.Equal(files, again) {
			t.Errorf("packed again, %q became %q, %v", files, again, err)
		}
	})
}
