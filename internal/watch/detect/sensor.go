package detect

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"assay.example/assay/internal/audit"
	"assay.example/assay/internal/db"
	"assay.example/assay/internal/fault"
	"assay.example/assay/internal/intel/graph"
	"assay.example/assay/internal/intel/indicator"
	"assay.example/assay/internal/intel/tlp"
	"assay.example/assay/internal/inventory"
	"assay.example/assay/internal/plain"
	"assay.example/assay/internal/toolset"
	"assay.example/assay/internal/watch/events"
	"assay.example/assay/internal/watch/relevance"
	"assay.example/assay/observable"
)

// SensorGroup starts the name of each source that is a sensor.
const SensorGroup = "sensor/"

// longestIndicator bounds those that an event lists.
const longestIndicator = 2048

// Alert is what a sensor saw. It has no field for a confidence, or to ask for a person.
type Alert struct {
	ID         string   `json:"id" min:"1" max:"200" jsonschema:"The sensor's own id for the alert. One that is sent again is logged once"`
	Title      string   `json:"title" min:"1" max:"200"`
	Text       string   `json:"text,omitempty" max:"4000" jsonschema:"What happened. CVEs and indicators in it are picked out"`
	Severity   string   `json:"severity,omitempty" enum:"info low medium high critical" jsonschema:"The sensor's own rating, from which the event's is computed; medium by default"`
	Time       string   `json:"time,omitempty" max:"40" jsonschema:"When it happened, as in RFC 3339; now by default"`
	Asset      string   `json:"asset,omitempty" max:"200" jsonschema:"The name in the inventory of the asset that it happened on"`
	Indicators []string `json:"indicators,omitempty" max:"100" jsonschema:"Addresses, domains, URLs and hashes, defanged or not"`
	TLP        string   `json:"tlp,omitempty" max:"20" jsonschema:"Its marking; amber by default, which keeps it on this machine"`
}

// Alerts is one post of a sensor.
type Alerts struct {
	Alerts []Alert `json:"alerts" min:"1" max:"1000"`
}

// Receipt says what became of a post.
type Receipt struct {
	Logged   int `json:"logged"`
	Repeated int `json:"repeated"`
	// UnknownAssets are the names that the inventory lacks. Their alerts are logged all the same.
	UnknownAssets []string `json:"unknown_assets,omitempty"`
}

// Post logs all of a sensor's alerts, or none. The sensor is the caller, so none can speak for another.
func Post(ctx context.Context, env *toolset.Env, in Alerts) (receipt Receipt, err error) {
	sensor, candidates := audit.Caller(ctx).Name, make([]*relevance.Candidate, len(in.Alerts))
	for i, a := range in.Alerts {
		if candidates[i], err = a.read(sensor); err != nil {
			return receipt, fault.Invalid("alert %d: %w", i+1, err)
		}
	}
	workspace, err := env.Workspace.Open(ctx)
	if err != nil {
		return receipt, err
	}
	view := env.Mirror.View()
	defer view.Close()
	if receipt.UnknownAssets, err = placeOnAssets(ctx, inventory.Store{DB: workspace}, in.Alerts, candidates); err != nil {
		return receipt, err
	}
	if err := relevance.Read(ctx, env, view, workspace).Judge(ctx, candidates...); err != nil {
		return receipt, err
	}
	all := make([]events.Event, len(candidates))
	for i, c := range candidates {
		all[i] = c.Event
	}
	err = db.InTransaction(ctx, workspace, func(tx *sql.Tx) (err error) {
		if receipt.Logged, err = record(ctx, tx, all); err != nil || receipt.Logged == 0 {
			return err
		}
		return audit.Append(ctx, tx, audit.Entry{Action: "sensor.post", Facts: map[string]any{"alerts": receipt.Logged}, Content: []byte(db.JSON(in))})
	})
	receipt.Repeated = len(all) - receipt.Logged
	return receipt, err
}

func (a Alert) read(sensor string) (c *relevance.Candidate, err error) {
	c = &relevance.Candidate{Event: events.Event{
		Type: events.SensorAlert, Key: keyOf(events.SensorAlert, digest(sensor), a.ID), Subject: plain.Line(a.ID), Title: plain.Line(a.Title),
		Source: SensorGroup + sensor, Severity: events.Severity(a.Severity), Details: events.Details{Text: a.Text},
		Relevance: events.Relevance{Reasons: []string{"your sensor " + plain.Line(sensor) + " saw it"}},
	}}
	if c.TLP, err = tlp.Parse(cmp.Or(a.TLP, string(tlp.Amber))); err != nil {
		return nil, err
	}
	if strings.TrimSpace(c.Subject) == "" || strings.TrimSpace(c.Title) == "" {
		return nil, errors.New("its id and its title need some text")
	}
	c.TLP = tlp.Strictest(c.TLP, tlp.In(a.Title+" "+a.Text))
	if a.Time != "" {
		if c.At, err = time.Parse(time.RFC3339, a.Time); err != nil || !isWritable(c.At) {
			return nil, fmt.Errorf("the time %q is not as in 2026-08-15T09:30:00Z", a.Time)
		}
	}
	if slices.ContainsFunc(a.Indicators, func(text string) bool { return len(text) > longestIndicator }) {
		return nil, fmt.Errorf("an indicator is longer than the limit of %d bytes", longestIndicator)
	}
	values, unread := indicator.ParseAll(a.Indicators)
	if unread != nil {
		return nil, fmt.Errorf("%.60q is no indicator", unread[0])
	}
	seen := map[string]bool{}
	for _, o := range append(values, observable.Extract(a.Title+"\n"+a.Text)...) {
		switch {
		case seen[o.Value]:
		case o.Type == observable.CVE:
			c.Entities = append(c.Entities, events.Entity{Key: o.Value, Kind: string(graph.Vulnerability), Name: o.Value})
		case o.Type == observable.Technique:
			c.Entities = append(c.Entities, events.Entity{Key: o.Value, Kind: string(graph.Technique), Name: o.Value})
		default:
			c.Values = append(c.Values, observable.Observable{Type: o.Type, Value: o.Value})
		}
		seen[o.Value] = true
	}
	c.Details.Indicators, c.Details.IndicatorCount = slices.Clone(c.Values[:min(len(c.Values), relevance.MaxListed)]), len(c.Values)
	return c, nil
}

// isWritable reports whether RFC 3339 can give a time in UTC. An offset can carry one past its four digits of year.
func isWritable(t time.Time) bool { return t.UTC().Year() >= 0 && t.UTC().Year() <= 9999 }

func placeOnAssets(ctx context.Context, store inventory.Store, alerts []Alert, candidates []*relevance.Candidate) (unknown []string, err error) {
	if !slices.ContainsFunc(alerts, func(a Alert) bool { return a.Asset != "" }) {
		return nil, nil
	}
	names, err := store.Names(ctx)
	byKey := make(map[string]string, len(names))
	for _, name := range names {
		byKey[inventory.Key(name)] = name
	}
	for i, a := range alerts {
		if name := byKey[inventory.Key(a.Asset)]; name != "" {
			candidates[i].Relevance.Assets = []string{name}
		} else if a.Asset != "" && !slices.Contains(unknown, a.Asset) {
			unknown = append(unknown, a.Asset)
		}
	}
	return unknown, err
}
