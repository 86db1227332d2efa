package tooltest_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/sluice/sluice/guard"
	"github.com/sluice/sluice/tool"
	"github.com/sluice/sluice/tool/tooltest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type findArgs struct {
	Text  string   `json:"text" jsonschema:"what to look for"`
	Order string   `json:"order,omitempty" enum:"new,old"`
	Tags  []string `json:"tags,omitempty"`
	Limit int      `json:"limit,omitempty"`
}

type hit struct {
	Title string   `json:"title"`
	Tags  []string `json:"tags"`
}

type found struct {
	Query string `json:"query"`
	Rows  []hit  `json:"rows"`
}

func find(effect tool.Effect, runs *atomic.Int32) tool.Tool {
	schema := tool.Schema{Name: "find", Description: "Finds notes.", Effect: effect}
	return tool.New(schema, func(_ context.Context, in findArgs) (found, error) {
		runs.Add(1)
		long := hit{strings.Repeat("title ", 40), strings.Fields(strings.Repeat("tag ", 40))}
		return found{in.Text, []hit{long, long}}, nil
	})
}

type invoker func(context.Context, json.RawMessage) (tool.Result, error)

// plain is a tool with only the two methods.
type plain struct {
	schema func() tool.Schema
	invoke invoker
}

func (p plain) Schema() tool.Schema { return p.schema() }

func (p plain) Invoke(ctx context.Context, args json.RawMessage) (tool.Result, error) {
	return p.invoke(ctx, args)
}

func TestSoundToolsPass(t *testing.T) {
	var runs atomic.Int32
	good := find(tool.Read, &runs)
	tooltest.Run(t, good, `{"text":"a"}`, `{"text":"b","order":"old","tags":["c"]}`)
	require.NoError(t, tooltest.Check(good))
	require.NoError(t, tooltest.Check(plain{good.Schema, good.Invoke}))
	require.NoError(t, tooltest.Check(guard.Approval()(find(tool.Write, &runs)), `{"text":"a"}`))
	require.NoError(t, tooltest.Check(tool.New(tool.Schema{Name: "_", Description: "Takes nothing.", Effect: tool.Read},
		func(context.Context, struct{}) ([]int, error) { return []int{1, 2}, nil })))
}

func TestWriteRunsOnlyWithExamples(t *testing.T) {
	var runs atomic.Int32
	write := find(tool.Write, &runs)
	lenient := plain{write.Schema, func(context.Context, json.RawMessage) (tool.Result, error) {
		runs.Add(1)
		return tool.Result{}, nil
	}}
	require.NoError(t, tooltest.Check(write))
	require.NoError(t, tooltest.Check(lenient))
	assert.Zero(t, runs.Load())

	require.NoError(t, tooltest.Check(write, `{"text":"a"}`))
	assert.Positive(t, runs.Load())
}

func TestBrokenSchemasAreCaught(t *testing.T) {
	property := func(schema string) func(*tool.Schema) {
		return func(s *tool.Schema) {
			s.Input = fmt.Appendf(nil, `{"type":"object","additionalProperties":false,"properties":{"a":%s}}`, schema)
		}
	}
	input := func(schema string) func(*tool.Schema) { return func(s *tool.Schema) { s.Input = []byte(schema) } }
	output := func(schema string) func(*tool.Schema) { return func(s *tool.Schema) { s.Output = []byte(schema) } }
	var version atomic.Int32
	for want, spoil := range map[string]func(*tool.Schema){
		`"a.b" does not match`:              func(s *tool.Schema) { s.Name = "a.b" },
		`"1st" does not match`:              func(s *tool.Schema) { s.Name = "1st" },
		`aaa" does not match`:               func(s *tool.Schema) { s.Name = strings.Repeat("a", 65) },
		"the description is empty":          func(s *tool.Schema) { s.Description = " " },
		"it changed during the test":        func(s *tool.Schema) { s.Description = fmt.Sprint(version.Add(1)) },
		"it is not JSON":                    input(``),
		"the arguments are not an object":   input(`{"type":"string"}`),
		"additionalProperties to false":     input(`{"type":"object"}`),
		`"/$schema" is not portable`:        input(`{"$schema":"x","type":"object","additionalProperties":false}`),
		"arguments.b is required but not":   input(`{"type":"object","additionalProperties":false,"required":["b"]}`),
		`"/properties/a/type" is not`:       property(`{"type":["null","array"]}`),
		`"/properties/a/oneOf" is not`:      property(`{"oneOf":[]}`),
		`"/properties/a/maximum" is not`:    property(`{"type":"integer","maximum":3}`),
		"arguments.a[] has no plain type":   property(`{"type":"array"}`),
		"arguments.a has no plain type":     property(`{}`),
		"has an enum but is not a string":   property(`{"type":"integer","enum":["1"]}`),
		"does not describe an object":       output(`{"type":"array"}`),
		"the output schema is not valid":    output(`{"type":"object","$ref":"#/nowhere"}`),
		"results: a tool must return JSON":  output(`{"type":"object","required":["absent"]}`),
		"cut results: a tool must satisfy ": output(`{"type":"object","properties":{"rows":{"minItems":2}}}`),
	} {
		t.Run(want, func(t *testing.T) {
			good := find(tool.Read, new(atomic.Int32))
			schema := func() tool.Schema { s := good.Schema(); spoil(&s); return s }
			assert.ErrorContains(t, tooltest.Check(plain{schema, good.Invoke}), want)
		})
	}
}

func TestBrokenBehaviourIsCaught(t *testing.T) {
	good := find(tool.Read, new(atomic.Int32))
	returns := func(r tool.Result, err error) invoker {
		return func(context.Context, json.RawMessage) (tool.Result, error) { return r, err }
	}
	lenient := func(ctx context.Context, args json.RawMessage) (tool.Result, error) {
		var in findArgs
		_ = json.Unmarshal(args, &in)
		return good.Invoke(ctx, []byte(`{"text":""}`))
	}
	var busy atomic.Bool
	for want, invoke := range map[string]invoker{
		"bad arguments: ":             lenient,
		`"TEXT":"x","text":"x"}, it`:  lenient,
		"repeated arguments: ":        lenient,
		"huge arguments: ":            lenient,
		"the body is not an object":   returns(tool.Result{Body: []byte(`[1]`)}, nil),
		"not valid JSON":              returns(tool.Result{Rows: []json.RawMessage{[]byte(`[1`)}}, nil),
		"unique keys":                 returns(tool.Result{Body: []byte(`{"truncated":false}`), Truncated: true}, nil),
		"message, got uncoded":        returns(tool.Result{}, errors.New("uncoded")),
		"message, got novel":          returns(tool.Result{}, &tool.Error{Code: "novel", Message: "m"}),
		"lacks a message or a hint":   returns(tool.Result{}, &tool.Error{Code: tool.InvalidArgument, Message: "m"}),
		"the tool broke: panic: oops": func(context.Context, json.RawMessage) (tool.Result, error) { panic("oops") },
		"the tool broke: panic: caught": tool.New(good.Schema(),
			func(context.Context, findArgs) (found, error) { panic("caught") }).Invoke,
		"canceled context: ": func(ctx context.Context, args json.RawMessage) (tool.Result, error) {
			return good.Invoke(context.WithoutCancel(ctx), args)
		},
		"no answer in 1m0s": func(ctx context.Context, args json.RawMessage) (tool.Result, error) {
			if ctx.Err() != nil {
				time.Sleep(time.Hour)
			}
			return good.Invoke(ctx, args)
		},
		"it failed beside other calls": func(ctx context.Context, args json.RawMessage) (tool.Result, error) {
			if busy.Swap(true) {
				return tool.Result{}, &tool.Error{Code: tool.Failed, Message: "busy"}
			}
			defer busy.Store(false)
			time.Sleep(time.Millisecond)
			return good.Invoke(ctx, args)
		},
	} {
		t.Run(want, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				assert.ErrorContains(t, tooltest.Check(plain{good.Schema, invoke}), want)
				time.Sleep(time.Hour)
			})
		})
	}
}

func TestFailingExampleIsReported(t *testing.T) {
	err := tooltest.Check(find(tool.Read, new(atomic.Int32)), `not JSON`)
	assert.ErrorContains(t, err, "for not JSON, the example failed")
}

func ExampleCheck() {
	type args struct {
		Name string `json:"name" jsonschema:"who to greet"`
	}
	greet := tool.New(tool.Schema{Name: "greet", Effect: tool.Read},
		func(_ context.Context, in args) (string, error) { return "Hello, " + in.Name, nil })

	fmt.Println(tooltest.Check(greet, `{"name":"Ada"}`))
	// Output: description: a tool must say what it does: the description is empty
}
