package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/sync/errgroup"

	"github.com/sluice/sluice/tool"
)

// plan is what it takes to bring a catalog up to date.
type plan struct {
	// base is the catalog to start from, or nil to start from nothing.
	base *snapshot
	// read is the files to read, and drop those whose tables go first.
	read    []sourceFile
	drop    []*storedFile
	changes Changes
}

func newPlan(base *snapshot, files []sourceFile) plan {
	if base == nil || base.damaged.Load() {
		return plan{read: files, changes: Changes{Read: len(files)}}
	}
	p := plan{base: base}
	for _, f := range files {
		switch old := base.files[f.name]; {
		case old == nil:
			p.read = append(p.read, f)
		case old.stamp != f.stamp || old.unreadable && canRead(f.path):
			p.read, p.drop = append(p.read, f), append(p.drop, old)
		}
	}
	p.changes = Changes{Read: len(p.read), Unchanged: len(files) - len(p.read)}
	if p.changes.Removed = len(base.files) - p.changes.Unchanged - len(p.drop); p.changes.Removed > 0 {
		present := map[string]bool{}
		for _, f := range files {
			present[f.name] = true
		}
		for name, old := range base.files {
			if !present[name] {
				p.drop = append(p.drop, old)
			}
		}
	}
	return p
}

func (p plan) isEmpty() bool { return p.base != nil && len(p.read)+len(p.drop) == 0 }

func canRead(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	_, err = file.Read(make([]byte, 1))
	return err == nil || errors.Is(err, io.EOF)
}

// update brings the catalog up to date, and returns what it found in the sources.
func (c *Catalog) update(r *refresh) (*scan, error) {
	p, found, err := c.plan()
	if r.changes = p.changes; err != nil || p.isEmpty() {
		return found, err
	}
	if err := c.rebuild(r); err != nil {
		if _, explained := errors.AsType[*tool.Error](err); !explained {
			err = &tool.Error{
				Code:    tool.Unavailable,
				Message: fmt.Sprintf("cannot write the catalog %s: %v", c.Path(), err),
				Hint:    "Tell the user. Any earlier catalog is whole, but is not used while it is out of date.",
				Err:     err,
			}
		}
		return found, err
	}
	return found, nil
}

func (c *Catalog) plan() (plan, *scan, error) {
	var base *snapshot
	var opening errgroup.Group
	opening.Go(func() (err error) { base, err = c.reopen(); return err })
	found, err := scanSources(c.life, c.settings.Sources, c.watcher)
	if err := cmp.Or(opening.Wait(), err); err != nil {
		return plan{}, nil, err
	}
	return newPlan(base, found.files), found, nil
}

// reopen makes the file that is now at the path current. It returns nil if
// there is none, or it is older or damaged.
func (c *Catalog) reopen() (*snapshot, error) {
	c.mu.Lock()
	s := c.current
	c.mu.Unlock()
	for s == nil || !s.isInPlace() {
		isCurrent, err := inspect(c.Path())
		if err != nil {
			return nil, &tool.Error{Code: tool.Unavailable, Message: err.Error(), Hint: "Tell the user.", Err: err}
		}
		if s = nil; isCurrent {
			s, _ = openSnapshot(c.life, c.Path()) // one that cannot be opened is built anew
		}
		if err := c.replace(s); err != nil || s == nil {
			return nil, err
		}
	}
	return s, nil
}

// rebuild takes the lock and plans again, as another process may have done the work.
func (c *Catalog) rebuild(r *refresh) error {
	if err := os.MkdirAll(filepath.Dir(c.Path()), 0o700); err != nil {
		return err
	}
	lock := flock.New(c.Path() + ".sluice-lock")
	r.set(tool.Progress{Message: "Waiting for another process that is indexing"})
	if _, err := lock.TryLockContext(c.life, 20*time.Millisecond); err != nil {
		return err
	}
	defer lock.Close()
	r.set(tool.Progress{Message: "Looking at the files"})

	for {
		p, _, err := c.plan()
		if r.changes = p.changes; err != nil || p.isEmpty() {
			return err
		}
		if err = c.publish(p, &r.progress); p.base == nil || !isCorrupt(err) {
			return err
		}
		p.base.damaged.Store(true)
	}
}

// publish builds beside the catalog and renames. What a killed build left is
// removed by the next.
func (c *Catalog) publish(p plan, progress *progress) error {
	draft := c.Path() + ".sluice-draft"
	defer os.Remove(draft)
	if err := os.Remove(draft); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	file, err := os.OpenFile(draft, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	if old, err := os.Stat(c.Path()); err == nil {
		_ = file.Chmod(old.Mode().Perm() | 0o200) // some file systems have no modes
	}
	if p.changes.Unchanged == 0 {
		p.base, p.drop = nil, nil
	} else if err := copyFile(file, c.Path()); err != nil {
		return err
	}
	if err := build(c.life, draft, p, progress); err != nil {
		return err
	}
	if err := errors.Join(file.Sync(), file.Close()); err != nil {
		return err
	}
	// Something else may have been put at the path during the build.
	if _, err := inspect(c.Path()); err != nil {
		return err
	}
	if err := errors.Join(c.replace(nil), rename(c.life, draft, c.Path())); err != nil {
		return err
	}
	s, err := openSnapshot(c.life, c.Path())
	return errors.Join(err, c.replace(s))
}

func copyFile(to io.Writer, path string) error {
	from, err := os.Open(path)
	if err != nil {
		return err
	}
	defer from.Close()
	_, err = io.Copy(to, from)
	return err
}

// rename waits on Windows for other processes' connections to go idle and close.
func rename(ctx context.Context, from, to string) error {
	deadline := time.Now().Add(30 * time.Second)
	for {
		err := os.Rename(from, to)
		if err == nil || runtime.GOOS != "windows" || ctx.Err() != nil || time.Now().After(deadline) {
			return err
		}
		time.Sleep(100 * time.Millisecond)
	}
}
