package toolset

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"assay.example/assay/internal/fault"
	"assay.example/assay/internal/intel/edits"
	"assay.example/assay/internal/intel/graph"
	"assay.example/assay/internal/intel/indicator"
	"assay.example/assay/internal/intel/source"
	"assay.example/assay/internal/intel/threat"
	"assay.example/assay/internal/intel/tlp"
	"assay.example/assay/internal/plain"
	"assay.example/assay/internal/tool"
	"assay.example/assay/internal/vuln"
	"assay.example/assay/observable"
)

func editTools(env *Env) tool.Catalogue {
	const undoable = " It is signed by the caller, and undo_graph_edit takes it back."
	write := func(name, description string) tool.Spec {
		return tool.Spec{Name: name, Toolset: Graph, Writes: true, OnlyAdds: true, Description: description}
	}
	undo := write("undo_graph_edit", "Take back an indicator, a link or an assessment; an agent, only its own. The edit stays on record.")
	undo.OnlyAdds, undo.Idempotent = false, true
	return tool.Catalogue{
		tool.New(write("create_indicator", "Report a value as malicious, suspicious or benign, and tie it to threats. Look-ups count it as one more source."+undoable), env.createIndicator),
		tool.New(write("link_entities", "State that one thing in the graph uses, exploits, targets or is attributed to another."+undoable), env.linkEntities),
		tool.New(write("update_threat_assessment", "Record how severe an actor, a campaign, malware or a CVE is for us. It is shown beside computed results, and changes none."+undoable), env.assess),
		tool.New(undo, env.undoEdit),
		tool.New(tool.Spec{Name: "list_graph_edits", Toolset: Graph, Description: "List what people and agents wrote into the graph, the newest first."}, env.listEdits),
	}
}

// Grounds is what every edit must give.
type Grounds struct {
	Confidence int    `json:"confidence" min:"1" max:"100" jsonschema:"How sure you are, from 1 to 100"`
	Rationale  string `json:"rationale" min:"1" max:"2000" jsonschema:"Why, with the evidence"`
	TLP        string `json:"tlp,omitempty" default:"amber" enum:"clear green amber amber+strict red" jsonschema:"Who may see it"`
}

// edit lets prepare look names up, and then stores what it returns.
func (e *Env) edit(ctx context.Context, g Grounds, prepare func(*Threats, *edits.Edit) (func(*source.Writer) []source.Row, error)) (*edits.Edit, error) {
	if strings.TrimSpace(g.Rationale) == "" {
		return nil, fault.Invalid("an edit needs a rationale")
	}
	view := e.Mirror.View()
	defer view.Close()
	edit := edits.Edit{Confidence: g.Confidence, Rationale: g.Rationale, TLP: tlp.Level(g.TLP)}
	var rows func(*source.Writer) []source.Row
	if err := e.withThreatNames(ctx, view, func(t *Threats) (err error) {
		rows, err = prepare(t, &edit)
		return err
	}); err != nil {
		return nil, err
	}
	workspace, err := e.Workspace.Open(ctx)
	if err != nil {
		return nil, err
	}
	return edits.Store{DB: workspace}.Make(ctx, edit, rows)
}

// NewIndicator is the input of create_indicator.
type NewIndicator struct {
	Value   string   `json:"value" min:"1" max:"8000" jsonschema:"An address, a range, a domain, a URL, an e-mail address or a hash, defanged or not"`
	Verdict string   `json:"verdict,omitempty" default:"malicious" enum:"malicious suspicious benign" jsonschema:"What you say of it"`
	Threats []string `json:"threats,omitempty" max:"10" jsonschema:"The actors, campaigns or malware that it belongs to"`
	Tags    []string `json:"tags,omitempty" max:"20" jsonschema:"Such as c2 or phishing"`
	Expires string   `json:"expires,omitempty" max:"10" jsonschema:"Its last day, such as 2030-01-31; otherwise it ages out by its type"`
	Grounds
}

func (e *Env) createIndicator(ctx context.Context, in NewIndicator) (*edits.Edit, error) {
	o, err := indicator.Parse(in.Value)
	if err != nil {
		return nil, fault.Invalid("%.80q: %w", in.Value, err)
	} else if indicator.IsPrivate(o) {
		return nil, fault.Invalid("%.80q is private or reserved, and so gets no verdict", in.Value)
	}
	a := indicator.Assertion{Stance: indicator.Stance(in.Verdict), Tags: in.Tags, Description: edits.Quote(ctx, in.Rationale), Standing: graph.Standing{Confidence: &in.Confidence}}
	if a.Expires, err = parseDay(in.Expires); err != nil {
		return nil, err
	} else if in.Expires != "" {
		if a.Expires = a.Expires.AddDate(0, 0, 1); a.Expires.Before(time.Now()) {
			return nil, fault.Invalid("%s has passed", in.Expires)
		}
	}
	return e.edit(ctx, in.Grounds, func(t *Threats, edit *edits.Edit) (func(*source.Writer) []source.Row, error) {
		edit.Kind, edit.Subject, edit.Summary = edits.Indicator, threat.KeyOf(graph.Indicator, o.Value), observable.Defang(o.Type, o.Value)+" is "+in.Verdict
		if a.Stance != "benign" {
			edit.Warning, _ = t.warningOn(ctx, o.Value)
		}
		for _, name := range in.Threats {
			if nodes, _ := t.Named(ctx, name, threatKinds...); len(nodes) == 1 { // any other name is kept as it is given
				name = t.Ref(nodes[0]).Name
			}
			a.Threats, edit.Summary = append(a.Threats, name), edit.Summary+", and indicates "+name
		}
		return func(w *source.Writer) []source.Row { return []source.Row{a.Row(w, o)} }, nil
	})
}

// warningOn names the warning lists that a value is on. It is shared if they say that many
// rely on it, and no verdict says that it is malicious all the same.
func (t *Threats) warningOn(ctx context.Context, value string) (warning string, shared bool) {
	o, err := indicator.Parse(value)
	if err != nil {
		return "", false
	}
	view := t.env.Mirror.View()
	defer view.Close()
	result := t.env.indicatorsIn(ctx, view, mirrored(view, IndicatorFeeds...)).Look(ctx, []observable.Observable{o})[0]
	var titles []string
	for _, w := range result.Warnings {
		titles, shared = append(titles, strconv.Quote(w.Title)), shared || w.Kind != indicator.Noted && w.Match == indicator.Exact
	}
	if titles == nil {
		return "", false
	}
	return observable.Defang(o.Type, o.Value) + " is on a warning list: " + plain.Some(titles, 3) + ".", shared && result.Verdict != indicator.Malicious
}

// NewLink is the input of link_entities.
type NewLink struct {
	From      string `json:"from" min:"1" max:"300" jsonschema:"The subject, by name or id"`
	Relation  string `json:"relation" enum:"uses exploits targets attributed-to originates-from mitigates related-to" jsonschema:"What the subject does"`
	To        string `json:"to" min:"1" max:"300" jsonschema:"The object, by name or id"`
	FirstSeen string `json:"first_seen,omitempty" max:"10" jsonschema:"A day, such as 2024-01-31"`
	LastSeen  string `json:"last_seen,omitempty" max:"10" jsonschema:"A day"`
	Grounds
}

var (
	doers = []graph.Kind{graph.Actor, graph.Campaign, graph.Malware, graph.Tool}
	// linkable gives the kinds at the two ends of each relation.
	linkable = map[string][2][]graph.Kind{
		graph.Uses:           {doers, {graph.Malware, graph.Tool, graph.Technique, graph.Infrastructure}},
		graph.Exploits:       {append(slices.Clip(doers), graph.Technique), {graph.Vulnerability}},
		graph.Targets:        {doers, {graph.Sector, graph.Location, graph.Identity}},
		"attributed-to":      {{graph.Campaign, graph.Malware}, {graph.Actor}},
		graph.OriginatesFrom: {doers, {graph.Location}},
		graph.Mitigates:      {{graph.Mitigation}, {graph.Technique, graph.Vulnerability}},
		"related-to":         {doers, doers},
	}
)

// ref is [Threats.One] that also takes a CVE which nothing is linked to yet.
func (t *Threats) ref(ctx context.Context, name string, kinds ...graph.Kind) (threat.Ref, error) {
	if id := vuln.CanonicalID(name); vuln.IsCVE(id) && slices.Contains(kinds, graph.Vulnerability) {
		return threat.Ref{ID: id, Kind: graph.Vulnerability, Name: id}, nil
	}
	n, err := t.One(ctx, name, kinds...)
	if err != nil {
		return threat.Ref{}, err
	}
	return t.Ref(n), nil
}

func (e *Env) linkEntities(ctx context.Context, in NewLink) (*edits.Edit, error) {
	claim := graph.Claim{Relation: in.Relation, Description: edits.Quote(ctx, in.Rationale)}
	var err error
	if claim.FirstSeen, claim.LastSeen, err = (Period{in.FirstSeen, in.LastSeen}).parse(); err != nil {
		return nil, err
	}
	return e.edit(ctx, in.Grounds, func(t *Threats, edit *edits.Edit) (_ func(*source.Writer) []source.Row, err error) {
		link := threat.Link{Relation: in.Relation}
		if link.From, err = t.ref(ctx, in.From, linkable[in.Relation][0]...); err == nil {
			link.To, err = t.ref(ctx, in.To, linkable[in.Relation][1]...)
		}
		if err == nil && link.From == link.To {
			err = fault.Invalid("both ends are %s", link.From.Name)
		}
		claim.Subject, claim.Object, claim.Confidence = link.From.ID, link.To.ID, &in.Confidence
		edit.Kind, edit.Subject, edit.Summary = edits.Link, link.From.ID, link.String()
		return func(w *source.Writer) []source.Row { return []source.Row{claim.Row(w)} }, err
	})
}

// NewAssessment is the input of update_threat_assessment.
type NewAssessment struct {
	Entity   string `json:"entity" min:"1" max:"300" jsonschema:"An actor, a campaign, malware, a tool, a technique or a CVE"`
	Severity string `json:"severity" enum:"none low medium high critical" jsonschema:"How severe it is for us"`
	Grounds
}

func (e *Env) assess(ctx context.Context, in NewAssessment) (*edits.Edit, error) {
	return e.edit(ctx, in.Grounds, func(t *Threats, edit *edits.Edit) (func(*source.Writer) []source.Row, error) {
		ref, err := t.ref(ctx, in.Entity, append(slices.Clip(doers), graph.Technique, graph.Vulnerability)...)
		edit.Kind, edit.Subject, edit.Severity, edit.Summary = edits.Assessment, ref.ID, vuln.Severity(in.Severity), fmt.Sprintf("%s is assessed as %s", ref.Label(), in.Severity)
		return nil, err
	})
}

// EditInput names one edit.
type EditInput struct {
	ID string `json:"id" max:"40" jsonschema:"The edit's id"`
}

func (e *Env) undoEdit(ctx context.Context, in EditInput) (*edits.Edit, error) {
	workspace, err := e.Workspace.Existing(ctx)
	if err != nil {
		return nil, err
	}
	return edits.Store{DB: workspace}.Undo(ctx, in.ID)
}

// EditsResult has one page of edits.
type EditsResult struct {
	Edits []*edits.Edit `json:"edits"`
	tool.Page
}

func (e *Env) listEdits(ctx context.Context, in tool.Paging) (*EditsResult, error) {
	pager, err := tool.NewPager(in)
	if err != nil {
		return nil, err
	}
	workspace, err := e.Workspace.Existing(ctx)
	if err != nil {
		return nil, err
	}
	all, err := edits.Store{DB: workspace}.List(ctx, nil)
	all = tool.Take(pager, all)
	return &EditsResult{all, pager.Page}, err
}
