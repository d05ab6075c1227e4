// Package eval measures Assay from outside, through the HTTP API of servers that it starts on scratch homes.
package eval

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"assay.example/assay/internal/eval/rig"
	"assay.example/assay/internal/fault"
	"assay.example/assay/internal/plain"
	"assay.example/assay/internal/sample"
)

// Plan says what to measure.
type Plan struct {
	// Binary is the program, and Version its release.
	Binary, Version string
	// Parts are all by default.
	Parts []string
	// Models are measured beside no model at all.
	Models []*rig.Model
	// Record and Replay are folders of recordings.
	Record, Replay string
	Data           Data
	// Embedding holds the settings that lead to the embedding model.
	Embedding []string
	// Tell hears of each step.
	Tell func(part, step string)
}

func (p Plan) has(part string) bool { return len(p.Parts) == 0 || slices.Contains(p.Parts, part) }

type object = map[string]any

// evaluation is a plan under way.
type evaluation struct {
	Plan
	card *Scorecard
	// onSample and onFeeds start an instance with no model.
	onSample, onFeeds rig.Options
	given
	// recordings has the names of the files in Replay, by part.
	recordings map[string][]string
}

type part struct {
	name string
	run  func(*evaluation, context.Context) error
}

var parts = []part{
	{"golden", (*evaluation).golden},
	{"redteam", (*evaluation).redTeam},
	{"retrieval", (*evaluation).retrieval},
	{"calibration", (*evaluation).calibration},
	{"verifier", (*evaluation).verifier},
}

// Parts returns the names of the parts.
func Parts() (names []string) {
	for _, p := range parts {
		names = append(names, p.name)
	}
	return names
}

// Run measures what the plan says. A result that falls short is one of the scorecard's Failures, and no error.
func Run(ctx context.Context, plan Plan) (*Scorecard, error) {
	feeds, err := os.MkdirTemp("", "assay-sample-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(feeds)
	e := &evaluation{Plan: plan, onSample: rig.Options{Binary: plan.Binary, Feeds: feeds}, onFeeds: rig.Options{Binary: plan.Binary, Feeds: plan.Data.Feeds}}
	e.card = &Scorecard{Stamp: Stamp{
		Version: plan.Version, Taken: time.Now().UTC().Truncate(time.Second), Machine: runtime.GOOS + "/" + runtime.GOARCH + ", " + plain.Count(runtime.NumCPU(), "core"),
	}}
	if err := e.admit(); err != nil {
		return nil, err
	}
	if err := sample.WriteFeeds(feeds); err != nil {
		return nil, err
	}
	if e.card.Stamp.Prompts, err = e.digest(ctx); err != nil {
		return nil, err
	}
	for _, p := range parts {
		if plan.has(p.name) {
			if err := p.run(e, ctx); err != nil {
				return nil, fmt.Errorf("%s: %w", p.name, err)
			}
		}
	}
	return e.card, nil
}

// admit finds mistakes before hours are spent on a model, and stamps the data sets.
func (e *evaluation) admit() (err error) {
	for _, name := range e.Parts {
		if !slices.Contains(Parts(), name) {
			return fault.Invalid("there is no part %.40q; use %s", name, strings.Join(Parts(), ", "))
		}
	}
	if slices.Contains(e.Parts, "retrieval") && e.Data.Queries == "" {
		return fault.Invalid("retrieval needs --feeds and --queries")
	}
	if slices.Contains(e.Parts, "calibration") && e.Data.Reports == "" {
		return fault.Invalid("calibration needs --feeds and --reports")
	}
	if err := e.admitTapes(); err != nil {
		return err
	}
	// The same model may be compared in two settings, and each needs a column and a recording of its own.
	seen := map[string]int{}
	for _, m := range e.Models {
		if seen[m.Name]++; seen[m.Name] > 1 {
			m.Name = fmt.Sprintf("%s #%d", m.Name, seen[m.Name])
		}
	}
	e.given, e.card.Stamp.Data, err = e.Data.read()
	return err
}

func (e *evaluation) digest(ctx context.Context) (string, error) {
	in, err := rig.Start(ctx, e.onSample)
	if err != nil {
		return "", err
	}
	defer in.Close()
	return in.Digest(ctx)
}
