package observable

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/net/idna"
	"golang.org/x/net/publicsuffix"
)

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// These top-level domains more often end a file's name or a line of code.
var fileEndings = setOf(`zip mov sh py pl pm md so rs ps cab java one data new map call name id save open read run search show select
	target style post page group host link properties support services shell total next now win help mo am ml mm gs sc tf cs sa ms bz rip pub`)

const maxNameLength, maxLabelLength = 253, 63

// parseDomain returns a name's canonical form. One that is meant, because it is
// defanged or part of a URL, may end in anything that could be a domain.
func parseDomain(text string, meant bool) (string, bool) {
	dot := strings.LastIndexByte(text, '.')
	if dot <= 0 || len(text) > maxNameLength || len(text)-dot < 3 || classes[text[dot+1]]&digit != 0 {
		return "", false
	}
	// "WScript.Shell", and a sentence with no space after its full stop
	if ending := text[dot+1:]; !meant && ending != strings.ToLower(ending) && ending != strings.ToUpper(ending) {
		return "", false
	}
	name := strings.ToLower(text)
	if utf8.RuneCountInString(name) != len(name) {
		var err error
		if name, err = idna.Punycode.ToASCII(name); err != nil {
			return "", false
		}
	}
	ending := name[strings.LastIndexByte(name, '.')+1:]
	for label := range strings.SplitSeq(name, ".") {
		if label == "" || len(label) > maxLabelLength {
			return "", false
		}
	}
	suffix, managed := publicsuffix.PublicSuffix(name)
	switch {
	case managed && suffix == name, !meant && fileEndings[ending] && suffix == ending && !strings.HasPrefix(name, "www."):
		return "", false
	case managed, strings.Contains(suffix, "."), ending == "example":
		return name, true
	}
	return name, meant && (ending == "test" || ending == "invalid" || ending == "local" || ending == "bit" || ending == "bazar" || ending == "i2p")
}

// trimmed drops the punctuation that a run of name characters ends and starts with.
func trimmed(text string, start, end int) (int, int) {
	for end > start && classes[text[end-1]]&joiner != 0 {
		end--
	}
	for start < end && (text[start] == '.' || text[start] == '-') {
		start++
	}
	return start, end
}

// host tries a run as an address or a domain, with any path after it. It
// returns the end of what it found, or 0.
func (s *scanner) host(start, end int) int {
	w := s.word.text
	start, end = trimmed(w, start, end)
	run, defanged := w[start:end], s.word.isDefanged(start, end)
	if !strings.Contains(run, ".") {
		return 0
	}
	if address, ok := parseIPv4(run); ok {
		if !defanged && s.isVersion(start) {
			return end
		}
		if next := s.address(IPv4, address, start, end); next > end {
			return next
		}
		return s.bareURL(address.String(), start, end)
	}
	if first, last, isRange := strings.Cut(run, "-"); isRange { // 192.0.2.1-192.0.2.9
		from, ok := parseIPv4(first)
		if to, also := parseIPv4(last); ok && also {
			s.address(IPv4, from, start, start+len(first))
			return s.address(IPv4, to, end-len(last), end)
		}
	}
	inPath := start > 0 && (w[start-1] == '/' || w[start-1] == '\\' || w[start-1] == '$') && (start == 1 || w[start-2] != w[start-1])
	isCall := end < len(w) && w[end] == '('
	name, ok := parseDomain(run, defanged)
	if !ok || !defanged && (inPath || isCall) {
		return 0
	}
	s.add(Domain, name, name, start, end)
	return s.bareURL(name, start, end)
}

const maxLocalLength = 64

// email tries a run as the start of an address, and returns its end or 0.
func (s *scanner) email(start, at int) int {
	w := s.word.text
	for at < len(w) && at-start < maxLocalLength && (w[at] == '+' || w[at] == '%' || classes[w[at]]&(digit|letter|joiner) != 0) {
		at++
	}
	if at == len(w) || w[at] != '@' {
		return 0
	}
	start, _ = trimmed(w, start, at)
	_, end := trimmed(w, at+1, runEnd(w, at+1))
	name, ok := parseDomain(w[at+1:end], true)
	if !ok || start == at {
		return 0
	}
	s.add(Email, w[start:at]+"@"+name, name, start, end)
	return end
}
