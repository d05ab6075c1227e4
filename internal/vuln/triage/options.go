package triage

import (
	"cmp"
	"slices"
	"strings"

	"assay.example/assay/internal/fault"
	"assay.example/assay/internal/vuln"
	"assay.example/assay/internal/vuln/decide"
)

// Options are the choices that every door offers, under the same names.
type Options struct {
	Policy  string `json:"policy,omitempty"   enum:"ladder cisa"                jsonschema:"ladder (the default), or cisa for CISA's SSVC table"`
	Mission string `json:"mission,omitempty"  enum:"low medium high"            jsonschema:"Mission and well-being impact, for the cisa policy; high is assumed"`
	Exposed string `json:"exposed,omitempty"  enum:"yes no"                     jsonschema:"Whether the system is reachable from public networks; gives BOD 26-04 deadlines"`
	OmitDev bool   `json:"omit_dev,omitzero"                                    jsonschema:"Leave out what only development needs"`
	Live    bool   `json:"live,omitzero"                                        jsonschema:"Ask the OSV API about ecosystems that are not mirrored, and GitHub for proofs of concept; sends package names and CVE ids out"`
	FailOn  string `json:"fail_on,omitempty"  enum:"act attend track-star never" jsonschema:"Hold the report against this threshold, as a CI gate"`
	Strict  bool   `json:"strict,omitzero"                                      jsonschema:"With fail_on: any unchecked component means could-not-assess"`
}

const (
	ladderPolicy = "ladder"
	cisaPolicy   = "cisa"
	never        = "never"
)

// Normalise fills in the defaults, and refuses what is not a choice.
func (o *Options) Normalise() error {
	o.Policy, o.FailOn = cmp.Or(o.Policy, ladderPolicy), string(vuln.ParseDecision(o.FailOn))
	for _, choice := range []struct {
		name    string
		value   *string
		allowed []string
	}{
		{"policy", &o.Policy, []string{ladderPolicy, cisaPolicy}},
		{"mission", &o.Mission, decide.Missions},
		{"exposed", &o.Exposed, []string{"yes", "no"}},
		{"fail-on", &o.FailOn, []string{string(vuln.Act), string(vuln.Attend), string(vuln.TrackStar), never}},
	} {
		if *choice.value = strings.ToLower(*choice.value); *choice.value != "" && !slices.Contains(choice.allowed, *choice.value) {
			return fault.Invalid("%s cannot be %.40q; use one of %s", choice.name, *choice.value, strings.Join(choice.allowed, ", "))
		}
	}
	if o.Mission != "" && o.Policy != cisaPolicy {
		return fault.Invalid("mission impact is an input of the cisa policy only; choose that policy too")
	}
	return nil
}

func (o *Options) isGate() bool { return o.FailOn != "" }
