// Package telemetry times a server's work, as OpenTelemetry spans and Prometheus
// metrics. It is given only Assay's own words: the names of routes, tools and roles.
package telemetry

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/VictoriaMetrics/metrics"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"assay.example/assay/internal/fault"
)

// Recorder keeps the measurements of one server.
type Recorder struct {
	tracer  trace.Tracer
	metrics *metrics.Set
}

// NewRecorder returns one that gives its spans to a provider.
func NewRecorder(spans trace.TracerProvider) *Recorder {
	metrics.ExposeMetadata(true)
	return &Recorder{spans.Tracer("assay"), metrics.NewSet()}
}

type recorderKey struct{}

// With returns a context whose work is recorded. In any other, such as a command's, nothing is.
func With(ctx context.Context, r *Recorder) context.Context {
	return context.WithValue(ctx, recorderKey{}, r)
}

// Work is a kind of thing that is timed.
type Work struct {
	// noun is in the names of its metrics, and label tells its instances apart.
	noun, label string
	kind        trace.SpanKind
}

// The kinds of work.
var (
	Request   = Work{"request", "route", trace.SpanKindServer}
	ToolCall  = Work{"tool_call", "tool", trace.SpanKindInternal}
	ModelCall = Work{"model_call", "role", trace.SpanKindClient}
)

// Timing is a piece of work under way. A nil one records nothing.
type Timing struct {
	recorder *Recorder
	span     trace.Span
	work     Work
	name     string
	started  time.Time
}

// Start begins to time some work. Its name must be one of a fixed few, and never a caller's text.
func Start(ctx context.Context, w Work, name string) (context.Context, *Timing) {
	r, _ := ctx.Value(recorderKey{}).(*Recorder)
	if r == nil {
		return ctx, nil
	}
	title := name
	if w != Request {
		title = w.noun + " " + name
	}
	ctx, span := r.tracer.Start(ctx, title, trace.WithSpanKind(w.kind))
	return ctx, &Timing{r, span, w, name, time.Now()}
}

// Count adds an amount, such as of tokens, to the span and to a counter.
func (t *Timing) Count(what string, n int) {
	if t != nil {
		t.span.SetAttributes(attribute.Int("assay."+what, n))
		t.recorder.metrics.GetOrCreateCounter(fmt.Sprintf("assay_%s_%s_total{%s=%q}", t.work.noun, what, t.work.label, t.name)).Add(n)
	}
}

// End ends work that gave an error, or none.
func (t *Timing) End(err error) {
	switch {
	case t == nil:
	case err == nil:
		t.end("done", "")
	case fault.IsInvalid(err):
		t.end("refused", "")
	default:
		t.end("failed", fault.Cause(err))
	}
}

// EndWithStatus ends a request.
func (t *Timing) EndWithStatus(status int) {
	failure := ""
	if t.span.SetAttributes(attribute.Int("http.response.status_code", status)); status >= 500 {
		failure = fmt.Sprint("status ", status)
	}
	t.end(fmt.Sprint(status), failure)
}

var buckets = []float64{.001, .005, .025, .1, .25, 1, 2.5, 10, 60}

func (t *Timing) end(outcome, failure string) {
	if t.span.SetAttributes(attribute.String("assay.outcome", outcome)); failure != "" {
		t.span.SetStatus(codes.Error, failure)
	}
	t.span.End()
	prefix, labels := "assay_"+t.work.noun, "{"+t.work.label+`="`+t.name+`"`
	t.recorder.metrics.GetOrCreateCounter(prefix + "s_total" + labels + `,outcome="` + outcome + `"}`).Inc()
	t.recorder.metrics.GetOrCreatePrometheusHistogramExt(prefix+"_seconds"+labels+"}", buckets).UpdateDuration(t.started)
}

// WriteMetrics writes all that was counted, and the process's own use of memory and time, in Prometheus's text format.
func (r *Recorder) WriteMetrics(w io.Writer) {
	r.metrics.WritePrometheus(w)
	metrics.WriteProcMetrics(w)
}

const traceparent = "traceparent"

// Continue makes the context's spans part of a caller's trace. Their tracestate is their own text, and is left behind.
func Continue(ctx context.Context, parent string) context.Context {
	return propagation.TraceContext{}.Extract(ctx, propagation.MapCarrier{traceparent: parent})
}

// Parent is the traceparent header for a request that is made in the context, or nothing outside a trace.
func Parent(ctx context.Context) string {
	headers := propagation.MapCarrier{}
	propagation.TraceContext{}.Inject(ctx, headers)
	return headers[traceparent]
}
