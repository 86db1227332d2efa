package tool_test

import (
	"context"
	"encoding/json"
	"net/netip"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/tool"
	"github.com/sluice/sluice/tool/tooltest"
)

func inputOf[In any]() string {
	t := tool.New(tool.Schema{}, func(context.Context, In) (int, error) { return 0, nil })
	return string(t.Schema().Input)
}

func TestInputSchemaIsPortable(t *testing.T) {
	tooltest.Run(t, echo, `{"sql":"a","filters":[{"column":"b"}]}`)
	assert.JSONEq(t, `{"type":"object","additionalProperties":false,"required":["sql"],"properties":{
		"sql":{"type":"string","description":"the text"},
		"limit":{"type":"integer"},"offset":{"type":"integer"},"ratio":{"type":"number"},"explain":{"type":"boolean"},
		"parts":{"type":"array","items":{"type":"string","enum":["head","body"]}},
		"filters":{"type":"array","items":{"type":"object","additionalProperties":false,"required":["column"],
			"properties":{"column":{"type":"string"},"op":{"type":"string","enum":["eq","ne"]}}}}}}`, inputOf[query]())
	assert.JSONEq(t, inputOf[filter](), inputOf[struct{ filter }]())
}

// A list of types, or an array with no items, makes Gemini reject every request.
func TestOptionalArrayHasOnePlainType(t *testing.T) {
	type in struct {
		IDs *[]*int `json:"ids,omitempty"`
	}
	assert.JSONEq(t, `{"type":"object","additionalProperties":false,
		"properties":{"ids":{"type":"array","items":{"type":"integer"}}}}`, inputOf[in]())
}

// So does a $schema key.
func TestSchemasHaveOnlyBasicKeywords(t *testing.T) {
	assert.NotContains(t, string(echo.Schema().Input)+string(echo.Schema().Output), "$")
	assert.JSONEq(t, `{"type":"object","properties":{},"additionalProperties":false}`, inputOf[struct{}]())
}

func TestNewPanicsOnInputWithNoPortableSchema(t *testing.T) {
	for _, derive := range []func() string{
		inputOf[string],
		inputOf[struct{ M map[string]int }],
		inputOf[struct{ V any }],
		inputOf[struct{ V []json.RawMessage }],
		inputOf[struct{ C chan int }],
	} {
		assert.Panics(t, func() { derive() })
	}
	assert.Panics(t, func() {
		tool.Define(tool.Schema{Input: []byte(`{`)}, func(struct{}) (tool.Call, error) { return tool.Call{}, nil })
	})
}

func TestOwnInputSchemaStillRefusesUnknownKeys(t *testing.T) {
	type in struct {
		Values []json.RawMessage `json:"values"`
		When   time.Time         `json:"when,omitzero"`
	}
	schema := tool.Schema{Input: []byte(`{"type":"object","properties":{"values":{"type":"array","items":true}}}`)}
	subject := tool.New(schema, func(_ context.Context, in in) (in, error) { return in, nil })
	result, err := subject.Invoke(t.Context(), []byte(`{"values":[1.10,"a",null]}`))
	require.NoError(t, err)
	assert.Equal(t, `{"values":[1.10,"a",null]}`, result.String())

	_, err = subject.Invoke(t.Context(), []byte(`{"VALUES":[]}`))
	require.ErrorContains(t, err, `unknown argument "VALUES"`)
	_, err = subject.Invoke(t.Context(), []byte(`{"when":"soon"}`))
	assert.ErrorContains(t, err, `argument "when" is not valid`)
}

func TestOutputSchemaFitsTypesThatEncodeThemselves(t *testing.T) {
	type report struct {
		At      time.Time
		Peers   []netip.Addr
		Total   json.Number
		Raw     json.RawMessage
		Bytes   []byte
		Nested  map[string]tool.Result
		Nothing *filter
	}
	tooltest.Run(t, tool.New(tool.Schema{Name: "report", Description: "Reports.", Effect: tool.Read},
		func(context.Context, struct{}) (*report, error) {
			return &report{Peers: []netip.Addr{netip.IPv6Loopback()}, Total: "1", Raw: []byte(`[1]`), Nested: map[string]tool.Result{"a": {}}}, nil
		}), `{}`)
	assert.NotNil(t, tool.OutputOf[*report]())
	assert.Nil(t, tool.OutputOf[tool.Result]())
	assert.Nil(t, tool.OutputOf[[]report]())
	assert.Nil(t, tool.OutputOf[time.Time]())
}
