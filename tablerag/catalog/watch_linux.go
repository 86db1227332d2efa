package catalog

import (
	"bytes"
	"encoding/binary"
	"syscall"

	"github.com/sluice/sluice/tablerag/sheet"
)

// watcher asks the kernel about changes in some folders. An event is queued before
// the write that caused it returns, so no goroutine has to wait for one.
//
// It only brings the next look at the sources forward. What it is not told of, as
// on a network share or past the user's quota of watches, is found by that look.
type watcher struct {
	fd     int
	events [4096]byte
}

func newWatcher() *watcher {
	fd, _ := syscall.InotifyInit1(syscall.IN_NONBLOCK | syscall.IN_CLOEXEC) // with -1, the other calls fail
	return &watcher{fd: fd}
}

func (w *watcher) add(path string) {
	const changes = syscall.IN_MODIFY | syscall.IN_CLOSE_WRITE | syscall.IN_ATTRIB | syscall.IN_CREATE | syscall.IN_DELETE |
		syscall.IN_MOVE | syscall.IN_MOVE_SELF | syscall.IN_DELETE_SELF
	_, _ = syscall.InotifyAddWatch(w.fd, path, changes)
}

// changed reports whether a spreadsheet or folder has changed since it was last asked.
func (w *watcher) changed() bool {
	const maskAt, lengthAt = 4, 12
	changed := false
	for {
		n, err := syscall.Read(w.fd, w.events[:])
		if err != nil || n == 0 {
			return changed
		}
		for event := w.events[:n]; len(event) > 0; {
			end := syscall.SizeofInotifyEvent + binary.NativeEndian.Uint32(event[lengthAt:])
			name := bytes.TrimRight(event[syscall.SizeofInotifyEvent:end], "\x00")
			// An event with no name is about a watched path itself, or a full queue.
			changed = changed || len(name) == 0 || binary.NativeEndian.Uint32(event[maskAt:])&syscall.IN_ISDIR != 0 || sheet.IsSpreadsheet(string(name))
			event = event[end:]
		}
	}
}

func (w *watcher) close() { _ = syscall.Close(w.fd) }
