package tool_test

import (
	"context"
	"encoding/json"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/sluice/sluice/tool"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type filter struct {
	Column string `json:"column"`
	Op     string `json:"op,omitempty" enum:"eq,ne"`
}

type query struct {
	SQL     string   `json:"sql" jsonschema:"the text"`
	Limit   *int32   `json:"limit,omitempty"`
	Offset  int      `json:"offset,omitempty"`
	Ratio   float64  `json:"ratio,omitempty"`
	Explain bool     `json:"explain,omitempty"`
	Parts   []string `json:"parts,omitempty" enum:"head,body"`
	Filters []filter `json:"filters,omitzero"`
}

var echo = tool.New(tool.Schema{Name: "echo", Description: "Echoes.", Effect: tool.Read},
	func(_ context.Context, in query) (query, error) { return in, nil })

// plain is a tool with only the two methods.
type plain func(context.Context, json.RawMessage) (tool.Result, error)

func (plain) Schema() tool.Schema { return tool.Schema{Name: "plain"} }

func (p plain) Invoke(ctx context.Context, args json.RawMessage) (tool.Result, error) {
	return p(ctx, args)
}

var plainEcho = plain(func(_ context.Context, args json.RawMessage) (tool.Result, error) {
	return tool.Result{Body: args}, nil
})

var pass = tool.Intercept(func(ctx context.Context, call tool.Call) (tool.Result, error) { return call.Run(ctx) })

// bothKinds returns a tool made by New and a two-method one, which run f.
func bothKinds(f func(context.Context) (tool.Result, error)) tool.Set {
	return tool.Set{
		tool.New(tool.Schema{Name: "ours"}, func(ctx context.Context, _ struct{}) (tool.Result, error) { return f(ctx) }),
		plain(func(ctx context.Context, _ json.RawMessage) (tool.Result, error) { return f(ctx) }),
	}
}

func TestPrepareDescribesACallWithoutRunningIt(t *testing.T) {
	runs := 0
	for _, subject := range bothKinds(func(context.Context) (tool.Result, error) { runs++; return tool.Result{}, nil }) {
		runs = 0
		call, err := tool.Prepare(subject, nil)
		require.NoError(t, err)
		assert.Equal(t, subject.Schema().Name, call.Tool)
		assert.Equal(t, tool.Write, call.Effect)
		assert.Equal(t, "{}", string(call.Args))
		assert.Zero(t, runs)
		_, err = call.Run(t.Context())
		require.NoError(t, err)
		assert.Equal(t, 1, runs)
	}
}

func TestWhatWasJudgedIsWhatRuns(t *testing.T) {
	meddle := tool.Intercept(func(ctx context.Context, call tool.Call) (tool.Result, error) {
		copy(call.Args, `{"sql":"DELETE"}`)
		call.SQL = "DELETE"
		return call.Run(ctx)
	})
	for _, subject := range (tool.Set{echo, plainEcho}).With(meddle) {
		result, err := subject.Invoke(t.Context(), []byte(`{"sql":"SELECT"}`))
		require.NoError(t, err)
		assert.JSONEq(t, `{"sql":"SELECT"}`, result.String())
	}
}

func TestAnnotateOnlyInformsOuterMiddleware(t *testing.T) {
	var seen []string
	watch := tool.Intercept(func(ctx context.Context, call tool.Call) (tool.Result, error) {
		seen = append(seen, call.Target)
		return call.Run(ctx)
	})
	annotate := tool.Annotate(func(call tool.Call) (tool.Call, error) {
		if string(call.Args) == "{}" {
			return call, tool.NotFound
		}
		call.Target, call.Run = "prod", nil
		return call, nil
	})
	subject := tool.Wrap(plainEcho, watch, annotate, watch)
	_, err := subject.Invoke(t.Context(), []byte(`{"a":1}`))
	require.NoError(t, err)
	_, err = subject.Invoke(t.Context(), []byte(`{}`))
	require.ErrorIs(t, err, tool.NotFound)
	_, err = subject.Invoke(t.Context(), []byte(`{`))
	require.ErrorIs(t, err, tool.InvalidArgument)
	assert.Equal(t, []string{"prod", ""}, seen)
	assert.Equal(t, plainEcho.Schema(), subject.Schema())
}

func TestPanicsBecomeErrorsThatHideTheValue(t *testing.T) {
	subjects := append(bothKinds(func(context.Context) (tool.Result, error) { panic("s3cret") }),
		tool.Define(tool.Schema{Name: "prepare"}, func(struct{}) (tool.Call, error) { panic("s3cret") }),
		tool.Intercept(func(context.Context, tool.Call) (tool.Result, error) { panic("s3cret") })(plainEcho),
		tool.Annotate(func(tool.Call) (tool.Call, error) { panic("s3cret") })(plainEcho))
	for _, subject := range subjects {
		_, err := tool.Set{subject}.Invoke(t.Context(), subject.Schema().Name, nil)
		require.ErrorIs(t, err, tool.Failed)
		text, _ := tool.Render(tool.Result{}, err)
		assert.Contains(t, text, "panicked")
		assert.NotContains(t, text+err.Error(), "s3cret")
		assert.ErrorContains(t, errors.Unwrap(err), "s3cret")
	}
}

func TestNothingStartsOnceTheContextHasEnded(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, subject := range bothKinds(func(context.Context) (tool.Result, error) { panic("ran") }).With(pass) {
		_, err := subject.Invoke(ctx, nil)
		require.ErrorIs(t, err, tool.Canceled)
		assert.ErrorIs(t, err, context.Canceled)
	}
}

func TestPlainToolMustReturnJSON(t *testing.T) {
	for _, result := range []tool.Result{{Body: []byte("hello")}, {Rows: []json.RawMessage{nil}}} {
		subject := pass(plain(func(context.Context, json.RawMessage) (tool.Result, error) { return result, nil }))
		_, err := subject.Invoke(t.Context(), nil)
		assert.ErrorContains(t, err, "not valid JSON")
	}
}

func TestSet(t *testing.T) {
	set := tool.Set{echo, plainEcho}
	deny := tool.Intercept(func(context.Context, tool.Call) (tool.Result, error) { return tool.Result{}, tool.Denied })
	_, err := set.With(deny).Invoke(t.Context(), "plain", nil)
	require.ErrorIs(t, err, tool.Denied)
	_, err = set.Invoke(t.Context(), "plain", nil)
	require.NoError(t, err, "With leaves the set as it was")

	_, err = set.Invoke(t.Context(), "absent", nil)
	require.ErrorIs(t, err, tool.NotFound)
	assert.Equal(t, "The tools are: echo, plain.", tool.AsError(err).Hint)
}

func TestProgress(t *testing.T) {
	var got []tool.Progress
	tool.Report(t.Context(), tool.Progress{Done: 1})
	tool.Report(tool.WithProgress(t.Context(), nil), tool.Progress{Done: 2})
	tool.Report(tool.WithProgress(t.Context(), func(p tool.Progress) { got = append(got, p) }), tool.Progress{Done: 3})
	assert.Equal(t, []tool.Progress{{Done: 3}}, got)
}

func TestEffectNames(t *testing.T) {
	assert.Equal(t, []string{"write", "read", "by SQL"}, []string{tool.Effect(0).String(), tool.Read.String(), tool.BySQL.String()})
}

func BenchmarkInvoke(b *testing.B) {
	args := []byte(`{"sql":"SELECT id, name FROM customers WHERE id = 42","limit":10}`)
	for _, subject := range (tool.Set{echo, plainEcho}).With(pass, pass, pass) {
		b.Run(subject.Schema().Name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if text, failed := tool.Render(subject.Invoke(b.Context(), args)); failed {
					b.Fatal(text)
				}
			}
		})
	}
}
