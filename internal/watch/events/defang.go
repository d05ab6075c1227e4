package events

import "assay.example/assay/observable"

// Defanged returns a copy whose indicators cannot be followed by accident, in any of its texts.
// A report keeps the link to its publisher, unless that is one of them.
func (e Event) Defanged() Event {
	defang := observable.DefangText
	e.Key, e.Subject, e.Title, e.Source, e.Details.Text = defang(e.Key), defang(e.Subject), defang(e.Title), defang(e.Source), defang(e.Details.Text)
	if r := e.Details.Report; r != nil && e.Type == IndicatorArrived {
		e.Details.Report = &Report{ID: r.ID, URL: defang(r.URL)}
	}
	e.Relevance.Reasons = each(e.Relevance.Reasons, defang)
	e.Entities = each(e.Entities, func(n Entity) Entity { return Entity{defang(n.Key), n.Kind, defang(n.Name)} })
	e.Details.Indicators = each(e.Details.Indicators, func(o observable.Observable) observable.Observable {
		if r := e.Details.Report; r != nil && r.URL == o.Value {
			e.Details.Report = &Report{ID: r.ID, URL: defang(r.URL)}
		}
		return observable.Observable{Type: o.Type, Value: observable.Defang(o.Type, o.Value)}
	})
	return e
}

func each[T any](items []T, change func(T) T) (changed []T) {
	for _, item := range items {
		changed = append(changed, change(item))
	}
	return changed
}
