package nickname

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"
	"unicode"

	"assay.example/assay/internal/derived"
	"assay.example/assay/internal/feed"
	"assay.example/assay/internal/search"
	"assay.example/assay/internal/vuln/cve"
	"assay.example/assay/internal/vuln/exploit"
	"assay.example/assay/internal/vuln/kev"
)

// usage is how the feeds use one possible name.
type usage struct {
	// words is the name as several words, if anyone writes it so.
	words    []string
	mentions []mention
	// capitalised counts the mentions that write it as a name, and lower those that do not.
	capitalised, lower int
	// spaced counts those that write it as several words.
	spaced int
}

type mention struct {
	cve, source string
	// declared is set if the source says that this is the flaw's name.
	declared bool
}

// census holds the possible names, by key.
type census struct {
	names        map[string]*usage
	surveys      []surveyed
	descriptions int
}

// label is the text of one exploit or repository.
type label struct {
	mention
	// slug is a file's or a repository's name, whose letter case says nothing.
	prose, slug string
}

// takeCensus takes the layers of the survey of the CVEs' descriptions.
func takeCensus(ctx context.Context, view *feed.View, layers []*survey) (*census, error) {
	c := &census{names: map[string]*usage{}}
	for i, layer := range layers {
		c.addSurvey(cve.NVD.Name, layer, derived.Replaced(layers, i))
	}
	exploited, err := takeSurvey(ctx, search.Corpus{Each: func(ctx context.Context, yield func(search.Document) error) (err error) {
		for _, entry := range kev.All(ctx, view) {
			err = cmp.Or(err, yield(search.Document{ID: entry.CVE, Passages: []string{entry.Description}}))
		}
		return err
	}})
	if err != nil {
		return nil, err
	}
	c.addSurvey(kev.Feed.Name, exploited, nil)
	var labels []label
	for _, index := range exploit.Feeds {
		for _, l := range exploit.Labels(ctx, view, index) {
			labels = append(labels, c.readLabel(index, l))
		}
	}
	// A run of words counts only if somebody writes it as one, quotes it, declares it or heads a check with it.
	for _, l := range labels {
		for _, word := range split(l.prose + " " + l.slug) {
			c.propose([]string{word})
		}
		if heading, _, ok := strings.Cut(l.prose, " - "); ok && l.source == exploit.Nuclei.Name && !strings.ContainsFunc(heading, unicode.IsDigit) {
			c.propose(split(heading))
		}
		if _, rest, ok := strings.Cut(l.prose, " '"); ok {
			quoted, _, _ := strings.Cut(rest, "'")
			c.propose(split(quoted))
		}
	}
	for _, l := range labels {
		c.count(l)
	}
	return c, cve.Unreadable(ctx, view, Feeds...)
}

func (c *census) readLabel(index *feed.Feed, l exploit.Label) label {
	read := label{mention: mention{cve: l.CVE, source: index.Name}, prose: l.Title}
	switch index {
	case exploit.ExploitDB:
		for alias := range strings.SplitSeq(l.Remarks, ";") {
			c.declare(read.mention, alias)
		}
	case exploit.Metasploit:
		read.slug = strings.TrimSuffix(path.Base(l.URL), path.Ext(l.URL))
	case exploit.PoCInGitHub:
		read.prose, read.slug = l.Remarks, path.Base(l.Title)
	}
	return read
}

// declare takes a source's word for a name, unless that is a file's name, a bulletin's heading or in lower case.
func (c *census) declare(m mention, name string) {
	name = strings.Trim(name, " .,")
	isName := strings.ContainsFunc(name, unicode.IsUpper) && !strings.ContainsAny(name, "._/") && !strings.Contains(key(name), "vulnerabilit")
	if u := c.propose(split(name)); u != nil && isName {
		m.declared = true
		u.mentions = append(u.mentions, m)
	}
}

func (c *census) propose(words []string) *usage {
	const shortest, fewestLetters = 5, 3
	name, letters := key(words...), 0
	for _, r := range name {
		if unicode.IsLetter(r) {
			letters++
		}
	}
	if len(words) > maxWords || len(name) < shortest || letters < fewestLetters || strings.Contains(name, "cve") {
		return nil
	}
	if c.names[name] == nil {
		c.names[name] = &usage{words: words}
	}
	return c.names[name]
}

func (c *census) count(l label) {
	var counted []*usage
	for i, text := range []string{l.prose, l.slug} {
		for run := range runs(split(text)) {
			u := c.names[key(run...)]
			if u == nil || slices.Contains(counted, u) {
				continue
			}
			counted, u.mentions = append(counted, u), append(u.mentions, l.mention)
			if len(run) > 1 {
				u.words, u.spaced = run, u.spaced+1
			}
			if strings.ContainsFunc(run[0], unicode.IsUpper) {
				u.capitalised++
			} else if i == 0 {
				u.lower++
			}
		}
	}
}
