package tasks

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/a2aproject/a2a-go/v2/a2a"

	"assay.example/assay/internal/access"
	"assay.example/assay/internal/db"
	"assay.example/assay/internal/fault"
)

// The sizes of a page. The first two are the protocol's.
const (
	usualPage         = 50
	largestPage       = 100
	pageWithArtifacts = 20
)

// List returns a page of the tasks of an agent that a caller may see, the last changed first.
func (s Store) List(ctx context.Context, agent string, caller access.Caller, r *a2a.ListTasksRequest) (*a2a.ListTasksResponse, error) {
	page, large := &a2a.ListTasksResponse{Tasks: []*a2a.Task{}, PageSize: cmp.Or(r.PageSize, usualPage)}, `NULL, NULL`
	if page.PageSize < 1 || page.PageSize > largestPage {
		return nil, fault.Invalid("pageSize is from 1 to %d", largestPage)
	} else if r.IncludeArtifacts {
		page.PageSize, large = min(page.PageSize, pageWithArtifacts), `artifacts, NULL`
	}
	where := filterOf(agent, caller, r)
	if err := s.DB.QueryRowContext(ctx, `SELECT count(*) FROM a2a_tasks `+where.clause, where.args...).Scan(&page.TotalSize); err != nil {
		return nil, err
	}
	if r.PageToken != "" {
		text, id, _ := strings.Cut(r.PageToken, "_")
		updated, err := strconv.ParseInt(text, 10, 64)
		if err != nil || id == "" {
			return nil, fault.Invalid("pageToken is not the nextPageToken of an earlier page")
		}
		where.and(`(updated_at, id) < (?, ?)`, updated, db.Storable(id))
	}
	found, err := s.query(ctx, large, where.clause+` ORDER BY updated_at DESC, id DESC LIMIT `+strconv.Itoa(page.PageSize+1), where.args...)
	for _, record := range found[:min(len(found), page.PageSize)] {
		page.Tasks = append(page.Tasks, &record.Task)
	}
	if err == nil && len(found) > page.PageSize {
		last := page.Tasks[page.PageSize-1]
		page.NextPageToken = fmt.Sprintf("%d_%s", last.Status.Timestamp.UnixMilli(), last.ID)
	}
	return page, err
}

type filter struct {
	clause string
	args   []any
}

func (f *filter) and(condition string, args ...any) {
	for _, arg := range args {
		f.args = append(f.args, arg)
		condition = strings.Replace(condition, "?", "$"+strconv.Itoa(len(f.args)), 1)
	}
	f.clause += ` AND ` + condition
}

func filterOf(agent string, caller access.Caller, r *a2a.ListTasksRequest) *filter {
	f := &filter{`WHERE agent = $1`, []any{agent}}
	if !caller.Role.Has(access.Administer) {
		f.and(`caller = ?`, caller.Name)
	}
	if r.ContextID != "" {
		f.and(`context_id = ?`, db.Storable(r.ContextID))
	}
	if r.Status != a2a.TaskStateUnspecified {
		f.and(`state = ?`, string(r.Status))
	}
	if r.StatusTimestampAfter != nil {
		f.and(`updated_at >= ?`, r.StatusTimestampAfter.UnixMilli())
	}
	return f
}
