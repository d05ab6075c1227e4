package access_test

import (
	"database/sql"
	"testing"
	"time"

	"assay.example/assay/internal/access"
	"assay.example/assay/internal/audit"
	"assay.example/assay/internal/db"
	"assay.example/assay/internal/fault"
	"assay.example/assay/internal/testkit"
	"assay.example/assay/investigation"
)

func TestATokenIsStoredHashedAndHoldsUntilItEnds(t *testing.T) {
	testkit.OnBothEngines(t, func(t *testing.T, workspace *sql.DB) {
		store, ci := access.Tokens{DB: workspace}, access.Caller{Name: "CI", Role: access.Agent}
		_, secret, err := store.Add(t.Context(), ci, time.Hour)
		testkit.Must(t, err)
		if found, ok, err := store.Find(t.Context(), secret); !ok || found != ci {
			t.Errorf("%v, %v", found, err)
		}
		holding, err := db.Column[string](t.Context(), workspace,
			`SELECT name FROM tokens WHERE digest LIKE $1 UNION SELECT entry FROM audit_log WHERE entry LIKE $1`, "%"+secret[6:]+"%")
		if holding != nil || err != nil {
			t.Errorf("the secret is stored: %v, %v", holding, err)
		}
		for _, name := range []string{"ci", "Assay", "", "two words", "a\x1b[2J"} {
			if _, _, err := store.Add(t.Context(), access.Caller{Name: name, Role: access.Admin}, 0); !fault.IsInvalid(err) {
				t.Errorf("%q: %v", name, err)
			}
		}
		_, err = workspace.Exec(`UPDATE tokens SET expires_at = expires_at - 3600001`)
		testkit.Must(t, err)
		if _, ok, err := store.Find(t.Context(), secret); ok || err != nil {
			t.Errorf("it holds past its time: %v", err)
		}
		testkit.Must(t, store.Revoke(t.Context(), "ci"))
		if left, err := store.List(t.Context()); left != nil || err != nil {
			t.Errorf("%v, %v", left, err)
		}
	})
}

func TestAModelThatWorksForAPersonCannotDecide(t *testing.T) {
	person := access.With(t.Context(), access.Caller{Name: "ann", Role: access.Admin})
	model := audit.WithCaller(person, investigation.Author{Name: "model", Kind: investigation.Agent})
	forReader := audit.WithCaller(access.With(t.Context(), access.Caller{Name: "bo", Role: access.Reader}), investigation.Author{Name: "model", Kind: investigation.Agent})
	if access.Require(person, access.Decide) != nil || access.Require(model, access.Write) != nil {
		t.Error("a right was lost")
	}
	if access.Require(model, access.Decide) == nil || access.Require(t.Context(), access.Decide) == nil || access.Require(forReader, access.Write) == nil {
		t.Error("a right was gained")
	}
}
