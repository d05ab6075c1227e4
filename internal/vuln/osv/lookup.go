package osv

import (
	"context"
	"slices"

	"assay.example/assay/internal/db"
	"assay.example/assay/internal/feed"
	"assay.example/assay/internal/vuln/ecosystem"
)

// Wanted is a package to look up, by its normalised name.
type Wanted struct {
	Name, Release string
	// Version narrows a query to the API. The mirror answers for every version.
	Version string
}

// Source is where one ecosystem's advisories come from: the mirror or the API.
// A failure is in the view's coverage.
type Source interface {
	// Affecting returns what advisories say about the packages.
	Affecting(ctx context.Context, wanted []Wanted) []Affected
	// Advisories returns advisories that Affecting referred to.
	Advisories(ctx context.Context, ids []string) []*Advisory
	// Covers reports whether there are advisories for a distro's release at all.
	Covers(ctx context.Context, release string) bool
	// Coverage says whether the answers so far can be relied on.
	Coverage(ctx context.Context) feed.Coverage
}

// Mirrored is the [Source] that reads an ecosystem's archive in the mirror.
type Mirrored struct {
	view      *feed.View
	ecosystem ecosystem.Ecosystem
	feed      *feed.Feed
}

// InMirror returns the mirrored archive of an ecosystem.
func InMirror(view *feed.View, e ecosystem.Ecosystem) Mirrored { return Mirrored{view, e, Feed(e)} }

func (m Mirrored) affected(ctx context.Context, from string, args ...any) []Affected {
	return feed.Rows(ctx, m.view, m.feed, func(a *Affected) []any {
		a.Ecosystem = m.ecosystem
		return []any{&a.Advisory, &a.Release, &a.Name, db.FromJSON(&a.Intervals), &a.listed}
	}, `SELECT advisory, release, name, intervals, listed FROM `+from, args...)
}

// Affecting implements [Source].
func (m Mirrored) Affecting(ctx context.Context, wanted []Wanted) []Affected {
	// An advisory that names no release applies to all of them.
	names, releases := make([]string, len(wanted)), []string{""}
	for i, w := range wanted {
		if names[i] = w.Name; !slices.Contains(releases, w.Release) {
			releases = append(releases, w.Release, w.Release+ecosystem.Extended)
		}
	}
	return m.affected(ctx, `affected WHERE package IN (SELECT value FROM json_each(?)) AND +release IN (SELECT value FROM json_each(?))`,
		db.JSON(names), db.JSON(releases))
}

// InEveryRelease returns what advisories say about one package of a distro.
func (m Mirrored) InEveryRelease(ctx context.Context, name string) []Affected {
	return m.affected(ctx, `affected WHERE package = ?`, m.ecosystem.Key(name))
}

// Known is a package, and the number of advisories about it.
type Known struct {
	Ecosystem  ecosystem.Ecosystem
	Name       string
	Advisories int
}

// Called returns the packages that people call by some names, which in Maven
// may be any group's artifacts. Those with the most advisories come first.
func (m Mirrored) Called(ctx context.Context, names ...string) []Known {
	keys := make([]string, len(names))
	for i, name := range names {
		keys[i] = m.ecosystem.Key(name)
	}
	condition := `package IN (SELECT value FROM json_each(?1))`
	if m.ecosystem == ecosystem.Maven {
		condition += ` OR substr(package, instr(package, ':') + 1) IN (SELECT value FROM json_each(?1))`
	}
	return feed.Rows(ctx, m.view, m.feed, func(k *Known) []any {
		k.Ecosystem = m.ecosystem
		return []any{&k.Name, &k.Advisories}
	}, `SELECT name, count(DISTINCT advisory) FROM affected WHERE rowid IN (SELECT rowid FROM affected WHERE `+condition+`)
		GROUP BY package ORDER BY 2 DESC, package`, db.JSON(keys))
}

// Advisories implements [Source].
func (m Mirrored) Advisories(ctx context.Context, ids []string) []*Advisory {
	return feed.Documents[*Advisory](ctx, m.view, m.feed,
		`SELECT advisory FROM advisories WHERE id IN (SELECT value FROM json_each(?))`, db.JSON(ids))
}

// Covers implements [Source].
func (m Mirrored) Covers(ctx context.Context, release string) (covered bool) {
	m.view.Read(ctx, m.feed, func(ctx context.Context, q db.Querier) (bool, error) {
		releases, err := db.Column[string](ctx, q, `SELECT release FROM releases`)
		covered = len(releases) == 0 || slices.Contains(releases, release)
		return false, err
	})
	return covered
}

// Coverage implements [Source].
func (m Mirrored) Coverage(ctx context.Context) feed.Coverage { return m.view.CoverageOf(ctx, m.feed) }

// Named returns, from every mirrored archive, the records that have or mention
// one of the ids.
func Named(ctx context.Context, view *feed.View, ids []string) []*Record {
	var records []*Record
	wanted := db.JSON(ids)
	for _, e := range ecosystem.All() {
		m := InMirror(view, e)
		if !view.Has(m.feed) {
			continue
		}
		byID := map[string]*Record{}
		var found []string
		for _, a := range feed.Documents[Advisory](ctx, view, m.feed, `SELECT advisory FROM advisories WHERE id IN (
			SELECT advisory FROM names WHERE name IN (SELECT value FROM json_each(?)))`, wanted) {
			byID[a.ID] = &Record{Advisory: a}
			found, records = append(found, a.ID), append(records, byID[a.ID])
		}
		if len(found) == 0 {
			continue
		}
		for _, a := range m.affected(ctx, `affected WHERE advisory IN (SELECT value FROM json_each(?))`, db.JSON(found)) {
			byID[a.Advisory].Affected = append(byID[a.Advisory].Affected, a)
		}
	}
	return records
}
