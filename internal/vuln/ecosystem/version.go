package ecosystem

import (
	"strings"

	"github.com/google/osv-scalibr/semantic"

	"assay.example/assay/internal/lazy"
)

// maxVersionLength is far above any real version, and keeps comparisons cheap.
const maxVersionLength = 256

// Order compares the versions of one ecosystem, parsing each string once.
// It is not safe for concurrent use.
type Order struct {
	scheme string
	parsed map[string]semantic.Version
}

// Order returns a new comparer for e's versions.
func (e Ecosystem) Order() *Order {
	scheme := e
	if e.IsRPM() {
		scheme = RedHat
	}
	return &Order{scheme: string(scheme), parsed: map[string]semantic.Version{}}
}

func (o *Order) parse(version string) semantic.Version {
	v, seen := o.parsed[version]
	if !seen && len(version) <= maxVersionLength {
		if parsed, err := semantic.Parse(version, o.scheme); err == nil {
			v = parsed
		}
		o.parsed[version] = v
	}
	return v
}

// Valid reports whether version has a place in the order.
func (o *Order) Valid(version string) bool { return o.parse(version) != nil }

// Compare orders two versions. Those that are not [Order.Valid] compare as text.
func (o *Order) Compare(a, b string) int {
	if v, w := o.parse(a), o.parse(b); v != nil && w != nil {
		if c, err := v.Compare(w); err == nil {
			return c
		}
	}
	return strings.Compare(a, b)
}

var goRelease = lazy.Regexp(`^(\d+\.\d+)(?:(beta|rc)(\d+))?$`)

// Canonical spells a version as e's advisories do.
func (e Ecosystem) Canonical(version string) string {
	if e == Go {
		// Toolchains report "go1.22.1 X:boringcrypto" and "go1.21rc2".
		version, _, _ = strings.Cut(strings.TrimPrefix(version, "go"), " X:")
		if m := goRelease().FindStringSubmatch(version); m != nil {
			return strings.TrimSuffix(m[1]+".0-"+m[2]+"."+m[3], "-.")
		}
	}
	// In Maven, "v3-rev20240101-2.0.0" and "v20240101" are releases' own names.
	if len(version) > 1 && (version[0] == 'v' || version[0] == 'V') && isDigit(version[1]) &&
		(e != Maven || strings.HasPrefix(strings.TrimLeft(version[1:], "0123456789"), ".")) {
		return version[1:]
	}
	return version
}

// IsExact reports whether a canonical version names one release, rather than
// a range, a branch or a placeholder.
func (e Ecosystem) IsExact(version string) bool {
	if version == "" || len(version) > maxVersionLength || strings.ContainsAny(version, "<>=*|,()[]{}$/@ \t") {
		return false
	}
	if e.IsDistro() {
		return isDigit(version[0]) || e.IsRPM() && strings.ContainsAny(version, "0123456789")
	}
	if strings.ContainsAny(version, "^~") || strings.HasSuffix(version, "+") {
		return false
	}
	core, _, _ := strings.Cut(strings.Replace(version, "+", "-", 1), "-")
	if strings.HasSuffix(core, ".x") || strings.HasSuffix(core, ".X") {
		return false
	}
	switch e {
	case NPM, Cargo, Go, Hex, Pub:
		return strings.Count(core, ".") == 2 && strings.Trim(core, "0123456789.") == "" && isDigit(core[0])
	case Maven: // "r09" and "v20240101" are real releases
		return strings.ContainsAny(version, "0123456789")
	}
	return isDigit(version[0])
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

// Epoch splits a distro version into its epoch with the colon, and the rest.
func Epoch(version string) (epoch, rest string) {
	if i := strings.IndexByte(version, ':'); i > 0 && strings.Trim(version[:i], "0123456789") == "" {
		return version[:i+1], version[i+1:]
	}
	return "", version
}
