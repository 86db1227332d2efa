// Package catalog is the [tablerag.Provider] that needs nothing else installed.
// It reads spreadsheets into one SQLite file, and keeps that in step with them.
// It builds without cgo, but needs it to open a catalog.
//
// A build writes a new file and renames it into place, so a kill or a full disk
// leaves the previous catalog whole, and several processes can share one.
package catalog

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/sluice/sluice/tablerag"
	"github.com/sluice/sluice/tool"
)

// Catalog is the tables of some spreadsheets. It is safe for concurrent use.
type Catalog struct {
	settings Settings
	// life ends at Close. A refresh runs under it and not under the call that
	// started it, so that a long build is not thrown away at each timeout.
	life    context.Context
	end     context.CancelFunc
	workers sync.WaitGroup

	mu      sync.Mutex
	current *snapshot
	running *refresh
	// scanned is the last look at all the sources, and trusted is how long a
	// call may look only at their folders and the files that it cites.
	scanned *scan
	trusted time.Time
	// watcher ends that trust early. It is nil until a look has found many entries.
	watcher *watcher
	// stirred says that it has told of a change since the last look began.
	stirred bool
}

var _ tablerag.Provider = (*Catalog)(nil)

// Open returns a catalog that is up to date, after building it if need be.
func Open(ctx context.Context, s Settings) (*Catalog, error) {
	c, err := New(s)
	if err != nil {
		return nil, err
	}
	if _, err := c.Refresh(ctx); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

// New checks the settings and returns at once. The first call that needs the
// catalog builds it.
func New(s Settings) (*Catalog, error) {
	s, err := s.resolve()
	if err != nil {
		return nil, err
	}
	if _, err := inspect(s.Path); err != nil {
		return nil, err
	}
	c := &Catalog{settings: s}
	c.life, c.end = context.WithCancel(context.Background())
	return c, nil
}

// Path returns where the catalog's file is.
func (c *Catalog) Path() string { return c.settings.Path }

// Close stops any build and closes the file.
func (c *Catalog) Close() error {
	c.mu.Lock()
	c.end()
	c.mu.Unlock()
	c.workers.Wait()
	c.mu.Lock()
	if c.watcher != nil {
		c.watcher.close()
	}
	c.watcher, c.trusted = nil, time.Time{}
	c.mu.Unlock()
	return c.replace(nil)
}

// replace closes the current snapshot. Calls that were using it start again.
func (c *Catalog) replace(next *snapshot) error {
	c.mu.Lock()
	old := c.current
	c.current = next
	c.mu.Unlock()
	if old == nil || old == next {
		return nil
	}
	return old.close()
}

// Changes counts the files that a refresh read, found as they were, and found gone.
type Changes struct {
	Read, Unchanged, Removed int
}

// Refresh rereads the files that have changed, as every call does. It tells of
// its progress through [tool.Report], in bytes of source.
func (c *Catalog) Refresh(ctx context.Context) (Changes, error) {
	r, err := c.refreshed(ctx)
	if err != nil {
		return Changes{}, err
	}
	return r.changes, nil
}

// refresh is one look at the sources, with the build that it may lead to.
type refresh struct {
	progress
	done     chan struct{}
	snapshot *snapshot
	changes  Changes
	err      error
}

var errClosed = &tool.Error{Code: tool.Unavailable, Message: "the catalog is closed"}

// refreshed waits for a refresh that started after it was called.
func (c *Catalog) refreshed(ctx context.Context) (*refresh, error) {
	for first := true; ; first = false {
		c.mu.Lock()
		r, isNew := c.running, c.running == nil
		if c.life.Err() != nil {
			c.mu.Unlock()
			return nil, errClosed
		}
		if isNew {
			r = &refresh{done: make(chan struct{})}
			c.running = r
			c.workers.Go(func() { c.run(r) })
		}
		c.mu.Unlock()
		if err := r.wait(ctx); err != nil {
			return nil, err
		}
		if isNew || !first {
			return r, r.err
		}
	}
}

func (c *Catalog) run(r *refresh) {
	// Of many files, those that no answer cites are looked at once a second, and
	// when the watcher tells of a change.
	const interval = time.Second
	start := time.Now()
	c.mu.Lock()
	if c.watcher == nil && c.scanned != nil && c.scanned.entries > fewEntries {
		c.watcher = newWatcher()
	}
	c.heedWatcher()
	c.stirred = false
	c.mu.Unlock()
	found, err := c.update(r)
	if c.life.Err() != nil {
		err = errClosed
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	r.snapshot, r.err, c.scanned = c.current, err, found
	if c.running, c.trusted = nil, (time.Time{}); err == nil && found.entries > fewEntries && c.watcher != nil && !c.stirred {
		c.trusted = start.Add(interval)
	}
	close(r.done)
}

// heedWatcher ends the trust in the last look if something has changed. The caller holds mu.
func (c *Catalog) heedWatcher() {
	if c.watcher != nil && c.watcher.changed() {
		c.trusted, c.stirred = time.Time{}, true
	}
}

func (r *refresh) wait(ctx context.Context) error {
	ticker := time.NewTicker(100 * time.Millisecond)
	defer ticker.Stop()
	var told tool.Progress
	for {
		select {
		case <-r.done:
			return nil
		case <-ticker.C:
			if now := r.get(); now != told {
				told = now
				tool.Report(ctx, now)
			}
		case <-ctx.Done():
			e := tool.AsError(ctx.Err())
			e.Message += ", because the spreadsheets are still being indexed"
			e.Hint, e.Err = "The indexing goes on. Call again shortly.", ctx.Err()
			return e
		}
	}
}

// progress is how far a build has come.
type progress struct {
	mu  sync.Mutex
	now tool.Progress
}

func (p *progress) get() tool.Progress {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.now
}

func (p *progress) set(now tool.Progress) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.now = now
}
