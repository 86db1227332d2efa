package main

import (
	"io"
	"os"
	"syscall"
)

// polled returns a client's pipe or socket in non-blocking mode, so that the
// thread that waits for requests also sees a database's replies. That saves a
// tenth of a small query. The mode belongs to the open file, so it is left alone
// on a terminal or one that is also an output, and restore puts it back.
func polled(in io.Reader) (_ io.Reader, restore func()) {
	unchanged := func() {}
	file, ok := in.(*os.File)
	if !ok {
		return in, unchanged
	}
	info, err := file.Stat()
	if err != nil || info.Mode()&(os.ModeNamedPipe|os.ModeSocket) == 0 || isFile(os.Stdout, info) || isFile(os.Stderr, info) {
		return in, unchanged
	}
	fd, err := syscall.Dup(int(file.Fd()))
	if err != nil {
		return in, unchanged
	}
	syscall.CloseOnExec(fd)
	_ = syscall.SetNonblock(fd, true) // if it fails, reads block as before
	duplicate := os.NewFile(uintptr(fd), file.Name())
	return duplicate, func() {
		_ = duplicate.Close() // which ends a pending read
		_ = syscall.SetNonblock(int(file.Fd()), false)
	}
}

func isFile(f *os.File, info os.FileInfo) bool {
	other, err := f.Stat()
	return err == nil && os.SameFile(info, other)
}
