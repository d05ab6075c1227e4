package config

import (
	"cmp"
	"net/url"
	"path/filepath"
	"time"
)

// Outside says where the outside MCP servers and agents are named, and how long they may take.
type Outside struct {
	// File, for MCP servers, and Agents are empty unless the user has named a file in place of the home's.
	File, Agents string
	// Graph, if set, is the graph agent that answers in place of the graph tools.
	Graph      *url.URL
	GraphToken string
	// Discovery bounds a server's start and its list of tools, and Call one use of a tool.
	Discovery, Call time.Duration
}

// OutsideFile is the file that names the outside MCP servers, which need not exist.
func (c *Config) OutsideFile() string {
	return cmp.Or(c.Outside.File, filepath.Join(c.Home, "mcp.json"))
}

// AgentsFile is the file that names outside A2A agents, which need not exist.
func (c *Config) AgentsFile() string {
	return cmp.Or(c.Outside.Agents, filepath.Join(c.Home, "agents.json"))
}

var outsideSettings = []Setting{
	{
		Key: "mcp_servers", Help: "the file that names outside MCP servers for the agents; by default, mcp.json in the home",
		apply: func(c *Config, v string) error { c.Outside.File = v; return nil },
	},
	{
		Key: "a2a_agents", Help: "the file that names outside A2A agents for the model to ask; by default, agents.json in the home",
		apply: func(c *Config, v string) error { c.Outside.Agents = v; return nil },
	},
	{
		Key: "graph_agent", Help: "the URL of another Assay's graph agent, which questions then use in place of the graph tools",
		apply: func(c *Config, v string) (err error) { c.Outside.Graph, err = parseBaseURL(v); return err },
	},
	{
		Key: "graph_agent_token", Secret: true, Help: "a token of the server at graph_agent",
		apply: func(c *Config, v string) error { c.Outside.GraphToken = v; return nil },
	},
	{
		Key: "mcp_discovery_timeout", Default: "5s", Help: "the longest that an outside server or agent may take to start and list its tools",
		apply: func(c *Config, v string) (err error) { c.Outside.Discovery, err = parseWait(v); return err },
	},
	{
		Key: "mcp_call_timeout", Default: "30s", Help: "the longest that an outside tool may take",
		apply: func(c *Config, v string) (err error) { c.Outside.Call, err = parseWait(v); return err },
	},
}
