package inventory

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"database/sql"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"assay.example/assay/internal/audit"
	"assay.example/assay/internal/db"
	"assay.example/assay/internal/fault"
	"assay.example/assay/internal/plain"
	"assay.example/assay/internal/vuln/triage"
	"assay.example/assay/internal/vuln/waiver"
)

// Store keeps assets in SQL that SQLite and PostgreSQL both accept. With no database it reads as empty.
type Store struct{ DB *sql.DB }

func rows[T any](ctx context.Context, s Store, columns func(*T) []any, query string, args ...any) ([]T, error) {
	if s.DB == nil {
		return nil, nil
	}
	return db.All(ctx, s.DB, columns, query, args...)
}

// Outcome says what an update did to an asset.
type Outcome struct {
	Asset
	Created bool     `json:"created"`
	Changes []Change `json:"changes"`
}

// Apply makes all the updates, or none. An input that is the same as before changes nothing.
func (s Store) Apply(ctx context.Context, updates []Update) (outcomes []Outcome, err error) {
	for i := range updates {
		if err := updates[i].normalise(); err != nil {
			return nil, err
		}
		if err := updates[i].checkNotEmpty(); err != nil {
			return nil, err
		}
		if _, err := request(updates[i].Asset, updates[i].Inputs); err != nil {
			return nil, err
		}
	}
	outcomes = make([]Outcome, len(updates))
	return outcomes, db.InTransaction(ctx, s.DB, func(tx *sql.Tx) error {
		for i, u := range updates {
			if err := outcomes[i].apply(ctx, tx, u); err != nil {
				return err
			}
		}
		for i, o := range outcomes {
			if o.Created || o.Changes != nil {
				if err := audit.Append(ctx, tx, o.entry(updates[i].Accept)); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

func (o Outcome) entry(accepted *waiver.Risk) audit.Entry {
	if accepted != nil {
		e := accepted.Entry()
		e.Texts["asset"] = Key(o.Name)
		return e
	}
	e, changed := audit.Entry{Action: "asset.change", Name: Key(o.Name), Texts: map[string]string{}}, []string{}
	if o.Created {
		e.Action = "asset.add"
	}
	for _, c := range o.Changes {
		changed, e.Texts[c.Kind] = append(changed, c.Kind), c.Summary
	}
	e.Facts = map[string]any{"changed": changed}
	return e
}

func (o *Outcome) apply(ctx context.Context, tx *sql.Tx, u Update) error {
	key, stamp, now := Key(u.Name), rand.Text(), time.Now().UTC()
	// The write also makes other writers of this asset wait.
	if err := tx.QueryRowContext(ctx, `INSERT INTO assets VALUES ($1, $2, $3) ON CONFLICT (key) DO UPDATE SET key = assets.key RETURNING stamp = $2, asset`,
		key, stamp, db.JSON(Asset{Name: u.Name})).Scan(&o.Created, db.FromJSON(&o.Asset)); err != nil {
		return err
	}
	if changed := o.update(u.Context); changed != nil {
		o.Changes = append(o.Changes, Change{At: now, Kind: "context", Summary: strings.Join(changed, ", ")})
	}
	if err := u.addAccepted(ctx, tx); err != nil {
		return err
	}
	for _, slot := range slices.Sorted(maps.Keys(u.Inputs)) {
		if err := o.replace(ctx, tx, slot, u.Inputs[slot], now); err != nil {
			return err
		}
	}
	if o.Changes == nil {
		return nil
	}
	if _, err := tx.ExecContext(ctx, `UPDATE assets SET stamp = $1, asset = $2 WHERE key = $3`, stamp, db.JSON(o.Asset), key); err != nil {
		return err
	}
	return record(ctx, tx, key, o.Changes...)
}

// addAccepted reads the risks within the transaction, so that two acceptances at once both stay.
func (u *Update) addAccepted(ctx context.Context, tx *sql.Tx) error {
	if u.Accept == nil {
		return nil
	}
	kept, err := db.All(ctx, tx, func(in *Input) []any { return []any{db.FromPackedJSON(in)} }, `SELECT content FROM asset_inputs`+current, Key(u.Name), Risks)
	if err != nil {
		return err
	}
	file := append(append(kept, Input{})[0].Files, File{Name: waiver.RisksFile})[0]
	content, err := waiver.Append(file.Name, []byte(file.Content), *u.Accept)
	if err != nil {
		return err
	}
	return u.AddFile(Risks, file.Name, content)
}

const current = ` WHERE asset = $1 AND slot = $2 AND replaced_at = 0`

func (o *Outcome) replace(ctx context.Context, tx *sql.Tx, slot Slot, in Input, now time.Time) error {
	type stored struct{ digest, components string }
	key, content := Key(o.Name), []byte(db.JSON(in))
	next := stored{fmt.Sprintf("%x", sha256.Sum256(content)), db.Storable(strings.Join(in.components(), "\n"))}
	found, err := db.All(ctx, tx, func(s *stored) []any { return []any{&s.digest, &s.components} }, `SELECT digest, components FROM asset_inputs`+current, key, slot)
	old := append(found, stored{})[0]
	if err != nil || old == next {
		return err
	}
	change := Change{At: now, Kind: string(slot), Summary: plain.Some(in.names(), 5)}
	change.compare(old.components, next.components)
	o.Changes = append(o.Changes, change)
	if _, err := tx.ExecContext(ctx, `UPDATE asset_inputs SET replaced_at = $3, components = ''`+current, key, slot, now.UnixMilli()); err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, `INSERT INTO asset_inputs VALUES ($1, $2, $3, 0, $4, $5, $6)`, key, slot, now.UnixMilli(), next.digest, next.components, db.Pack(content))
	return err
}

// Get returns one asset.
func (s Store) Get(ctx context.Context, name string) (Asset, error) {
	found, err := rows(ctx, s, func(a *Asset) []any { return []any{db.FromJSON(a)} }, `SELECT asset FROM assets WHERE key = $1`, Key(name))
	if err == nil && found == nil {
		err = fault.NotFound("there is no asset %.60q; `assay inventory` lists them", name)
	}
	return append(found, Asset{})[0], err
}

// Assets returns them all.
func (s Store) Assets(ctx context.Context) ([]Asset, error) {
	return rows(ctx, s, func(a *Asset) []any { return []any{db.FromJSON(a)} }, `SELECT asset FROM assets ORDER BY key`)
}

// Names returns that of every asset.
func (s Store) Names(ctx context.Context) (names []string, err error) {
	all, err := s.Assets(ctx)
	for _, a := range all {
		names = append(names, a.Name)
	}
	return names, err
}

// Remove deletes an asset, with its history.
func (s Store) Remove(ctx context.Context, name string) (Asset, error) {
	asset, err := s.Get(ctx, name)
	if err == nil {
		err = audit.Exec(ctx, s.DB, audit.Entry{Action: "asset.remove", Name: Key(name)}, `DELETE FROM assets WHERE key = $1`, Key(name))
	}
	return asset, err
}

// Request returns the triage of an asset with the inputs that it has or, unless the time is zero, had then.
func (s Store) Request(ctx context.Context, asset Asset, at time.Time) (triage.Request, error) {
	type row struct {
		slot  Slot
		input Input
	}
	when, args := `replaced_at = 0`, []any{Key(asset.Name)}
	if !at.IsZero() {
		when, args = `added_at <= $2 AND (replaced_at = 0 OR replaced_at > $2)`, append(args, at.UnixMilli())
	}
	found, err := rows(ctx, s, func(r *row) []any { return []any{&r.slot, db.FromPackedJSON(&r.input)} },
		`SELECT slot, content FROM asset_inputs WHERE asset = $1 AND `+when, args...)
	if err != nil {
		return triage.Request{}, err
	}
	inputs := map[Slot]Input{}
	for _, r := range found {
		inputs[r.slot] = r.input
	}
	return request(asset, inputs)
}

// Installed is one version of some software on one asset.
type Installed struct {
	Asset   string `json:"asset"`
	Name    string `json:"name"`
	Version string `json:"version"`
}

func (i Installed) String() string {
	return i.Name + " " + cmp.Or(i.Version, "(no version)") + " on " + i.Asset
}

// Running returns the components whose names hold a text, in any letter case.
func (s Store) Running(ctx context.Context, text string) (installed []Installed, err error) {
	type row struct {
		Asset
		components string
	}
	text = strings.ToLower(text)
	found, err := rows(ctx, s, func(r *row) []any { return []any{db.FromJSON(&r.Asset), &r.components} },
		`SELECT a.asset, components FROM asset_inputs i JOIN assets a ON key = i.asset WHERE replaced_at = 0 AND lower(components) LIKE $1 ESCAPE '!' ORDER BY key, slot`, db.Containing(text))
	for _, r := range found {
		for line := range strings.SplitSeq(r.components, "\n") {
			if name, version, _ := strings.Cut(line, "\t"); strings.Contains(strings.ToLower(name), text) {
				installed = append(installed, Installed{r.Name, name, version})
			}
		}
	}
	return installed, err
}
