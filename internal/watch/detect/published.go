package detect

import (
	"cmp"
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

type publication struct{ feed, day string }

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
		seen := map[string]publication{}
		added := known.update(feeds, func(some []*feed.Feed) []string {
			for _, f := range some {
				for id, day := range cve.PublishedIn(p.ctx, p.view, []*feed.Feed{f}, known.Since, time.Time{}) {
					seen[id] = cmp.Or(seen[id], publication{f.Name, day})
				}
			}
			return slices.Collect(maps.Keys(seen))
		})
		// What has grown old is forgotten, but not while a feed is away.
		if len(feeds) == len(known.Feeds) {
			known.IDs = slices.DeleteFunc(known.IDs, func(id string) bool { return seen[id].day == "" })
		}
		for ids := range slices.Chunk(added, batchSize) {
			if err := p.announce(ids, seen, alerted); err != nil {
				return err
			}
		}
		return p.readWhole(feeds...)
	})
}

func (p *pass) announce(ids []string, seen map[string]publication, alerted map[string]bool) error {
	var found []*relevance.Candidate
	for _, id := range ids {
		c := aboutFlaw(events.CVEPublished, id)
		c.Source, c.At, c.Title, c.Folded = seen[id].feed, feed.ParseTime(seen[id].day), plain.Line(id)+" was published", alerted[id]
		found = append(found, c)
	}
	records := cve.Lookup(p.ctx, p.view, ids)
	found = slices.DeleteFunc(found, func(c *relevance.Candidate) bool { return records[c.Subject] == nil || records[c.Subject].Rejected })
	err := p.complete(found)
	if err == nil {
		p.emit(found...)
	}
	return err
}
