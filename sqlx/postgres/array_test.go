package postgres

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzScanArray(f *testing.F) {
	for _, seed := range []string{`{{1,NULL},{"a\"b",c}}`, `[0:1]={1,2}`, `{"`, `}}{`, `{"\`, "NULL", ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		depth := 0
		scanArray([]byte(text), ',', func() { depth++ }, func() { depth-- }, func([]byte) { require.Positive(t, depth) })
		require.Zero(t, depth)
		list := []string{text, "", text}
		require.Equal(t, list, texts([]byte(arrayParam(list).Text)))
	})
}
