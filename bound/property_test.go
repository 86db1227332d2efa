package bound_test

import (
	"encoding/json"
	"encoding/json/jsontext"
	"flag"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/sluice/sluice/bound"
	"github.com/sluice/sluice/internal/jsonx"
	"github.com/sluice/sluice/tool"
)

// check runs a property on fixed cases, unless -rapid.seed asks for others.
func check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		require.NoError(t, seed.Set("1"))
	}
	rapid.Check(t, property)
}

// values generates JSON nested up to depth.
func values(depth int) *rapid.Generator[string] {
	text := rapid.Map(rapid.StringN(0, 60, -1), func(s string) string { return string(jsonx.AppendString(nil, s)) })
	scalar := rapid.OneOf(text, text, rapid.SampledFrom([]string{`null`, `true`, `0`, `-1.50`, `12345678901234567890`}))
	if depth == 0 {
		return scalar
	}
	return rapid.OneOf(scalar, arrays(depth), objects(depth))
}

func arrays(depth int) *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(values(depth-1), 0, 6), func(items []string) string { return "[" + strings.Join(items, ",") + "]" })
}

func objects(depth int) *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(values(depth-1), 0, 4), func(members []string) string {
		for i := range members {
			members[i] = `"` + "abcd"[i:i+1] + `":` + members[i]
		}
		return "{" + strings.Join(members, ",") + "}"
	})
}

func length(r tool.Result) int { return utf8.RuneCountInString(r.String()) }

// limitNear favours limits at the edge of what r needs.
func limitNear(t *rapid.T, r tool.Result) int {
	return max(1, length(r)+2-rapid.IntRange(0, length(r)).Draw(t, "shortfall"))
}

func decode(t require.TestingT, r tool.Result) map[string]any {
	var value map[string]any
	decoder := json.NewDecoder(strings.NewReader(r.String()))
	decoder.UseNumber()
	require.NoError(t, decoder.Decode(&value))
	return value
}

// requireSound holds a cut result to the promises of Chars.
func requireSound(t require.TestingT, whole, cut tool.Result, err error, limit int) {
	if err != nil {
		require.ErrorIs(t, err, tool.TooLarge)
		require.Greater(t, length(whole), limit)
		return
	}
	require.True(t, jsontext.Value(cut.String()).IsValid(), cut.String())
	require.LessOrEqual(t, length(cut), limit)
	before, after := decode(t, whole), decode(t, cut)
	wasCut, isCut := before["truncated"] == true, after["truncated"] == true
	for _, key := range []string{"truncated", "rowCount"} {
		delete(before, key)
		delete(after, key)
	}
	require.Equal(t, wasCut || !reflect.DeepEqual(before, after), isCut, "%s\n%s", whole, cut)
}

func TestTablesAreCutSoundly(t *testing.T) {
	check(t, func(t *rapid.T) {
		whole := table(objects(1).Draw(t, "body"), rapid.SliceOfN(values(2), 0, 12).Draw(t, "rows")...)
		rows, chars := rapid.IntRange(1, 13).Draw(t, "maxRows"), limitNear(t, whole)
		cut, err := run(collects(whole, new(int)), bound.Chars(chars), bound.Rows(rows))
		requireSound(t, whole, cut, err, chars)
		require.LessOrEqual(t, len(cut.Rows), rows)
		if n := len(cut.Rows); n > 1 {
			require.Equal(t, whole.Rows[:n], cut.Rows)
		}
		if n := len(cut.Rows); err == nil && n < min(rows, len(whole.Rows)) {
			require.Positive(t, n)
			require.Greater(t, length(tool.Result{Body: whole.Body, Rows: whole.Rows[:n+1]}), chars, "another row would fit")
		}

		for _, ignorant := range []tool.Result{whole, body(whole.String())} {
			cut, err = run(returns(ignorant), bound.Chars(chars), bound.Rows(rows))
			requireSound(t, whole, cut, err, chars)
			require.LessOrEqual(t, len(cut.Rows), rows)
		}
	})
}

func TestDocumentsAreCutSoundly(t *testing.T) {
	check(t, func(t *rapid.T) {
		whole := tool.Result{Body: []byte(values(3).Draw(t, "body")), Truncated: rapid.Bool().Draw(t, "truncated")}
		chars := limitNear(t, whole)
		cut, err := run(returns(whole), bound.Chars(chars))
		requireSound(t, whole, cut, err, chars)
		if err == nil {
			after := decode(t, cut)
			for key, value := range decode(t, whole) {
				require.IsType(t, value, after[key])
			}
		}
	})
}

func FuzzFit(f *testing.F) {
	f.Add(`{"rows":[[1,"abcdefghijklmnopqrstuvwxyz0123456789"],[2]],"rowCount":2,"truncated":false}`, uint16(66), uint8(1))
	f.Add(`{"a": {"b": ["\u003c\ud83d\ude00", 1e400]}, "truncated": false}`, uint16(40), uint8(9))
	f.Add(`{"\u0072ows":[1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20]}`, uint16(50), uint8(1))
	f.Add(`{"rows":[1,2],"\u0074runcated":false}`, uint16(50), uint8(0))
	f.Add(`[["a"],"bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb"]`, uint16(40), uint8(0))
	f.Add(`{"rows":[0,0,0]}`, uint16(38), uint8(1))
	f.Add(`{"a":`, uint16(3), uint8(0))
	f.Fuzz(func(t *testing.T, text string, chars uint16, rows uint8) {
		whole, limit := body(text), int(chars)+1
		cut, err := run(returns(whole), bound.Rows(int(rows)+1), bound.Chars(limit))
		if err == nil {
			require.True(t, json.Valid([]byte(cut.String())))
			require.LessOrEqual(t, length(cut), limit)
		}
		if jsontext.Value(whole.String()).IsValid() && err == nil {
			requireSound(t, whole, cut, err, limit)
			kept, _ := decode(t, cut)["rows"].([]any)
			require.LessOrEqual(t, len(kept), int(rows)+1)
		}
	})
}
