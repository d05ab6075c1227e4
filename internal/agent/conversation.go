package agent

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"assay.example/assay/internal/fault"
	"assay.example/assay/internal/lazy"
	"assay.example/assay/internal/runs"
	"assay.example/assay/internal/vuln/input"
	"assay.example/assay/observable"
)

// remembered is how many earlier turns a model is reminded of.
const remembered = 3

// conversation returns the runs that lead up to one, and that one last.
func (a *Agent) conversation(ctx context.Context, id string) (earlier []*runs.Run, err error) {
	if id == "" {
		return nil, nil
	}
	workspace, err := a.Env.Workspace.Open(ctx)
	if err != nil {
		return nil, err
	}
	for id != "" && len(earlier) < remembered {
		run, err := runs.Store{DB: workspace}.Get(ctx, id)
		if fault.IsInvalid(err) && earlier != nil {
			break // the start of the conversation was pruned
		} else if err != nil {
			return nil, err
		}
		earlier, id = slices.Insert(earlier, 0, run), run.Follows
	}
	return earlier, nil
}

var pronoun = lazy.Regexp(`(?i)\b(?:(?:th(?:is|at|ese|ose)|the) (?:one|group|actor|flaw|bug|cve|vulnerability|malware|tool|technique|address|domain)s?|it|its|they|them|their|theirs)\b|\b(?:this|that|these|those)\s*(?:\?|$)`)

// understand recognises what a question is about. In a conversation, that may be what the last one was about.
func (a *Agent) understand(ctx context.Context, run *runs.Run, earlier []*runs.Run) *question {
	view := a.Env.Mirror.View()
	defer view.Close()
	q := a.recognise(ctx, view, run.Question)
	if earlier != nil {
		last := earlier[len(earlier)-1]
		about, at := strings.Join(last.About, " and "), pronoun().FindStringIndex(run.Question)
		switch {
		case about == "" || q.namesSoftware:
		case at != nil:
			q = a.recognise(ctx, view, run.Question[:at[0]]+about+run.Question[at[1]:])
		case q.about() == nil && q.topic == "" && !q.latest:
			q = a.recognise(ctx, view, strings.TrimRight(run.Question, "?. ")+" "+about+"?")
		}
	}
	run.About = q.about()
	run.Step("recognise", q.describe())
	return q
}

// about returns the names of what was recognised.
func (q *question) about() (names []string) {
	if q.namesSoftware {
		return softwareIn(q.text)
	}
	for _, s := range q.subjects {
		if s.kinds != nil && !s.isPlace() {
			names = append(names, s.name)
		}
	}
	for _, o := range q.values {
		names = append(names, observable.Defang(o.Type, o.Value))
	}
	names = slices.Concat(names, q.ids, q.reports)
	return names[:min(len(names), maxSubjects)]
}

func softwareIn(text string) (labels []string) {
	typed, err := input.Words(text)
	if err != nil {
		return nil
	}
	for _, c := range typed.Components[:min(len(typed.Components), maxSubjects)] {
		labels = append(labels, cmp.Or(c.PURL, c.Name+" "+c.Version))
	}
	return labels
}
