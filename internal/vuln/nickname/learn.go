package nickname

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strings"

	"assay.example/assay/internal/db"
	"assay.example/assay/internal/derived"
	"assay.example/assay/internal/feed"
	"assay.example/assay/internal/search"
	"assay.example/assay/internal/vuln/cve"
	"assay.example/assay/internal/vuln/exploit"
	"assay.example/assay/internal/vuln/kev"
)

const (
	// A source's word that this is the name counts as much as seven titles in one index.
	declaredWeight = 3
	// A name stands for the CVEs that have this share of the leading one's support.
	runnerUpShare = 0.5
	maxCVEs       = 4
	// Anyone can name a repository, so it takes several, and more if no other source agrees.
	fewestInAgreement, fewestAlone = 3, 5
	// A word in this share of all descriptions, and in more than a few, is an ordinary one.
	ordinaryShare, few = 0.0005, 4
)

// learn returns each nickname as JSON, by its key.
func learn(ctx context.Context, view *feed.View, dir string) (learnt map[string]string, _ error) {
	var surveys derived.Layers[survey, *survey]
	surveys.Place(dir, "descriptions", false)
	defer surveys.Close()
	recipe := search.Recipe(cve.Descriptions(ctx, view), rules, func(part search.Corpus, _ *survey, _ []*survey) (*survey, error) { return takeSurvey(ctx, part) })
	err := surveys.Read(ctx, recipe, func(layers []*survey) (err error) {
		learnt, err = learnFrom(ctx, view, layers)
		return err
	})
	return learnt, err
}

func learnFrom(ctx context.Context, view *feed.View, layers []*survey) (map[string]string, error) {
	c, err := takeCensus(ctx, view, layers)
	if err != nil {
		return nil, err
	}
	names := map[string]Nickname{}
	for name, u := range c.names {
		if n, ok := c.judge(ctx, view, u); ok {
			names[name] = n
		}
	}
	learnt := map[string]string{}
	for name, n := range names {
		learnt[name] = db.JSON(n)
	}
	// The Baron of Baron Samedit is no name by itself, but a sequel's number may be left off.
	for name, n := range names {
		for _, word := range c.names[name].parts() {
			if part, ok := names[key(word)]; ok && strings.TrimRight(name, "0123456789") != key(word) && part.CVEs[0] == n.CVEs[0] && len(c.names[key(word)].mentions) < 2*len(c.names[name].mentions) {
				delete(learnt, key(word))
			}
		}
	}
	return learnt, cve.Unreadable(ctx, view, Feeds...)
}

// parts returns the words of a name that is mostly written as several.
func (u *usage) parts() []string {
	if len(u.words) < 2 || 3*u.spaced < len(u.mentions) {
		return nil
	}
	return u.words
}

// judge tells a nickname from the other words in exploits' titles. Unless a
// source declares it, it must cling to a few CVEs in several people's words,
// be written as a name, and not be how the flaw itself is described.
func (c *census) judge(ctx context.Context, view *feed.View, u *usage) (n Nickname, ok bool) {
	if n.CVEs = u.leaders(); n.CVEs == nil {
		return n, false
	}
	about, repositories, declared := 0, 0, false
	for _, m := range u.mentions {
		if slices.Contains(n.CVEs, m.cve) {
			about, declared, n.Sources = about+1, declared || m.declared, append(n.Sources, m.source)
			if m.source == exploit.PoCInGitHub.Name {
				repositories++
			}
		}
	}
	slices.Sort(n.Sources)
	n.Sources = slices.Compact(n.Sources)
	name, shared := key(u.words...), len(n.Sources) > 1
	// What tells a nickname from a technical term is that people take it up.
	borneOut := repositories >= fewestAlone || shared && repositories >= fewestInAgreement || len(n.Sources) > 2 && repositories > 0
	switch {
	case !borneOut && !slices.ContainsFunc(u.words, func(word string) bool { return !c.isOrdinary(key(word)) }):
		return n, false
	case c.isOrdinary(name) && (!declared || c.describedWith(name) > few*about):
		return n, false
	case !declared && (!borneOut || 2*about <= len(u.mentions) || 2*u.capitalised <= u.lower || c.mayDescribe(ctx, view, u, n.CVEs)):
		return n, false
	}
	n.Product = cve.Vendors(ctx, view, name) != nil
	n.Certain = !n.Product && (shared || isLinked(ctx, view, name, n.CVEs[0]))
	return n, declared || !n.Product
}

// leaders returns the CVEs that a name clings to, or nil if it is spread over many.
func (u *usage) leaders() []string {
	counts, support := map[mention]int{}, map[string]float64{}
	for _, m := range u.mentions {
		counts[m]++
	}
	for m, count := range counts {
		weight := math.Log2(float64(1 + count))
		if m.declared {
			weight = declaredWeight
		}
		// Whole numbers add up the same in any order.
		support[m.cve] += math.Round(100 * weight)
	}
	ids := slices.SortedFunc(maps.Keys(support), func(a, b string) int { return cmp.Or(cmp.Compare(support[b], support[a]), cmp.Compare(a, b)) })
	if ids == nil {
		return nil
	}
	floor := runnerUpShare * support[ids[0]]
	ids = slices.DeleteFunc(ids, func(id string) bool { return support[id] < floor && counts[mention{id, kev.Feed.Name, true}] == 0 })
	if len(ids) > maxCVEs {
		return nil
	}
	return ids
}

func (c *census) isOrdinary(word string) bool {
	return c.describedWith(word) > max(few, int(ordinaryShare*float64(c.descriptions)))
}

// mayDescribe reports whether a name is made of the CVEs' own words and ordinary
// ones, as "log4j" and "Log4j RCE" are. With no description to go by, it may be.
func (c *census) mayDescribe(ctx context.Context, view *feed.View, u *usage, ids []string) bool {
	described := map[string]string{}
	for id, record := range cve.Lookup(ctx, view, ids) {
		described[id] = record.Description
	}
	for id, entry := range kev.Lookup(ctx, view, ids) {
		described[id] += entry.Vendor + entry.Product + entry.Name + entry.Description
	}
	isOwn := func(word string) bool {
		return slices.ContainsFunc(ids, func(id string) bool { return strings.Contains(key(described[id]), key(word)) })
	}
	isNew := func(word string) bool { return !isOwn(word) && !c.isOrdinary(key(word)) }
	return described[ids[0]] == "" || isOwn(key(u.words...)) || u.parts() != nil && !slices.ContainsFunc(u.parts(), isNew)
}

// isLinked reports whether the address of one of the CVE's references has the name.
func isLinked(ctx context.Context, view *feed.View, name, id string) bool {
	d := cve.Details(ctx, view, []string{id})[id]
	return d != nil && slices.ContainsFunc(d.References, func(r cve.Reference) bool { return strings.Contains(key(r.URL), name) })
}
