package input

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"assay.example/assay/internal/fault"
	"assay.example/assay/internal/vuln"
	"assay.example/assay/internal/vuln/bom"
	"assay.example/assay/internal/vuln/ecosystem"
	"assay.example/assay/internal/vuln/product"
)

// Words reads what a person typed: ids, package URLs, CPEs, and products with
// their versions, among any other words.
func Words(text string) (*bom.Document, error) {
	doc := &bom.Document{Format: "typed", Typed: true}
	rest := takeIdentifiers(doc, text, 0)
	for _, sentence := range sentenceEnd().Split(rest, -1) {
		takeProducts(doc, strings.Fields(gluedVersion().ReplaceAllString(sentence, "$1 $2")))
	}
	if doc.IDs == nil && !slices.ContainsFunc(doc.Components, func(c bom.Component) bool { return !c.Grouping }) {
		return nil, fault.Invalid("%.100q names no file, vulnerability id, package URL, CPE, or product with its version", text)
	}
	return doc, nil
}

// takeIdentifiers adds the ids, purls and CPEs in text, and returns what is left.
func takeIdentifiers(doc *bom.Document, text string, line int) string {
	var rest []string
	for word := range strings.FieldsSeq(text) {
		bare := strings.TrimRight(strings.TrimLeft(word, "\"'`(<["), "\"'`)>].,;?!")
		c := bom.Component{Line: line}
		if cpe, ok := product.ParseCPE(bare); ok {
			c.Name, c.Version, c.CPEs = cpe.Name.String(), cpe.FullVersion(), []string{bare}
		} else if strings.HasPrefix(strings.ToLower(bare), "pkg:") {
			c.Identify("pkg:"+bare[len("pkg:"):], ecosystem.Listing{})
		} else {
			rest = append(rest, word)
			continue
		}
		doc.Add(c)
		rest = append(rest, ";")
	}
	ids, left := vuln.FindIDs(strings.Join(rest, " "))
	doc.IDs = append(doc.IDs, ids...)
	return left
}

var (
	sentenceEnd = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[;,?!"]|[.:](\s|$)`) })
	// Apache/2.4.49, OpenSSH_7.4p1, nginx-1.18.0, lodash@4.17.15, flask==1.0
	gluedVersion = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)((?:^|\s)[a-z@][^\s]*?)(?:[/_@:-]|==)(v?\d+\.\d)`)
	})
	spokenVersion = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)^v?\d+(\.\d[0-9a-z.+~_-]*)?$`) })
)

// A product's name starts after the last of these.
var connectives = strings.Fields(`a about against an and are at bad behind by cvss does epss for from has have how i in is it its my
	of on or our over port ports run running runs score than that the these this to top triage under use uses using was we what with`)

const maxNameWords = 5

func takeProducts(doc *bom.Document, words []string) {
	var name []string
	for i, word := range words {
		word = strings.Trim(word, "()'`")
		switch lower := strings.ToLower(word); {
		case lower == "version" || lower == "release" || lower == "v":
		case slices.Contains(connectives, lower):
			name = nil
		case !spokenVersion().MatchString(word):
			name = append(name, word)
		// A bare number is more often a year, as in "SQL Server 2019 15.0", or a count.
		case name == nil || !strings.Contains(word, ".") && i+1 < len(words) && !slices.Contains(connectives, strings.ToLower(words[i+1])):
			name = append(name, word)
		default:
			doc.Add(spokenProduct(name[max(len(name)-maxNameWords, 0):], strings.TrimLeft(word, "vV"), words))
			name = nil
		}
	}
}

func spokenProduct(name []string, version string, sentence []string) bom.Component {
	c := bom.Component{Package: ecosystem.Package{Name: strings.Join(name, " "), Version: version}, Spoken: true}
	// In "Apache 2.4.49 on Ubuntu 22.04", the distro only tells whose build it is.
	c.Grouping = ecosystem.Named(name[len(name)-1]).IsDistro()
	if banner := strings.Join(sentence, " "); product.ReadBuild(banner, version).Distro != "" {
		c.Service = &bom.Service{Banner: banner}
	}
	return c
}
