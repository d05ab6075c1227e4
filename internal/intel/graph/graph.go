// Package graph stores entities and the claims that sources make about them.
// Each source keeps its own copy of the same tables, so it can be replaced alone.
package graph

import (
	"strings"
	"unicode"

	"assay.example/assay/internal/db"
	"assay.example/assay/internal/feed"
)

// Kind is what an entity is.
type Kind string

// The kinds.
const (
	Actor         Kind = "actor"
	Campaign      Kind = "campaign"
	Malware       Kind = "malware"
	Tool          Kind = "tool"
	Technique     Kind = "technique"
	Tactic        Kind = "tactic"
	Mitigation    Kind = "mitigation"
	Detection     Kind = "detection"
	Weakness      Kind = "weakness"
	AttackPattern Kind = "attack-pattern"
	Vulnerability Kind = "vulnerability"
)

// Entity is one thing that claims are about.
type Entity struct {
	// Key is the publisher's stable id, such as G0096 or T1003.001.
	Key         string   `json:"id"`
	Kind        Kind     `json:"kind"`
	Name        string   `json:"name"`
	Aliases     []string `json:"aliases,omitempty"`
	Description string   `json:"description,omitempty"`
	URL         string   `json:"url,omitempty"`
	// Level is how abstract a weakness is, in CWE's words.
	Level string `json:"level,omitempty"`
	// Retired is "revoked" or "deprecated" for what is no longer current.
	Retired string `json:"retired,omitempty"`
	Source  string `json:"source"`
}

// Claim is one source's statement that two entities are related.
type Claim struct {
	Subject, Relation, Object string
	Description               string
	Source                    string
	// Derived is set when Assay drew the claim from the text in Description.
	Derived bool
}

// RevokedBy is the relation from a revoked entity to its successor.
const RevokedBy = "revoked-by"

// Schema creates the tables.
const Schema = `
	CREATE TABLE entities (key TEXT PRIMARY KEY, revision BIGINT NOT NULL, entity TEXT NOT NULL, description TEXT NOT NULL);
	CREATE TABLE names (name TEXT, key TEXT, spelling TEXT NOT NULL, PRIMARY KEY (name, key));
	CREATE TABLE claims (
		subject TEXT NOT NULL, relation TEXT NOT NULL, object TEXT NOT NULL, source TEXT NOT NULL, description TEXT NOT NULL,
		derived BOOLEAN NOT NULL
	);
	CREATE UNIQUE INDEX claims_by_subject ON claims (subject, relation, object, source);
	CREATE INDEX claims_by_object ON claims (object, relation);`

// Normalise reduces a name to what its spellings share: "APT 41" is "apt41".
func Normalise(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// PutEntity stores an entity, unless a later revision of it is there already.
func PutEntity(u *feed.Update, e Entity, revision int64) {
	description := e.Description
	e.Description = ""
	if u.Exec(`INSERT INTO entities VALUES (?, ?, ?, ?) ON CONFLICT (key) DO UPDATE
		SET revision = excluded.revision, entity = excluded.entity, description = excluded.description
		WHERE excluded.revision >= revision`, e.Key, revision, db.JSON(e), description) == 0 {
		return
	}
	names := append([]string{e.Key, e.Name}, e.Aliases...)
	if e.Kind == Actor { // people say Lazarus and Sandworm
		names = append(names, strings.TrimSuffix(strings.TrimSuffix(e.Name, " Group"), " Team"))
	}
	for _, name := range names {
		u.Exec(`INSERT OR IGNORE INTO names VALUES (?, ?, ?)`, Normalise(name), e.Key, name)
	}
}

// PutClaim stores a claim once.
func PutClaim(u *feed.Update, c Claim) {
	u.Exec(`INSERT OR IGNORE INTO claims VALUES (?, ?, ?, ?, ?, ?)`, c.Subject, c.Relation, c.Object, c.Source, c.Description, c.Derived)
}
