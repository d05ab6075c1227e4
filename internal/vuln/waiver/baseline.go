package waiver

import (
	"slices"

	"assay.example/assay/internal/vuln"
	"assay.example/assay/internal/vuln/report"
)

// Baseline is the open findings of an earlier report.
type Baseline map[baselineKey]*report.Finding

// The version is left out, so that an upgrade which still has a flaw is not new.
type baselineKey struct{ ecosystem, name, id string }

func keysOf(f *report.Finding) []baselineKey {
	var keys []baselineKey
	for _, id := range f.IDs() {
		key := baselineKey{id: id}
		if c := f.Component; c != nil {
			key.ecosystem, key.name = string(c.Ecosystem), c.Ecosystem.Key(c.Name)
		}
		keys = append(keys, key)
	}
	return keys
}

// ParseBaseline reads a report that was saved as JSON.
func ParseBaseline(name string, content []byte) (Baseline, error) {
	r, err := report.Parse(name, content)
	if err != nil {
		return nil, err
	}
	b := Baseline{}
	for _, f := range r.Findings {
		for _, key := range keysOf(f) {
			if known := b[key]; known == nil || isWorse(f, known) {
				b[key] = f
			}
		}
	}
	return b, nil
}

// Compare says whether a finding is new, worse or known.
func (b Baseline) Compare(f *report.Finding) string {
	standing := report.New
	for _, key := range keysOf(f) {
		// One distro advisory is an alias of each CVE in it, and must not vouch for a new one.
		if known := b[key]; known == nil || areDifferentCVEs(f, known) {
			continue
		} else if !isWorse(f, known) {
			return report.Known
		}
		standing = report.Worse
	}
	return standing
}

func areDifferentCVEs(a, b *report.Finding) bool {
	return vuln.IsCVE(a.ID) && vuln.IsCVE(b.ID) && !slices.Contains(a.IDs(), b.ID) && !slices.Contains(b.IDs(), a.ID)
}

func isWorse(now, before *report.Finding) bool {
	nowShips := now.Component != nil && before.Component != nil && before.Component.Dev && !now.Component.Dev
	return nowShips || now.Floor().Urgency() > before.Floor().Urgency()
}
