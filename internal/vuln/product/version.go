package product

import (
	"cmp"
	"slices"
	"strings"
)

// Compare orders product versions, which follow no one scheme. Numbers compare
// as numbers; 2.0rc1 comes before 2.0, and 7.4p1 and 1.0.1f come after theirs.
func Compare(a, b string) int {
	var bufferA, bufferB [8]token // enough for most versions to need no allocation
	x, y := tokens(bufferA[:0], a), tokens(bufferB[:0], b)
	for i := range max(len(x), len(y)) {
		p, q := at(x, i), at(y, i)
		if c := cmp.Or(cmp.Compare(p.class, q.class), cmp.Compare(len(p.text), len(q.text)), cmp.Compare(p.text, q.text)); c != 0 {
			return c
		}
	}
	return 0
}

type token struct {
	class class
	text  string
}

type class int

const (
	preRelease class = iota - 1
	end
	letters
	number
)

// Pre-release words, by stage. One letter is a stage only before a number: 2.0b1.
var stages = map[string]string{
	"dev": "0", "snapshot": "0", "alpha": "1", "a": "1", "beta": "2", "b": "2",
	"milestone": "3", "m": "3", "pre": "4", "preview": "4", "rc": "5", "cr": "5",
}

func tokens(all []token, version string) []token {
	version = strings.TrimPrefix(strings.ToLower(version), "v")
	for version != "" {
		digits, word := leading(version, isDigit), leading(version, isLetter)
		version = version[max(len(digits), len(word), 1):]
		switch {
		case digits != "":
			all = append(all, token{number, strings.TrimLeft(digits, "0")})
		case word == "" || slices.Contains([]string{"final", "release", "ga"}, word):
		case stages[word] != "" && (len(word) > 1 || leading(version, isDigit) != ""):
			all = append(withoutTrailingZeros(all), token{preRelease, stages[word]})
		default:
			all = append(withoutTrailingZeros(all), token{letters, word})
		}
	}
	return withoutTrailingZeros(all)
}

func withoutTrailingZeros(all []token) []token {
	for len(all) > 1 && all[len(all)-1] == (token{class: number}) {
		all = all[:len(all)-1]
	}
	return all
}

func at(tokens []token, i int) token {
	if i < len(tokens) {
		return tokens[i]
	}
	return token{class: end}
}

func leading(s string, is func(byte) bool) string {
	n := 0
	for n < len(s) && is(s[n]) {
		n++
	}
	return s[:n]
}

func isDigit(c byte) bool  { return c >= '0' && c <= '9' }
func isLetter(c byte) bool { return c >= 'a' && c <= 'z' }

// withoutPatch removes a patch level that NVD keeps in a field of its own,
// such as the p1 of 7.4p1 or the sp2 of 6.0 sp2.
func withoutPatch(version string) string {
	if !strings.ContainsAny(version, "puPU") {
		return version
	}
	numberless := strings.TrimRight(strings.ToLower(version), "0123456789")
	for _, word := range []string{"update", "patch", "sp", "p", "u"} {
		base, ok := strings.CutSuffix(strings.TrimRight(numberless, "_ "), word)
		if base = strings.TrimRight(base, "-_. "); ok && len(numberless) < len(version) && base != "" && isDigit(base[len(base)-1]) {
			return base
		}
	}
	return version
}

// IsVersion reports whether text is one version that [Compare] can place, and
// not a sentence, a wildcard or a commit hash.
func IsVersion(text string) bool {
	text = strings.TrimPrefix(strings.ToLower(text), "v")
	isHash := len(text) >= 12 && strings.Trim(text, "0123456789abcdef") == "" && strings.ContainsAny(text, "abcdef")
	return text != "" && len(text) <= 64 && isDigit(text[0]) && !isHash && !strings.HasSuffix(text, ".x") &&
		strings.Trim(text, "0123456789abcdefghijklmnopqrstuvwxyz.-_+()~") == "" && !strings.ContainsAny(text, " ,<>=*")
}
