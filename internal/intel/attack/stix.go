package attack

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"assay.example/assay/internal/feed"
	"assay.example/assay/internal/intel/graph"
	"assay.example/assay/internal/lazy"
)

// stixObject holds what Assay reads of the objects that MITRE publishes.
type stixObject struct {
	Type            string   `json:"type"`
	ID              string   `json:"id"`
	Modified        string   `json:"modified"`
	Name            string   `json:"name"`
	Description     string   `json:"description"`
	Aliases         []string `json:"aliases"`
	SoftwareAliases []string `json:"x_mitre_aliases"`
	Revoked         bool     `json:"revoked"`
	Deprecated      bool     `json:"x_mitre_deprecated"`
	Status          string   `json:"x_capec_status"`
	Version         string   `json:"x_mitre_version"`
	ShortName       string   `json:"x_mitre_shortname"`
	References      []struct {
		Source string `json:"source_name"`
		ID     string `json:"external_id"`
		URL    string `json:"url"`
	} `json:"external_references"`
	Phases []struct {
		Name string `json:"phase_name"`
	} `json:"kill_chain_phases"`
	Relation string `json:"relationship_type"`
	Source   string `json:"source_ref"`
	Target   string `json:"target_ref"`
}

// readBundle calls each for a bundle's objects, and rejects those that fail.
func readBundle(u *feed.Update, f *feed.File, each func(*stixObject) error) error {
	stream, err := f.JSON()
	if err != nil {
		return err
	}
	seen := 0
	return stream.Envelope("objects", nil, func(record []byte) {
		var o stixObject
		seen++
		err := feed.Decode(record, &o)
		if err == nil {
			u.Dated(feed.ParseTime(o.Modified))
			err = each(&o)
		}
		if err != nil {
			u.Reject(cmp.Or(o.ID, fmt.Sprint(f.Name, " object ", seen)), err)
		}
	})
}

func (o *stixObject) retired() string {
	switch {
	case o.Revoked:
		return "revoked"
	case o.Deprecated, o.Status == "Deprecated":
		return "deprecated"
	}
	return ""
}

// entity takes its key from the first reference by one of the authorities.
func (o *stixObject) entity(kind graph.Kind, source string, authorities ...string) (graph.Entity, bool) {
	for _, r := range o.References {
		if r.ID != "" && slices.Contains(authorities, r.Source) {
			return graph.Entity{
				Key: r.ID, Kind: kind, Name: o.Name, Description: prose(o.Description), URL: r.URL, Retired: o.retired(), Source: source,
				Aliases: slices.DeleteFunc(append(o.Aliases, o.SoftwareAliases...), func(alias string) bool { return alias == o.Name }),
			}, true
		}
	}
	return graph.Entity{}, false
}

var markup = lazy.Regexp(`\s*\(Citation: [^)]*\)|\[([^\]]*)\]\(https?://[^)]*\)|</?(?:code|b|br|xhtml:\w+)>|` + "`")

// prose removes MITRE's citation marks and markup from a description.
func prose(text string) string { return strings.TrimSpace(markup().ReplaceAllString(text, "$1")) }
