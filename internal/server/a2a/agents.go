package a2a

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"assay.example/assay/internal/access"
	"assay.example/assay/internal/app"
	"assay.example/assay/internal/fault"
	"assay.example/assay/internal/server/a2a/tasks"
	"assay.example/assay/internal/tool"
	"assay.example/assay/internal/toolset"
)

// agent is a part of the catalogue, offered as skills.
type agent struct {
	name, title, description string
	skills                   tool.Catalogue
	outputModes              []string
	// understand chooses the call for a request.
	understand func(context.Context, request) (skill string, arguments []byte, err error)
}

// slow are the skills that work on the whole graph or call models, and so are always tasks.
var slow = []string{
	ask, "detect_threat_communities", "identify_key_techniques", "calculate_vulnerability_criticality", "find_similar_campaigns",
	"predict_likely_targets", "predict_technique_adoption", "attribute_activity",
}

func isTask(t *tool.Tool) bool { return t.Writes || slices.Contains(slow, t.Name) }

func (a *agent) path() string { return "/a2a/" + a.name }

func (a *agent) skill(name string) (*tool.Tool, error) {
	t, err := a.skills.Find(name)
	if err != nil {
		return nil, a.withSkills(fault.Invalid("there is no skill %.80q", name))
	}
	return t, nil
}

func (a *agent) withSkills(err error) error {
	names := make([]string, len(a.skills))
	for i, t := range a.skills {
		names[i] = t.Name
	}
	return fault.Invalid(`%w; send {"skill": …, "arguments": {…}} as a data part, with one of the skills %s`, err, strings.Join(names, ", "))
}

func skillsOf(a *app.App, keep func(*tool.Tool) bool) tool.Catalogue {
	return slices.DeleteFunc(slices.Clone(a.Catalogue()), func(t *tool.Tool) bool { return !keep(t) })
}

func graphAgent(assay *app.App) *agent {
	a := &agent{
		name: "graph", title: "Assay graph agent", skills: skillsOf(assay, func(t *tool.Tool) bool { return t.Toolset == toolset.Graph }),
		description: "Searches, analyses and edits a graph of threat actors, malware, techniques, vulnerabilities, indicators and our own assets. " +
			`Send a data part {"skill": ID, "arguments": {…}}, or a request in plain words. The reply is the skill's JSON result.`,
		outputModes: []string{mediaJSON},
	}
	// The words must be read against this server's graph, even if its questions use another's.
	reader := assay.OwnAgent()
	a.understand = func(ctx context.Context, r request) (skill string, arguments []byte, err error) {
		switch _, notASkill := a.skills.Find(r.text); {
		case r.Skill != "":
			arguments, err = r.encode()
			return r.Skill, arguments, err
		case r.Arguments != nil:
			return "", nil, a.withSkills(fault.Invalid("the data part names no skill"))
		case notASkill == nil:
			return r.text, nil, nil
		}
		if skill, arguments, err = reader.GraphCall(ctx, r.text); fault.IsInvalid(err) {
			err = a.withSkills(err)
		}
		return skill, arguments, err
	}
	return a
}

const ask = "ask"

func researchAgent(assay *app.App, store tasks.Store) *agent {
	return &agent{
		name: "research", title: "Assay research agent", skills: skillsOf(assay, func(t *tool.Tool) bool { return t.Name == ask }),
		description: "Answers security questions from evidence, cites it, and says what it could not check. " +
			"Send the question as text. Messages with the same contextId are one conversation.",
		outputModes: []string{mediaMarkdown, mediaText, mediaJSON},
		understand: func(ctx context.Context, r request) (skill string, arguments []byte, err error) {
			follows, err := store.LastRun(ctx, access.CallerOf(ctx).Name, r.contextID)
			if err != nil {
				return "", nil, err
			}
			if r.Arguments == nil {
				r.Arguments = map[string]any{}
			}
			for name, value := range map[string]string{"question": r.text, "follows": follows} {
				if r.Arguments[name] == nil && value != "" {
					r.Arguments[name] = value
				}
			}
			arguments, err = r.encode()
			return cmp.Or(r.Skill, ask), arguments, err
		},
	}
}

func (r request) encode() ([]byte, error) { return json.Marshal(r.Arguments, json.Deterministic(true)) }
