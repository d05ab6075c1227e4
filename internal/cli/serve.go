package cli

import (
	"net"
	"time"

	"github.com/spf13/cobra"

	"assay.example/assay/internal/access"
	"assay.example/assay/internal/app"
	"assay.example/assay/internal/fault"
	"assay.example/assay/internal/plain"
	"assay.example/assay/internal/server"
	"assay.example/assay/internal/server/rest"
)

func (s *invocation) serveCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "serve",
		Short: "Offer the whole catalogue on one port, over REST, MCP and A2A",
		Long: "Serve until interrupted, and keep the feeds fresh. The link that it prints carries\na token with your rights, which lasts as long as the server. " +
			"`assay token add` makes\none for a program or a colleague.",
		Example: "  assay serve\n  assay serve --listen 127.0.0.1:9000",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			listener, err := net.Listen("tcp", s.app.Config.Server.Listen)
			if err != nil {
				return fault.Invalid("%w; --listen takes another address", err)
			}
			defer listener.Close()
			if _, err := s.app.Workspace.Open(command.Context()); err != nil {
				return err
			}
			owner := server.Owner{Caller: s.caller(), Token: access.NewSecret()}
			if s.Linger != nil {
				s.Linger(server.Grace + 5*time.Second)
			}
			if err := s.announce(listener.Addr(), owner.Token); err != nil {
				return err
			}
			s.app.Mirror.Progress = new(app.Progress)
			return server.Serve(command.Context(), listener, s.app, owner, s.renew)
		},
	}
	command.Flags().String("listen", "", "the `address` and port (ASSAY_LISTEN)")
	return command
}

// renew replaces the App with one that has the stored settings.
func (s *invocation) renew() (*app.App, error) {
	cfg, err := s.app.Config.Reload()
	if err != nil {
		s.warn("the settings stay as they were: %s", err)
		cfg = s.app.Config
	}
	if err := s.app.Close(); err != nil {
		return nil, err
	}
	s.use(cfg)
	s.app.Mirror.Progress = new(app.Progress)
	return s.app, nil
}

func (s *invocation) openAPICommand() *cobra.Command {
	return &cobra.Command{
		Use: "openapi", Short: "Write the OpenAPI document of the server's REST routes", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return s.write(rest.OpenAPI(s.app.Catalogue())) },
	}
}

func (s *invocation) announce(bound net.Addr, token string) error {
	host, port, _ := net.SplitHostPort(bound.String()) // it is a TCP listener's
	if ip := net.ParseIP(host); !ip.IsLoopback() {
		s.warn("other machines can reach this server, and tokens cross the network in clear; put a reverse proxy with TLS in front")
		if ip.IsUnspecified() {
			host = "127.0.0.1"
		}
	}
	url := "http://" + net.JoinHostPort(host, port)
	// A browser sends the fragment to no server, so no log holds it.
	link := url + "/#token=" + token
	return s.print(map[string]any{"url": url, "token": token, "link": link}, func(p *plain.Page) {
		p.Paragraph("Assay is serving. This link carries your token:")
		p.Gap()
		p.Hang("  ", link)
		p.Gap()
		p.Field("REST", url+"/openapi.json")
		p.Field("MCP", url+"/mcp")
		p.Field("A2A", url+"/.well-known/agent-card.json")
	})
}
