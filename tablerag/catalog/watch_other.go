//go:build !linux

package catalog

// watcher is told of nothing here, so a change waits for the next look at the sources.
type watcher struct{}

func newWatcher() *watcher { return &watcher{} }

func (*watcher) add(string) {}

func (*watcher) changed() bool { return false }

func (*watcher) close() {}
