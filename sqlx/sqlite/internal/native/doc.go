// Package native gives the SQLite provider what go-sqlite3 has no API for:
// limits on the memory and the temporary files of one call, lock waits that end
// with a context, and the C library's math functions.
//
// SQLite offers such hooks only for the whole process. They act only on a thread
// that is inside [RunLimited], so the host's own use of SQLite is unaffected.
package native

import "errors"

// Limits bounds what SQLite may hold at once for one call.
type Limits struct {
	MemoryBytes, TempFileBytes int64
}

// The errors of a call that reached one of its [Limits].
var (
	ErrMemoryLimit   = errors.New("the memory limit was reached")
	ErrTempFileLimit = errors.New("the limit on temporary files was reached")
)
