package server

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/sdk/resource"
	"go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace/noop"

	"assay.example/assay/internal/app"
	"assay.example/assay/internal/egress"
	"assay.example/assay/internal/feed"
	"assay.example/assay/internal/telemetry"
)

// newRecorder sends spans to the collector, if there is one. Flush sends the last of them.
func newRecorder(ctx context.Context, a *app.App) (_ *telemetry.Recorder, flush func(), _ error) {
	collector := a.Config.Server.Collector
	if collector == nil {
		return telemetry.NewRecorder(noop.NewTracerProvider()), func() {}, nil
	}
	const longestReply, flushPatience = 1 << 20, 2 * time.Second
	client := egress.New(egress.Options{Offline: a.Config.Offline, UserAgent: "assay/" + app.Version()}).ForLibrary(collector, nil, longestReply)
	exporter, err := otlptracehttp.New(ctx, otlptracehttp.WithEndpointURL(collector.JoinPath("v1", "traces").String()), otlptracehttp.WithHTTPClient(client))
	if err != nil {
		return nil, nil, err
	}
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { a.Log.Warn("spans were not sent", "error", err) }))
	provider := trace.NewTracerProvider(trace.WithBatcher(exporter),
		trace.WithResource(resource.NewSchemaless(attribute.String("service.name", "assay"), attribute.String("service.version", app.Version()))))
	return telemetry.NewRecorder(provider), func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), flushPatience)
		defer cancel()
		_ = provider.Shutdown(ctx) // a collector that is down must not hold the server up
	}, nil
}

func serveMetrics(a *app.App, recorder *telemetry.Recorder) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
		recorder.WriteMetrics(w)
		text := []byte("# TYPE assay_feed_age_seconds gauge\n")
		for _, f := range app.Feeds() {
			if c := a.Mirror.Condition(r.Context(), f); c.State == feed.Current || c.State == feed.Outdated {
				text = fmt.Appendf(text, "assay_feed_age_seconds{feed=%q} %.0f\n", f.Name, time.Since(c.Info.Checked).Seconds())
			}
		}
		_, _ = w.Write(text) // the caller may have left
	}
}
