package detect

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"assay.example/assay/internal/feed"
	"assay.example/assay/internal/plain"
	"assay.example/assay/internal/vuln/decide"
	"assay.example/assay/internal/vuln/epss"
	"assay.example/assay/internal/vuln/exploit"
	"assay.example/assay/internal/vuln/kev"
	"assay.example/assay/internal/watch/events"
	"assay.example/assay/internal/watch/relevance"
)

// kev remembers each CVE that was ever in the catalog, and whether ransomware used it.
func (p *pass) kev() (found []*relevance.Candidate, mark []statement, err error) {
	_, stamp := p.mirrored(kev.Feed)
	mark, err = look(p, "kev", stamp, func(known *map[string]bool, first bool) error {
		if first {
			*known = map[string]bool{}
		}
		for _, e := range kev.All(p.ctx, p.view) {
			ransomware, listed := (*known)[e.CVE]
			if !first && (!listed || e.Ransomware && !ransomware) {
				found = append(found, aboutEntry(e, listed))
			}
			(*known)[e.CVE] = ransomware || e.Ransomware
		}
		return cmp.Or(p.readWhole(kev.Feed), p.complete(found))
	})
	return found, mark, err
}

func aboutEntry(e *kev.Entry, wasListed bool) *relevance.Candidate {
	c, what := aboutFlaw(events.KEVRansomware, e.CVE), " is now used by ransomware"
	if !wasListed {
		c, what = aboutFlaw(events.KEVAdded, e.CVE), " entered CISA KEV"
		c.At = feed.ParseTime(e.Added)
	}
	if e.Name != "" {
		what += ": " + e.Name
	}
	c.Source, c.Title, c.Details.Text = kev.Feed.Name, plain.Shorten(plain.Line(e.CVE+what), longestTitle), plain.Shorten(plain.Line(e.Description), longestText)
	v := c.Details.Vulnerability
	if v.Ransomware, v.Due = e.Ransomware, e.Due; e.Product != "" {
		v.Products = []string{plain.Line(e.Vendor + " " + e.Product)}
	}
	return c
}

// listing is the memory of a set of CVEs that several feeds add to.
type listing struct {
	Feeds []string `json:"feeds"`
	// IDs are in order.
	IDs []string `json:"ids"`
}

// update takes in what the feeds list now, and returns what is new by those that were there
// before: a feed's first sync is history, not news.
func (l *listing) update(feeds []*feed.Feed, listedBy func([]*feed.Feed) []string) (added []string) {
	var familiar []*feed.Feed
	for _, f := range feeds {
		if slices.Contains(l.Feeds, f.Name) {
			familiar = append(familiar, f)
		} else {
			l.Feeds = append(l.Feeds, f.Name)
		}
	}
	added = slices.DeleteFunc(listedBy(familiar), func(id string) bool {
		_, known := slices.BinarySearch(l.IDs, id)
		return known
	})
	if l.IDs = append(l.IDs, added...); len(familiar) < len(feeds) {
		l.IDs = append(l.IDs, listedBy(feeds)...)
	}
	slices.Sort(l.IDs)
	slices.Sort(added)
	l.IDs = slices.Compact(l.IDs)
	return added
}

// exploits remembers each CVE that has ever had a public exploit.
func (p *pass) exploits() (found []*relevance.Candidate, mark []statement, err error) {
	indexes, stamp := p.mirrored(exploit.Feeds...)
	mark, err = look(p, "exploits", stamp, func(known *listing, _ bool) error {
		added := known.update(indexes, func(some []*feed.Feed) []string { return exploit.Public(p.ctx, p.view, some) })
		for id, references := range exploit.Lookup(p.ctx, p.view, added) {
			exploit.Sort(references)
			c, best := aboutFlaw(events.ExploitPublished, id), references[0]
			c.Source, c.Details.Vulnerability.Exploit = best.Source, best.URL
			c.Title = plain.Shorten(plain.Line(id+" has a public exploit: "+cmp.Or(best.Title, best.Source)), longestTitle)
			found = append(found, c)
		}
		return cmp.Or(p.readWhole(indexes...), p.complete(found))
	})
	return found, mark, err
}

const (
	// jump is the least rise in probability that is an event.
	jump = 0.2
	// Most scores are below faint, and those are remembered as none.
	faint = 0.01
)

type scores struct {
	Model         string             `json:"model"`
	Probabilities map[string]float64 `json:"probabilities"`
}

func (p *pass) epss() (found []*relevance.Candidate, mark []statement, err error) {
	info, _ := p.view.Info(p.ctx, epss.Feed)
	mark, err = look(p, "epss", info.Build, func(last *scores, first bool) error {
		now := scores{info.Version, epss.AtLeast(p.ctx, p.view, faint)}
		for _, id := range slices.Sorted(maps.Keys(now.Probabilities)) {
			// Scores have five decimals, and their difference is not exact.
			if before, after := last.Probabilities[id], now.Probabilities[id]; !first && after-before > jump-1e-9 {
				c := aboutFlaw(events.EPSSJumped, id, plain.Day(info.Dated))
				c.Source, c.At, c.Details.Vulnerability.EPSSBefore, c.Details.Vulnerability.EPSS = epss.Feed.Name, info.Dated, before, after
				c.Title = fmt.Sprintf("The EPSS of %s rose from %s to %s", id, percent(before), percent(after))
				found = append(found, c)
			}
		}
		err := cmp.Or(p.readWhole(epss.Feed), p.complete(found))
		// A new model moves thousands of scores with no change in the world.
		if now.Model != last.Model {
			found = slices.DeleteFunc(found, func(c *relevance.Candidate) bool { return c.Relevance.Assets == nil })
			for _, c := range found {
				c.Title, c.Details.Vulnerability.NewModel = c.Title+", under a new model", true
			}
		}
		*last = now
		return err
	})
	return found, mark, err
}

func percent(probability float64) string {
	if probability < faint {
		return "under 1%"
	}
	return decide.Percent(probability)
}
