package observable

import (
	"net/netip"
	"path"
	"slices"
	"strings"
)

// Parse reads text that is one value, as a feed lists it or a person types it.
// It takes what [Extract] would doubt in running text, such as "files.zip", and
// drops the port of a host that has no path. The result has no role.
func Parse(text string) (Observable, bool) {
	text = strings.TrimSpace(text)
	if address, ok := parseIPv4(text); ok { // most of what feeds list
		value := address.String()
		return Observable{Type: IPv4, Value: value, host: value}, true
	}
	w := word{mayBeSeveral: true}
	w.load(closeMarkers.Replace(text), 0, true)
	o, ok := parseRefanged(w.text)
	o.Defanged = w.text != text
	return o, ok
}

var closeMarkers = strings.NewReplacer(" [", "[", "] ", "]")

func parseRefanged(text string) (Observable, bool) {
	if prefix, err := netip.ParsePrefix(text); err == nil && !prefix.IsSingleIP() {
		prefix = prefix.Masked()
		return Observable{Type: CIDR, Value: prefix.String(), host: prefix.Addr().String()}, true
	} else if err == nil {
		return parseHost(prefix.Addr().String())
	}
	if o, ok := parseHost(text); ok {
		return o, true
	}
	if colon := strings.LastIndexByte(text, ':'); colon > 0 && portEnd(text, colon) == len(text) {
		if o, ok := parseHost(text[:colon]); ok {
			return o, true
		}
	}
	if o, ok := parseURL(text); ok {
		return o, true
	}
	if local, domain, _ := strings.Cut(text, "@"); local != "" && len(local) <= maxLocalLength && !strings.ContainsAny(local, " \t<>,;:/\"") {
		if name, ok := parseName(domain); ok {
			return Observable{Type: Email, Value: local + "@" + name, host: name}, true
		}
	}
	s := scanner{text: text, index: map[identity]int{}}
	s.word.load(text, 0, false)
	if s.ids(0, runEnd(text, 0), true); len(s.found) == 1 && s.found[0].Spans[0] == (Span{0, len(text)}) {
		return Observable{Type: s.found[0].Type, Value: s.found[0].Value}, true
	}
	return Observable{}, false
}

func parseHost(text string) (Observable, bool) {
	address, ok := parseIPv4(text)
	if !ok && strings.Contains(text, ":") {
		address, _ = netip.ParseAddr(strings.TrimSuffix(strings.TrimPrefix(text, "["), "]"))
	}
	if address = address.Unmap(); address.IsValid() && address.Zone() == "" {
		o := Observable{Type: IPv6, Value: address.String(), host: address.String()}
		if address.Is4() {
			o.Type = IPv4
		}
		return o, true
	}
	name, ok := parseName(text)
	return Observable{Type: Domain, Value: name, host: name}, ok
}

func parseName(text string) (string, bool) {
	if text = strings.TrimSuffix(strings.TrimPrefix(text, "*."), "."); runEnd(text, 0) != len(text) {
		return "", false
	}
	if ending := strings.ToLower(path.Ext(text)); slices.Contains(PrivateEndings, ending) {
		name, ok := parseDomain(text[:len(text)-len(ending)]+".example", true)
		return strings.TrimSuffix(name, ".example") + ending, ok
	}
	return parseDomain(text, true)
}

// parseURL keeps the whole path, whatever it holds, since nothing follows it.
func parseURL(text string) (Observable, bool) {
	scheme, start := "", 0
	for _, s := range schemes {
		if prefix := s[0] + "://"; len(text) > len(prefix) && strings.EqualFold(text[:len(prefix)], prefix) {
			scheme, start = s[1]+"://", len(prefix)
		}
	}
	user, host, end := readAuthority(text, start)
	if host == "" || scheme == "" && user != "" {
		return Observable{}, false
	}
	text = text[:end] + strings.TrimPrefix(text[end:], ".")
	resource := text[portEnd(text, end):]
	if resource == "" && scheme == "" || resource != "" && !strings.ContainsAny(resource[:1], "/?#") ||
		strings.ContainsFunc(resource, func(r rune) bool { return r < ' ' || r == ' ' && scheme == "" }) {
		return Observable{}, false
	}
	return Observable{Type: URL, Value: scheme + user + host + text[end:], host: strings.Trim(host, "[]")}, true
}

// Host returns the name or the address in a network observable; for a range,
// its first address. It is empty for the other types.
func (o Observable) Host() string { return o.host }

// Site returns the part of a host that one party controls: "example.co.uk" for
// "www.example.co.uk". An address is its own site.
func Site(host string) string { return site(host) }
