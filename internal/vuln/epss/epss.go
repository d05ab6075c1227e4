// Package epss mirrors FIRST's Exploit Prediction Scoring System.
package epss

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"time"

	"assay.example/assay/internal/db"
	"assay.example/assay/internal/egress"
	"assay.example/assay/internal/feed"
	"assay.example/assay/internal/vuln"
)

const scoresURL = "https://epss.empiricalsecurity.com/epss_scores-current.csv.gz"

// Feed is the daily file of scores. Scores of different days or models do not
// compare, so of several files only the newest counts.
var Feed = &feed.Feed{
	Name:   "epss",
	Title:  "FIRST EPSS",
	Schema: `CREATE TABLE scores (cve INTEGER PRIMARY KEY, probability REAL NOT NULL, percentile REAL NOT NULL);`,
	Count:  `SELECT count(*) FROM scores`,
	Files:  []string{"epss_scores*.csv"},
	Allow:  egress.Lock{"epss.empiricalsecurity.com/"},
	Probe:  scoresURL,
	Fetch:  feed.WholeFiles(128*feed.MB, scoresURL),
	Import: importScores,
}

// Score is the estimated chance that a CVE is exploited in the next 30 days.
type Score struct {
	CVE         string  `json:"cve"`
	Probability float64 `json:"probability"`
	Percentile  float64 `json:"percentile"`
	Model       string  `json:"model,omitempty"`
	Date        string  `json:"date"`
}

// key packs a CVE id into a row id, which halves the file and the import time.
func key(cve string) int64 {
	year, _ := strconv.ParseInt(cve[4:8], 10, 64)
	number, _ := strconv.ParseInt(cve[9:], 10, 64)
	return year*1e12 + number
}

func importScores(u *feed.Update, f *feed.File) error {
	table, err := f.Table("cve", "epss", "percentile")
	if err != nil {
		return err
	}
	model, date := readPreamble(table.Preamble)
	if date.Before(u.Stated()) {
		return nil
	}
	u.Dated(date)
	u.Version = model
	u.Exec(`DELETE FROM scores`)
	return table.Rows(func(cells []string) error {
		cve := strings.ToUpper(cells[0])
		if !vuln.IsCVE(cve) {
			return errors.New("not a CVE id")
		}
		probability, ok1 := fraction(cells[1])
		percentile, ok2 := fraction(cells[2])
		if !ok1 || !ok2 {
			return errors.New(cve + " has a score that is not a number from 0 to 1")
		}
		u.Exec(`INSERT OR REPLACE INTO scores VALUES (?, ?, ?)`, key(cve), probability, percentile)
		return nil
	})
}

// readPreamble reads "#model_version:v2026.06.15,score_date:2026-11-19T12:00:23Z".
func readPreamble(lines []string) (model string, date time.Time) {
	for field := range strings.FieldsFuncSeq(strings.Join(lines, ""), func(r rune) bool { return strings.ContainsRune("#,;\"\t\r\n ", r) }) {
		switch name, value, _ := strings.Cut(field, ":"); name {
		case "model_version":
			model = value
		case "score_date":
			date = feed.ParseTime(value)
		}
	}
	return model, date
}

// A comma in a number below 1 can only be a decimal comma.
func fraction(text string) (float64, bool) {
	value, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	return value, err == nil && value >= 0 && value <= 1
}

// Lookup returns the scores of those CVEs that have one. No score is not zero.
func Lookup(ctx context.Context, view *feed.View, cves []string) map[string]*Score {
	keys := make([]int64, len(cves))
	for i, cve := range cves {
		keys[i] = key(cve)
	}
	type row struct {
		position int
		Score
	}
	rows := feed.Rows(ctx, view, Feed, func(r *row) []any { return []any{&r.position, &r.Probability, &r.Percentile} },
		`SELECT wanted.key, probability, percentile FROM json_each(?) AS wanted CROSS JOIN scores ON cve = wanted.value`, db.JSON(keys))
	info, _ := view.Info(ctx, Feed)
	date := info.Dated.Format(time.DateOnly)
	found := make(map[string]*Score, len(rows))
	for _, r := range rows {
		r.CVE, r.Model, r.Date = cves[r.position], info.Version, date
		found[r.CVE] = &r.Score
	}
	return found
}

// AtLeast returns the probability of each CVE that has at least one.
func AtLeast(ctx context.Context, view *feed.View, least float64) map[string]float64 {
	found := map[string]float64{}
	for _, s := range feed.Rows(ctx, view, Feed, func(s *Score) []any { return []any{&s.CVE, &s.Probability} },
		`SELECT printf('CVE-%d-%04d', cve / 1000000000000, cve % 1000000000000), probability FROM scores WHERE probability >= ?`, least) {
		found[s.CVE] = s.Probability
	}
	return found
}
