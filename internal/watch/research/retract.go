package research

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"strings"

	"assay.example/assay/internal/db"
	"assay.example/assay/internal/intel/reports"
	"assay.example/assay/internal/jobs"
	"assay.example/assay/internal/toolset"
	"assay.example/assay/internal/watch/events"
	"assay.example/assay/internal/watch/inbox"
)

func groundsOf(r reports.Report) []string { return []string{toolset.ReportPrefix + r.ID, r.Source} }

// Withdraw takes back the findings that rest on a retracted source or report, and has their events
// researched again, so that what the remaining evidence bears out comes back.
func Withdraw(ctx context.Context, workspace *sql.DB, ground string) (all []toolset.Withdrawal, err error) {
	const together = 200 // other writers get their turn after so many
	store := inbox.Store{DB: workspace}
	var ids []string
	// Taking a turn lets any research that has checked its grounds commit first.
	if err = store.Write(ctx, func(*sql.Tx) error { return nil }); err == nil {
		ids, err = store.Citing(ctx, ground)
	}
	for some := range slices.Chunk(ids, together) {
		if err := store.Write(ctx, func(tx *sql.Tx) error {
			var seqs []int64
			for _, id := range some {
				w, again, err := inbox.Withdraw(ctx, tx, id, ground)
				if err != nil {
					return err
				} else if w != nil {
					all, seqs = append(all, *w), append(seqs, again...)
				}
			}
			return reopen(ctx, workspace, tx, seqs)
		}); err != nil {
			return nil, err
		}
	}
	return all, err
}

// reopen forgets what came of some events, and makes their jobs anew.
func reopen(ctx context.Context, workspace *sql.DB, tx *sql.Tx, seqs []int64) error {
	var batch []events.Event
	slices.Sort(seqs)
	for _, seq := range slices.Compact(seqs) {
		kept, err := db.All(ctx, tx, func(e *events.Event) []any { return []any{db.FromJSON(e)} }, `SELECT event FROM events WHERE seq = $1`, seq)
		if err == nil {
			_, err = tx.ExecContext(ctx, `DELETE FROM research WHERE event = $1`, seq)
		}
		if batch = append(batch, kept...); err != nil {
			return err
		}
	}
	return jobs.Insert(ctx, workspace, tx, inquiriesOf(batch)...)
}

// checkGrounds fails if a finding rests on a report that was retracted during its study. Its job is then tried again.
func checkGrounds(ctx context.Context, tx *sql.Tx, f inbox.Finding) error {
	var ids []string
	for _, c := range f.Candidates {
		for _, ground := range c.Grounds {
			if id, ok := strings.CutPrefix(ground, toolset.ReportPrefix); ok && !slices.Contains(ids, id) {
				ids = append(ids, id)
			}
		}
	}
	if ids == nil {
		return nil
	}
	kept, err := db.Column[string](ctx, tx, `SELECT id FROM reports WHERE id IN (SELECT key FROM json_each($1))`, db.Set(ids))
	if err == nil && len(kept) < len(ids) {
		return errors.New("a report was retracted during the research")
	}
	return err
}
