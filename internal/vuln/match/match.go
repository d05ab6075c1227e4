package match

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"assay.example/assay/internal/feed"
	"assay.example/assay/internal/vuln/cve"
	"assay.example/assay/internal/vuln/ecosystem"
	"assay.example/assay/internal/vuln/osv"
)

// Matcher matches targets against one view of the mirror.
type Matcher struct {
	View *feed.View
	// Live asks the OSV API about ecosystems that are not mirrored.
	Live bool

	mu   sync.Mutex
	gaps []string
}

// Feeds lists what matching the targets reads, for the caller to fetch first.
func (m *Matcher) Feeds(targets []*Target) []*feed.Feed {
	var feeds []*feed.Feed
	packages, products := sortOut(targets)
	for _, e := range slices.Sorted(maps.Keys(packages)) {
		if !m.asksAPI(e) {
			feeds = append(feeds, osv.Feed(e))
		}
	}
	if len(products) > 0 {
		feeds = append(feeds, cve.NVD)
	}
	if slices.ContainsFunc(products, (*Target).mayBePackage) {
		for _, e := range registries {
			if packages[e] == nil && !m.asksAPI(e) {
				feeds = append(feeds, osv.Feed(e))
			}
		}
	}
	return feeds
}

// asksAPI reports whether an ecosystem's advisories come from the OSV API and not the mirror.
func (m *Matcher) asksAPI(e ecosystem.Ecosystem) bool {
	return m.Live && !m.View.Has(osv.Feed(e))
}

// Match fills in each target's matches, or the reason why it was not checked.
// It returns what the mirror lacked for the job.
func (m *Matcher) Match(ctx context.Context, targets []*Target) (gaps []string) {
	packages, products := sortOut(targets)
	if products != nil {
		m.matchProducts(ctx, products)
		// A spoken name may have turned out to be a package's.
		packages, _ = sortOut(targets)
	}
	var group sync.WaitGroup
	for e, ofEcosystem := range packages {
		group.Go(func() { m.matchPackages(ctx, e, ofEcosystem) })
	}
	group.Wait()
	for _, t := range targets {
		if t.Reported != nil && t.versions == nil {
			t.fold(osv.NewEvaluator(t.Ecosystem), nil, nil)
		}
	}
	slices.Sort(m.gaps)
	return m.gaps
}

// sortOut splits the targets by how they are matched, and gives the rest their reason.
func sortOut(targets []*Target) (packages map[ecosystem.Ecosystem][]*Target, products []*Target) {
	packages = map[ecosystem.Ecosystem][]*Target{}
	for _, t := range targets {
		switch {
		case !t.listed || t.Unchecked != "":
		case t.Skip != "":
			t.Unchecked = t.Skip
		case t.Ecosystem != "":
			if t.Unchecked = t.Problem(); t.Unchecked == "" {
				packages[t.Ecosystem] = append(packages[t.Ecosystem], t)
			}
		case t.Spoken || t.CPEs != nil && hasUpstreamVersion(t.PURL):
			products = append(products, t)
		case t.PURL == "":
			t.Unchecked = "no package URL or CPE"
		default:
			t.Unchecked = t.Problem()
		}
	}
	return packages, products
}

// A CPE is no way to judge a distro's package, where fixes are backported, nor
// a GitHub Action, whose CPE is a generator's guess.
func hasUpstreamVersion(purl string) bool {
	kind, _, _ := strings.Cut(strings.TrimPrefix(purl, "pkg:"), "/")
	return !slices.Contains([]string{"deb", "rpm", "apk", "alpm", "github", "githubactions"}, kind)
}

func (m *Matcher) noteGap(gap string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.gaps = append(m.gaps, gap)
}

// giveUp leaves targets unchecked for want of a feed.
func (m *Matcher) giveUp(targets []*Target, reason, gap string) {
	m.noteGap(gap)
	for _, t := range targets {
		t.Unchecked = reason
	}
}
