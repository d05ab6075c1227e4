package outside

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/google/jsonschema-go/jsonschema"

	"assay.example/assay/internal/egress"
	"assay.example/assay/internal/remote"
)

// agentEntry is one A2A agent.
type agentEntry struct {
	URL      string            `json:"url"`
	Headers  map[string]string `json:"headers"`
	Disabled bool              `json:"disabled"`
	// ReadOnly is the user's word that asking the agent changes nothing. A card has no way to say so.
	ReadOnly bool `json:"read_only"`
}

func readAgents(path string) (map[string]entry, error) {
	var file struct {
		Agents map[string]agentEntry `json:"agents"`
	}
	if err := readFile(path, &file); err != nil {
		return nil, err
	} else if file.Agents == nil {
		return nil, errors.New(`it has no "agents"`)
	}
	maps.DeleteFunc(file.Agents, func(_ string, e agentEntry) bool { return e.Disabled })
	entries := map[string]entry{}
	for name, e := range file.Agents {
		entries[name] = entry{URL: e.URL, Headers: e.Headers, agent: &e}
	}
	return entries, nil
}

// dial reads an agent's card.
func (s *server) dial(ctx context.Context, client *egress.Client) (*remote.Agent, error) {
	address, keys, err := s.address()
	if s.unset != "" {
		return nil, fmt.Errorf("%s is not set", s.unset)
	} else if err != nil {
		return nil, err
	}
	return remote.Dial(ctx, client, address, keys)
}

// addAgent offers an agent as one tool, since A2A has no way to call a skill by name.
func (set *Set) addAgent(s *server, agent *remote.Agent) {
	about := "Ask the agent " + agent.Card.Name + ". " + agent.Card.Description
	var skills []string
	for _, skill := range agent.Card.Skills {
		skills = append(skills, skill.Name)
	}
	if skills != nil {
		about += " Its skills: " + strings.Join(skills, "; ")
	}
	set.Tools = append(set.Tools, &Tool{
		Name: set.freeName(AgentToolset, s.name), Toolset: AgentToolset, Server: s.name, Description: s.describe(about), ReadOnly: s.agent.ReadOnly, server: s,
		Schema: &jsonschema.Schema{
			Type: "object", Required: []string{"message"},
			Properties: map[string]*jsonschema.Schema{"message": {Type: "string", Description: "What to ask, in plain language"}},
		},
		run: func(ctx context.Context, arguments map[string]json.RawMessage) (string, error) {
			var message string
			if json.Unmarshal(arguments["message"], &message) != nil || strings.TrimSpace(message) == "" {
				return "", errors.New("give a message, as text")
			}
			reply, err := agent.Send(ctx, a2a.NewTextPart(message))
			return reply.Text(), err
		},
	})
}
