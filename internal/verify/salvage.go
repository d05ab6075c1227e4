package verify

import "slices"

// Salvage returns a checked draft without the sentences that failed. It reports false if the rest
// could mislead: if it lacks the first sentence, which is the answer, or over a third of them, or one that may have been a caveat.
func (c *Checker) Salvage(draft Result) (rest Result, ok bool) {
	failed := draft.Failed()
	sentences := slices.CompactFunc(slices.Clone(draft.Claims), func(a, b Claim) bool { return a.Sentence == b.Sentence && a.Holds && b.Holds })
	isCaveat := func(claim Claim) bool { return claim.Kind == Markup || has(wordsOf(claim.Sentence), isQualifier) }
	if len(failed) == 0 || !draft.Claims[0].Holds || 3*len(failed) > len(sentences) || slices.ContainsFunc(failed, isCaveat) {
		return draft, false
	}
	// Each sentence that holds was read as if those that failed were not there, so its pronouns are right without them.
	rest = c.Check(draft.Prose)
	return rest, len(rest.Failed()) == 0
}
