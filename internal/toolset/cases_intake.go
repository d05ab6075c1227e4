package toolset

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"assay.example/assay/internal/cases"
	"assay.example/assay/internal/cases/intake"
	"assay.example/assay/internal/fault"
	"assay.example/assay/internal/intel/enrich"
	"assay.example/assay/internal/intel/indicator"
	"assay.example/assay/internal/intel/tlp"
	"assay.example/assay/investigation"
	"assay.example/assay/observable"
)

// Intake is material for a case, and how to look its values up.
type Intake struct {
	// Name is the file's. There need be no material.
	Name     string
	Material *intake.Material
	// TLP marks the case, as does a marking in the material.
	TLP tlp.Level
	// Enrich asks the providers that are on, too.
	Enrich bool
}

// NewCase opens a case with what some material shows, or on failure opens none.
func (e *Env) NewCase(ctx context.Context, id, title string, in Intake) (*cases.Change, error) {
	if err := cases.CheckID(id); err != nil {
		return nil, err
	}
	workspace, err := e.Workspace.Open(ctx)
	if err != nil {
		return nil, err
	}
	store := cases.Store{DB: workspace}
	if taken, err := store.Header(ctx, id); err == nil {
		return nil, fault.Conflict("there is already a case %s; `assay case add` adds a file to it", taken.ID)
	}
	in.Material = cmp.Or(in.Material, &intake.Material{})
	edit, err := e.takeIn(ctx, in, false)
	if err != nil {
		return nil, err
	}
	return store.Create(ctx, id, cmp.Or(title, in.Material.Title), strings.TrimSuffix("opened it from "+in.Name, " from "), edit)
}

// AddToCase records what some material shows. With none, it looks all the case's observables up again.
func (e *Env) AddToCase(ctx context.Context, id string, in Intake) (*cases.Change, error) {
	c, err := e.Case(ctx, id)
	if err != nil {
		return nil, err
	} else if err := c.CheckOpen(); err != nil {
		return nil, err
	}
	r := c.Facts.Report()
	action, again, insiders := "added "+in.Name, in.Material == nil, intake.InsidersOf(r)
	if again {
		action, in.Material = "looked its observables up again", &intake.Material{}
		in.Material.Values, _ = valuesOf(r.Observables)
		in.Material.Values = slices.DeleteFunc(in.Material.Values, func(o observable.Observable) bool { return !indicator.IsIndicator(o.Type) })
	}
	maps.Copy(insiders, in.Material.Insiders)
	in.TLP, in.Material.Insiders = tlp.Strictest(in.TLP, tlp.Level(c.Facts.Marking())), insiders
	edit, err := e.takeIn(ctx, in, again)
	if err != nil {
		return nil, err
	}
	return e.UpdateCase(ctx, id, action, edit)
}

// sourcesGap is the id of the finding that names the sources that a look-up lacked.
const sourcesGap = "sources"

// takeIn does the look-ups at once, since they may be slow and the edit holds the case's lock.
func (e *Env) takeIn(ctx context.Context, in Intake, again bool) (cases.Edit, error) {
	m, level := in.Material, tlp.Strictest(in.TLP, in.Material.TLP)
	var opinions []Enriched
	if in.Enrich {
		var err error
		if opinions, err = e.askAbout(ctx, m, level); err != nil {
			return nil, err
		}
	}
	weigh, complete, err := e.LookUpFor(ctx, m, opinions)
	return func(c *cases.Case, w investigation.Writer) error {
		w = cases.ByRules(w)
		if gap := c.Facts.Find(intake.NotCheckedRule + ":" + sourcesGap); again && complete && gap != "" {
			if err := c.Facts.Withdraw(w, "every source has since been checked", func(f *investigation.Fact) bool { return f.Key == gap }); err != nil {
				return err
			}
		}
		weigh(c.Facts)
		_, err := c.Facts.Record(w, m.Operations()...)
		return cases.Refused(cmp.Or(err, c.Facts.Mark(w, investigation.Marking(level))))
	}, err
}

// askAbout sends the providers those of the material's values that give no insider away.
func (e *Env) askAbout(ctx context.Context, m *intake.Material, level tlp.Level) ([]Enriched, error) {
	switch {
	case level.Restricted():
		return nil, fault.Invalid("the case is marked %s, so none of it may go to a provider; leave out --enrich", level.Label())
	case !e.CanEnrich():
		return nil, fault.Invalid("no provider is configured; `assay config` lists their settings")
	}
	values := slices.DeleteFunc(slices.Clone(m.Values), m.Insiders.ShowIn)
	opinions, err := e.Enrich(ctx, values)
	answers := make([]Enriched, len(opinions))
	for i := range opinions {
		answers[i] = Enriched{Value: values[i].Value, Opinions: opinions[i]}
	}
	return answers, err
}

// LookUpFor looks the material's values up in the local sources, and hears what providers
// have said of them. weigh then adds the results to it, and what could not be checked.
func (e *Env) LookUpFor(ctx context.Context, m *intake.Material, answers []Enriched) (weigh func(into *investigation.Investigation), complete bool, err error) {
	looked := &LookupResult{}
	if len(m.Values) > 0 {
		if looked, err = e.lookUp(ctx, m.Values, false); err != nil {
			return nil, false, err
		}
	}
	opinions := map[string][]enrich.Opinion{}
	for _, answer := range answers {
		opinions[answer.Value] = answer.Opinions
	}
	results, gaps := make([]*indicator.Result, len(looked.Results)), []string(nil)
	for i, l := range looked.Results {
		l.Hear(opinions[l.Value], time.Now())
		for _, o := range l.Unanswered() {
			gaps = append(gaps, o.Provider+" did not answer")
		}
		results[i] = l.Result
	}
	for _, gap := range looked.Gaps() {
		gaps = append(gaps, gap.Problem())
	}
	if slices.Sort(gaps); looked.Blind && len(answers) == 0 {
		gaps = []string{"the observables' reputation, since there is no source of indicators; run `assay sync` and `assay case recheck`"}
	}
	return func(into *investigation.Investigation) {
		if m.Weigh(results, into); gaps != nil {
			m.NotChecked(sourcesGap, slices.Compact(gaps))
		}
	}, gaps == nil, nil
}
