// Package server offers the catalogue on one port. Every request passes one
// guard, whichever door it is for.
package server

import (
	"context"
	"errors"
	"log"
	"net"
	"net/http"
	"sync"
	"time"

	"golang.org/x/net/netutil"

	"assay.example/assay/internal/access"
	"assay.example/assay/internal/app"
	"assay.example/assay/internal/server/a2a"
	"assay.example/assay/internal/server/mcp"
	"assay.example/assay/internal/server/rest"
	"assay.example/assay/internal/telemetry"
	"assay.example/assay/web"
)

// Grace is how long requests and runs may go on once the server is told to stop.
const Grace = 10 * time.Second

const (
	mostConnections = 2048
	headerPatience  = 10 * time.Second
	// bodyPatience is for reading a request, and for each write of a reply.
	bodyPatience = 2 * time.Minute
)

// Owner is whoever started the server, with a token that lasts as long as it does.
type Owner struct {
	access.Caller
	Token string
}

// Serve answers on a listener until ctx ends, and then lets the work under way finish.
func Serve(ctx context.Context, listener net.Listener, a *app.App, owner Owner) error {
	workspace, err := a.Workspace.Open(ctx)
	if err != nil {
		return err
	}
	recorder, flush, err := newRecorder(ctx, a)
	if err != nil {
		return err
	}
	defer flush()
	ctx = telemetry.With(ctx, recorder)
	// Work outlives ctx by the grace.
	work, abandon := context.WithCancel(context.WithoutCancel(ctx))
	defer abandon()
	background, stopBackground := context.WithCancel(ctx)
	g := newGuard(ctx, a, access.Tokens{DB: workspace}, owner)
	mountPage(g.public, web.Files())
	mcp.Mount(g.guarded, a)
	g.guarded.Handle("GET /metrics", serveMetrics(a, recorder))
	// Each door returns a way to wait for the work that it does beyond its requests.
	waits := []func(){
		rest.Mount(work, g.guarded, g.public, a),
		a2a.Mount(background, g.guarded, g.public, a, workspace),
	}
	server := &http.Server{
		Handler: g, BaseContext: func(net.Listener) context.Context { return work },
		ReadHeaderTimeout: headerPatience, ReadTimeout: bodyPatience, IdleTimeout: bodyPatience, MaxHeaderBytes: 32 << 10,
		ErrorLog: log.New(connectionLog{a.Log}, "", 0),
	}
	var group sync.WaitGroup
	group.Go(func() { a.RunBackground(background) })

	failed := make(chan error, 1)
	go func() { failed <- server.Serve(netutil.LimitListener(listener, mostConnections)) }()
	select {
	case err = <-failed:
	case <-ctx.Done():
	}
	stopBackground()
	defer time.AfterFunc(Grace, abandon).Stop()
	if errors.Is(server.Shutdown(work), context.Canceled) {
		_ = server.Close() // the listener is closed already
	}
	for _, wait := range append(waits, g.requests.Wait, group.Wait) {
		wait()
	}
	return err
}
