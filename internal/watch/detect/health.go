package detect

import (
	"context"
	"database/sql"
	"maps"
	"slices"
	"time"

	"assay.example/assay/internal/db"
	"assay.example/assay/internal/feed"
	"assay.example/assay/internal/plain"
	"assay.example/assay/internal/watch/events"
)

// Record is how a feed, a publisher or a sensor has been doing.
type Record struct {
	Events    int       `json:"events"`
	LastEvent time.Time `json:"last_event,omitzero"`
	// Failures counts the last syncs, if they have failed, and Failure says why the latest did.
	Failures     int       `json:"failures,omitzero"`
	FailingSince time.Time `json:"failing_since,omitzero"`
	Failure      string    `json:"failure,omitempty"`
}

// Records returns that of each source that has raised an event or failed, by name.
func Records(ctx context.Context, workspace *sql.DB) (map[string]Record, error) {
	records := map[string]Record{}
	err := db.Each(ctx, workspace, `SELECT name, events, last_event_at, failures, failing_since, problem FROM event_sources`, nil, func(rows *sql.Rows) error {
		var name string
		var r Record
		var last, since int64
		err := rows.Scan(&name, &r.Events, &last, &r.Failures, &since, &r.Failure)
		r.LastEvent, r.FailingSince = moment(last), moment(since)
		records[name] = r
		return err
	})
	return records, err
}

func moment(milliseconds int64) time.Time {
	if milliseconds == 0 {
		return time.Time{}
	}
	return time.UnixMilli(milliseconds).UTC()
}

// record appends events, counts the new ones to their sources, and returns their number.
func record(ctx context.Context, tx *sql.Tx, all []events.Event) (int, error) {
	added, err := events.Append(ctx, tx, all...)
	counts := map[string]int{}
	for _, e := range added {
		counts[db.Storable(e.Source)]++
	}
	for _, source := range slices.Sorted(maps.Keys(counts)) {
		if err == nil {
			_, err = tx.ExecContext(ctx, `INSERT INTO event_sources (name, events, last_event_at) VALUES ($1, $2, $3) ON CONFLICT (name)
				DO UPDATE SET events = event_sources.events + excluded.events, last_event_at = excluded.last_event_at`, source, counts[source], added[0].Logged.UnixMilli())
		}
	}
	return len(added), err
}

// persistent is the number of failures in a row that is more than a hiccup.
const persistent = 3

// NoteOutcomes keeps which syncs have failed, and logs a feed's failure and its recovery. If all is well, as it was, it writes nothing.
func NoteOutcomes(ctx context.Context, workspace *sql.DB, outcomes []feed.Outcome) error {
	records, err := Records(ctx, workspace)
	for _, o := range outcomes {
		if before := records[o.Feed]; err == nil && o.Result != feed.Skipped && (o.Err != nil || before.Failures > 0) {
			err = db.InTransaction(ctx, workspace, func(tx *sql.Tx) error { return noteOutcome(ctx, tx, o, before) })
		}
	}
	return err
}

func noteOutcome(ctx context.Context, tx *sql.Tx, o feed.Outcome, before Record) error {
	failures, since, problem := 0, int64(0), ""
	e := events.Event{Type: events.FeedRecovered, Subject: o.Feed, Source: o.Feed, Title: plain.Line(o.Feed) + " syncs again"}
	if before.Failures == 0 {
		before.FailingSince = time.Now()
	}
	if o.Err != nil {
		failures, since, problem = before.Failures+1, before.FailingSince.UnixMilli(), db.Storable(plain.Shorten(plain.Line(o.Detail), longestText))
		e.Type, e.Severity, e.Title, e.Details.Text = events.FeedFailed, events.Low, plain.Line(o.Feed)+" failed to sync", problem
	}
	if failures == persistent {
		e.Severity, e.Title = events.Medium, e.Title+", "+plain.Count(failures, "time")+" in a row"
	}
	if e.Key = keyOf(e.Type, digest(o.Feed), before.FailingSince.UnixMilli(), failures); failures <= 1 || failures == persistent {
		if _, err := events.Append(ctx, tx, e); err != nil {
			return err
		}
	}
	_, err := tx.ExecContext(ctx, `INSERT INTO event_sources (name, failures, failing_since, problem) VALUES ($1, $2, $3, $4) ON CONFLICT (name)
		DO UPDATE SET failures = excluded.failures, failing_since = excluded.failing_since, problem = excluded.problem`, db.Storable(o.Feed), failures, since, problem)
	return err
}
