package sqlite

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// Whatever a file holds as a definition, its parts come from it.
func FuzzItems(f *testing.F) {
	for _, seed := range []string{"CREATE TABLE t (a, b) -- c", "t ( -- h\n a DEFAULT ',', /* x", ")),(("} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, definition string) {
		heading, list := items(definition)
		size := len(heading)
		for _, item := range list {
			size += len(item.text) + len(item.comment)
		}
		assert.LessOrEqual(t, size, len(definition))
	})
}
