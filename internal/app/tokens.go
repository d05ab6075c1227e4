package app

import (
	"context"
	"time"

	"assay.example/assay/internal/access"
	"assay.example/assay/internal/config"
	"assay.example/assay/internal/fault"
	"assay.example/assay/internal/tool"
)

func (a *App) tokenOperations() tool.Catalogue {
	return tool.Catalogue{
		tool.New(tool.Spec{Name: "list_tokens", Toolset: system, Needs: access.Administer, Description: "List the tokens, without their secrets."}, a.listTokens),
		tool.New(administers("add_token", "Make a token. Its secret is given this once, and only its hash is kept."), a.addToken),
		tool.New(administers("revoke_token", "End a token, at once."), a.revokeToken),
	}
}

// Tokens returns their store.
func (a *App) Tokens(ctx context.Context) (access.Tokens, error) {
	workspace, err := a.Workspace.Open(ctx)
	return access.Tokens{DB: workspace}, err
}

// TokenList has every token.
type TokenList struct {
	Tokens []access.Token `json:"tokens"`
}

func (a *App) listTokens(ctx context.Context, _ struct{}) (*TokenList, error) {
	store, err := a.Tokens(ctx)
	if err != nil {
		return nil, err
	}
	all, err := store.List(ctx)
	return &TokenList{all}, err
}

// OneToken names a token.
type OneToken struct {
	Name string `json:"name" min:"1" max:"64" jsonschema:"Who holds it; this signs all that they write"`
}

// TokenInput describes a new token.
type TokenInput struct {
	OneToken
	Role    string `json:"role,omitempty" default:"reader" enum:"reader agent analyst admin" jsonschema:"What they may do"`
	Expires string `json:"expires,omitempty" max:"10" jsonschema:"How long it lasts, such as 90d or 12h; by default, until it is revoked"`
}

// NewToken is a token with its secret.
type NewToken struct {
	access.Token
	Secret string `json:"token"`
}

func (a *App) addToken(ctx context.Context, in TokenInput) (_ *NewToken, err error) {
	var life time.Duration
	if in.Expires != "" {
		if life, err = config.ParseSpan(in.Expires); err != nil {
			return nil, fault.Invalid("expires cannot be %q: %w", in.Expires, err)
		}
	}
	store, err := a.Tokens(ctx)
	if err != nil {
		return nil, err
	}
	t, secret, err := store.Add(ctx, access.Caller{Name: in.Name, Role: access.Role(in.Role)}, life)
	return &NewToken{t, secret}, err
}

func (a *App) revokeToken(ctx context.Context, in OneToken) (OneToken, error) {
	store, err := a.Tokens(ctx)
	if err == nil {
		err = store.Revoke(ctx, in.Name)
	}
	return in, err
}
