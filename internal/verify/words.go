package verify

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"assay.example/assay/internal/lazy"
	"assay.example/assay/internal/search"
)

// word is what prose and evidence are compared by. Articles, auxiliaries and punctuation are only notes on the next word.
type word struct {
	// text is in lower case, with one spelling for each of [synonyms].
	text string
	// It stands in source, between two bytes.
	source   string
	from, to int
	// pause is set after punctuation, verb after an auxiliary, and copula after a form of "to be".
	pause, verb, copula bool
	// aside numbers the brackets that it is in, from 1.
	aside int
}

func set(list string) func(string) bool {
	words := sync.OnceValue(func() []string { return strings.Fields(list) })
	return func(w string) bool { return slices.Contains(words(), w) }
}

var (
	token      = lazy.Regexp(`\.\.\.|(?i:track)\*|\d{1,3}(?:,\d{3})+\b|(?i:cvss) v?[234]\.[01]\b|[\pL\pN]+(?:(?:://|[.:/@~_+&'-])[\pL\pN]+)*|[^ ]`)
	spelling   = strings.NewReplacer("[.]", ".", "[:]", ":", "[@]", "@", "[://]", "://", "hxxp", "http", "’", "'", "‘", "'", "‑", "-", "–", "-", "\u00a0", " ", "\u202f", " ", "\t", " ", "…", "...", "can't", "cannot", "n't", " not")
	withinWord = strings.NewReplacer(",", "", " v", " ")
	longDate   = lazy.Regexp(`\b(?:\d\d? [A-Z][a-z]+|[A-Z][a-z]+ \d\d?,) \d{4}\b`)
	isMark     = set(`, ; : . ! ( ) " “ ” ' — - | ` + "`")
	isFiller   = set(`a an the also there`)
	isCopula   = set(`is are was were be been`)
	isHelper   = set(`has have had does do`)
	isPronoun  = set(`it its they them their`)
	isDenial   = set(`no not never none nothing without cannot neither nor avoid no, not, none, false falsely denied denies`)
	isDoubt    = set(`may might could if unless until when only except but although though however whether possibly likely unlikely probably reportedly
		suspected alleged allegedly unconfirmed incomplete inferred stale unknown least`)
	isPreposition = set(`in on at to for from by with of as via through across against since after before during into past per under`)
)

// synonyms gives each word or phrase its other spellings. They are the only words that prose may change.
var synonyms = sync.OnceValue(func() map[string][]string {
	spellings := map[string][]string{}
	for usual, others := range map[string]string{
		"include": "includes|including|included|such as|among them|including but not limited to",
		"per":     "according to", ">": "over|more than|greater than|above", "<": "less than|below", "%": "percent",
		"flaw": "vulnerability|bug", "flaws": "vulnerabilities|bugs", "group": "actor|threat actor|threat group", "groups": "actors|threat actors|threat groups",
		"kev": "cisa known exploited vulnerabilities catalog|cisa kev|kev catalog|cisa kev catalog", "in kev": "listed in kev|listed in cisa kev|listed in kev catalog|listed in cisa kev catalog|in cisa kev catalog",
		"used by ransomware": "known use by ransomware|known ransomware use|known to used by ransomware",
		"epss":               "epss score", "chance": "probability|likelihood", "known as": "tracked as|goes by", "motive": "motivation", "motives": "motivations",
		"1": "one", "2": "two", "3": "three", "4": "four", "5": "five", "6": "six", "7": "seven", "8": "eight", "9": "nine", "10": "ten",
	} {
		for other := range strings.SplitSeq(others, "|") {
			spellings[other] = strings.Fields(usual)
		}
	}
	return spellings
})

func wordsOf(text string) (words []word) {
	var next word
	depth, asides := 0, 0
	text = longDate().ReplaceAllStringFunc(spelling.Replace(text), isoDate)
	for _, at := range token().FindAllStringIndex(text, -1) {
		lower := strings.TrimSuffix(strings.ToLower(text[at[0]:at[1]]), "'s")
		switch {
		case isMark(lower):
			// "No, it is" does not say "no".
			if last := len(words) - 1; last >= 0 && !next.pause && !next.verb && slices.Contains([]string{"no", "not"}, words[last].text) {
				words[last].text += ","
			}
			if next.pause = true; lower == "(" {
				if depth++; depth == 1 {
					asides++
				}
			} else if lower == ")" {
				depth = max(depth-1, 0)
			}
		case isCopula(lower), isHelper(lower):
			next.verb, next.copula = true, isCopula(lower)
		case !isFiller(lower):
			if next.text, next.source, next.from, next.to = lower, text, at[0], at[1]; depth > 0 {
				next.aside = asides
			}
			if len(lower) > 1 {
				next.text = withinWord.Replace(lower)
			}
			words, next = append(words, next), word{}
		}
	}
	return respell(words)
}

func isoDate(date string) string {
	for _, layout := range []string{"2 January 2006", "January 2, 2006"} {
		if t, err := time.Parse(layout, date); err == nil {
			return t.Format(time.DateOnly)
		}
	}
	return date
}

func respell(words []word) (usual []word) {
	const longestPhrase = 5
	for len(words) > 0 {
		first, length, texts := words[0], 1, []string{words[0].text}
		for n := 1; n <= min(longestPhrase, len(words)); n++ {
			if other := synonyms()[textOf(words[:n])]; other != nil {
				length, texts = n, other
			}
		}
		for _, text := range texts {
			first.text, first.to = text, words[length-1].to
			usual = append(usual, first)
			first.pause, first.verb, first.copula = false, false, false
		}
		words = words[length:]
	}
	return usual
}

func textOf(words []word) string {
	texts := make([]string, len(words))
	for i, w := range words {
		texts[i] = w.text
	}
	return strings.Join(texts, " ")
}

// shownOf returns some words of one text as they were written.
func shownOf(words []word) string {
	if len(words) == 0 {
		return ""
	}
	return words[0].source[words[0].from:words[len(words)-1].to]
}

func has(words []word, test func(string) bool) bool {
	return slices.ContainsFunc(words, func(w word) bool { return test(w.text) })
}

func hasPhrase(words, phrase []word) bool {
	return phrase != nil && strings.Contains(" "+textOf(words)+" ", " "+textOf(phrase)+" ")
}

// isQualifier is true of a word that turns a statement round, weakens it or limits it.
func isQualifier(w string) bool { return isDenial(w) || isDoubt(w) }

// isFormOf keeps "was updated" apart from "update it". A package may go by the last part of its name.
func isFormOf(w, source string) bool {
	isInflected := func(w string) bool {
		return strings.HasSuffix(w, "s") || strings.HasSuffix(w, "ed") || strings.HasSuffix(w, "ing")
	}
	switch {
	case w == source:
		return true
	case w[0] < 'a':
		return false
	case strings.HasSuffix(source, ":"+w):
		return true
	case w[0] != source[0]:
		return false
	}
	isPlural := w+"s" == source || source+"s" == w
	return (isPlural || isInflected(w) && isInflected(source)) && search.Stem(w) == search.Stem(source)
}

// group returns what a named group of a pattern matched.
func group(re *regexp.Regexp, match []string, name string) string {
	if i := re.SubexpIndex(name); i >= 0 {
		return match[i]
	}
	return ""
}
