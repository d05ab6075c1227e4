// Package attack mirrors MITRE's ATT&CK, CAPEC and CWE, and the curated links
// from exploited CVEs to techniques.
package attack

import (
	"errors"
	"strings"

	"assay.example/assay/internal/egress"
	"assay.example/assay/internal/feed"
	"assay.example/assay/internal/intel/graph"
	"assay.example/assay/internal/vuln"
)

// Feeds lists this package's feeds.
var Feeds = []*feed.Feed{Matrices, CAPEC, CWE, KEVMappings}

const (
	countEntities = `SELECT count(*) FROM entities`
	stixData      = "raw.githubusercontent.com/mitre-attack/attack-stix-data/"
)

func bundleURL(domain string) string {
	return "https://" + stixData + "master/" + domain + "-attack/" + domain + "-attack.json"
}

// Matrices is ATT&CK for enterprise, mobile and industrial systems.
var Matrices = &feed.Feed{
	Name: "attack", Title: "MITRE ATT&CK", Static: true, Schema: graph.Schema, Count: countEntities,
	Files:  []string{"*-attack*.json"},
	Allow:  egress.Lock{stixData},
	Probe:  bundleURL("ics"),
	Fetch:  feed.WholeFiles(512*feed.MB, bundleURL("enterprise"), bundleURL("mobile"), bundleURL("ics")),
	Import: importMatrix,
}

var kinds = map[string]graph.Kind{
	"intrusion-set": graph.Actor, "campaign": graph.Campaign, "malware": graph.Malware, "tool": graph.Tool,
	"attack-pattern": graph.Technique, "x-mitre-tactic": graph.Tactic, "course-of-action": graph.Mitigation,
	"x-mitre-detection-strategy": graph.Detection,
}

// The relations that code refers to.
const (
	Uses      = "uses"
	Mitigates = "mitigates"
	// Achieves leads from a technique to a tactic.
	Achieves = "achieves"
)

func importMatrix(u *feed.Update, f *feed.File) error {
	// Relationships name their ends by STIX id, and may come before them.
	keys, claims := map[string]string{}, []graph.Claim{}
	err := readBundle(u, f, func(o *stixObject) error {
		switch kind := kinds[o.Type]; {
		case o.Type == "x-mitre-collection":
			u.Version = max(u.Version, o.Version)
		case o.Type == "relationship" && o.retired() == "":
			claims = append(claims, graph.Claim{Subject: o.Source, Relation: o.Relation, Object: o.Target, Description: prose(o.Description)})
		// The mitigations of early versions reuse the ids of techniques.
		case kind == "", kind == graph.Mitigation && o.retired() != "":
		default:
			e, ok := o.entity(kind, "attack", "mitre-attack", "mitre-mobile-attack", "mitre-ics-attack")
			if !ok {
				return errIfCurrent(o)
			}
			graph.PutEntity(u, e, feed.ParseTime(o.Modified).Unix())
			if keys[o.ID] = e.Key; o.ShortName != "" {
				keys[o.ShortName] = e.Key // one bundle holds one matrix, so a tactic's short name is unique
			}
			for _, phase := range o.Phases {
				if e.Retired == "" {
					claims = append(claims, graph.Claim{Subject: o.ID, Relation: Achieves, Object: phase.Name})
				}
			}
		}
		return nil
	})
	for _, c := range claims {
		if c.Subject, c.Object, c.Source = keys[c.Subject], keys[c.Object], "attack"; c.Subject != "" && c.Object != "" && c.Subject != c.Object {
			graph.PutClaim(u, c)
			putNamedCVEs(u, c)
		}
	}
	return err
}

// putNamedCVEs links whoever uses a technique to the CVEs that the procedure's
// text names, since ATT&CK has no relationship for that.
func putNamedCVEs(u *feed.Update, procedure graph.Claim) {
	if procedure.Relation != Uses || !strings.Contains(procedure.Description, "CVE") {
		return
	}
	for sentence := range strings.SplitAfterSeq(procedure.Description, ". ") {
		ids, _ := vuln.FindIDs(sentence)
		for _, id := range vuln.CVEs(ids) {
			graph.PutClaim(u, graph.Claim{
				Subject: procedure.Subject, Relation: exploits, Object: id, Description: strings.TrimSpace(sentence), Source: procedure.Source, Derived: true,
			})
		}
	}
}

// errIfCurrent is for an object with no id, which some retired ones never had.
func errIfCurrent(o *stixObject) error {
	if o.retired() != "" {
		return nil
	}
	return errors.New("it has no ATT&CK id")
}
