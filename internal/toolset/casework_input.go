package toolset

import (
	"assay.example/assay/internal/tool"
	"assay.example/assay/investigation"
)

// AddToCaseInput is material for a case.
type AddToCaseInput struct {
	OneCase
	File   *tool.File `json:"file,omitempty" jsonschema:"An e-mail, alerts as JSON, or any document or text"`
	TLP    string     `json:"tlp,omitempty" default:"clear" max:"20" jsonschema:"Mark the case with this level, unless it has a stricter one"`
	Enrich bool       `json:"enrich,omitzero" jsonschema:"Also ask the configured providers, which sends the observables out"`
}

// NewCaseInput opens a case.
type NewCaseInput struct {
	AddToCaseInput
	Title string `json:"title,omitempty" max:"500" jsonschema:"By default, the mail's subject or the alert's name"`
}

// CaseListInput chooses cases.
type CaseListInput struct {
	Status   string `json:"status,omitempty" default:"open" enum:"open closed merged all" jsonschema:"Only the cases in this state"`
	Assignee string `json:"assignee,omitempty" max:"200" jsonschema:"Only the cases that this person has"`
	tool.Paging
}

// NoteInput is a finding as a person would type it.
type NoteInput struct {
	OneCase
	Finding    string                `json:"finding" min:"1" max:"1000" jsonschema:"What happened or was noticed"`
	Verdict    investigation.Verdict `json:"verdict,omitempty" max:"20" jsonschema:"Safe, info, notable, suspicious or malicious"`
	Conclusion bool                  `json:"conclusion,omitzero" jsonschema:"Move the total to the verdict's band, and add nothing to it"`
	On         []string              `json:"on,omitempty" max:"100" jsonschema:"The observables that it is about: keys, values, or TYPE=VALUE such as user=clerk"`
	At         string                `json:"at,omitempty" max:"50" jsonschema:"When it happened, such as 2030-01-31 09:14, or 09:14 for the last time that it was; UTC unless it gives a zone"`
	Tactic     investigation.Tactic  `json:"tactic,omitempty" max:"50" jsonschema:"Its ATT&CK tactic, such as credential-access"`
	Comment    string                `json:"comment,omitempty" jsonschema:"More about it"`
	Rule       string                `json:"rule,omitempty" max:"200" jsonschema:"Its id, by default made from its words; to use one again is to correct that finding"`
	Confidence float64               `json:"confidence,omitzero" default:"1" jsonschema:"Above 0 and at most 1"`
}

// DecideInput overrides a score.
type DecideInput struct {
	OneCase
	Decision string `json:"decision" enum:"uphold refute vacate" jsonschema:"To vacate lifts an earlier one"`
	Target   string `json:"target" min:"1" jsonschema:"An observable's value or key, or a finding's words or key"`
	Reason   string `json:"reason" min:"1" jsonschema:"Why; it is kept with the caller's name"`
}

var decisionKinds = map[string]investigation.DecisionKind{"uphold": investigation.Uphold, "refute": investigation.Refute, "vacate": investigation.Vacated}

// AssignInput gives a case to someone.
type AssignInput struct {
	OneCase
	To string `json:"to,omitempty" max:"200" jsonschema:"Their name"`
}

// ReviewInput settles pending facts.
type ReviewInput struct {
	OneCase
	Accept bool     `json:"accept" jsonschema:"True to accept, false to reject"`
	Facts  []string `json:"facts,omitempty" max:"1000" jsonschema:"The pending facts, each by its id or key"`
	All    bool     `json:"all,omitzero" jsonschema:"Every pending fact"`
	Reason string   `json:"reason,omitempty" jsonschema:"Why; it is kept with the caller's name"`
}

// MergeInput names the cases to merge into one.
type MergeInput struct {
	OneCase
	Others []string `json:"others" min:"1" max:"100" jsonschema:"The ids of the cases to retire"`
}

// CloseInput closes a case.
type CloseInput struct {
	OneCase
	Reason string `json:"reason,omitempty" jsonschema:"How it ended"`
}
