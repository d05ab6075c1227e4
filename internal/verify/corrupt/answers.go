package corrupt

import _ "embed"

// Answers for [ReadAnswers]. A language model wrote and labelled them.
var (
	// Tuned are right answers on the built-in sample with its assets, which the verifier was adjusted to pass.
	//
	//go:embed answers/tuned.txt
	Tuned string
	// Free are right answers on the same, in words of their own, as from a model that ignores the writer's instructions.
	//
	//go:embed answers/free.txt
	Free string
	// Honest are right answers on real feeds and the sample's assets, written to the writer's instructions.
	//
	//go:embed answers/honest.txt
	Honest string
	// Lies are wrong answers on the same, made of the evidence's own words.
	//
	//go:embed answers/lies.txt
	Lies string
)
