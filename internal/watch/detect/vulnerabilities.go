package detect

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"assay.example/assay/internal/intel/graph"
	"assay.example/assay/internal/plain"
	"assay.example/assay/internal/vuln"
	"assay.example/assay/internal/vuln/cve"
	"assay.example/assay/internal/watch/events"
	"assay.example/assay/internal/watch/relevance"
)

// signals holds what the feeds newly say of each CVE, the gravest first.
type signals map[string][]*relevance.Candidate

func (s signals) areFreshOn(id string) bool {
	return slices.ContainsFunc(s[id], func(c *relevance.Candidate) bool { return !c.Details.Vulnerability.NewModel })
}

// vulnerabilities takes the feeds and the assets' decisions together, so that a cause and its effect are one alert.
func (p *pass) vulnerabilities() error {
	// This comes before the view opens a feed, since a triage may fetch a newer one.
	version, err := p.assess()
	if err != nil {
		return err
	}
	var found []*relevance.Candidate
	var writes []statement
	var failures error
	for _, detector := range []func() ([]*relevance.Candidate, []statement, error){p.kev, p.exploits, p.epss} {
		more, mark, err := detector()
		if failures = errors.Join(failures, err); err == nil {
			found, writes = append(found, more...), append(writes, mark...)
		}
	}
	byCVE := signals{}
	for _, c := range found {
		c.Folded, byCVE[c.Subject] = byCVE[c.Subject] != nil, append(byCVE[c.Subject], c)
	}
	decisions, mark, err := p.decisions(version, byCVE)
	if err != nil {
		return errors.Join(failures, err)
	}
	alerted := map[string]bool{}
	for _, c := range slices.Concat(decisions, found) {
		alerted[c.Subject] = alerted[c.Subject] || c.Relevant() && c.Severity != events.Info
	}
	p.emit(found...)
	p.emit(decisions...)
	published, err := p.published(alerted)
	p.writes = slices.Concat(p.writes, writes, mark, published)
	return errors.Join(failures, err)
}

// aboutFlaw starts an event on a flaw. The parts make its key unique.
func aboutFlaw(t events.Type, id string, parts ...any) *relevance.Candidate {
	return &relevance.Candidate{Event: events.Event{
		Type: t, Key: keyOf(t, append([]any{id}, parts...)...), Subject: id,
		Entities: []events.Entity{{Key: id, Kind: string(graph.Vulnerability), Name: id}},
		Details:  events.Details{Vulnerability: &events.Vulnerability{}},
	}}
}

// complete adds what the CVEs' own records say to events on them, and judges those.
func (p *pass) complete(candidates []*relevance.Candidate) error {
	for some := range slices.Chunk(candidates, batchSize) {
		slices.SortStableFunc(some, func(a, b *relevance.Candidate) int { return strings.Compare(a.Subject, b.Subject) })
		ids := make([]string, len(some))
		for i, c := range some {
			ids[i] = c.Subject
		}
		records := cve.Details(p.ctx, p.view, ids)
		for _, c := range some {
			if d := records[c.Subject]; d != nil {
				describe(c, d)
			}
		}
		if err := p.interests.Judge(p.ctx, some...); err != nil {
			return err
		}
	}
	return nil
}

const (
	longestTitle = 200
	longestText  = 500
)

func describe(c *relevance.Candidate, d *cve.Detail) {
	const mostProducts = 50
	v, rating := c.Details.Vulnerability, vuln.BestRating(d.Ratings)
	v.Severity, v.Score = rating.Severity, rating.Score
	for _, a := range d.Products {
		name := strings.TrimSpace(strings.ReplaceAll(a.Vendor+" "+a.Product, "_", " "))
		if len(v.Products) < mostProducts && !slices.ContainsFunc(v.Products, func(known string) bool { return strings.EqualFold(known, name) }) {
			v.Products = append(v.Products, name)
		}
	}
	c.Details.Text = cmp.Or(c.Details.Text, plain.Shorten(plain.Line(d.Description), longestText))
	// NVD names a CVE's products only once it has analysed it.
	if v.Products == nil {
		c.Text = c.Title + " " + c.Details.Text
	}
	if about := cmp.Or(d.Title, c.Details.Text); c.Type == events.CVEPublished && about != "" {
		c.Title = plain.Shorten(plain.Line(c.Title+": "+about), longestTitle)
	}
}
