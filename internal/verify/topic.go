package verify

import (
	"regexp"
	"strings"
	"sync"

	"assay.example/assay/internal/lazy"
	"assay.example/assay/observable"
)

const (
	attackID = `(?:AML\.)?(?:T|TA|M|DET)\d{4}(?:\.\d{3})?|(?:CWE|CAPEC)-\d+`
	flawID   = `(?:CVE|GHSA|PYSEC|GO|RUSTSEC|DSA|DLA|MAL|BIT|USN|OSV)-[\w-]+`
	decision = `(?:Act|Attend|Track\*?|Unknown(?:, at least [\w*]+)?|No findings|None)(?: \(incomplete\))?`
)

var (
	year = lazy.Regexp(`^(?:19|20)\d\d$`)
	flaw = lazy.Regexp(`(?i)^` + flawID + `$`)
)

// topic is the thing that a statement is about. Prose may name it, or point to it once it is in focus.
type topic struct {
	// name comes with an id or a title, of which either is enough. A flaw has the product that it was found in.
	name, id, kind, product string
}

// headings and openings tell the topic from a heading, and from the start of a sentence.
var (
	headings = patterns(
		`^(?P<name>`+flawID+`)(?:: |$)`,
		`^(?:Who exploits|Recent reports on|Indicators reported with) (?P<name>[^(]+?)(?: \(|$)`,
		`^(?P<name>.+) \((?P<kind>[a-z-]+) (?:(?P<id>[A-Z][\w.-]*\d)|in .+)\)$`,
		`^(?P<name>.+) \([^(),]+, (?P<report>undated|\d{4}-)[^()]*\)$`,
		`^(?P<name>[^,]+), (?:exposure|criticality|owner|sector) `,
	)
	openings = patterns(
		`^`+decision+`[.:] (?P<name>`+flawID+`)(?: in (?P<product>.+?))?,`,
		`^(?P<name>`+flawID+`) (?:in|affects) (?P<product>.+?) \(`,
		`^(?P<name>`+flawID+`)(?: \(|[:.] | [A-Z].* \(\w+\)\.$)`,
		`^(?P<product>\S.*? \S*\d\S*)(?: on .+?)?(?: \(`+decision+`\))?: (?:upgrade|no fix|remove)`,
		`^(?P<id>`+attackID+`) (?P<name>[^:]+?)(?:: |\.$)`,
		`^(?P<id>r-\w{10}) (?P<name>.+?) \([^(),]+, (?P<report>undated|\d{4}-)`,
		`^(?:Indicator|(?P<kind>Source)): (?P<name>[^;]+)`,
		`^\w+: .* both use (?P<name>.+)\.$`,
	)
	// title is a first sentence that only names what its line is about.
	title = lazy.Regexp(`^([^.:;(),]+|\S+)(?:, [^.:]+| \(.+\))?\.$`)
	// turn passes from one topic to the next within a line.
	turn = lazy.Regexp(`^The most critical is (` + flawID + `)`)
	// isSection is true of the first word of a heading that names no thing.
	isSection = set(`All Fix Triage Patch Paths Limits Only Neither Installed, The What Who More Of CVEs Chain Shared, Background Recent`)
)

func patterns(sources ...string) func() []*regexp.Regexp {
	return sync.OnceValue(func() (all []*regexp.Regexp) {
		for _, source := range sources {
			all = append(all, regexp.MustCompile(source))
		}
		return all
	})
}

func topicIn(text string, patterns []*regexp.Regexp) (t topic) {
	for _, re := range patterns {
		m := re.FindStringSubmatch(text)
		if m == nil {
			continue
		}
		t = topic{group(re, m, "name"), group(re, m, "id"), group(re, m, "kind"), group(re, m, "product")}
		switch {
		case group(re, m, "report") != "":
			t.kind = "report"
		case t.name == "":
			t = topic{name: t.product, kind: "package"}
		case strings.HasPrefix(t.id, "M"):
			t.kind = "mitigation"
		}
		break
	}
	return t
}

func topicOfHeading(heading string) topic {
	first, _, _ := strings.Cut(heading, " ")
	if t := topicIn(heading, headings()); t.name != "" || isSection(first) || strings.ContainsAny(heading, "→{") {
		return t
	}
	return topic{name: heading}
}

// key is the same for all statements on one thing.
func (t topic) key() string { return textOf(wordsOf(t.name)) }

// classOf tells a flaw's id from an indicator, and both from any other word.
func classOf(w string) string {
	if flaw().MatchString(w) {
		return "flaw"
	} else if strings.ContainsAny(w, ".:") || len(w) >= 32 {
		if found := observable.Extract(w); len(found) > 0 && found[0].Type != observable.Technique {
			return "indicator"
		}
	}
	return ""
}

// product reads a package or a product, with or without its version.
func product(label string) pattern {
	cut := strings.LastIndexByte(label, ' ')
	if cut < 0 {
		return phrase(label)
	}
	return sequence(phrase(label[:cut]), optional(sequence(optional(anyOf("version|from|from version")), phrase(label[cut:]))))
}

// named reads the topic's name.
func (t topic) named() pattern {
	switch {
	case t.key() == "":
		return either()
	case t.kind == "package":
		return product(t.name)
	}
	names := phrase(t.name)
	if t.id != "" {
		names = either(sequence(names, optional(phrase(t.id))), sequence(phrase(t.id), optional(names)))
	}
	noun := optional(sequence(notCopula, t.noun()))
	if names = sequence(optional(t.noun()), names, noun); t.product != "" {
		return sequence(names, optional(sequence(phrase("in"), product(t.product))))
	}
	return names
}

func (t topic) noun() pattern {
	nouns := map[string]string{"flaw": "flaw|cve", "indicator": "indicator|address|ip|ip address|domain|url|hash"}[classOf(t.key())]
	if t.kind != "" {
		return phrase(strings.ReplaceAll(t.kind, "-", " "))
	} else if nouns == "" {
		return either()
	}
	return anyOf(nouns)
}

// subject reads the topic's name or a pronoun. After "and", it may go without saying.
func (t topic) subject() pattern {
	if t.name == "" {
		return either()
	}
	isUnderstood := where(func(s *scan, at int) bool { return at == s.start && at > 0 && !isOpener(s.words[at-1].text) })
	pronoun := either(anyOf("it|its|they|them|their|this"), sequence(optional(phrase("this")), t.noun()))
	if strings.Contains(t.name, " and ") && t.kind == "" {
		pronoun = either(anyOf("they|them|their|both|both groups|two groups"), sequence(phrase("both"), t.named()))
	}
	// "Which" can only mean the word before it.
	which := sequence(where(func(s *scan, at int) bool { return at > 0 && t.isIn(s.words[at-1:at]) }), phrase("which"))
	return either(t.named(), pronoun, which, isUnderstood)
}

// isIn reports whether some words name the topic.
func (t topic) isIn(words []word) bool {
	s, names := &scan{words: words}, phrase(t.name)
	if t.kind == "package" {
		names = product(t.name)
	}
	for at := range words {
		if t.key() != "" && names(s, at) != nil {
			return true
		}
	}
	return hasPhrase(words, wordsOf(t.id))
}
