package native

// #include "budget.h"
import "C"

import (
	"context"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"

	_ "github.com/mattn/go-sqlite3" // links SQLite
)

var installHooks = sync.OnceValue(func() error {
	if status := C.sluice_install_hooks(); status != 0 {
		return fmt.Errorf("SQLite was initialized before its memory could be limited (status %d)", status)
	}
	return nil
})

// RunLimited calls f, in which SQLite fails at a limit, and stops waiting for
// locks once ctx has ended. The limits cover only f's own goroutine.
//
// A limit that was reached replaces f's result, even nil: the driver returns an
// empty value for one that SQLite could not allocate.
func RunLimited(ctx context.Context, limits Limits, f func() error) error {
	if err := installHooks(); err != nil {
		return err
	}
	budget := &C.sluice_budget{memory_bytes: C.int64_t(limits.MemoryBytes), temp_file_bytes: C.int64_t(limits.TempFileBytes)}
	var pinner runtime.Pinner
	pinner.Pin(budget)
	defer pinner.Unpin()
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	outerBudget := C.sluice_swap_budget(budget)
	defer C.sluice_swap_budget(outerBudget)
	stop := context.AfterFunc(ctx, func() { atomic.StoreInt32((*int32)(&budget.is_canceled), 1) })
	defer stop()

	switch err := f(); {
	case budget.memory_exceeded != 0:
		return ErrMemoryLimit
	case budget.temp_file_exceeded != 0:
		return ErrTempFileLimit
	default:
		return err
	}
}
