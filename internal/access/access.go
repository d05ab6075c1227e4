// Package access says who is calling, and what their role allows.
package access

import (
	"context"
	"slices"

	"assay.example/assay/internal/audit"
	"assay.example/assay/internal/fault"
	"assay.example/assay/investigation"
)

// Role is a set of permissions.
type Role string

// The roles. Analysts and admins are persons.
const (
	Reader  Role = "reader"
	Agent   Role = "agent"
	Analyst Role = "analyst"
	Admin   Role = "admin"
)

// Roles lists them. Each may do all that those before it may.
var Roles = []Role{Reader, Agent, Analyst, Admin}

// Permission is what an operation needs of its caller.
type Permission string

// The permissions.
const (
	// Read covers look-ups, questions and triage.
	Read Permission = "read"
	// Write adds to the workspace.
	Write Permission = "write"
	// Decide approves, overrides or deletes.
	Decide Permission = "decide"
	// Administer changes Assay itself.
	Administer Permission = "administer"
)

var leastRole = map[Permission]Role{Read: Reader, Write: Agent, Decide: Analyst, Administer: Admin}

// Has reports whether the role holds a permission.
func (r Role) Has(p Permission) bool {
	least, known := leastRole[p]
	return known && slices.Index(Roles, r) >= slices.Index(Roles, least)
}

// Caller is who a door found at the other end.
type Caller struct {
	Name string `json:"name"`
	Role Role   `json:"role"`
}

// Itself is the caller of the work that a server does unasked.
var Itself = Caller{Name: "assay", Role: Agent}

type roleKey struct{}

// With makes a caller the author of all that is done in the context.
func With(ctx context.Context, c Caller) context.Context {
	author := investigation.Author{Name: c.Name, Kind: investigation.Agent}
	if c.Role.Has(Decide) {
		author.Kind = investigation.Person
	}
	return audit.WithCaller(context.WithValue(ctx, roleKey{}, c.Role), author)
}

// CallerOf returns who is calling. Work that no door started, and a model that works for a person, has an agent's role.
func CallerOf(ctx context.Context) Caller {
	author := audit.Caller(ctx)
	role, named := ctx.Value(roleKey{}).(Role)
	if !named || role.Has(Decide) && author.Kind != investigation.Person {
		role = Agent
	}
	return Caller{author.Name, role}
}

// Require refuses a caller who lacks a permission.
func Require(ctx context.Context, p Permission) error {
	if c := CallerOf(ctx); !c.Role.Has(p) {
		return fault.Forbidden("that takes the role %s or above, and %s has the role %s", leastRole[p], c.Name, c.Role)
	}
	return nil
}
