package observable

import "strings"

var hashTypes = map[int]Type{32: MD5, 40: SHA1, 64: SHA256, 128: SHA512}

// ids records the CVEs, techniques and, unless they would only be parts of a
// URL, the hashes in a stretch of the word.
func (s *scanner) ids(start, end int, hashes bool) {
	w := s.word.text[:end]
	for i := start; i < end; {
		partEnd := alphanumericEnd(w, i)
		switch part := w[i:partEnd]; {
		case len(part) == 3 && strings.EqualFold(part, "cve"):
			partEnd = max(partEnd, s.cve(w, i))
		case len(part) == 5 && strings.HasPrefix(part, "T") && part[1] <= '1' && all(part[1:], digit):
			partEnd = s.technique(w, i, partEnd)
		// A run of decimal digits alone is a number.
		case hashes && len(part) >= 32 && hashTypes[len(part)] != "" && all(part, hex) && !all(part, digit):
			s.add(hashTypes[len(part)], strings.ToLower(part), "", i, partEnd)
		}
		i = partEnd + 1
	}
}

func alphanumericEnd(text string, i int) int {
	for i < len(text) && classes[text[i]]&(digit|letter) != 0 {
		i++
	}
	return i
}

// cve returns the end of the id that starts at start, or 0.
func (s *scanner) cve(w string, start int) int {
	const year, number = len("CVE-"), len("CVE-1999-")
	if start+number >= len(w) || !isDash(w[start+year-1]) || !isDash(w[start+number-1]) || !all(w[start+year:start+number-1], digit) {
		return 0
	}
	end := alphanumericEnd(w, start+number)
	if digits := w[start+number : end]; len(digits) >= 4 && len(digits) <= 12 && all(digits, digit) {
		s.add(CVE, "CVE-"+w[start+year:start+number-1]+"-"+digits, "", start, end)
		return end
	}
	return 0
}

// Rules' and modules' names have underscores in place of an id's hyphens.
func isDash(c byte) bool { return c == '-' || c == '_' }

func (s *scanner) technique(w string, start, end int) int {
	id := w[start:end]
	// ATT&CK's own links write T1059/001.
	if subEnd := alphanumericEnd(w, min(end+1, len(w))); subEnd == end+4 && (w[end] == '.' || w[end] == '/') && all(w[end+1:subEnd], digit) {
		id, end = id+"."+w[end+1:subEnd], subEnd
	}
	s.add(Technique, id, "", start, end)
	return end
}
