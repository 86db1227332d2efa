package sqlite

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/sluice/sluice/sqlx"
	"github.com/sluice/sluice/sqlx/sqlite/internal/native"
	"github.com/sluice/sluice/tool"
)

var defaultLimits = native.Limits{MemoryBytes: 256 << 20, TempFileBytes: 1 << 30}

// maxMemoryDatabaseBytes is SQLite's own limit on a database in memory.
const maxMemoryDatabaseBytes = 1 << 30

// getLimits leaves room to sort or vacuum the whole database, and for a write
// to grow one that is in memory.
func getLimits(c conn, isWrite bool) native.Limits {
	limits := defaultLimits
	if own, ok := c.(*fileConn); ok {
		limits.TempFileBytes = max(limits.TempFileBytes, 2*own.info.Size())
	} else if info, err := os.Stat(c.GetFilename("main")); err == nil {
		limits.TempFileBytes = max(limits.TempFileBytes, 2*info.Size())
	} else if isWrite {
		limits.MemoryBytes += maxMemoryDatabaseBytes
	}
	return limits
}

// runLimited is [native.RunLimited] with errors that a model can act on.
func runLimited(ctx context.Context, limits native.Limits, f func() error) error {
	err := native.RunLimited(ctx, limits, f)
	var need string
	switch {
	case errors.Is(err, native.ErrMemoryLimit):
		need = fmt.Sprintf("%d MiB of memory", limits.MemoryBytes>>20)
	case errors.Is(err, native.ErrTempFileLimit):
		need = fmt.Sprintf("%d MiB of temporary files", limits.TempFileBytes>>20)
	default:
		return err
	}
	return &sqlx.Error{
		Code:    tool.TooLarge,
		Message: "the statement needs more than the limit of " + need,
		Hint:    "Filter earlier, select fewer or shorter values, and give any recursion and join a condition that ends it.",
		Err:     err,
	}
}
