package jsonx_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/sluice/sluice/internal/jsonx"
)

func TestMarshal(t *testing.T) {
	data, err := jsonx.Marshal(struct {
		Text    string
		List    []int
		Map     map[string]int
		Omitted int `json:",omitempty"`
	}{Text: "<&>\u2028\xff"})
	require.NoError(t, err)
	assert.Equal(t, "{\"Text\":\"<&>\u2028\ufffd\",\"List\":[],\"Map\":{}}", string(data))
}

func TestUnquoteRefusesOtherValues(t *testing.T) {
	for _, value := range []string{``, `1`, `null`, `["a"]`, `"open`, `"a"b`} {
		_, ok := jsonx.Unquote([]byte(value))
		assert.False(t, ok, value)
	}
}

func TestAppendClippedKeepsAllThatFits(t *testing.T) {
	assert.Equal(t, jsonx.MinClipped, jsonx.Chars(jsonx.AppendString(nil, jsonx.Mark)))
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.String().Draw(t, "text")
		limit := jsonx.MinClipped + rapid.IntRange(0, 30).Draw(t, "spare")
		size := func(s string) int { return jsonx.Chars(jsonx.AppendString(nil, s)) }

		clipped := jsonx.AppendClipped(nil, text, limit)
		require.LessOrEqual(t, jsonx.Chars(clipped), limit)
		got, ok := jsonx.Unquote(clipped)
		require.True(t, ok)
		if size(text) <= limit {
			require.Equal(t, text, got)
			return
		}
		kept, marked := strings.CutSuffix(got, jsonx.Mark)
		rest, isPrefix := strings.CutPrefix(text, kept)
		require.True(t, marked && isPrefix)
		require.Greater(t, size(kept+string([]rune(rest)[0])+jsonx.Mark), limit)
	})
}

func TestSplitAndJoin(t *testing.T) {
	for data, want := range map[string]string{
		`[]`:                             `[]`,
		`{ }`:                            `{}`,
		`[ 1 , "a,b" , [2, 3] ]`:         `[1,"a,b",[2, 3]]`,
		`{ "a" : {"b":1}, "a" : 1.10 } `: `{"a":{"b":1},"a":1.10}`,
	} {
		names, values, err := jsonx.Split([]byte(data))
		require.NoError(t, err)
		assert.Equal(t, want, string(jsonx.Join(data[0], names, values)))
	}
	for _, data := range []string{``, `1`, `[1`, `{"a"}`, `[1}`} {
		_, _, err := jsonx.Split([]byte(data))
		assert.Error(t, err, data)
	}
}
