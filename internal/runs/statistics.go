package runs

import (
	"context"
	"database/sql"
	"time"

	"assay.example/assay/internal/db"
	"assay.example/assay/internal/model"
)

// StatisticsInput says how far back to count.
type StatisticsInput struct {
	Days int `json:"days,omitzero" default:"30" min:"1" max:"366" jsonschema:"How many days, up to and with today in UTC"`
}

// Statistics has every day of a period, the oldest first.
type Statistics struct {
	Days []Day `json:"days"`
}

// Day counts one day's runs.
type Day struct {
	Day  string `json:"day"`
	Runs int    `json:"runs"`
	// Decisions counts those that made one.
	Decisions map[string]int `json:"decisions"`
	Usage     model.Usage    `json:"usage"`
}

// Statistics counts the stored runs.
func (s Store) Statistics(ctx context.Context, now time.Time, days int) (*Statistics, error) {
	const aDay = 24 * time.Hour
	first := now.UTC().Truncate(aDay).AddDate(0, 0, 1-days)
	all := make([]Day, days)
	for i := range all {
		all[i] = Day{Day: first.AddDate(0, 0, i).Format(time.DateOnly), Decisions: map[string]int{}}
	}
	// Only the outcome of a run with a model is worth decoding.
	return &Statistics{all}, db.Each(ctx, s.DB, `
		SELECT started_at, decision, CASE WHEN outcome LIKE '%"usage":%' THEN outcome ELSE '{}' END FROM runs WHERE started_at >= $1 AND started_at < $2`,
		[]any{first.UnixMilli(), first.AddDate(0, 0, days).UnixMilli()}, func(rows *sql.Rows) error {
			var started int64
			var decision string
			var outcome Outcome
			if err := rows.Scan(&started, &decision, db.FromJSON(&outcome)); err != nil {
				return err
			}
			day := &all[time.UnixMilli(started).Sub(first)/aDay]
			if day.Runs++; decision != "" {
				day.Decisions[decision]++
			}
			if outcome.Model != nil {
				day.Usage = day.Usage.Plus(outcome.Model.Usage)
			}
			return nil
		})
}

func (h history) statistics(ctx context.Context, in StatisticsInput) (*Statistics, error) {
	database, err := h.workspace.Open(ctx)
	if err != nil {
		return nil, err
	}
	return Store{DB: database}.Statistics(ctx, time.Now(), in.Days)
}
