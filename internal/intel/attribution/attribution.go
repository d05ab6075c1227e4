// Package attribution ranks the actors that an activity may be the work of, with
// the evidence for and against each and a confidence that has been back-tested.
//
// [Learn] turns the graph into a table. [Compare] sets an activity against it and
// gives each likely actor some signals, and a [Model] turns those into confidences.
package attribution

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"assay.example/assay/internal/intel/calibration"
	"assay.example/assay/internal/intel/tlp"
)

// Activity is what was seen. Any part may be empty.
type Activity struct {
	Text string
	// TLP is the text's marking.
	TLP tlp.Level
	// Techniques and CVEs are ids in upper case. They include those in the text.
	Techniques, CVEs []string
	// Malware names software or campaigns, and Sectors and Countries the victims'.
	Malware, Sectors, Countries []string
	Tags                        []Tag
}

// Outcome is what an attribution concludes.
type Outcome string

// The outcomes.
const (
	// Attributed is for a first candidate whose confidence is [calibration.Accept] or more.
	Attributed Outcome = "attributed"
	// NoneKnown is for an activity that is more likely than not the work of an actor whom no source knows.
	NoneKnown    Outcome = "none_of_the_known_actors"
	Inconclusive Outcome = "inconclusive"
	// Unknown is for knowledge that has no actor at all.
	Unknown Outcome = "unknown"
)

// Result is an attribution. The candidates' confidences, Others and None add up to 1.
type Result struct {
	Outcome Outcome `json:"outcome"`
	Summary string  `json:"summary"`
	// Candidates come best first.
	Candidates []Candidate `json:"candidates"`
	// Others is the chance of a known actor that is not listed, and the margin that the calibration holds back.
	Others float64 `json:"other_known_actors"`
	None   float64 `json:"none_of_the_known_actors"`
	// Compared counts the known actors.
	Compared int `json:"actors_compared"`
	// Unrecognised has what was given, and the actors' names in the text, that no source knows.
	Unrecognised []string `json:"unrecognised,omitempty"`
	// TLP is the strictest marking of anything in the result.
	TLP tlp.Level `json:"tlp,omitempty"`
}

// Candidate is an actor, and the case for and against it.
type Candidate struct {
	Actor
	Confidence float64    `json:"confidence"`
	For        []Evidence `json:"evidence_for"`
	Against    []Evidence `json:"evidence_against"`
}

// FewestActors is what the confidences need. Among fewer, anything looks distinctive, and the back-test says nothing of the confidences.
const FewestActors = 100

// Attribute returns the likeliest actors, up to a limit.
func Attribute(k Knowledge, a Activity, limit int) (*Result, error) {
	c, err := Compare(k, a)
	if err != nil {
		return nil, err
	}
	model, options := Fitted, c.Options()
	if len(c.records) < FewestActors {
		model.NamedBar, model.InferredBar = calibration.Never, calibration.Never
	}
	confidences := model.Confidences(options)
	r := &Result{Candidates: []Candidate{}, Compared: len(c.records), Unrecognised: c.unrecognised(), TLP: strictest(a.TLP)}
	if r.Compared == 0 {
		r.Outcome, r.Summary = Unknown, "No source of actors is there to compare with."
		return r, nil
	}
	order := make([]int, len(c.shortlist))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(confidences[b], confidences[a]) })
	r.None = rounded(confidences[len(confidences)-1])
	r.Others = 1 - r.None
	for _, at := range order[:min(len(order), limit)] {
		candidate := Candidate{Actor: c.shortlist[at].Actor, Confidence: rounded(confidences[at])}
		if candidate.For, candidate.Against, err = c.explain(k, c.shortlist[at], options.Signals[at]); err != nil {
			return nil, err
		}
		for _, e := range slices.Concat(candidate.For, candidate.Against) {
			candidate.TLP = strictest(candidate.TLP, e.TLP)
		}
		r.Candidates, r.Others, r.TLP = append(r.Candidates, candidate), r.Others-candidate.Confidence, strictest(r.TLP, candidate.TLP)
	}
	r.Others = math.Round(r.Others*precision) / precision
	r.conclude()
	return r, nil
}

const precision = 1000

// rounded rounds down, so that nothing reaches a threshold by rounding.
func rounded(share float64) float64 { return math.Floor(share*precision) / precision }

// LikelierThanNot is the share at which the outcome is [NoneKnown].
const LikelierThanNot = 0.5

func (r *Result) conclude() {
	// A candidate with less is too weak to be called a rival, or a lead.
	const serious = 0.2
	top := append(slices.Clone(r.Candidates), Candidate{}, Candidate{})
	switch r.Outcome = Inconclusive; {
	case top[0].Confidence >= calibration.Accept:
		r.Outcome, r.Summary = Attributed, fmt.Sprintf("Attributed to %s.", top[0].label())
	case r.None >= LikelierThanNot && len(r.Candidates) > 0:
		r.Outcome, r.Summary = NoneKnown, fmt.Sprintf("Probably none of the known actors (%s); the nearest is %s.", Share(r.None), top[0].label())
	case top[1].Confidence >= serious:
		r.Summary = fmt.Sprintf("Inconclusive: the evidence is split between %s and %s.", top[0].label(), top[1].label())
	case top[0].Confidence >= serious:
		r.Summary = fmt.Sprintf("Inconclusive: the evidence leans to %s, short of %.2f.", top[0].label(), calibration.Accept)
	default:
		r.Summary = "Inconclusive: the evidence is too thin or too generic to single out an actor."
	}
	if r.Compared < FewestActors {
		r.Summary += fmt.Sprintf(" With fewer than %d known actors, nothing is attributed.", FewestActors)
	}
}

func (c Candidate) label() string { return fmt.Sprintf("%s (%s)", c.Name, Share(c.Confidence)) }

// Share writes a confidence for people, rounded down.
func Share(share float64) string {
	return fmt.Sprintf("%.2f", math.Floor(math.Round(share*precision)/10)/100)
}
