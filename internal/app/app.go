// Package app wires Assay together. Each part is built on first use, so a
// command pays only for what it touches.
package app

import (
	"context"
	"database/sql"
	"io"
	"log/slog"
	"runtime/debug"
	"sync"

	"assay.example/assay/internal/agent"
	"assay.example/assay/internal/config"
	"assay.example/assay/internal/db"
	"assay.example/assay/internal/egress"
	"assay.example/assay/internal/feed"
	"assay.example/assay/internal/runs"
	"assay.example/assay/internal/tool"
	"assay.example/assay/internal/toolset"
)

// App is one configured Assay. It is safe for concurrent use.
type App struct {
	Config *config.Config
	Log    *slog.Logger
	// Mirror opens no file until a feed is read.
	Mirror *feed.Mirror

	mu        sync.Mutex
	workspace *sql.DB
}

// New returns an App that logs to logs.
func New(cfg *config.Config, logs io.Writer) *App {
	log := slog.New(slog.NewJSONHandler(logs, &slog.HandlerOptions{Level: cfg.LogLevel}))
	client := egress.New(egress.Options{
		Offline: cfg.Offline, Gateway: cfg.FeedGateway, UserAgent: "assay/" + Version(), Log: log,
		Credentials: []egress.Credential{
			{Host: "services.nvd.nist.gov", Header: "apiKey", Secret: cfg.NVDKey},
			{Host: "api.github.com", Header: "Authorization", Scheme: "Bearer ", Secret: cfg.GitHubToken},
		},
	})
	return &App{Config: cfg, Log: log, Mirror: &feed.Mirror{Dir: cfg.MirrorDir(), Client: client, MaxAge: cfg.MaxAge, Log: log}}
}

// Version is the release or the commit that the binary was built from.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}

// Tools returns the catalogue.
func (a *App) Tools() tool.Catalogue { return toolset.All(a.Mirror) }

// Agent returns what answers questions.
func (a *App) Agent() *agent.Agent { return &agent.Agent{Mirror: a.Mirror, Tools: a.Tools()} }

// Runs returns the store of runs, and creates the workspace if there is none.
func (a *App) Runs(ctx context.Context) (store runs.Store, err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.workspace == nil {
		a.workspace, err = db.OpenWorkspace(ctx, a.Config.WorkspaceFile())
	}
	return runs.Store{DB: a.workspace}, err
}

// Close releases the stores.
func (a *App) Close() error {
	a.Mirror.Close()
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.workspace == nil {
		return nil
	}
	return a.workspace.Close()
}
