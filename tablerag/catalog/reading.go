package catalog

import (
	"context"
	"slices"
	"time"

	"github.com/sluice/sluice/tool"
)

// reading is one attempt to answer a call from a snapshot.
type reading struct {
	*snapshot
	// cited names the files that the answer is from.
	cited []string
}

func (r *reading) cite(t *storedTable) *storedTable {
	r.cited = append(r.cited, t.File)
	return t
}

// table finds a table by its name, and cites it.
func (r *reading) table(name string) (*storedTable, error) {
	t, err := r.snapshot.table(name)
	if err != nil {
		return nil, err
	}
	return r.cite(t), nil
}

// stands reports whether the answer may be given with no new look at all the
// sources: it is from some files, and they and the folders are as they were.
func (r *reading) stands(last *scan) bool {
	slices.Sort(r.cited)
	return len(r.cited) > 0 && !last.foldersChanged() &&
		!slices.ContainsFunc(slices.Compact(r.cited), func(name string) bool { return last.stampNow(name) != r.files[name].stamp })
}

// read calls f on a snapshot of the files as they are now. Connections open the
// catalog by its path, so f runs again if another file took that path meanwhile.
func read[T any](ctx context.Context, c *Catalog, f func(*reading) (T, error)) (out T, err error) {
	const attempts = 5
	for attempt := range attempts {
		c.mu.Lock()
		c.heedWatcher()
		s, last, trusted := c.current, c.scanned, c.trusted
		c.mu.Unlock()
		isTrusted := attempt == 0 && s != nil && time.Now().Before(trusted)
		if !isTrusted {
			if s, err = c.latest(ctx); err != nil {
				return out, err
			}
		}
		r := &reading{snapshot: s}
		if out, err = f(r); isCorrupt(err) {
			s.damaged.Store(true)
			continue
		}
		if isTrusted && ctx.Err() == nil && !r.stands(last) {
			if now, err := c.latest(ctx); err != nil {
				return *new(T), err
			} else if now != s {
				continue
			}
		}
		if ctx.Err() != nil || s.isInPlace() && (err == nil || !s.closed.Load()) {
			return out, err
		}
	}
	return out, &tool.Error{Code: tool.Unavailable, Message: "the catalog kept changing while it was read", Err: err}
}

// latest looks at all the sources, and returns the snapshot that agrees with them.
func (c *Catalog) latest(ctx context.Context) (*snapshot, error) {
	r, err := c.refreshed(ctx)
	if err != nil {
		return nil, err
	}
	return r.snapshot, nil
}
