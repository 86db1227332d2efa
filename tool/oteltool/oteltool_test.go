package oteltool_test

import (
	"context"
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"go.opentelemetry.io/otel/trace"

	"github.com/sluice/sluice/guard"
	"github.com/sluice/sluice/tool"
	"github.com/sluice/sluice/tool/oteltool"
)

type statement struct {
	SQL string `json:"sql"`
}

var query = tool.Wrap(tool.Define(tool.Schema{Name: "query", Effect: tool.Read}, func(in statement) (tool.Call, error) {
	return tool.Call{Target: "shop", SQL: in.SQL, Dialect: guard.Postgres, Run: func(ctx context.Context) (tool.Result, error) {
		trace.SpanFromContext(ctx).AddEvent("ran")
		return tool.Result{Rows: []json.RawMessage{[]byte(`["private"]`), []byte(`["private"]`)}}, nil
	}}, nil
}), guard.ReadOnly())

func encoded(attrs []attribute.KeyValue) string {
	set := attribute.NewSet(attrs...)
	return set.Encoded(attribute.DefaultEncoder())
}

func TestSpansAndMetrics(t *testing.T) {
	spans, reader := tracetest.NewSpanRecorder(), sdkmetric.NewManualReader()
	tracers := sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(spans))
	traced := tool.Wrap(query, oteltool.Middleware(&oteltool.Options{TracerProvider: tracers, MeterProvider: sdkmetric.NewMeterProvider(sdkmetric.WithReader(reader))}))
	ctx, parent := tracers.Tracer("host").Start(t.Context(), "turn")
	for _, args := range []string{`{"sql":"SELECT 'private'"}`, `{"sql":"DROP TABLE private"}`, `{"private":1}`} {
		_, _ = traced.Invoke(ctx, []byte(args))
	}

	const common = "gen_ai.operation.name=execute_tool,gen_ai.tool.name=query,"
	ended := spans.Ended()
	require.Len(t, ended, 3)
	for i, want := range []string{
		"db.response.returned_rows=2," + common + "sluice.decision=allowed,sluice.target=shop,sluice.truncated=false",
		"error.type=denied," + common + "sluice.decision=refused,sluice.target=shop",
		"error.type=invalid_argument," + common + "sluice.decision=refused",
	} {
		assert.Equal(t, want, encoded(ended[i].Attributes()))
		assert.Equal(t, parent.SpanContext(), ended[i].Parent())
	}
	assert.Len(t, ended[0].Events(), 1, "the tool runs within the span")
	assert.Equal(t, sdktrace.Status{Code: codes.Error, Description: "denied"}, ended[1].Status())

	var data metricdata.ResourceMetrics
	require.NoError(t, reader.Collect(ctx, &data))
	metrics := data.ScopeMetrics[0].Metrics
	assert.Equal(t, "sluice.tool.duration", metrics[0].Name)
	assert.Len(t, metrics[0].Data.(metricdata.Histogram[float64]).DataPoints, 3)
	assert.EqualValues(t, 2, metrics[1].Data.(metricdata.Histogram[int64]).DataPoints[0].Sum)
}

func TestSQLOnRequest(t *testing.T) {
	spans := tracetest.NewSpanRecorder()
	opts := &oteltool.Options{TracerProvider: sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(spans)), SQL: true}
	_, _ = tool.Wrap(query, oteltool.Middleware(opts)).Invoke(t.Context(), []byte(`{"sql":"ALTER ROLE a PASSWORD 'private'"}`))
	assert.Contains(t, encoded(spans.Ended()[0].Attributes()), "db.query.text=ALTER ROLE a PASSWORD [redacted]")
}

func ExampleMiddleware() {
	spans := tracetest.NewSpanRecorder()
	tracers := sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(spans))

	tools := tool.Set{query}.With(oteltool.Middleware(&oteltool.Options{TracerProvider: tracers}))
	_, err := tools.Invoke(context.Background(), "query", []byte(`{"sql":"SELECT 1"}`))
	fmt.Println(spans.Ended()[0].Name(), err)
	// Output: execute_tool query <nil>
}
