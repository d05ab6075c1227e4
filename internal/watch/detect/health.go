package detect

import (
	"context"
	"database/sql"
	"fmt"
	"maps"
	"slices"
	"strings"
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

// Health is the state of one source, with its record.
type Health struct {
	Name string `json:"name"`
	// Kind is feed, subscription or sensor.
	Kind string `json:"kind"`
	// State is current, stale, missing, error or [Failing]. A sensor has none, since its silence says nothing.
	State feed.State `json:"state,omitempty"`
	// AsOf is the day on which the publisher last confirmed the data.
	AsOf string `json:"as_of,omitempty"`
	Record
}

// Failing is the state of a source whose last sync failed. Its earlier data is still in use.
const Failing feed.State = "failing"

// IsTroubled reports whether the source may be missing changes.
func (h Health) IsTroubled() bool { return h.State != feed.Current && h.State != "" }

// Trouble says what is wrong in a sentence or two.
func (h Health) Trouble() string {
	text := "It has no data."
	if h.AsOf != "" {
		text = "Its data is as of " + h.AsOf + "."
	}
	if h.Failures > 0 {
		return fmt.Sprintf("%s It has failed %s since %s: %s", text, plain.Count(h.Failures, "time"), plain.Day(h.FailingSince), h.Failure)
	}
	return strings.TrimSpace(text + " " + h.Failure)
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
		wasTried := o.Result != feed.Skipped && !strings.HasPrefix(o.Detail, feed.NotConfigured)
		if before := records[o.Feed]; err == nil && wasTried && (o.Err != nil || before.Failures > 0) {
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
