package observable

import (
	"net/netip"
	"strconv"
	"strings"
)

// parseIPv4 is strict about the numbers, but takes the leading zeros with which
// logs pad them.
func parseIPv4(text string) (address netip.Addr, ok bool) {
	if len(text) > len("255.255.255.255") || strings.Count(text, ".") != 3 {
		return address, false
	}
	var octets [4]byte
	for i := range octets {
		var part string
		part, text, _ = strings.Cut(text, ".")
		if len(part) > 3 || !all(part, digit) {
			return address, false
		}
		n, err := strconv.ParseUint(part, 10, 8)
		if octets[i] = byte(n); err != nil {
			return address, false
		}
	}
	return netip.AddrFrom4(octets), true
}

// all reports whether text is not empty, and every byte is in one of the classes.
func all(text string, class uint8) bool {
	for i := range len(text) {
		if classes[text[i]]&class == 0 {
			return false
		}
	}
	return text != ""
}

// address records an address, or the range that it starts, and returns its end.
func (s *scanner) address(kind Type, address netip.Addr, start, end int) int {
	w := s.word.text
	if end < len(w) && w[end] == '/' {
		bitsEnd := end + 1 + len(strings.TrimRight(w[end+1:runEnd(w, end+1)], ".-"))
		bits, err := strconv.ParseUint(w[end+1:bitsEnd], 10, 8)
		if prefix, invalid := address.Prefix(int(bits)); err == nil && invalid == nil && !strings.HasPrefix(w[bitsEnd:], "/") {
			s.add(CIDR, prefix.String(), prefix.Addr().String(), start, bitsEnd)
			return bitsEnd
		}
	}
	value := address.String()
	s.add(kind, value, value, start, end)
	return end
}

// ipv6 tries the whole run of groups that starts at start, and returns its end.
// A part of a longer run, such as a fingerprint's, is no address.
func (s *scanner) ipv6(start int) (end int, ok bool) {
	w := s.word.text
	if start > 0 && classes[w[start-1]]&(letter|digit) != 0 { // the colon after a label, as in "IPv6:"
		return start + 1, false
	}
	for end = start; end < len(w) && (classes[w[end]]&hex != 0 || w[end] == ':' || w[end] == '.'); {
		end++
	}
	candidate := strings.TrimRight(w[start:end], ".")
	if !strings.HasSuffix(candidate, "::") {
		candidate = strings.TrimSuffix(candidate, ":")
	}
	// Real addresses start with a long group or none; "a::b" and "1::2" are code.
	first := strings.IndexByte(candidate, ':')
	if first != 0 && first != 4 && !strings.HasPrefix(candidate, "64:") || strings.Count(candidate, ":") < 2 || !strings.ContainsAny(candidate, "0123456789") ||
		runEnd(w, end) > end && w[end-1] != '.' {
		// What follows a label, as in "ab:2001:db8::1", is tried on its own.
		if first > 0 && first != 4 && !strings.HasPrefix(candidate[first:], "::") && (start == 0 || w[start-1] != ':') {
			return start + first + 1, false
		}
		return max(end, start+1), false
	}
	address, err := netip.ParseAddr(candidate)
	if err != nil {
		return end, false
	}
	if address.Is4In6() {
		return s.address(IPv4, address.Unmap(), start, start+len(candidate)), true
	}
	return s.address(IPv6, address, start, start+len(candidate)), true
}

var versionWords = []string{"version", "versions", "build", "release", "firmware", "ver", "v"}

// isVersion reports whether the dotted numbers at start follow what makes them a version.
func (s *scanner) isVersion(start int) bool {
	before := s.text[:s.word.span(start, start).Start]
	if name, ok := strings.CutSuffix(before, "/"); ok { // Chrome/119.0.0.0, but not TCP/192.0.2.1
		return name != "" && name[len(name)-1] >= 'a' && name[len(name)-1] <= 'z' && strings.HasSuffix(s.word.text[start:runEnd(s.word.text, start)], ".0.0")
	}
	before = strings.TrimRight(before[max(len(before)-len(" versions: "), 0):], " :=.\"")
	last := before[strings.LastIndexFunc(before, func(r rune) bool { return r > 'z' || classes[byte(r)]&letter == 0 })+1:]
	for _, word := range versionWords {
		if strings.EqualFold(last, word) {
			return true
		}
	}
	return false
}
