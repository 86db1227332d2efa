package tool_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/tool"
)

func TestResultString(t *testing.T) {
	rows := []json.RawMessage{[]byte(`[1]`), []byte(`["<é>"]`)}
	for want, result := range map[string]tool.Result{
		`{}`:                       {},
		`{"truncated":true}`:       {Body: []byte(" { } "), Truncated: true},
		`{"a":1,"truncated":true}`: {Body: []byte("{\"a\":1}\n"), Truncated: true},
		`{"rows":[],"rowCount":0,"truncated":false}`:                 {Rows: rows[:0]},
		`{"a":1,"rows":[[1],["<é>"]],"rowCount":2,"truncated":true}`: {Body: []byte(`{"a":1}`), Rows: rows, Truncated: true},
	} {
		text, isError := tool.Render(result, nil)
		assert.Equal(t, want, text)
		assert.False(t, isError)
		data, err := json.Marshal(result)
		require.NoError(t, err)
		assert.JSONEq(t, want, string(data))
	}
}

// Clients reject a structured result that is a bare array.
func TestResultIsAlwaysAnObject(t *testing.T) {
	result, err := tool.NewResult([]int{1, 2})
	require.NoError(t, err)
	assert.JSONEq(t, `{"result":[1,2]}`, result.String())
	assert.JSONEq(t, `{"result":[3]}`, tool.Result{Body: []byte(`[3]`)}.String())

	_, err = tool.NewResult(math.NaN())
	assert.ErrorContains(t, err, "the call ran, but")
}

func TestEveryErrorHasACodeAndAHint(t *testing.T) {
	for _, c := range []struct {
		err     error
		code    tool.Code
		message string
	}{
		{fmt.Errorf("wrapped: %w", &tool.Error{Code: tool.Denied, Message: "no", Err: errors.New("s3cret")}), tool.Denied, "no"},
		{&tool.Error{Code: "novel", Message: "odd"}, tool.Failed, "odd"},
		{fmt.Errorf("order 7: %w", tool.NotFound), tool.NotFound, "order 7: not_found"},
		{fmt.Errorf("dial: %w", context.DeadlineExceeded), tool.Timeout, "the call did not finish in time"},
		{context.Canceled, tool.Canceled, "the call was canceled"},
		{errors.New("a \"quote\"\xff"), tool.Failed, "a \"quote\"\ufffd"},
		{(*tool.Error)(nil), tool.Failed, "the tool returned a nil *tool.Error as its error"},
	} {
		text, isError := tool.Render(tool.Result{Body: []byte(`{"ignored":1}`)}, c.err)
		assert.True(t, isError)
		var got map[string]map[string]string
		require.NoError(t, json.Unmarshal([]byte(text), &got))
		hint := tool.AsError(c.err).Hint
		assert.NotEmpty(t, hint)
		assert.Equal(t, map[string]map[string]string{"error": {"code": string(c.code), "message": c.message, "hint": hint}}, got)
	}
}

func TestErrorWorksWithIsAndAs(t *testing.T) {
	err := &tool.Error{Code: tool.Unavailable, Message: "down", Err: io.EOF}
	require.ErrorIs(t, err, tool.Unavailable)
	require.ErrorIs(t, err, io.EOF)
	require.NotErrorIs(t, err, tool.Failed)
	require.EqualError(t, err, "unavailable: down")
	assert.NotEqual(t, tool.AsError(err).Hint, err.Hint, "AsError fills in a copy")
	assert.Nil(t, tool.AsError(nil))
}

func TestLongErrorsAreClipped(t *testing.T) {
	long := strings.Repeat("x", 1<<20)
	text, _ := tool.Render(tool.Result{}, &tool.Error{Message: long, Hint: long})
	assert.Less(t, len(text), 8100)
	assert.Equal(t, 2, strings.Count(text, "[clipped]"))
}
