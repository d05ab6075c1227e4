// Package model talks to language models: any OpenAI-compatible server,
// Anthropic and Gemini, behind one request and one reply. It knows no domain.
//
// Every call passes the kill switch, its run's caps and the day's ceiling
// before anything is sent.
package model

import (
	"encoding/json"
	"errors"

	"github.com/google/jsonschema-go/jsonschema"
)

// Errors that callers tell apart. Any other error means that the model is
// down, slow or broken.
var (
	// ErrNotConfigured is for a role that has no model.
	ErrNotConfigured = errors.New("no model is configured")
	// ErrOverflow is for a request that does not fit the model's context,
	// whether the server refused it or cut it silently. A shorter one may
	// pass, and [Session.Describe] then gives what was learnt of the window.
	ErrOverflow = errors.New("the request does not fit the model's context")
	// ErrBudget is for a call that a limit refused. Nothing was sent.
	ErrBudget = errors.New("a limit on the use of models refused the call")
	// ErrStopped is for a call that the kill switch refused or broke off.
	ErrStopped = errors.New("the kill switch is on")
)

// Role is a job that can have a model of its own.
type Role string

// The roles.
const (
	Orchestrator Role = "orchestrator"
	Retrieval    Role = "retrieval"
	Writer       Role = "writer"
	Validator    Role = "validator"
)

// Roles lists the roles in the order of a run.
var Roles = []Role{Orchestrator, Retrieval, Writer, Validator}

// Request is a conversation so far.
type Request struct {
	System string
	// Messages should start and end with the user's turn. One is added where it is missing.
	Messages []Message
	// Tools are offered, never forced: several providers refuse that.
	Tools []Tool
	// MaxOutput caps the reply, in tokens; 1024 if it is 0.
	MaxOutput int
}

// Message is one turn: the user's, with Text or Results, or the assistant's,
// with Text or Calls.
type Message struct {
	Assistant bool   `json:"assistant,omitempty"`
	Text      string `json:"text,omitempty"`
	Calls     []Call `json:"calls,omitempty"`
	// Results answer every call of the turn before.
	Results []Result `json:"results,omitempty"`
	// Native is the turn as its provider gave it, with thinking blocks and
	// signatures. Append a reply's message unchanged, and it is sent back so.
	Native *Native `json:"native,omitempty"`
}

// Native is a provider's own form of a turn. Only the model that wrote it gets it back.
type Native struct {
	Model string            `json:"model"`
	Parts []json.RawMessage `json:"parts"`
}

// User is a turn of the user's.
func User(text string) Message { return Message{Text: text} }

// Tool is a function that the model may call.
type Tool struct {
	// Name has 1 to 64 letters, digits, _ and -, and starts with a letter or _.
	Name        string
	Description string
	// Schema is reduced to what every provider accepts, so check the arguments against it.
	Schema *jsonschema.Schema
}

// Call is the model's wish to run a tool.
type Call struct {
	// ID is never empty, and no other call of the conversation has it.
	ID   string `json:"id"`
	Name string `json:"name"`
	// Arguments is always a JSON object: an empty one if there is a Problem.
	Arguments json.RawMessage `json:"arguments"`
	// Problem says why the call cannot be run: its JSON is broken, or no such
	// tool was offered. Tell it back to the model as a failed [Result].
	Problem string `json:"problem,omitempty"`
}

// Result is what came of a [Call].
type Result struct {
	CallID string `json:"call_id"`
	Text   string `json:"text"`
	Failed bool   `json:"failed,omitempty"`
}

// Reply is the assistant's turn, and what it cost.
type Reply struct {
	Message Message
	Usage   Usage
	// CutShort is true if the model ran out of output tokens.
	CutShort bool
}

// Usage counts tokens and money.
type Usage struct {
	Calls int `json:"calls"`
	// Input includes Cached, and Output includes thinking.
	Input  int `json:"input_tokens"`
	Output int `json:"output_tokens"`
	Cached int `json:"cached_tokens,omitempty"`
	// Cost is in the currency of the prices in the settings, and 0 without them.
	Cost float64 `json:"cost"`
	// Estimated is true if a server did not count, so that Assay did.
	Estimated bool `json:"estimated,omitempty"`
}

// Tokens is the sum of input and output.
func (u Usage) Tokens() int { return u.Input + u.Output }

// Plus adds two usages.
func (u Usage) Plus(v Usage) Usage {
	return Usage{u.Calls + v.Calls, u.Input + v.Input, u.Output + v.Output, u.Cached + v.Cached, u.Cost + v.Cost, u.Estimated || v.Estimated}
}

// Minus is what was used since an earlier total.
func (u Usage) Minus(v Usage) Usage {
	return u.Plus(Usage{-v.Calls, -v.Input, -v.Output, -v.Cached, -v.Cost, false})
}

// Description says which model plays a role.
type Description struct {
	// Name is empty if the role has no model.
	Name     string `json:"name"`
	Provider string `json:"provider"`
	// Context is the window in tokens, which input and output share.
	Context int `json:"context"`
	// Local is true if what the model is sent stays on this machine.
	Local bool `json:"local"`
}
