package detect

import (
	"maps"
	"slices"
	"time"

	"assay.example/assay/internal/feed"
	"assay.example/assay/internal/plain"
	"assay.example/assay/internal/vuln/cve"
	"assay.example/assay/internal/watch/events"
	"assay.example/assay/internal/watch/relevance"
)

// recentDays is how long before the date of the data a CVE may have been published and still be news.
const recentDays = 90

// recent is the memory of the CVEs that were published since a day.
type recent struct {
	listing
	Since time.Time `json:"since"`
}

// published logs new CVEs a batch at a time. Those that are alerted to already are folded.
func (p *pass) published(alerted map[string]bool) ([]statement, error) {
	feeds, stamp := p.mirrored(cve.Feeds...)
	return look(p, "cves", stamp, func(known *recent, _ bool) error {
		for _, f := range feeds {
			info, _ := p.view.Info(p.ctx, f)
			if since := info.Dated.AddDate(0, 0, -recentDays); since.After(known.Since) {
				known.Since = since
			}
		}
		days, sources := map[string]string{}, map[string]string{}
		added := known.update(feeds, func(some []*feed.Feed) []string {
			for _, f := range some {
				for id, day := range cve.PublishedIn(p.ctx, p.view, []*feed.Feed{f}, known.Since, time.Time{}) {
					if days[id] == "" {
						days[id], sources[id] = day, f.Name
					}
				}
			}
			return slices.Collect(maps.Keys(days))
		})
		if len(feeds) == len(known.Feeds) {
			known.IDs = slices.DeleteFunc(known.IDs, func(id string) bool { return days[id] == "" })
		}
		for ids := range slices.Chunk(added, batchSize) {
			var found []*relevance.Candidate
			records := cve.Lookup(p.ctx, p.view, ids)
			for _, id := range ids {
				if r := records[id]; r != nil && !r.Rejected {
					c := aboutFlaw(events.CVEPublished, id)
					c.Source, c.At, c.Title, c.Folded = sources[id], feed.ParseTime(days[id]), plain.Line(id)+" was published", alerted[id]
					found = append(found, c)
				}
			}
			if err := p.complete(found); err != nil {
				return err
			}
			p.emit(found...)
		}
		return p.readWhole(feeds...)
	})
}
