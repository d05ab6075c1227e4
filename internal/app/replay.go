package app

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"assay.example/assay/internal/fault"
	"assay.example/assay/internal/feed"
	"assay.example/assay/internal/intel/ingest"
	"assay.example/assay/internal/watch/events"
)

// ReplayedDay is what one day of a replay brought.
type ReplayedDay struct {
	Day string `json:"day"`
	// Read names the feeds that changed, and the files of reports.
	Read     []string `json:"read"`
	Events   int64    `json:"events"`
	Relevant int      `json:"relevant"`
	// Notes say what was not taken in.
	Notes []string `json:"notes,omitempty"`
}

// ReplayDays takes in a folder of days, the earliest first, just as a sync and an ingest would. Each day is
// a folder that is named by its date and holds feeds, and perhaps a folder reports. After is told of each.
func (a *App) ReplayDays(ctx context.Context, root string, after func(ReplayedDay) error) error {
	days, err := daysIn(root)
	if err != nil {
		return err
	}
	workspace, err := a.Workspace.Open(ctx)
	if err != nil {
		return err
	}
	log := events.Log{DB: workspace}
	for _, name := range days {
		day := ReplayedDay{Day: name}
		first, err := log.Head(ctx)
		if err == nil {
			err = a.replayDay(ctx, filepath.Join(root, name), &day)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		last, err := log.Head(ctx)
		if day.Events = last - first; err == nil {
			day.Relevant, err = log.Count(ctx, first, last, events.Filter{Relevant: true})
		}
		if err = errors.Join(err, after(day)); err != nil {
			return err
		}
	}
	return nil
}

func daysIn(root string) (days []string, err error) {
	entries, err := os.ReadDir(root)
	if err != nil {
		return nil, fault.Invalid("%s: there is no such folder", root)
	}
	for _, entry := range entries {
		if _, err := time.Parse(time.DateOnly, entry.Name()); err == nil {
			days = append(days, entry.Name())
		} else if entry.IsDir() && !ingest.IsClutter(entry.Name()) {
			return nil, fault.Invalid("%s is not named by a date, as %s is", filepath.Join(root, entry.Name()), filepath.Join(root, "2026-08-15"))
		}
	}
	if days == nil {
		return nil, fault.Invalid("%s holds no day, such as 2026-08-15/kev/known_exploited_vulnerabilities.json", root)
	}
	return days, nil
}

func (a *App) replayDay(ctx context.Context, folder string, day *ReplayedDay) error {
	hasFeeds := slices.ContainsFunc(Feeds(), func(f *feed.Feed) bool { return f.IsIn(folder) })
	if hasFeeds {
		outcomes, err := a.Sync(ctx, nil, feed.Options{From: folder})
		for _, o := range outcomes {
			switch o.Result {
			case feed.NotSynced:
				err = errors.Join(err, fault.Invalid("%s: %w", o.Feed, o.Err))
			case feed.Updated:
				day.Read = append(day.Read, o.Feed)
			case feed.Unchanged:
				day.Notes = append(day.Notes, o.Feed+" was passed over, since the mirror is newer; replay into a new home")
			}
		}
		if err != nil {
			return err
		}
	}
	files, err := os.ReadDir(filepath.Join(folder, "reports"))
	switch {
	case errors.Is(err, fs.ErrNotExist) && hasFeeds:
		return nil
	case err != nil:
		return fault.Invalid("it holds neither a feed nor a folder reports")
	}
	for _, file := range files {
		if !ingest.IsClutter(file.Name()) {
			if err := a.replayFile(ctx, filepath.Join(folder, "reports", file.Name()), day); err != nil {
				return fmt.Errorf("%s: %w", file.Name(), err)
			}
		}
	}
	return a.Refresh(ctx)
}

func (a *App) replayFile(ctx context.Context, path string, day *ReplayedDay) error {
	importer, err := a.Env.Importer(ctx)
	if err != nil {
		return err
	}
	file, err := os.Open(path)
	if err != nil {
		return fault.Invalid("%w", err)
	}
	defer file.Close()
	content, err := ingest.ReadAll(file)
	if err != nil {
		return fault.Invalid("%w", err)
	}
	name := filepath.Base(path)
	summary, err := importer.Files(ctx, name, ingest.Options{}, func(each func(ingest.File, bool) error) error {
		return each(ingest.File{Name: name, Content: content}, false)
	})
	if err == nil {
		day.Read, day.Notes = append(day.Read, name), append(day.Notes, summary.Failures...)
	}
	return err
}
