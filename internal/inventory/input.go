package inventory

import (
	"cmp"
	"maps"
	"net"
	"slices"
	"strings"

	"assay.example/assay/internal/fault"
	"assay.example/assay/internal/plain"
	"assay.example/assay/internal/vuln/bom"
	"assay.example/assay/internal/vuln/triage"
	"assay.example/assay/internal/vuln/waiver"
)

// Slot is a kind of input. A new input replaces the asset's last of the same kind, so an SBOM leaves a scan in place.
type Slot string

// The slots.
const (
	Packages Slot = "packages"
	Scan     Slot = "scan"
	// Typed is for software that was named in words, or in a table.
	Typed Slot = "typed"
	VEX   Slot = "vex"
	Risks Slot = "risks"
)

// Input is what fills a slot.
type Input struct {
	Documents []*bom.Document `json:"documents,omitempty"`
	// Files are OpenVEX documents, or a list of accepted risks.
	Files []File `json:"files,omitempty"`
}

// File is a text with its name.
type File struct {
	Name    string `json:"name"`
	Content string `json:"content"`
}

// Update is what to change about one asset, which need not exist yet.
type Update struct {
	Asset
	Inputs map[Slot]Input
	// Accept, if set, is added to the risks that the asset has.
	Accept *waiver.Risk
}

// Add puts each document in its slot.
func (u *Update) Add(documents ...*bom.Document) {
	for _, doc := range documents {
		slot := Packages
		if doc.Typed {
			slot = Typed
		} else if IsScan(doc) {
			slot = Scan
		}
		u.fill(slot, Input{Documents: []*bom.Document{doc}})
	}
}

// AddFile adds to the slot [VEX] or [Risks].
func (u *Update) AddFile(slot Slot, name string, content []byte) error {
	text, err := bom.NewText(content)
	if err == nil {
		u.fill(slot, Input{Files: []File{{name, string(text.Bytes)}}})
	}
	return err
}

func (u *Update) fill(slot Slot, more Input) {
	if u.Inputs == nil {
		u.Inputs = map[Slot]Input{}
	}
	u.Inputs[slot] = Input{append(u.Inputs[slot].Documents, more.Documents...), append(u.Inputs[slot].Files, more.Files...)}
}

// checkNotEmpty refuses what a generator leaves when it fails, since that would replace a real list.
// A scanner's report with no finding is a result.
func (u *Update) checkNotEmpty() error {
	in := u.Inputs[Packages]
	if in.Documents == nil || slices.ContainsFunc(in.Documents, func(doc *bom.Document) bool { return doc.Scanned || !doc.IsEmpty() }) {
		return nil
	}
	return fault.Invalid("%s lists no components, so %s is left as it was", plain.Some(in.names(), 5), u.Name)
}

// IsScan reports whether a document is a network scan.
func IsScan(doc *bom.Document) bool { return strings.HasPrefix(strings.ToLower(doc.Format), "nmap") }

// ByHost makes an asset of each host in a scan, named by its address. What the scan says of no one host goes to all.
func ByHost(scan *bom.Document, shared Context) (updates []Update) {
	hosts := map[string][]bom.Component{}
	var general []bom.Component
	for _, c := range scan.Components {
		host := c.Name // of a host that the scan gave up on
		if c.Service != nil {
			host, _, _ = net.SplitHostPort(c.Service.Address)
		}
		if c.Service == nil && net.ParseIP(host) == nil {
			general = append(general, c)
		} else {
			hosts[host] = append(hosts[host], c)
		}
	}
	for _, host := range slices.Sorted(maps.Keys(hosts)) {
		u := Update{Asset: Asset{host, shared}}
		u.Add(&bom.Document{Name: scan.Name, Format: scan.Format, Components: slices.Concat(hosts[host], general)})
		updates = append(updates, u)
	}
	return updates
}

// request is the triage of an asset with some inputs.
func request(asset Asset, inputs map[Slot]Input) (r triage.Request, err error) {
	r.Options, r.Documents = asset.Options(), slices.Concat(inputs[Packages].Documents, inputs[Scan].Documents, inputs[Typed].Documents)
	for _, f := range inputs[VEX].Files {
		err = cmp.Or(err, r.VEX.Add(f.Name, []byte(f.Content)))
	}
	for _, f := range inputs[Risks].Files {
		if err == nil {
			r.Risks, err = waiver.ParseRisks(f.Name, []byte(f.Content))
		}
	}
	return r, err
}

func (in Input) names() (names []string) {
	for _, doc := range in.Documents {
		names = append(names, cmp.Or(doc.Name, "words"))
	}
	for _, f := range in.Files {
		names = append(names, f.Name)
	}
	return slices.Compact(names)
}

// components returns each distinct one as its name, a tab and its version.
func (in Input) components() (lines []string) {
	for _, doc := range in.Documents {
		for i := range doc.Components {
			if c := &doc.Components[i]; c.Counts() {
				lines = append(lines, strings.Join(strings.Fields(c.Name), " ")+"\t"+strings.Join(strings.Fields(c.Version), " "))
			}
		}
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}
