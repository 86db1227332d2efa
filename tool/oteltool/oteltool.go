// Package oteltool reports tool calls to OpenTelemetry, as spans and metrics.
package oteltool

import (
	"cmp"
	"context"
	"errors"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/trace"

	"github.com/sluice/sluice/tool"
	"github.com/sluice/sluice/tool/internal/redact"
)

const scope = "github.com/sluice/sluice/tool/oteltool"

// Options adjusts [Middleware]. Nil and the zero value give the defaults.
type Options struct {
	// TracerProvider and MeterProvider default to the global ones.
	TracerProvider trace.TracerProvider
	MeterProvider  metric.MeterProvider
	// SQL adds each call's SQL to its span, as db.query.text. It is off by
	// default because a model often writes values into the text.
	SQL bool
}

// Middleware gives each call a span named "execute_tool NAME", and records the
// histograms sluice.tool.duration and sluice.tool.rows. Both carry
// gen_ai.tool.name, sluice.target, sluice.decision and error.type. No
// argument, row or error message is recorded.
func Middleware(opts *Options) tool.Middleware {
	o := *cmp.Or(opts, &Options{})
	if o.TracerProvider == nil {
		o.TracerProvider = otel.GetTracerProvider()
	}
	if o.MeterProvider == nil {
		o.MeterProvider = otel.GetMeterProvider()
	}
	meter := o.MeterProvider.Meter(scope)
	duration, durationErr := meter.Float64Histogram("sluice.tool.duration", metric.WithUnit("s"),
		metric.WithDescription("Time taken by a tool call."),
		metric.WithExplicitBucketBoundaries(0.001, 0.005, 0.01, 0.05, 0.1, 0.5, 1, 5, 10, 30, 60, 120, 600))
	rows, rowsErr := meter.Int64Histogram("sluice.tool.rows", metric.WithUnit("{row}"),
		metric.WithDescription("Rows returned by a tool call."),
		metric.WithExplicitBucketBoundaries(0, 1, 10, 100, 1000, 10_000))
	if err := errors.Join(durationErr, rowsErr); err != nil {
		otel.Handle(err) // the instruments still work
	}
	return tool.Observe((&observer{o.TracerProvider.Tracer(scope), duration, rows, o.SQL}).begin)
}

type observer struct {
	tracer   trace.Tracer
	duration metric.Float64Histogram
	rows     metric.Int64Histogram
	sql      bool
}

func (o *observer) begin(ctx context.Context, call tool.Call) (context.Context, func(tool.Outcome)) {
	start := time.Now()
	attrs := []attribute.KeyValue{attribute.String("gen_ai.tool.name", call.Tool)}
	if call.Target != "" {
		attrs = append(attrs, attribute.String("sluice.target", call.Target))
	}
	ctx, span := o.tracer.Start(ctx, "execute_tool "+call.Tool,
		trace.WithAttributes(attrs...), trace.WithAttributes(attribute.String("gen_ai.operation.name", "execute_tool")))
	if o.sql && call.SQL != "" && span.IsRecording() {
		span.SetAttributes(attribute.String("db.query.text", redact.SQL(string(call.Dialect), call.SQL)))
	}
	return ctx, func(outcome tool.Outcome) {
		defer span.End()
		attrs = append(attrs, attribute.String("sluice.decision", string(outcome.Decision)))
		if outcome.Err != nil && outcome.Decision != tool.Pending {
			code := string(tool.AsError(outcome.Err).Code)
			attrs = append(attrs, attribute.String("error.type", code))
			span.SetStatus(codes.Error, code)
		}
		span.SetAttributes(attrs...)
		labels := metric.WithAttributes(attrs...)
		o.duration.Record(ctx, time.Since(start).Seconds(), labels)
		if r := outcome.Result; r.Rows != nil {
			o.rows.Record(ctx, int64(len(r.Rows)), labels)
			span.SetAttributes(attribute.Int("db.response.returned_rows", len(r.Rows)), attribute.Bool("sluice.truncated", r.Truncated))
		}
	}
}
