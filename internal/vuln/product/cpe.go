// Package product decides whether a version of a product, rather than of a
// package, is affected: by NVD's CPE rules, or by the ranges that a CNA states.
package product

import (
	"cmp"
	"net/url"
	"strings"
	"unicode"
)

// Name is a vendor and a product, as written in a CPE.
type Name struct {
	Vendor  string `json:"vendor"`
	Product string `json:"product"`
}

func (n Name) String() string { return strings.TrimPrefix(n.Vendor+":"+n.Product, ":") }

// Key reduces a name to its letters and digits, so that "Palo Alto Networks"
// and "paloaltonetworks" are the same.
func Key(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '+' || r == '#' {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// CPE holds the parts of a CPE name that matching uses. "Any" is empty.
type CPE struct {
	Part string
	Name
	Version, Update, Edition string
}

// ParseCPE reads a CPE 2.3 formatted string or a 2.2 URI.
func ParseCPE(text string) (CPE, bool) {
	var fields []string
	text = strings.ToLower(strings.TrimSpace(text))
	if rest, ok := strings.CutPrefix(text, "cpe:2.3:"); ok {
		fields = splitEscaped(rest)
	} else if rest, ok := strings.CutPrefix(text, "cpe:/"); ok {
		for field := range strings.SplitSeq(rest, ":") {
			if decoded, err := url.PathUnescape(field); err == nil {
				field = decoded
			}
			fields = append(fields, field)
		}
	}
	field := func(i int) string {
		if i >= len(fields) || fields[i] == "*" {
			return ""
		}
		return fields[i]
	}
	const softwareEdition = 7
	c := CPE{Part: field(0), Name: Name{field(1), field(2)}, Version: field(3), Update: field(4), Edition: field(softwareEdition)}
	return c, c.Product != ""
}

func splitEscaped(text string) []string {
	if !strings.Contains(text, `\`) {
		return strings.Split(text, ":")
	}
	var fields []string
	var field []byte
	for i := 0; i < len(text); i++ {
		switch {
		case text[i] == '\\' && i+1 < len(text):
			i++
			field = append(field, text[i])
		case text[i] == ':':
			fields, field = append(fields, string(field)), field[:0]
		default:
			field = append(field, text[i])
		}
	}
	return append(fields, string(field))
}

// String writes a CPE 2.3 name with the part, the product and the version.
func (c CPE) String() string {
	escape := func(field string) string {
		var escaped strings.Builder
		for _, r := range field {
			if !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-", r) {
				escaped.WriteByte('\\')
			}
			escaped.WriteRune(r)
		}
		return cmp.Or(escaped.String(), "*")
	}
	return "cpe:2.3:" + c.Part + ":" + escape(c.Vendor) + ":" + escape(c.Product) + ":" + escape(c.Version) + ":*:*:*:*:*:*:*"
}

// FullVersion joins the version and the update, as banners and people write
// them. It is empty when the CPE names no version.
func (c CPE) FullVersion() string {
	switch {
	case c.Version == "" || c.Version == "-":
		return ""
	case c.Update == "" || c.Update == "-":
		return c.Version
	case isDigit(c.Update[0]):
		return c.Version + "-" + c.Update
	}
	return c.Version + c.Update
}
