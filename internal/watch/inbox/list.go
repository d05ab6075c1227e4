package inbox

import (
	"context"
	"fmt"
	"strings"
	"time"

	"assay.example/assay/internal/db"
	"assay.example/assay/internal/jobs"
	"assay.example/assay/internal/tool"
)

// Query chooses items.
type Query struct {
	Status   string `json:"status,omitempty" default:"waiting" enum:"waiting open deferred expired approved rejected accepted withdrawn all" jsonschema:"Which items; waiting is what needs a person now"`
	Type     string `json:"type,omitempty" enum:"attribution-uncertainty novel-technique false-positive-review severity-override intelligence-conflict high-impact-verification" jsonschema:"Only those of a type"`
	Assignee string `json:"assignee,omitempty" max:"100" jsonschema:"Only this person's"`
	tool.Paging
}

// Listing is one page of items, without their findings, candidates and notes.
type Listing struct {
	Items []*Item `json:"items"`
	// Counts are of all items by status, whatever the query.
	Counts map[Status]int `json:"counts"`
	// Troubles name the failed and stale feeds, whose news is missing here.
	Troubles []Trouble `json:"feeds_in_trouble"`
	// Backlog is the background work that is not done.
	Backlog     []jobs.Backlog `json:"backlog"`
	ResearchOff bool           `json:"research_off,omitzero"`
	tool.Page
}

// Trouble is what is wrong with a feed.
type Trouble struct {
	Feed    string `json:"feed"`
	State   string `json:"state"`
	Problem string `json:"problem"`
}

// listedAfterExpiry keeps an item that expired overnight, or over a weekend, in sight.
const listedAfterExpiry = 3 * 24 * time.Hour

// List returns the items that wait by urgency, and any others by their last change.
func (s Store) List(ctx context.Context, q Query) (*Listing, error) {
	pager, err := tool.NewPager(q.Paging)
	out, at := &Listing{Counts: map[Status]int{}}, now()
	if err != nil || s.DB == nil {
		return out, err
	}
	// This is [Item.age] in SQL, so that a read need not wait for a sweep.
	status := fmt.Sprintf(`CASE WHEN status = 'open' AND due_at <= %d THEN 'expired' WHEN status = 'deferred' AND due_at <= %[1]d THEN 'open' ELSE status END`, at.UnixMilli())
	const pending = `status IN ('open', 'deferred', 'expired')`
	where, args := `$1 IN ('', type) AND $2 IN ('', assignee)`, []any{q.Type, strings.ToLower(db.Storable(q.Assignee))}
	order := `priority DESC, ` + status + ` DESC, expires_at, number`
	switch {
	case q.Status == "waiting":
		where += fmt.Sprintf(` AND %s AND (%s = 'open' OR %[2]s = 'expired' AND (type = '%s' OR expires_at > %d))`, pending, status, HighImpact, at.Add(-listedAfterExpiry).UnixMilli())
	case Status(q.Status).Waits():
		where, args = where+` AND `+pending+` AND `+status+` = $3`, append(args, q.Status)
	default:
		where, args, order = where+` AND $3 IN ('all', status)`, append(args, q.Status), `changed_at DESC, number DESC`
	}
	var total int
	if err := s.DB.QueryRowContext(ctx, `SELECT count(*) FROM inbox WHERE `+where, args...).Scan(&total); err != nil {
		return nil, err
	}
	if out.Items, err = load(ctx, s.DB, fmt.Sprintf(`%s ORDER BY %s LIMIT %d OFFSET %d`, where, order, pager.Reach()-pager.Start(), pager.Start()), args...); err != nil {
		return nil, err
	}
	if err := s.trace(ctx, out.Items...); err != nil {
		return nil, err
	}
	for _, it := range out.Items {
		it.age(at)
		it.Findings, it.Candidates, it.Notes, it.Events, it.Runs, it.Written = nil, nil, nil, nil, nil, nil
	}
	tool.TakeOf[*Item](pager, nil, total)
	out.Page = pager.Page
	type tally struct {
		status Status
		n      int
	}
	tallies, err := db.All(ctx, s.DB, func(t *tally) []any { return []any{&t.status, &t.n} }, `SELECT `+status+`, count(*) FROM inbox GROUP BY 1`)
	if err != nil {
		return nil, err
	}
	for _, t := range tallies {
		out.Counts[t.status] = t.n
	}
	out.Backlog, err = jobs.Backlogs(ctx, s.DB)
	return out, err
}
