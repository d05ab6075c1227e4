// Package inventory keeps what the user runs: named assets, their components
// over time, and the last triage of each.
package inventory

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"assay.example/assay/internal/fault"
	"assay.example/assay/internal/vuln/triage"
)

// Asset is a system, a service or an application.
type Asset struct {
	Name string `json:"name"`
	Context
}

// Context is what only the user knows about an asset. What is empty is not known.
type Context struct {
	Owner       string `json:"owner,omitempty" jsonschema:"Who answers for it"`
	Criticality string `json:"criticality,omitempty" jsonschema:"Low, medium, high or critical; with one, CISA's table decides"`
	Exposure    string `json:"exposure,omitempty" jsonschema:"Internet or internal"`
	Sector      string `json:"sector,omitempty" jsonschema:"The industry that it serves, such as healthcare"`
	// Policy overrules the choice that [Context.Options] makes.
	Policy string `json:"policy,omitempty" jsonschema:"Ladder or cisa, whatever its criticality"`
}

// Some values of an asset's criticality and exposure.
const (
	Low      = "low"
	High     = "high"
	Critical = "critical"
	Internet = "internet"
	Internal = "internal"
	// Unknown, in a change, empties a field.
	Unknown = "unknown"
)

// field is one part of a context. Its choices are in groups that mean the same, each led by the word that is stored.
type field struct {
	name    string
	of      func(*Context) *string
	choices []string
}

var fields = []field{
	{name: "owner", of: func(c *Context) *string { return &c.Owner }},
	{"criticality", func(c *Context) *string { return &c.Criticality }, []string{
		"low minor", "medium med moderate normal", "high important", "critical veryhigh missioncritical businesscritical",
	}},
	{"exposure", func(c *Context) *string { return &c.Exposure }, []string{
		"internet internetfacing public publicfacing external exposed dmz yes y true", "internal internalonly private intranet isolated no n false",
	}},
	{name: "sector", of: func(c *Context) *string { return &c.Sector }},
	{"policy", func(c *Context) *string { return &c.Policy }, []string{"ladder", "cisa ssvc"}},
}

// fold leaves the letters and digits of a word, in lower case.
func fold(text string) string {
	return strings.ToLower(strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), ""))
}

const maxText = 200

func tidy(what, text string) (string, error) {
	text = strings.Join(strings.FieldsFunc(strings.ToValidUTF8(text, "\uFFFD"), func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) }), " ")
	if len([]rune(text)) > maxText {
		return "", fault.Invalid("the %s is longer than the limit of %d characters", what, maxText)
	}
	return text, nil
}

func (f field) read(text string) (string, error) {
	if word := fold(text); word == "" && len(text) < 3 || word == "na" {
		return "", nil
	} else if word == Unknown {
		return Unknown, nil
	} else if f.choices == nil {
		return tidy(f.name, text)
	}
	var stored []string
	for _, group := range f.choices {
		words := strings.Fields(group)
		if stored = append(stored, words[0]); slices.Contains(words, fold(text)) {
			return words[0], nil
		}
	}
	return "", fault.Invalid("the %s cannot be %.40q; use %s or %s", f.name, text, strings.Join(stored, ", "), Unknown)
}

// normalise reads an asset as people type it.
func (a *Asset) normalise() (err error) {
	if a.Name, err = tidy("name", a.Name); err == nil && a.Name == "" {
		return fault.Invalid("an asset needs a name")
	}
	for _, f := range fields {
		if err == nil {
			*f.of(&a.Context), err = f.read(*f.of(&a.Context))
		}
	}
	return err
}

// Key is what the spellings of an asset's name share.
func Key(name string) string {
	name, _ = tidy("", name) // a name that is too long is no asset's
	return strings.ToLower(name)
}

// update takes the fields that a change gives, and says what they changed.
func (c *Context) update(change Context) (changed []string) {
	for _, f := range fields {
		old, given := f.of(c), *f.of(&change)
		if was := cmp.Or(*old, Unknown); given != "" && given != was {
			changed, *old = append(changed, f.name+" "+given+" (was "+was+")"), given
		}
		if *old == Unknown {
			*old = ""
		}
	}
	return changed
}

// Options decides an asset whose criticality is known by CISA's table, which
// takes that as the mission impact, and any other by the ladder.
func (c Context) Options() triage.Options {
	o := triage.Options{Policy: c.Policy, Exposed: map[string]string{Internet: "yes", Internal: "no"}[c.Exposure]}
	if c.Criticality != "" && c.Policy != "ladder" {
		o.Policy, o.Mission = "cisa", strings.Replace(c.Criticality, Critical, High, 1)
	}
	return o
}

// Weight is how much it matters that the asset is open to attack, from about 0.4 to 1.
func (c Context) Weight() float64 {
	return cmp.Or(map[string]float64{Critical: 1, High: 0.9, Low: 0.6}[c.Criticality], 0.8) * cmp.Or(map[string]float64{Internet: 1, Internal: 0.7}[c.Exposure], 0.85)
}

// Facts gives what is known in a few words each.
func (c Context) Facts() (facts []string) {
	for _, f := range fields {
		if value := *f.of(&c); value != "" {
			facts = append(facts, f.name+" "+value)
		}
	}
	return facts
}
