package observable

import (
	"net/netip"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The schemes, by how they are written; the longer of two that end alike comes first.
var schemes = [][2]string{
	{"https", "https"},
	{"http", "http"},
	{"hxxps", "https"},
	{"hxxp", "http"},
	{"hxtps", "https"},
	{"htxps", "https"},
	{"hxtp", "http"},
	{"htxp", "http"},
	{"sftp", "sftp"},
	{"sfxp", "sftp"},
	{"ftps", "ftps"},
	{"fxps", "ftps"},
	{"ftp", "ftp"},
	{"fxp", "ftp"},
	{"wss", "wss"},
	{"ws", "ws"},
	{"ldaps", "ldaps"},
	{"ldap", "ldap"},
	{"rmi", "rmi"},
	{"smb", "smb"},
}

// url tries a run as a scheme, and returns the end of its URL or 0.
func (s *scanner) url(start, end int) int {
	w := s.word.text
	if !strings.HasPrefix(w[end:], "://") {
		return 0
	}
	for _, scheme := range schemes {
		// Text that lost its spaces can run into the scheme.
		if from := end - len(scheme[0]); from >= start && strings.EqualFold(w[from:end], scheme[0]) {
			user, host, hostEnd := readAuthority(w, end+len("://"))
			if host == "" {
				return 0
			}
			return s.addURL(scheme[1]+"://"+user, host, from, hostEnd)
		}
	}
	return 0
}

// readAuthority reads up to the end of the host. What stands before an "@" is
// kept, since it is how a link poses as another site.
func readAuthority(w string, start int) (user, host string, end int) {
	const longest = 300
	head := w[start:min(len(w), start+longest)]
	if at := strings.IndexAny(head, `@/?#"'<>,`); at >= 0 && head[at] == '@' {
		user, head, start = head[:at+1], head[at+1:], start+at+1
	}
	if inner, _, closed := strings.Cut(head, "]"); closed && strings.HasPrefix(inner, "[") {
		if address, err := netip.ParseAddr(inner[1:]); err == nil && address.Is6() && address.Zone() == "" {
			return user, "[" + address.String() + "]", start + len(inner) + 1
		}
	}
	_, end = trimmed(w, start, runEnd(w, start))
	if address, ok := parseIPv4(w[start:end]); ok {
		return user, address.String(), end
	}
	if name, ok := parseDomain(w[start:end], true); ok {
		return user, name, end
	}
	return "", "", 0
}

func portEnd(w string, i int) int {
	end := i
	if i < len(w) && w[i] == ':' {
		for j := i + 1; j < len(w) && j <= i+len("65535") && classes[w[j]]&digit != 0; j++ {
			end = j + 1
		}
	}
	return end
}

// bareURL records a host with a path and no scheme, and returns the end of
// whichever it is. No scheme is made up for it.
func (s *scanner) bareURL(host string, start, end int) int {
	w := s.word.text
	path := portEnd(w, end)
	if !strings.HasPrefix(w[path:], "/") {
		return end
	}
	// "192.0.2.1/192.0.2.2" and "a.example/b.example" are lists.
	_, next := trimmed(w, path+1, runEnd(w, path+1))
	_, isAddress := parseIPv4(w[path+1 : next])
	if isAddress || s.word.isDefanged(path+1, next) && strings.HasSuffix(host, w[strings.LastIndexByte(w[:next], '.'):next]) || pathEnd(w, path) <= path+1 {
		return end
	}
	return s.addURL("", host, start, end)
}

func (s *scanner) addURL(scheme, host string, start, hostEnd int) int {
	w := s.word.text
	end := portEnd(w, hostEnd)
	if end < len(w) && (w[end] == '/' || w[end] == '?' || w[end] == '#') {
		end = pathEnd(w, end)
	}
	s.add(URL, scheme+host+strings.ReplaceAll(w[hostEnd:end], "&amp;", "&"), strings.Trim(host, "[]"), start, end)
	s.ids(hostEnd, end, false)
	return end
}

// pathEnd finds where a URL stops and the text around it goes on.
func pathEnd(w string, start int) int {
	end, depth := start, 0
scan:
	for end < len(w) {
		r, length := utf8.DecodeRuneInString(w[end:])
		switch r {
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			if depth--; depth < 0 {
				break scan
			}
		case '"', '\'', '`', '<', '>', '|', '\\', '^':
			break scan
		case ',', ';':
			// In a row of a table, the next cell follows.
			if !strings.Contains(w[max(start, end-maxParameter):end], "=") || startsURL(w[end+1:]) {
				break scan
			}
		default:
			if r < ' ' || r >= utf8.RuneSelf-1 && !unicode.IsLetter(r) && !unicode.IsDigit(r) {
				break scan
			}
		}
		end += length
	}
	return start + len(strings.TrimRight(w[start:end], ".,;:!?*([{"))
}

// maxParameter is how far back a comma's "=" may be for it to belong to a query.
const maxParameter = 100

func startsURL(text string) bool {
	return strings.Contains(text[:min(len(text), len("https://"))], "://")
}
