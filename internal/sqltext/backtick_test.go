package sqltext

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestBackticked(t *testing.T) {
	for sql, want := range map[string]string{
		`SELECT t."a ""b""", '"c"', ["d"] -- "e"`: "SELECT t.`a \"b\"`, '\"c\"', [\"d\"] -- \"e\"",
		"SELECT \"a`b\", \"\"":                    "SELECT `a``b`, ``",
		`SELECT "open`:                            `SELECT "open`,
	} {
		assert.Equal(t, want, Backticked(sql))
	}
}
