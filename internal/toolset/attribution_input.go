package toolset

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"assay.example/assay/internal/fault"
	"assay.example/assay/internal/intel/attribution"
	"assay.example/assay/internal/intel/document"
	"assay.example/assay/internal/intel/indicator"
	"assay.example/assay/internal/intel/tlp"
	"assay.example/assay/observable"
)

// activity is the input of an attribution, before its indicators are looked up.
type activity struct {
	attribution.Activity
	indicators []observable.Observable
	// notes say what was not read.
	notes []string
}

const maxAttributedText, maxAttributedIndicators = 2 << 20, 5000

func readActivity(name string, content []byte, given Observed) (*activity, error) {
	a := &activity{}
	if err := a.readLists(given); err != nil {
		return nil, err
	}
	if len(bytes.TrimSpace(content)) > 0 {
		if err := a.readDocument(name, content); err != nil {
			return nil, err
		}
	} else if len(a.indicators) == 0 && strings.TrimSpace(strings.Join(slices.Concat(a.Techniques, a.CVEs, a.Malware, a.Sectors, a.Countries), "")) == "" {
		return nil, fault.Invalid("there is nothing to attribute; give a text, techniques, malware or indicators")
	}
	return a, nil
}

func (a *activity) bound() {
	if len(a.indicators) > maxAttributedIndicators {
		a.notes = append(a.notes, fmt.Sprintf("only the first %d of %d indicators were looked up", maxAttributedIndicators, len(a.indicators)))
		a.indicators = a.indicators[:maxAttributedIndicators]
	}
}

func (a *activity) readLists(given Observed) (err error) {
	a.Malware, a.Sectors, a.Countries = given.Malware, given.Sectors, given.Countries
	for _, id := range given.Techniques {
		o, ok := observable.Parse(strings.ToUpper(strings.TrimSpace(id)))
		if !ok || o.Type != observable.Technique {
			return fault.Invalid("%.60q is not a technique's id, such as T1003.001", id)
		}
		a.Techniques = append(a.Techniques, o.Value)
	}
	var unread []string
	if a.indicators, unread = indicator.ParseAll(given.Indicators); unread != nil {
		return fault.Invalid("%.60q: %w", unread[0], indicator.ErrNoIndicator)
	}
	a.CVEs, err = SomeCVEs{IDs: given.CVEs}.canonical()
	return err
}

func (a *activity) readDocument(name string, content []byte) error {
	documents, err := document.Read(name, content)
	if err != nil {
		return err
	} else if len(documents) != 1 {
		return fault.Invalid("%s: it is a feed of %d items, and an attribution is of one activity", name, len(documents))
	}
	return a.take(name, documents[0])
}

func (a *activity) take(name string, d document.Document) error {
	if len(d.Text) > maxAttributedText {
		return fault.Invalid("%s: its text is longer than the limit of %d MB", name, maxAttributedText>>20)
	}
	a.Text, a.TLP, a.notes = d.Text, tlp.Strictest(d.TLP), d.Notes
	for _, o := range d.Observables() {
		switch {
		case o.Type == observable.Technique:
			a.Techniques = append(a.Techniques, o.Value)
		case o.Type == observable.CVE:
			a.CVEs = append(a.CVEs, o.Value)
		case o.Role == observable.Indicator:
			a.indicators = append(a.indicators, o)
		}
	}
	return nil
}
