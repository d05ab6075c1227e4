package attack

import (
	"errors"

	"assay.example/assay/internal/egress"
	"assay.example/assay/internal/feed"
	"assay.example/assay/internal/intel/graph"
)

const capecURL = "https://raw.githubusercontent.com/mitre/cti/master/capec/2.1/stix-capec.json"

// CAPEC is MITRE's attack patterns, which link weaknesses to techniques.
var CAPEC = &feed.Feed{
	Name: "capec", Title: "MITRE CAPEC", Static: true, Schema: graph.Schema, Count: countEntities,
	Files:  []string{"stix-capec*.json"},
	Allow:  egress.Lock{"raw.githubusercontent.com/mitre/cti/"},
	Probe:  capecURL,
	Fetch:  feed.WholeFiles(128*feed.MB, capecURL),
	Import: importCAPEC,
}

// The relations from an attack pattern to a weakness, and to a technique.
const (
	exploits = "exploits"
	mapsTo   = "maps-to"
)

func importCAPEC(u *feed.Update, f *feed.File) error {
	relations := map[string]string{"cwe": exploits, "ATTACK": mapsTo}
	return readBundle(u, f, func(o *stixObject) error {
		if o.Type != "attack-pattern" {
			return nil
		}
		e, ok := o.entity(graph.AttackPattern, "capec", "capec")
		if !ok {
			return errors.New("it has no CAPEC id")
		}
		graph.PutEntity(u, e, feed.ParseTime(o.Modified).Unix())
		for _, r := range o.References {
			if relation := relations[r.Source]; relation != "" && e.Retired == "" {
				graph.PutClaim(u, graph.Claim{Subject: e.Key, Relation: relation, Object: r.ID, Source: "capec"})
			}
		}
		return nil
	})
}
