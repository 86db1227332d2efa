package tool_test

import (
	"context"
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/guard"
	"github.com/sluice/sluice/tool"
)

// mirror is a plain tool that returns its arguments. Its value is its schema.
type mirror string

func (m mirror) Schema() tool.Schema { return tool.Schema{Name: "mirror", Input: []byte(m)} }

func (mirror) Invoke(_ context.Context, args json.RawMessage) (tool.Result, error) {
	return tool.Result{Body: args}, nil
}

const loose = `{"type":"object","required":["id"],"properties":{
	"id":{"type":"integer","minimum":1},
	"order":{"type":"string","enum":["up","down"]},
	"filters":{"type":"array","description":"All apply.","maxItems":3,"items":{"type":"object","properties":{"on":{"type":"string"}}}}}}`

func TestStrictSchema(t *testing.T) {
	for input, want := range map[mirror]string{
		loose: `{"type":"object","additionalProperties":false,"required":["id","filters","order"],"properties":{
			"id":{"type":"integer"},
			"order":{"type":["string","null"],"enum":["up","down",null]},
			"filters":{"description":"All apply.","anyOf":[{"type":"array","items":
				{"type":"object","additionalProperties":false,"required":["on"],"properties":{"on":{"type":["string","null"]}}}},{"type":"null"}]}}}`,
		`{"type":"object","additionalProperties":false}`: `{"type":"object","additionalProperties":false,"properties":{}}`,
	} {
		strict, err := tool.Strict(input)
		require.NoError(t, err)
		assert.JSONEq(t, want, string(strict.Schema().Input))
	}
}

func TestStrictDropsOnlyOptionalNulls(t *testing.T) {
	strict, err := tool.Strict(mirror(loose))
	require.NoError(t, err)
	for args, want := range map[string]string{
		`{"id":9007199254740993,"order":null,"filters":[{"on":null},{"on":"a"},null]}`: `{"id":9007199254740993,"filters":[{},{"on":"a"},null]}`,
		`{"id":null,"other":null,"filters":[]}`:                                        `{"id":null,"other":null,"filters":[]}`,
		`{"id":1,"filters":7}`:                                                         `{"id":1,"filters":7}`,
	} {
		result, err := strict.Invoke(t.Context(), []byte(args))
		require.NoError(t, err)
		assert.Equal(t, want, result.String())
	}
	_, err = strict.Invoke(t.Context(), []byte(`{"order":null,"order":"up"}`))
	assert.ErrorContains(t, err, "repeated")
}

func TestStrictKeepsApproval(t *testing.T) {
	strict, err := tool.Strict(shop[1])
	require.NoError(t, err)
	args := []byte(`{"sql":"DELETE FROM t", "params":null}`)
	_, err = strict.Invoke(t.Context(), args)
	require.ErrorIs(t, err, tool.NeedsApproval)
	_, err = tool.Wrap(strict, guard.Ask(func(context.Context, *guard.Request) (bool, error) { return true, nil })).Invoke(t.Context(), args)
	assert.NoError(t, err)
}

func TestStrictRefusesWhatItCannotExpress(t *testing.T) {
	for _, property := range []string{
		`true`, `{"type":"object"}`, `{"type":"array"}`, `{"$ref":"#"}`, `{"type":["string","integer"]}`,
		`{"type":"object","properties":{},"additionalProperties":{"type":"string"}}`,
	} {
		_, err := tool.Strict(mirror(`{"type":"object","properties":{"odd":` + property + `}}`))
		assert.ErrorContains(t, err, "tool mirror has no strict schema: odd: ", property)
	}
}
