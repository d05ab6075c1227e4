// Package runs keeps what Assay was asked, what it looked up and what it
// answered, so that any verdict can be explained later.
package runs

import (
	"crypto/rand"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"assay.example/assay/internal/feed"
	"assay.example/assay/internal/model"
	"assay.example/assay/internal/verify"
)

// Run is one question or triage, from start to answer.
type Run struct {
	ID string `json:"run"`
	// Kind is the command: ask, triage or gate; or it is [Unattended].
	Kind     string `json:"kind"`
	Question string `json:"question"`
	Template string `json:"template,omitempty"`
	Decision string `json:"decision,omitempty"`
	// Answer is Markdown that cites evidence by id, as in [E1].
	Answer    string     `json:"answer"`
	Grounding Grounding  `json:"grounding"`
	Evidence  []Evidence `json:"evidence,omitzero"`
	Steps     []Step     `json:"steps,omitzero"`
	Started   time.Time  `json:"started"`
	Micros    int64      `json:"took_micros"`
	Outcome   `json:",inline"`

	hear func(Event)
}

// Grounding says whether an answer keeps to its evidence.
type Grounding struct {
	Status   string   `json:"status"`
	Problems []string `json:"problems,omitempty"`
	// Claims has a finding on each claim of a model's prose, if the answer has any.
	Claims []verify.Claim `json:"claims,omitempty"`
}

// The statuses of [Grounding].
const (
	Grounded     = "grounded"
	Suspect      = "suspect"
	NotEvaluated = "not_evaluated"
)

// Evidence is one tool call and its result.
type Evidence struct {
	ID      string         `json:"id"`
	Tool    string         `json:"tool"`
	Input   jsontext.Value `json:"input"`
	Sources feed.Covered   `json:"sources"`
	Error   string         `json:"error,omitempty"`
	Result  jsontext.Value `json:"result,omitzero"`
}

// Step is one stage of a run.
type Step struct {
	Name   string      `json:"name"`
	Detail string      `json:"detail"`
	Micros int64       `json:"took_micros"`
	Usage  model.Usage `json:"usage,omitzero"`
}

// Start begins a run.
func Start(kind, question string) *Run {
	const idLength = 12
	return &Run{
		ID: strings.ToLower(rand.Text()[:idLength]), Kind: kind, Question: question, Started: time.Now(),
		Grounding: Grounding{Status: NotEvaluated}, Evidence: []Evidence{},
	}
}

// Step records that a stage has just ended.
func (r *Run) Step(name, detail string) { r.PaidStep(name, detail, model.Usage{}) }

// PaidStep is [Run.Step] for a stage that called a model.
func (r *Run) PaidStep(name, detail string, usage model.Usage) {
	elapsed := time.Since(r.Started).Microseconds()
	step := Step{name, detail, elapsed - r.Micros, usage}
	r.Steps, r.Micros = append(r.Steps, step), elapsed
	r.Tell(EventStep, step)
}

// Cite adds evidence, and returns the id that it now has.
func (r *Run) Cite(e Evidence) string {
	e.ID = "E" + strconv.Itoa(len(r.Evidence)+1)
	r.Evidence = append(r.Evidence, e)
	return e.ID
}
