// Package intake turns an e-mail, an alert or any text into the operations that
// record it in a case. It visits nothing, and opens no attachment.
package intake

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"assay.example/assay/internal/db"
	"assay.example/assay/internal/fault"
	"assay.example/assay/internal/intel/document"
	"assay.example/assay/internal/intel/indicator"
	"assay.example/assay/internal/intel/tlp"
	"assay.example/assay/internal/lazy"
	"assay.example/assay/internal/plain"
	"assay.example/assay/investigation"
	"assay.example/assay/observable"
)

// The limits of one file.
const (
	MaxSize        = 64 << 20
	MaxObservables = 20_000
)

type operation = investigation.Operation

// Material is what has been made of a file so far.
type Material struct {
	Title string
	// TLP is the marking that the file states on itself.
	TLP tlp.Level
	// Values are those to look up. The organisation's own users and hosts are not among them.
	Values   []observable.Observable
	Insiders Insiders

	operations []operation
	// known has the keys of the observables so far.
	known map[string]bool
	mails []*mail
	// unread says what could not be read or checked.
	unread []string
}

// Read takes a file for what its content shows it to be.
func Read(name string, content []byte) (*Material, error) {
	if len(content) > MaxSize {
		return nil, fault.Invalid("%s is larger than the limit of %d MB", name, MaxSize>>20)
	}
	m := &Material{}
	isAlert, err := m.readAlerts(name, content)
	if !isAlert && err == nil {
		err = m.readDocuments(name, content)
	}
	if err != nil {
		return nil, err
	} else if len(m.known) > MaxObservables {
		return nil, fault.Invalid("%s holds more than the limit of %s observables; `assay lookup` takes a list of any length", name, plain.Number(MaxObservables))
	}
	if m.unread != nil {
		m.NotChecked(shortDigest(string(content)), m.unread)
	}
	return m, nil
}

func (m *Material) readDocuments(name string, content []byte) error {
	documents, err := document.Read(name, content)
	for _, d := range documents {
		m.Title, m.TLP, m.unread = cmp.Or(m.Title, d.Title), tlp.Strictest(m.TLP, d.TLP), append(m.unread, d.Notes...)
		for i := range d.Messages {
			m.readMail(&d.Messages[i])
		}
		if d.Messages == nil {
			m.readText(name, d)
		}
	}
	return err
}

var severityField = lazy.Regexp(`"[Ss]everity"\s*:`)

func (m *Material) readText(name string, d document.Document) {
	m.Evidence(operation{EvidenceType: string(d.Kind), Title: cmp.Or(d.Title, filepath.Base(name)), ContentText: d.Text, OccurredAt: stamp(d.Published)})
	if severityField().MatchString(d.Text) {
		m.unread = append(m.unread, "the severity of what seems to be an alert, since the file has more than JSON in it")
	}
	for _, o := range observablesOf(d) {
		m.Observe(o)
	}
}

// observablesOf takes a list of values as a look-up does. The rules for prose would read evil.zip as a file's name.
func observablesOf(d document.Document) (listed []observable.Observable) {
	for line := range strings.Lines(d.Text) {
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		o, err := indicator.Parse(line)
		if err != nil || strings.ContainsAny(line, " \t") {
			return slices.DeleteFunc(d.Observables(), func(o observable.Observable) bool {
				return o.Role != observable.Indicator && indicator.IsIndicator(o.Type)
			})
		}
		listed = append(listed, o)
	}
	return listed
}

// Operations returns the batch that records the material.
func (m *Material) Operations() []investigation.Operation { return m.operations }

// Add adds an operation, with its texts made fit to record, and returns what names it.
func (m *Material) Add(o operation) string {
	o.Name, o.Title, o.Comment = fit(o.Name, 1000), fit(o.Title, 1000), fit(o.Comment, 4000)
	if o.Op == investigation.AddFinding || o.Op == investigation.AddEvidence || o.Op == investigation.AddObservable {
		o.Ref = "r" + strconv.Itoa(len(m.operations))
	}
	m.operations = append(m.operations, o)
	return "$" + o.Ref
}

// fit cuts text to a number of bytes, and says that it did.
func fit(text string, limit int) string {
	const mark = " [cut]"
	if text = db.Storable(text); len(text) > limit {
		return strings.ToValidUTF8(text[:limit-len(mark)], "") + mark
	}
	return text
}

// Evidence adds some. Its key is a digest, so what is taken in twice is there once.
func (m *Material) Evidence(o operation) string {
	o.Op, o.Source, o.ContentText = investigation.AddEvidence, cmp.Or(o.Source, "intake"), fit(o.ContentText, investigation.MaxText)
	return m.Add(o)
}

// Finding adds one that rests on evidence and is about some observables. They do not
// give it their scores: their reputation is another matter, and has findings of its own.
func (m *Material) Finding(o operation, evidence string, about ...string) {
	o.Op = investigation.AddFinding
	finding := m.Add(o)
	m.Add(operation{Op: investigation.LinkEvidence, Finding: finding, Evidence: evidence})
	for _, key := range about {
		if key != "" {
			m.Add(operation{Op: investigation.LinkObservable, Finding: finding, Observable: key, Basis: investigation.OnNothing})
		}
	}
}

// NotCheckedRule is the rule of the findings that say what is missing from a verdict.
const NotCheckedRule = "not-checked"

// NotChecked keeps a gap in view for as long as the case is read.
func (m *Material) NotChecked(id string, gaps []string) {
	m.Add(operation{
		Op: investigation.AddFinding, RuleID: NotCheckedRule, ExternalID: id, Status: investigation.Unevaluated, Name: "Not checked",
		Comment: strings.Join(gaps, "; "),
	})
}

// Observe adds a value that was found to those to look up, with its host and any address that it wraps. It returns its key.
func (m *Material) Observe(o observable.Observable) string {
	key := m.observeWithHost(o)
	for _, inner := range indicator.Inside(o) {
		m.relate(investigation.Extraction, key, m.observeWithHost(inner), "redirects to")
	}
	return key
}

func (m *Material) observeWithHost(o observable.Observable) string {
	before := len(m.known)
	key := m.identify(investigation.IdentityOf(o), false)
	if len(m.known) > before && indicator.IsIndicator(o.Type) {
		m.Values = append(m.Values, o)
		if host, ok := observable.Parse(o.Host()); ok && (o.Type == observable.URL || o.Type == observable.Email) {
			m.observeWithHost(host)
		}
	}
	return key
}

// ObserveMarked is [Material.Observe] for a value that is a secret in itself, unless the case has it already.
func (m *Material) ObserveMarked(o observable.Observable, marking investigation.Marking) string {
	before := len(m.operations)
	key := m.Observe(o)
	for i := before; i < len(m.operations); i++ {
		m.operations[i].TLP = marking
	}
	return key
}

// keepMarkings leaves the observables that a case holds as they are marked, or all that rests on them would be withheld too.
func (m *Material) keepMarkings(into *investigation.Investigation) {
	for i, o := range m.operations {
		if o.Op == investigation.AddObservable && o.TLP != "" && into.Find(investigation.Identity{Type: o.Type, Subtype: o.Subtype, Value: o.Value}.Key()) != "" {
			m.operations[i].TLP = ""
		}
	}
}

// observeText is [Material.Observe] for text that may be a value. If it is none, there is no key.
func (m *Material) observeText(text string) string {
	if o, ok := observable.Parse(text); ok {
		return m.Observe(o)
	}
	return ""
}

func (m *Material) identify(id investigation.Identity, internal bool) string {
	if len(id.Value) > investigation.MaxValue {
		m.unread = append(m.unread, "a "+id.Type+" that is longer than the limit")
		return ""
	}
	id.Value = db.Storable(id.Value)
	id, err := id.Canonical()
	if err != nil || id.Value == "" || len(id.Value) > investigation.MaxValue || len(m.known) > MaxObservables {
		return ""
	}
	key := id.Key()
	if !m.known[key] {
		if m.known == nil {
			m.known, m.Insiders = map[string]bool{}, Insiders{}
		}
		o := operation{Op: investigation.AddObservable, Type: id.Type, Subtype: id.Subtype, Namespace: id.Namespace, Value: id.Value}
		if m.known[key] = true; internal {
			o.Internal = &internal
			m.Insiders.add(id.Value)
		}
		m.Add(o)
	}
	return key
}

func (m *Material) relate(kind investigation.RelationKind, parent, child, verb string) {
	if parent != "" && child != "" && parent != child {
		m.Add(operation{Op: investigation.AddRelation, RelationKind: kind, Parent: parent, Child: child, Comment: verb})
	}
}

// shortDigest keeps a finding's key short enough to type.
func shortDigest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:5])
}

// stamp leaves out a time that no fact could have.
func stamp(t time.Time) string {
	if t = t.UTC(); t.Year() < 1970 || t.Year() > 9998 {
		return ""
	}
	return t.Format(time.RFC3339)
}
