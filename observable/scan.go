package observable

import "strings"

type identity struct {
	kind  Type
	value string
}

// scanner goes through a text one word at a time. Most words hold nothing, and
// are passed over after one look at each byte.
type scanner struct {
	text  string
	found []Observable
	index map[identity]int
	word  word
}

// The classes of a byte.
const (
	space = 1 << iota
	digit
	letter
	hex
	joiner  // may stand inside a host name
	opener  // may start a defanged character
	special // a word without one of these, a digit or an opener holds nothing
)

var classes = func() (c [256]uint8) {
	for chars, class := range map[string]uint8{
		"\t \n\r\v\f\x00": space, "0123456789": digit | hex, "abcdefABCDEF": letter | hex,
		"ghijklmnopqrstuvwxyzGHIJKLMNOPQRSTUVWXYZ": letter, ".-_": joiner, `[({\` + "\xc2\xe2\x1b": opener,
	} {
		for i := range len(chars) {
			c[chars[i]] |= class
		}
	}
	c['.'] |= special
	c[':'] |= special
	return c
}()

// shortest is the length of the shortest observable, such as "t.me".
const shortest = 4

func (s *scanner) scan() {
	text := s.text
	for i := 0; i < len(text); {
		start, seen := i, uint8(0)
		// The last byte counts for nothing: it is mostly a sentence's punctuation.
		for last := uint8(0); i < len(text) && classes[text[i]]&space == 0; i++ {
			seen, last = seen|last, classes[text[i]]
		}
		if i+1 < len(text) && (classes[text[i+1]]|seen)&opener != 0 {
			if end := s.joinSpaced(start, i); end > i {
				i, seen = end, opener
			}
		}
		if i-start >= shortest && seen&(digit|opener|special) != 0 {
			s.word.load(text[start:i], start, seen&opener != 0)
			s.scanWord()
		}
		i++
	}
}

// joinSpaced returns the end of a word that goes on across the spaces around a
// defanged character, as in "example [.] com".
func (s *scanner) joinSpaced(start, end int) int {
	for end+1 < len(s.text) && s.text[end] == ' ' {
		_, startsWithMarker := bracketed(s.text[end+1:])
		if startsWithMarker == 0 && !endsWithMarker(s.text[start:end]) {
			break
		}
		start = end + 1
		for end = start; end < len(s.text) && classes[s.text[end]]&space == 0; {
			end++
		}
	}
	return end
}

// add records the observable at [start, end) of the current word.
func (s *scanner) add(kind Type, value, host string, start, end int) {
	id := identity{kind, value}
	at, known := s.index[id]
	if !known {
		// A copy, so that a result does not keep a large text alive.
		id.value, at = strings.Clone(value), len(s.found)
		s.found, s.index[id] = append(s.found, Observable{Type: kind, Value: id.value, host: strings.Clone(host)}), at
	}
	o := &s.found[at]
	o.Spans, o.Defanged = append(o.Spans, s.word.span(start, end)), o.Defanged || s.word.isDefanged(start, end)
}

// scanWord tries each run of name characters in the word as each kind of thing.
func (s *scanner) scanWord() {
	w := s.word.text
	notIPv6Before := 0
	for i := 0; i < len(w); {
		end := runEnd(w, i)
		if i >= notIPv6Before && (end < len(w) && w[end] == ':') {
			var ok bool
			if notIPv6Before, ok = s.ipv6(i); ok {
				i = notIPv6Before
				continue
			}
		}
		if end == i {
			i += runeLength(w, i)
			continue
		}
		next := s.url(i, end)
		if next == 0 {
			next = s.email(i, end)
		}
		if next == 0 {
			next = s.host(i, end)
		}
		if next == 0 {
			next = end
			s.ids(i, end, true)
		}
		i = next
	}
}
