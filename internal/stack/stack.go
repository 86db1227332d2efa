// Package stack saves a new goroutine from growing its stack in many steps.
package stack

// Grow grows the caller's stack in one step, while it has few frames to move.
// Left to grow under deep calls, it cost an eighth of a small query. Any index
// will do: it only keeps the compiler from removing the frame.
//
//go:noinline
func Grow(index int) byte {
	var frame [10 << 10]byte
	return frame[index%len(frame)]
}
