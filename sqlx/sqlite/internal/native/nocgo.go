//go:build !cgo

package native

import "context"

// Without cgo no database opens, so nothing calls these.
var (
	UnaryFunctions  map[string]func(float64) float64
	BinaryFunctions map[string]func(x, y float64) float64
)

// RunLimited calls f, whose error says that SQLite needs cgo.
func RunLimited(_ context.Context, _ Limits, f func() error) error { return f() }
