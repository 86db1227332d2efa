package tool_test

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/tool"
)

var refusedByAll = map[string]string{
	`{"sql":"a","sql":"b"}`:                               `argument "sql" is repeated`,
	`{"sql":"a","\u0073ql":"b"}`:                          `argument "sql" is repeated`,
	`{"sql":"a","filters":[{"column":"a","column":"b"}]}`: `argument "filters.0.column" is repeated`,
	`["sql"]`:            "not a JSON object",
	`"{}"`:               "not a JSON object",
	`{"sql":"a"} {}`:     "more text after",
	`{"sql":"a"`:         "not valid JSON at byte 10",
	`{"sql":"a",}`:       "not valid JSON",
	`{"sql":"\ud800"}`:   "not valid JSON",
	"{\"sql\":\"\xff\"}": "not valid JSON",
}

var refusedBySchema = map[string]string{
	`{"sql":"SELECT 1","SQL":"DELETE"}`: `unknown argument "SQL"`,
	``:                                  `missing argument "sql"`,
	`null`:                              `missing argument "sql"`,
	`{"sql":null}`:                      `missing argument "sql"`,
	`{"sql":1}`:                         `argument "sql" must be a string`,
	`{"sql":"","offset":"1"}`:           `argument "offset" must be an integer in range`,
	`{"sql":"","offset":1.5}`:           `argument "offset" must be an integer in range`,
	`{"sql":"","limit":3000000000}`:     `argument "limit" must be an integer in range`,
	`{"sql":"","ratio":"1"}`:            `argument "ratio" must be a number`,
	`{"sql":"","explain":"true"}`:       `argument "explain" must be true or false`,
	`{"sql":"","parts":"head"}`:         `argument "parts" must be an array`,
	`{"sql":"","parts":["foot"]}`:       `argument "parts.0" cannot be "foot"`,
	`{"sql":"","filters":[1]}`:          `argument "filters.0" must be an object`,
	`{"sql":"","filters":[{}]}`:         `missing argument "filters.0.column"`,
	`{"sql":"","filters":[{"x":1}]}`:    `unknown argument "filters.0.x"`,
}

func TestRefusedArguments(t *testing.T) {
	check := func(subject tool.Tool, cases map[string]string) {
		for args, want := range cases {
			_, err := tool.Prepare(subject, []byte(args))
			require.ErrorIs(t, err, tool.InvalidArgument, args)
			assert.Contains(t, tool.AsError(err).Message, want, args)
		}
	}
	check(plainEcho, refusedByAll)
	check(echo, refusedByAll)
	check(echo, refusedBySchema)
}

func TestHintsListTheChoices(t *testing.T) {
	for args, want := range map[string]string{
		`{"query":""}`:                "The arguments are: explain, filters, limit, offset, parts, ratio, sql.",
		`{"sql":"","parts":["foot"]}`: `Use one of "head", "body".`,
	} {
		_, err := tool.Prepare(echo, []byte(args))
		assert.Equal(t, want, tool.AsError(err).Hint)
	}
}

func TestAcceptedArguments(t *testing.T) {
	for args, want := range map[string]string{
		`{ "sql": "a" }`:                                     `{"sql":"a"}`,
		`{"sql":"a","limit":null,"parts":null}`:              `{"sql":"a"}`,
		`{"sql":"a","limit":10.0,"offset":-2.00,"ratio":10}`: `{"sql":"a","limit":10,"offset":-2,"ratio":10}`,
		`{"sql":"a","parts":["\u0068ead"],"offset":1.0}`:     `{"sql":"a","parts":["head"],"offset":1}`,
	} {
		result, err := echo.Invoke(t.Context(), []byte(args))
		require.NoError(t, err, args)
		assert.JSONEq(t, want, result.String())
	}
}

func TestArgumentLimits(t *testing.T) {
	sized := func(n int) []byte { return []byte(`{"sql":"` + strings.Repeat("a", n-len(`{"sql":""}`)) + `"}`) }
	nested := func(n int) []byte {
		return []byte(`{"sql":` + strings.Repeat("[", n-1) + strings.Repeat("]", n-1) + `}`)
	}
	for _, subject := range []tool.Tool{echo, plainEcho} {
		_, err := tool.Prepare(subject, sized(1<<20))
		require.NoError(t, err)
		_, err = tool.Prepare(subject, sized(1<<20+1))
		require.ErrorIs(t, err, tool.TooLarge)
		require.ErrorContains(t, err, "1 MiB")

		_, err = tool.Prepare(subject, nested(1000))
		require.NotErrorIs(t, err, tool.TooLarge)
		_, err = tool.Prepare(subject, nested(1001))
		require.ErrorIs(t, err, tool.TooLarge)
		require.ErrorContains(t, err, "1,000")
	}
}

// FuzzArguments holds that accepted arguments read the same through a map, a
// lenient struct and the tool's own decoder.
func FuzzArguments(f *testing.F) {
	f.Add([]byte(`{"sql":"a","limit":1.0,"filters":[{"column":"b","op":"eq"}]}`))
	for _, cases := range []map[string]string{refusedByAll, refusedBySchema} {
		for args := range cases {
			f.Add([]byte(args))
		}
	}
	f.Fuzz(func(t *testing.T, args []byte) {
		before := bytes.Clone(args)
		result, err := echo.Invoke(t.Context(), args)
		require.True(t, bytes.Equal(before, args))
		text, _ := tool.Render(result, err)
		require.True(t, json.Valid([]byte(text)), text)
		if err != nil {
			require.Contains(t, []tool.Code{tool.InvalidArgument, tool.TooLarge}, tool.AsError(err).Code)
			return
		}
		var asMap map[string]any
		var asStruct, ran struct{ SQL string }
		require.NoError(t, json.Unmarshal(args, &asMap))
		require.NoError(t, json.Unmarshal(args, &asStruct))
		require.NoError(t, json.Unmarshal(result.Body, &ran))
		require.Equal(t, ran.SQL, asMap["sql"])
		require.Equal(t, ran, asStruct)
	})
}
