package input

import (
	"slices"
	"strings"

	"assay.example/assay/internal/lazy"
	"assay.example/assay/internal/vuln/bom"
	"assay.example/assay/internal/vuln/ecosystem"
	"assay.example/assay/internal/vuln/product"
)

var (
	sentenceEnd = lazy.Regexp(`[?!]|[.:](\s|$)`)
	// Apache/2.4.49, OpenSSH_7.4p1, nginx-1.18.0, lodash@4.17.15, flask==1.0
	gluedVersion   = lazy.Regexp(`(?i)((?:^|\s)[a-z@][^\s]*?)(?:[/_@:-]|==)(v?\d+\.\d)`)
	versionFirst   = lazy.Regexp(`(?i)\b(v?\d+\.\d\S*) of ([^\s,;]+(?: (?-i:[A-Z])[^\s,;]*)*)`)
	spokenVersion  = lazy.Regexp(`(?i)^v?\d+(\.\d[0-9a-z.+~_-]*)?$`)
	microsoftLevel = lazy.Regexp(`(?i)^(cu|sp)(\d+)$`)
)

// A product's name starts after the last of these.
var connectives = strings.Fields(`, a about affected against an and are at bad behind by cvss does epss for from has have host how i in is it its my
	of on or our over plus since until port ports run running runs score than that the these this to top triage under use uses using was we what with`)

// These join the versions in a list, which all belong to the name before it.
var listWords = []string{",", "and", "or", "plus", "to", "with"}

const maxNameWords = 5

// listener follows a sentence word by word.
type listener struct {
	doc      *bom.Document
	sentence []string
	// name is the words since the last connective, and previous those that had the last version.
	name, previous []string
	// unversioned holds the names that got no version.
	unversioned []string
}

func takeProducts(doc *bom.Document, text string) {
	l, before := &listener{doc: doc}, len(doc.Components)
	for _, sentence := range sentenceEnd().Split(text, -1) {
		sentence = versionFirst().ReplaceAllString(gluedVersion().ReplaceAllString(sentence, "$1 $2"), "$2 $1")
		l.sentence, l.previous = strings.Fields(strings.NewReplacer(",", " , ", ";", " , ", `"`, " ").Replace(sentence)), nil
		for i := range l.sentence {
			l.hear(i)
		}
		l.endName(len(l.sentence))
	}
	// Beside a product that is checked, one that is not must not pass for clean.
	for _, name := range l.unversioned {
		if len(doc.Components) > before {
			doc.Add(bom.Component{Package: ecosystem.Package{Name: name}, Spoken: true, Skip: "no version is given"})
		}
	}
}

func (l *listener) word(i int) string {
	if i < 0 || i >= len(l.sentence) {
		return ","
	}
	return strings.Trim(l.sentence[i], "()'`")
}

func isConnective(word string) bool { return slices.Contains(connectives, strings.ToLower(word)) }

func (l *listener) hear(i int) {
	word, next := l.word(i), l.word(i+1)
	dotted := strings.Contains(word, ".")
	switch lower := strings.ToLower(word); {
	case lower == "version" || lower == "versions" || lower == "release" || lower == "v" || word == "":
	case isConnective(word):
		if l.endName(i); !slices.Contains(listWords, lower) {
			l.previous = nil
		}
	case !spokenVersion().MatchString(word):
		l.name = append(l.name, word)
	case l.name == nil && dotted && l.previous != nil:
		l.add(l.previous, word, next)
	// A bare number in the middle is more often a year, as in "SQL Server 2019 15.0", or a count.
	case l.name == nil || !dotted && !isConnective(next) && !microsoftLevel().MatchString(next):
		l.name = append(l.name, word)
	default:
		l.previous, l.name = l.name[max(len(l.name)-maxNameWords, 0):], nil
		l.add(l.previous, word, next)
	}
}

// endName keeps the words before end if they are a product's name: a well-known
// one, or one more item in a list of products.
func (l *listener) endName(end int) {
	const longestItem = 3
	name, start := strings.Join(l.name, " "), end-len(l.name)
	isJoint := func(i int) bool { return slices.Contains(listWords, strings.ToLower(l.word(i))) && l.word(i) != "to" }
	_, known := product.Spoken(name)
	inList := l.previous != nil && len(l.name) <= longestItem && isJoint(start-1) && isJoint(end)
	if l.name = nil; name != "" && (known || inList) && product.ReadBuild(name, "").Distro == "" {
		l.unversioned = append(l.unversioned, name)
	}
}

func (l *listener) add(name []string, version, next string) {
	c := bom.Component{Package: ecosystem.Package{Name: strings.Join(name, " "), Version: strings.TrimLeft(version, "vV")}, Spoken: true}
	if level := microsoftLevel().FindStringSubmatch(strings.ToLower(next)); level != nil {
		c.Version += strings.Replace(level[1], "cu", "cumulative_update_", 1) + level[2] // as NVD spells it
	}
	// In "Apache 2.4.49 on Ubuntu 22.04", the distro only tells whose build it is.
	c.Grouping = ecosystem.Named(name[len(name)-1]).IsDistro()
	if banner := strings.Join(l.sentence, " "); product.ReadBuild(banner, c.Version).Distro != "" {
		c.Service = &bom.Service{Banner: banner}
	}
	// "npm lodash 4.17.15"
	if len(name) > 1 {
		if e := ecosystem.Named(name[len(name)-2]); e != "" && !e.IsDistro() {
			c.Ecosystem, c.Name, c.Spoken, c.Service = e, name[len(name)-1], false, nil
		}
	}
	l.doc.Add(c)
}
