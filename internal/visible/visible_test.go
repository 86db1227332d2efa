package visible_test

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/sluice/sluice/internal/jsonx"
	"github.com/sluice/sluice/internal/visible"
)

func TestLine(t *testing.T) {
	for text, want := range map[string]string{
		"plain\t表 é 😀 \\ ~": "plain\t表 é 😀 \\ ~",
		"a\x1b[2Jb":         `a\u001b[2Jb`,
		"\r\n\x00\x7f":      `\u000d\u000a\u0000\u007f`,
		"\u009b\u202e":      `\u009b\u202e`,
		"\u200b\u2028":      `\u200b\u2028`,
		"\u3164\ufe0f":      `\u3164\ufe0f`,
		"\U000e0041":        `\udb40\udc41`,
		"\x9b":              `\ufffd`,
	} {
		assert.Equal(t, want, visible.Line(text))
	}
}

func TestLineKeepsTheValueOfJSON(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.String().Draw(t, "text")
		shown := visible.Line(string(jsonx.AppendString(nil, text)))
		require.False(t, strings.ContainsFunc(shown, unicode.IsControl))
		require.Equal(t, shown, visible.Line(shown))
		var got string
		require.NoError(t, json.Unmarshal([]byte(shown), &got))
		require.Equal(t, text, got)
	})
}
