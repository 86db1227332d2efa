package decoded

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestRounded(t *testing.T) {
	for n, want := range map[float64]bool{
		0: false, -0.1: false, 1<<53 - 1: false, 1234567890123.45: false, 1e-300: false,
		1 << 53: true, -1e20: true, 1234567890123.4567: true,
	} {
		_, got := rounded(map[string]any{"a": []any{"text", n}})
		assert.Equal(t, want, got, n)
	}
}
