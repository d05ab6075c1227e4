package cve

import (
	"context"
	"encoding/json"
	"hash/crc32"
	"maps"
	"slices"

	"assay.example/assay/internal/db"
	"assay.example/assay/internal/feed"
	"assay.example/assay/internal/vuln/kev"
)

// A feed's file numbers the builds that it was patched from. A record has changed since the build that it names.
const (
	historySchema = `
	CREATE TABLE builds (number INTEGER PRIMARY KEY, build TEXT NOT NULL UNIQUE);
	CREATE TABLE changes (id TEXT PRIMARY KEY, since INTEGER NOT NULL) WITHOUT ROWID;`
	// previousNumber is the one that the build being patched gets, once the patch ends.
	previousNumber = `(SELECT coalesce(max(number), 0) + 1 FROM builds)`
)

// noteChange must come before the record is stored. Each of NVD's deltas repeats a week of records that it need not note.
func noteChange(u *feed.Update, r *searchRow) {
	u.Exec(`INSERT OR REPLACE INTO changes SELECT ?1, `+previousNumber+` WHERE NOT EXISTS (SELECT 1 FROM cves JOIN search_aids USING (number)
		WHERE id = ?1 AND (revision, rejected, title, description, published, sites, keywords) = (?2, ?3, ?4, ?5, ?6, ?7, ?8))`,
		r.ID, r.revision, r.rejected, r.Title, r.description, r.published, r.Citations, r.Keywords)
}

func notePatch(u *feed.Update) {
	u.Exec(`INSERT INTO builds VALUES (`+previousNumber+`, ?)`, u.Previous.Build)
}

// changedSince reports false if the feed as it is was not patched from that build.
func changedSince(ctx context.Context, view *feed.View, source *feed.Feed, build string) (ids []string, known bool) {
	if info, _ := view.Info(ctx, source); info.Build == build {
		return nil, true
	}
	view.Read(ctx, source, func(ctx context.Context, q db.Querier) (bool, error) {
		numbers, err := db.Column[int64](ctx, q, `SELECT number FROM builds WHERE build = ?`, build)
		if len(numbers) == 1 && err == nil {
			ids, err = db.Column[string](ctx, q, `SELECT id FROM changes WHERE since >= ?`, numbers[0])
			known = err == nil
		}
		return false, err
	})
	return ids, known
}

// history is a [derived.History] of the CVEs, with or without what KEV adds to them.
type history struct {
	view    *feed.View
	withKEV bool
}

type mark struct {
	Builds map[string]string
	// Exploited has a sum of each entry's words.
	Exploited map[string]uint32
}

func (h history) mark(ctx context.Context) (mark, error) {
	m := mark{Builds: map[string]string{}, Exploited: map[string]uint32{}}
	for _, source := range Feeds {
		info, _ := h.view.Info(ctx, source)
		m.Builds[source.Name] = info.Build
	}
	if !h.withKEV {
		return m, nil
	}
	for _, entry := range kev.All(ctx, h.view) {
		m.Exploited[entry.CVE] = crc32.ChecksumIEEE([]byte(entry.Name + "\x00" + entry.Description))
	}
	return m, Unreadable(ctx, h.view, kev.Feed)
}

func (h history) Mark(ctx context.Context) ([]byte, error) {
	m, err := h.mark(ctx)
	return []byte(db.JSON(m)), err
}

func (h history) Since(ctx context.Context, stored []byte) (ids []string, _ bool, _ error) {
	var then mark
	now, err := h.mark(ctx)
	if err != nil || json.Unmarshal(stored, &then) != nil {
		return nil, false, err
	}
	for _, source := range Feeds {
		changed, known := changedSince(ctx, h.view, source, then.Builds[source.Name])
		if ids = append(ids, changed...); !known {
			return nil, false, nil
		}
	}
	for _, id := range slices.AppendSeq(slices.Collect(maps.Keys(now.Exploited)), maps.Keys(then.Exploited)) {
		if now.Exploited[id] != then.Exploited[id] {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids), true, nil
}
