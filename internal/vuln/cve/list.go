package cve

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strings"
	"time"

	"assay.example/assay/internal/egress"
	"assay.example/assay/internal/feed"
)

const (
	latestRelease = "https://api.github.com/repos/CVEProject/cvelistV5/releases/latest"
	releaseFiles  = "https://github.com/CVEProject/cvelistV5/releases/download/"
	// After a longer gap the baseline is less to download than the deltas.
	maxMissedDays = 30
)

// List is the CVE Program's own list, which carries CISA's SSVC decision
// points. Its baseline is so large that only `assay sync` fetches it.
var List = &feed.Feed{
	Name: "cvelist", Title: "CVE List V5 with CISA's SSVC points", Schema: schema, Count: count, Merges: true,
	Reach: 2 * 24 * time.Hour,
	Files: []string{"*.zip"},
	Allow: egress.Lock{
		"api.github.com/repos/CVEProject/cvelistV5/", "github.com/CVEProject/cvelistV5/",
		"release-assets.githubusercontent.com/", "objects.githubusercontent.com/",
	},
	Probe:  latestRelease,
	Fetch:  fetchList,
	Import: importList,
	Finish: finish,
}

func importList(u *feed.Update, f *feed.File) error {
	return f.Records(func(name string, record []byte) {
		// The archive also holds change logs.
		if !strings.HasPrefix(path.Base(name), "CVE-") {
			return
		}
		d, err := readListRecord(record)
		if err != nil {
			u.Reject(path.Base(name), err)
			return
		}
		u.Took(d.Modified)
		save(u, d)
	})
}

type release struct {
	Tag    string `json:"tag_name"`
	Assets []struct {
		Name string `json:"name"`
		URL  string `json:"browser_download_url"`
	} `json:"assets"`
}

// asset finds a file by part of its name, and reads the day that starts it.
// That is not always the release's own day.
func (r release) asset(part string) (url string, day time.Time) {
	for _, a := range r.Assets {
		if date, _, _ := strings.Cut(a.Name, "_"); strings.Contains(a.Name, part) {
			return a.URL, feed.ParseTime(date)
		}
	}
	return "", time.Time{}
}

// fetchList keeps the state "complete before": the midnight up to which the
// mirror has every change. A delta holds all changes since its day began.
func fetchList(ctx context.Context, u *feed.Update) error {
	body, err := u.Get(ctx, egress.Request{URL: latestRelease, MaxBytes: 8 * feed.MB, Header: map[string]string{"Accept": "application/vnd.github+json"}})
	if err != nil {
		return err
	}
	var latest release
	if err := feed.Decode(body, &latest); err != nil {
		return fmt.Errorf("the newest release: %w", err)
	}
	if latest.Tag != "" && latest.Tag == u.State["release"] {
		return nil
	}
	delta, today := latest.asset("_delta_CVEs_")
	if today.IsZero() {
		return fmt.Errorf("the release %.60q has no delta file", latest.Tag)
	}
	err = catchUp(ctx, u, feed.ParseTime(u.State["complete before"]), today)
	if errors.Is(err, errGap) {
		// Just after midnight, yesterday's last delta may not be out. The baseline
		// is kept, and the next sync catches up from it.
		if err = fetchBaseline(ctx, u, latest, today); errors.Is(err, errGap) {
			return nil
		}
	}
	if err != nil {
		return err
	}
	u.State["release"], u.State["complete before"] = latest.Tag, today.Format(time.DateOnly)
	return u.Pull(ctx, delta, 2*feed.GB)
}

var errGap = errors.New("the daily deltas do not reach back far enough")

func catchUp(ctx context.Context, u *feed.Update, from, today time.Time) error {
	if from.AddDate(0, 0, maxMissedDays).Before(today) {
		return errGap
	}
	for ; from.Before(today); from = from.AddDate(0, 0, 1) {
		date := from.Format(time.DateOnly)
		err := u.Pull(ctx, releaseFiles+"cve_"+date+"_at_end_of_day/"+date+"_delta_CVEs_at_end_of_day.zip", 2*feed.GB)
		if egress.IsNotFound(err) {
			return errGap
		} else if err != nil {
			return err
		}
	}
	return nil
}

func fetchBaseline(ctx context.Context, u *feed.Update, latest release, today time.Time) error {
	baseline, day := latest.asset("_all_CVEs_at_midnight.zip")
	if baseline == "" {
		return fmt.Errorf("the release %.60q has no baseline; try again in an hour", latest.Tag)
	}
	if err := u.Pull(ctx, baseline, 8*feed.GB); err != nil {
		return err
	}
	u.State["complete before"] = day.Format(time.DateOnly)
	return catchUp(ctx, u, day, today)
}
