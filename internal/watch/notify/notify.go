// Package notify sends alerts to the user's webhooks, as durable jobs.
package notify

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"time"

	"github.com/riverqueue/river"

	"assay.example/assay/internal/config"
	"assay.example/assay/internal/egress"
	"assay.example/assay/internal/jobs"
	"assay.example/assay/internal/watch/events"
)

// Notifier sends to whichever destinations the settings name.
type Notifier struct {
	Settings config.Watch
	Client   *egress.Client
	Log      *slog.Logger
}

// destination is one kind of receiver.
type destination struct {
	name string
	url  *url.URL
	// bodies writes alerts as messages, and headers what goes with one attempt to send one.
	bodies  func([]events.Event) []string
	headers func(Message) (map[string]string, error)
}

func (n Notifier) destinations() (set []destination) {
	for _, d := range []destination{
		{"webhook", n.Settings.Webhook, webhookBodies, n.sign},
		{"slack", n.Settings.Slack, slackBodies, func(Message) (map[string]string, error) { return nil, nil }},
	} {
		if d.url != nil {
			set = append(set, d)
		}
	}
	return set
}

// Message is the job of sending one body. It holds neither the URL nor a key, so a setting that is put right applies to it.
type Message struct {
	To string `json:"to"`
	// ID is the same on each attempt.
	ID   string `json:"id"`
	Body string `json:"body"`
}

// Kind names the job.
func (Message) Kind() string { return "notification" }

// InsertOpts has a message tried for nearly four days.
func (Message) InsertOpts() river.InsertOpts { return river.InsertOpts{MaxAttempts: 18} }

func (d destination) messages(alerts []events.Event) (all []Message) {
	for _, body := range d.bodies(alerts) {
		all = append(all, Message{To: d.name, ID: "msg_" + rand.Text(), Body: body})
	}
	return all
}

const (
	cursorName = "notifications"
	batchSize  = 1000
	patience   = 30 * time.Second
)

// Source returns what makes jobs of new alerts.
func (n Notifier) Source(workspace *sql.DB) jobs.Source {
	destinations := n.destinations()
	return func(ctx context.Context) error {
		if destinations == nil {
			return nil
		}
		cursor := events.Cursor{Log: events.Log{DB: workspace}, Name: cursorName, Filter: events.Filter{Severity: events.Severity(n.Settings.NotifySeverity)}}
		// The first destination that is set gets the last day, and not the whole log.
		if position, err := cursor.Position(ctx); err != nil {
			return err
		} else if position == 0 {
			cursor.Filter.Since = time.Now().Add(-24 * time.Hour)
		}
		return cursor.Drain(ctx, batchSize, func(tx *sql.Tx, batch []events.Event) error {
			var alerts []events.Event
			for _, e := range batch {
				if e.IsAlert() && !e.TLP.Restricted() {
					alerts = append(alerts, e.Defanged())
				}
			}
			var queued []river.JobArgs
			for _, d := range destinations {
				for _, m := range d.messages(alerts) {
					queued = append(queued, m)
				}
			}
			return jobs.Insert(ctx, workspace, tx, queued...)
		})
	}
}

// Handlers returns what works those jobs. A process that has no destination leaves them to one that has.
func (n Notifier) Handlers() []jobs.Handler {
	const atOnce, gone = 4, 410
	if n.destinations() == nil {
		return nil
	}
	return []jobs.Handler{jobs.Handle(atOnce, patience, func(ctx context.Context, job *river.Job[Message]) error {
		err := n.send(ctx, job.Args)
		if err != nil && !errors.Is(err, context.Canceled) {
			n.Log.WarnContext(ctx, "a notification was not delivered", "to", job.Args.To, "attempt", job.Attempt, "error", err)
		}
		switch refusal, refused := errors.AsType[*egress.StatusError](err); {
		case refused && refusal.Code == gone:
			return river.JobCancel(err)
		case refused && refusal.RetryAfter > 0 && time.Since(job.CreatedAt) < 24*time.Hour:
			return river.JobSnooze(min(refusal.RetryAfter, time.Hour))
		}
		return err
	})}
}

func (n Notifier) send(ctx context.Context, m Message) error {
	for _, d := range n.destinations() {
		if d.name != m.To {
			continue
		}
		headers, err := d.headers(m)
		if err != nil {
			return err
		}
		reply, err := n.Client.Do(ctx, egress.Request{
			URL: d.url.String(), Origin: egress.Configured, Body: []byte(m.Body), Header: headers, NoRedirect: true, MaxBytes: 1 << 30,
			// A receiver may quote the URL, which is a secret.
			Explain: func(string) string { return "" },
		})
		if err == nil {
			return reply.Close()
		} else if status, ok := errors.AsType[*egress.StatusError](err); ok && status.Code/100 == 2 {
			return nil
		}
		return err
	}
	return fmt.Errorf("%s_url is no longer set", m.To)
}

// Trial is what became of a test message.
type Trial struct {
	To        string `json:"to"`
	Delivered bool   `json:"delivered"`
	Problem   string `json:"problem,omitempty"`
}

// Try sends each destination a message that says that it is a test, and waits for the answers.
func (n Notifier) Try(ctx context.Context) (trials []Trial) {
	test := events.Event{Type: "notification.test", Title: "A test of Assay's notifications", Severity: events.Info, Source: "assay", At: time.Now().UTC()}
	for _, d := range n.destinations() {
		attempt, cancel := context.WithTimeout(ctx, patience)
		trial := Trial{To: d.name, Delivered: true}
		if err := n.send(attempt, d.messages([]events.Event{test})[0]); err != nil {
			trial.Delivered, trial.Problem = false, err.Error()
		}
		cancel()
		trials = append(trials, trial)
	}
	return trials
}
