package verify

import (
	"strings"
	"sync"
)

var (
	// isOpener is true of the last word of each of these.
	isOpener = set(`however addition additionally that specifically short finally but should then next to it this first`)
	openers  = sync.OnceValue(func() pattern {
		return optional(anyOf("however|in addition|additionally|note that|specifically|in short|finally|but"))
	})
	urging = sync.OnceValue(func() pattern {
		return anyOf("you should|we should|then|next|action to|recommended action to|next step to|to fix it|to fix this|to mitigate it")
	})
	aboutIt = sync.OnceValue(func() pattern { return optional(anyOf("for|on|to mitigate|to fix")) })
)

// lead reads what may stand before a statement: its topic, and before advice "you should".
func (r *reader) lead() pattern {
	about, first := r.about, r.first()
	// "Use" is no advice in a list of what a group uses.
	isAdvice := where(func(s *scan, at int) bool {
		return isOrder(s.words[at:]) && (about.kind == "package" || !countedLabel().MatchString(r.line.Text))
	})
	names := about.named()
	if about.product != "" {
		names = either(names, product(about.product))
	}
	return sequence(openers(), optional(sequence(aboutIt(), names, atPause)),
		optional(sequence(either(urging(), sequence(first, optional(anyOf("action to|step to")))), isAdvice)))
}

// first reads that word only for the advice that comes first.
func (r *reader) first() pattern {
	if r.isFirst || strings.HasPrefix(r.line.Text, "Action: ") {
		return phrase("first")
	}
	return either()
}
