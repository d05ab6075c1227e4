package verify

import (
	"strings"

	"assay.example/assay/internal/lazy"
)

// roll is what several lines under one heading say alike of their topics, so that one sentence can name them all.
type roll struct {
	under, cites, before, after string
}

var sharedLink = lazy.Regexp(`^ ((?:uses|exploits|targets) [^:(,]+?)(?: \(|,|$)`)

// enrol counts the topic of a line among those of its heading, and among those with the same link.
func (r *reader) enrol(text string) {
	if r.about.name == "" || r.about == r.heading {
		return
	}
	link := ""
	if m := sharedLink().FindStringSubmatch(strings.TrimPrefix(text, r.about.name)); m != nil {
		link = m[1]
		r.join(roll{after: link})
	}
	plural := map[string]string{"All findings": "findings|most urgent|most urgent findings", "CVEs that fit the words": "cves that fit words"}[r.line.Under]
	switch {
	case link != "":
		plural = "groups that " + link + "|such groups|these groups"
	case strings.HasPrefix(text, r.about.name+" (similarity "):
		plural = "similar groups|most similar groups"
	case classOf(r.about.key()) == "indicator":
		plural = "indicators|these indicators"
	}
	if plural != "" {
		r.join(roll{before: plural})
	}
}

func (r *reader) join(key roll) {
	key.under, key.cites = r.line.Under, r.line.Cites
	rolls := r.rolls
	if rolls[key] = append(rolls[key], r.about.named()); len(rolls[key]) > 1 {
		return
	}
	before, after := pattern(nothing), phrase(key.after)
	if key.before != "" {
		before = sequence(anyOf(key.before), phrase("include"))
	}
	r.statements = append(r.statements, &statement{line: r.line, lead: openers(), read: func(s *scan, at int) []int {
		return sequence(before, someOf(rolls[key]), after)(s, at)
	}})
}
