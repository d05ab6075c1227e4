package osv

import (
	"io"
	"net/url"
	"path"

	"assay.example/assay/internal/db"
	"assay.example/assay/internal/egress"
	"assay.example/assay/internal/feed"
	"assay.example/assay/internal/vuln/ecosystem"
)

const (
	bucket = "storage.googleapis.com/osv-vulnerabilities/"
	schema = `
	CREATE TABLE advisories (id TEXT PRIMARY KEY, revision INTEGER NOT NULL, advisory TEXT NOT NULL);
	CREATE TABLE names (name TEXT COLLATE NOCASE, advisory TEXT, PRIMARY KEY (name, advisory)) WITHOUT ROWID;
	CREATE TABLE affected (
		package TEXT NOT NULL, release TEXT NOT NULL, advisory TEXT NOT NULL,
		name TEXT NOT NULL, intervals TEXT NOT NULL, listed TEXT NOT NULL
	);
	CREATE INDEX affected_by_package ON affected (package, release);
	CREATE INDEX affected_by_advisory ON affected (advisory);
	CREATE TABLE releases (release TEXT PRIMARY KEY) WITHOUT ROWID;`
)

// Feed returns the archive of one ecosystem. Archives mention one another's
// packages, but only an ecosystem's own is complete, so each keeps only its own.
func Feed(e ecosystem.Ecosystem) *feed.Feed {
	a := archive{e, "https://" + bucket + url.PathEscape(string(e)) + "/"}
	return &feed.Feed{
		Name: "osv/" + string(e), Title: "OSV advisories for " + string(e), Schema: schema, Merges: true,
		OnDemand: e.IsDistro(), // several run to gigabytes, and few users need more than one
		Count:    `SELECT count(*) FROM advisories`,
		Files:    []string{"*.zip", "*.json"},
		Allow:    egress.Lock{bucket},
		Probe:    a.url + "modified_id.csv",
		Fetch:    a.fetch,
		Import:   a.importFile,
	}
}

// Feeds lists the archive of every ecosystem.
func Feeds() []*feed.Feed {
	var feeds []*feed.Feed
	for _, e := range ecosystem.All() {
		feeds = append(feeds, Feed(e))
	}
	return feeds
}

type archive struct {
	ecosystem ecosystem.Ecosystem
	url       string
}

func (a archive) importFile(u *feed.Update, f *feed.File) error {
	if f.IsZip() {
		return a.importArchive(u, f)
	}
	text, err := f.Text()
	if err != nil {
		return err
	}
	record, err := io.ReadAll(io.LimitReader(text, maxRecord))
	if err == nil && path.Ext(f.Name) == ".zip" {
		return errNotZip
	}
	if err == nil {
		a.importRecord(u, f.Name, record)
	}
	return err
}

// importArchive also drops what the publisher has deleted: the records that
// all.zip lacks although it is newer than they are.
func (a archive) importArchive(u *feed.Update, f *feed.File) error {
	sweep := u.Patching() && f.Name == "all.zip"
	if sweep {
		u.Exec(`CREATE TEMP TABLE present (id TEXT PRIMARY KEY) WITHOUT ROWID`)
	}
	imported := 0
	err := f.Records(func(name string, record []byte) {
		id, ok := a.importRecord(u, name, record)
		if ok {
			imported++
		}
		if sweep {
			u.Exec(`INSERT OR IGNORE INTO present VALUES (?)`, id)
		}
	})
	if err == nil && imported == 0 {
		return errNoRecords
	}
	if sweep && !u.Stated().Before(u.Previous.Dated) {
		u.Exec(`DELETE FROM advisories WHERE id NOT IN present`)
		u.Exec(`DELETE FROM affected WHERE advisory NOT IN present`)
		u.Exec(`DELETE FROM names WHERE advisory NOT IN present`)
	}
	return err
}

// importRecord stores a record, unless a newer version of it is there already.
// A bad one leaves the old version in place.
func (a archive) importRecord(u *feed.Update, name string, text []byte) (id string, ok bool) {
	r, err := Parse(text, a.ecosystem)
	if err != nil {
		u.Reject(name, err)
		return path.Base(name[:len(name)-len(path.Ext(name))]), false
	}
	u.Took(r.Modified)
	revision, storedRevision := feed.Revision(r.Modified)
	var known int64
	var old Advisory
	if u.Lookup(`SELECT revision, advisory FROM advisories WHERE id = ?`, []any{r.ID}, &known, db.FromJSON(&old)) {
		if revision < known {
			return r.ID, true
		}
		u.Exec(`DELETE FROM names WHERE name IN (SELECT value FROM json_each(?)) AND advisory = ?`, db.JSON(old.IDs()), r.ID)
		// A withdrawal often drops the packages. Keeping them lets a report say
		// why a finding has gone.
		if r.Withdrawn == "" || len(r.Affected) > 0 {
			u.Exec(`DELETE FROM affected WHERE advisory = ?`, r.ID)
		}
	}
	u.Exec(`INSERT OR REPLACE INTO advisories VALUES (?, ?, ?)`, r.ID, storedRevision, db.JSON(r.Advisory))
	for _, name := range r.IDs() {
		u.Exec(`INSERT OR IGNORE INTO names VALUES (?, ?)`, name, r.ID)
	}
	for _, p := range r.Affected {
		u.Exec(`INSERT INTO affected VALUES (?, ?, ?, ?, ?, ?)`, a.ecosystem.Key(p.Name), p.Release, r.ID, p.Name, db.JSON(p.Intervals), p.listed)
		if p.Release != "" {
			u.Exec(`INSERT OR IGNORE INTO releases VALUES (?)`, p.Release)
		}
	}
	return r.ID, true
}
