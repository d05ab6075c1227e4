package cve

import (
	"assay.example/assay/internal/db"
	"assay.example/assay/internal/feed"
	"assay.example/assay/internal/vuln/product"
)

// NVD and the CVE List have the same tables.
const (
	schema = `
	CREATE TABLE cves (
		number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, revision INTEGER NOT NULL,
		rejected INTEGER NOT NULL, record TEXT NOT NULL, title TEXT NOT NULL, description TEXT NOT NULL
	);
	CREATE TABLE links (number INTEGER PRIMARY KEY, links TEXT NOT NULL);
	CREATE TABLE products (
		number INTEGER NOT NULL, product TEXT NOT NULL, vendor TEXT NOT NULL, applicability TEXT NOT NULL
	);
	CREATE INDEX products_by_cve ON products (number);
	CREATE TABLE search_aids (number INTEGER PRIMARY KEY, published TEXT NOT NULL, sites INTEGER NOT NULL, keywords TEXT NOT NULL);` + historySchema
	count = `SELECT count(*) FROM cves`
)

// save stores a record, unless a newer version of it is there already.
func save(u *feed.Update, d *Detail) {
	revision, storedRevision := feed.Revision(d.Modified)
	var number, known int64
	isStored := u.Lookup(`SELECT number, revision FROM cves WHERE id = ?`, []any{d.ID}, &number, &known)
	if isStored && revision < known {
		return
	}
	searched := d.searchRow(storedRevision)
	if u.Patching() {
		noteChange(u, searched)
	}
	if isStored {
		remove(u, number)
	}
	record := d.Record
	record.Title, record.Description = "", "" // the search index needs them in columns
	u.Lookup(`INSERT INTO cves VALUES (NULL, ?, ?, ?, ?, ?, ?) RETURNING number`,
		[]any{d.ID, storedRevision, d.Rejected, db.JSON(record), d.Title, d.Description}, &number)
	u.Exec(`INSERT INTO links VALUES (?, ?)`, number, db.JSON(d.References))
	for _, a := range d.Products {
		u.Exec(`INSERT INTO products VALUES (?, ?, ?, ?)`, number, product.Key(a.Product), product.Key(a.Vendor), db.JSON(a))
	}
	u.Exec(`INSERT INTO search_aids VALUES (?, ?, ?, ?)`, number, d.Published, searched.Citations, searched.Keywords)
}

func remove(u *feed.Update, number int64) {
	u.Exec(`DELETE FROM search_aids WHERE number = ?`, number)
	u.Exec(`DELETE FROM cves WHERE number = ?`, number)
	u.Exec(`DELETE FROM links WHERE number = ?`, number)
	u.Exec(`DELETE FROM products WHERE number = ?`, number)
}

// A first import builds its indexes in one go, which is much faster.
func finish(u *feed.Update) error {
	if u.Patching() {
		notePatch(u)
	} else {
		u.Exec(`CREATE INDEX products_by_name ON products (product, vendor)`)
		u.Exec(`CREATE INDEX search_aids_by_day ON search_aids (published)`)
	}
	return nil
}
