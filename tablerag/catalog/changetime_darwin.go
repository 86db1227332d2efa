package catalog

import (
	"io/fs"
	"syscall"
)

// changeTime moves on every write, also one that puts the modification time back.
func changeTime(info fs.FileInfo) int64 { return info.Sys().(*syscall.Stat_t).Ctimespec.Nano() }
