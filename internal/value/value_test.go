package value

import (
	"encoding/hex"
	"encoding/json"
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRules(t *testing.T) {
	for _, c := range [][2]string{
		{string(AppendInt(nil, maxSafe)), "9007199254740991"},
		{string(AppendInt(nil, -maxSafe-1)), `"-9007199254740992"`},
		{string(AppendIntText(nil, "0042")), "42"},
		{string(AppendIntText(nil, "18446744073709551615")), `"18446744073709551615"`},
		{string(AppendFloat(nil, math.NaN(), 64)), `"NaN"`},
		{string(AppendFloat(nil, float64(float32(0.1)), 32)), "0.1"},
		{string(AppendFloat(nil, 1e18, 64)), "1e+18"},
		{string(AppendFloatText(nil, "-Infinity")), `"-Infinity"`},
		{string(AppendFloatText(nil, ".5")), "0.5"},
		{string(AppendText(nil, "<&>\u2028")), "\"<&>\u2028\""},
		{string(AppendText([]byte("["), "a\xff")), `["0x61ff"`},
		{string(AppendJSON(nil, `{ "a": 1.10, "a": "<" }`)), `{"a":1.10,"a":"<"}`},
		{string(AppendJSON([]byte("["), `{"a":`)), `["{\"a\":"`},
	} {
		assert.Equal(t, c[1], c[0])
	}
}

func TestNumbersReadBackExactly(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		n := int64(random.Uint64()) >> random.IntN(64)
		var digits json.Number
		require.NoError(t, json.Unmarshal(AppendInt(nil, n), &digits))
		require.Equal(t, strconv.FormatInt(n, 10), digits.String())

		if f := math.Float64frombits(random.Uint64()); !math.IsNaN(f) && !math.IsInf(f, 0) {
			var back float64
			require.NoError(t, json.Unmarshal(AppendFloat(nil, f, 64), &back))
			require.Equal(t, math.Float64bits(f), math.Float64bits(back))
		}
	}
}

func FuzzAnyTextGivesJSON(f *testing.F) {
	for _, seed := range []string{"", "-", "01.5", "1.", "-0", "1e5", "\xc3", `"\ud800"`, "[1,]"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		for _, encoded := range [][]byte{AppendIntText(nil, text), AppendFloatText(nil, text), AppendJSON(nil, text)} {
			require.True(t, json.Valid(encoded) && utf8.Valid(encoded), "%q", encoded)
		}
		var back string
		require.NoError(t, json.Unmarshal(AppendText(nil, text), &back))
		if utf8.Valid(text) {
			require.Equal(t, string(text), back)
		} else {
			require.Equal(t, "0x"+hex.EncodeToString(text), back)
		}
	})
}
