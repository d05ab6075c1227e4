package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"assay.example/assay/internal/feed"
	"assay.example/assay/internal/plain"
	"assay.example/assay/internal/vuln/cve"
	"assay.example/assay/internal/vuln/epss"
)

// swapDay puts a day's feeds in the mirror and does no more, so that what follows is timed without the import.
func (b *bench) swapDay(home string, day, known, added int) error {
	folder, err := b.writeDay(day, known, added)
	mirror := &feed.Mirror{Dir: filepath.Join(home, "mirror")}
	defer mirror.Close()
	for _, o := range mirror.Sync(context.Background(), []*feed.Feed{cve.NVD, epss.Feed}, feed.Options{From: folder}) {
		err = errors.Join(err, o.Err)
	}
	return errors.Join(err, os.RemoveAll(folder))
}

// writeDay writes some CVEs that are new on a day, one in a hundred of them in the watched product, and the day's
// score of every CVE. A fifth of the scores are above 1%, and a hundred jump each day.
func (b *bench) writeDay(day, known, added int) (folder string, err error) {
	folder = filepath.Join(b.scratch, fmt.Sprint("day-", day))
	date := time.Date(2026, 1, 1+day, 0, 0, 0, 0, time.UTC)
	id := func(i int) string { return fmt.Sprint("CVE-2025-", 10000+i) }
	return folder, errors.Join(
		writeStreamed(filepath.Join(folder, "nvd", "nvdcve-2.0-modified.json"), func(w io.Writer) {
			_, _ = fmt.Fprintf(w, `{"timestamp": %q, "vulnerabilities": [`, plain.Day(date))
			for i := known; i < known+added; i++ {
				published := date.AddDate(0, 0, -max(mirroredCVEs-i, 0)/130)
				_, _ = fmt.Fprintf(w, `%s{"cve": {"id": %q, "published": %q, "lastModified": %[3]q, "descriptions": [{"lang": "en", "value": "A flaw in the `+
					`handling of requests lets a remote attacker run code."}], "configurations": [{"nodes": [{"cpeMatch": [{"vulnerable": true, `+
					`"criteria": "cpe:2.3:a:acme:widget%d:1.0:*:*:*:*:*:*:*"}]}]}]}}`, ","[:min(i-known, 1)], id(i), plain.Day(published), i%100)
			}
			_, _ = fmt.Fprint(w, `]}`)
		}),
		writeStreamed(filepath.Join(folder, "epss", "epss_scores-current.csv"), func(w io.Writer) {
			_, _ = fmt.Fprintf(w, "#model_version:v1,score_date:%s\ncve,epss,percentile\n", date.Format(time.RFC3339))
			for i := range known + added {
				score := float64(i%125+day) / 10000
				if i/jumps == day {
					score = 0.6
				}
				_, _ = fmt.Fprintf(w, "%s,%.5f,0.5\n", id(i), score)
			}
		}))
}

// writeStreamed lets content ignore errors, since the buffer keeps the first.
func writeStreamed(path string, content func(io.Writer)) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriter(file)
	content(buffered)
	return errors.Join(buffered.Flush(), file.Close())
}
