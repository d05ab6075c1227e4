package cve

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"assay.example/assay/internal/egress"
	"assay.example/assay/internal/feed"
)

const (
	nvdFiles  = "https://nvd.nist.gov/feeds/json/cve/2.0/nvdcve-2.0-"
	firstYear = 2002
	// The "modified" file covers about eight days; one is kept in hand.
	modifiedWindow = 7 * 24 * time.Hour
)

// NVD is NIST's National Vulnerability Database, from its JSON 2.0 feed files.
var NVD = &feed.Feed{
	Name: "nvd", Title: "NIST National Vulnerability Database", Schema: schema, Count: count, Merges: true,
	Reach:  modifiedWindow,
	Files:  []string{"nvdcve-2.0-*.json"},
	Allow:  egress.Lock{"nvd.nist.gov/feeds/"},
	Probe:  nvdFiles + "modified.meta",
	Fetch:  fetchNVD,
	Import: importNVD,
	Finish: finish,
}

// The state holds, for each file that was imported, its digest under "sha256 NAME".
// That is of what was read, not what NVD announced, since a cache between the
// two can serve an older file.

func importNVD(u *feed.Update, f *feed.File) error {
	text, err := f.Text()
	if err != nil {
		return err
	}
	var timestamp string
	seen, digest := 0, sha256.New()
	err = feed.NewStream(io.TeeReader(text, digest)).Envelope("vulnerabilities", map[string]any{"timestamp": &timestamp}, func(item []byte) {
		seen++
		d, err := readNVD(item)
		if err != nil {
			u.Reject(cmp.Or(d.ID, fmt.Sprintf("%s item %d", f.Name, seen)), err)
			return
		}
		u.Took(d.Modified)
		save(u, d)
	})
	u.Dated(feed.ParseTime(timestamp))
	u.State["sha256 "+strings.TrimSuffix(strings.TrimPrefix(f.Name, "nvdcve-2.0-"), ".json")] = hex.EncodeToString(digest.Sum(nil))
	return err
}

// MissingYears lists the year files that a mirror of NVD lacks, up to the year
// of its own date. Only with none missing is "no CVE" an answer for a product.
func MissingYears(info feed.Info) []string {
	var missing []string
	// A new year's file appears some days into January.
	for year := firstYear; year <= max(info.Dated.AddDate(0, 0, -7).Year(), firstYear); year++ {
		if name := strconv.Itoa(year); info.State["sha256 "+name] == "" {
			missing = append(missing, name)
		}
	}
	return missing
}

func fetchNVD(ctx context.Context, u *feed.Update) error {
	inStep := u.Previous.Origin == "publisher" && time.Since(u.Previous.Checked) < modifiedWindow
	thisYear := time.Now().UTC().Year()
	for year := firstYear; year <= thisYear; year++ {
		name := strconv.Itoa(year)
		if inStep && u.State["sha256 "+name] != "" {
			continue
		}
		if err := fetchNVDFile(ctx, u, name); err != nil && (year < thisYear || !egress.IsNotFound(err)) {
			return err
		}
	}
	return fetchNVDFile(ctx, u, "modified")
}

func fetchNVDFile(ctx context.Context, u *feed.Update, name string) error {
	meta, err := u.Get(ctx, egress.Request{URL: nvdFiles + name + ".meta", MaxBytes: 64 << 10, Throttles403: true})
	if err != nil {
		return fmt.Errorf("file %s: %w", name, err)
	}
	_, digest, _ := strings.Cut(string(meta), "sha256:")
	digest, _, _ = strings.Cut(digest, "\n")
	if digest = strings.TrimSpace(digest); digest == "" {
		return errors.New("file " + name + ": its .meta file gives no sha256")
	}
	if strings.EqualFold(digest, u.State["sha256 "+name]) {
		return nil
	}
	return u.Pull(ctx, nvdFiles+name+".json.gz", 2*feed.GB)
}
