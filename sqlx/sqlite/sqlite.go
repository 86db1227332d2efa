// Package sqlite is the [sqlx.Provider] for SQLite, on github.com/mattn/go-sqlite3.
// It builds without cgo, but needs it to open a database.
//
// Reads use connections that are opened read-only and can attach no other
// file. Values are returned as they are stored, whatever a column's declared type.
// Each call has limits of its own on SQLite's memory and temporary files.
package sqlite

import (
	"crypto/rand"
	"database/sql"
	"database/sql/driver"
	"errors"
	"net/url"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/mattn/go-sqlite3"

	"github.com/sluice/sluice/guard"
	"github.com/sluice/sluice/sqlx"
)

// Provider reaches one SQLite database.
type Provider struct {
	info sqlx.Info
	// All three are the host's pool if it lent one.
	reads *sql.DB
	// These keep no connection for a second use.
	singleReads, writes *sql.DB
	borrowed            bool
	// keeper holds a database in memory open.
	keeper driver.Conn

	abandonedMu sync.Mutex
	// abandonedCount is the number of statements that run on after their calls.
	abandonedCount int
}

var _ sqlx.Provider = (*Provider)(nil)

var readPoolSize = max(4, runtime.GOMAXPROCS(0))

// Open returns a provider for a file, which is opened when first used and is
// never created. With no file, or ":memory:", the database is a new one in
// memory that lasts until Close.
func Open(s sqlx.Settings) (*Provider, error) {
	s, err := s.Resolve(guard.SQLite)
	if err != nil {
		return nil, err
	}
	p := &Provider{info: sqlx.Info{Dialect: guard.SQLite, File: s.File}}
	var path, uri string
	if s.File == ":memory:" {
		// Connections share a database of the memdb VFS whose name starts with a slash.
		uri = "file:/" + rand.Text() + "?vfs=memdb&"
		if p.keeper, err = (&sqlite3.SQLiteDriver{}).Open(uri + "mode=rwc"); err != nil {
			return nil, err
		}
	} else {
		if path, err = filepath.Abs(s.File); err != nil {
			return nil, err
		}
		uri = fileURI(filepath.ToSlash(path)) + "?"
	}
	// The wait for a lock is shorter than the time that a probe has, so that sql_health can name the lock.
	reader := uri + "mode=ro&_query_only=1&_mutex=no&_busy_timeout=3000"
	p.reads = sql.OpenDB(connector{path, reader, restrict})
	p.singleReads = sql.OpenDB(connector{path, reader, restrictPragmas})
	// The driver's defaults would sync less than SQLite's own, and ignore foreign keys.
	p.writes = sql.OpenDB(connector{path, uri + "mode=rw&_sync=FULL&_foreign_keys=1", protectProcess})
	p.reads.SetMaxOpenConns(readPoolSize)
	p.reads.SetMaxIdleConns(readPoolSize)
	p.reads.SetConnMaxIdleTime(10 * time.Second) // on Windows an open file cannot be replaced
	p.singleReads.SetMaxOpenConns(readPoolSize)
	p.singleReads.SetMaxIdleConns(0)
	p.writes.SetMaxIdleConns(0)
	return p, nil
}

// fileURI puts a slash before a Windows drive, which would pass for a host without one.
func fileURI(path string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(path, "/")}).String()
}

// FromDB returns a provider on a pool that the host keeps and closes, and that
// uses github.com/mattn/go-sqlite3. Each connection goes back as it was. None
// is closed, since it may hold the only copy of a database in memory, so a
// script that would leave state on one is refused.
func FromDB(db *sql.DB) *Provider {
	return &Provider{info: sqlx.Info{Dialect: guard.SQLite}, reads: db, singleReads: db, writes: db, borrowed: true}
}

// Info describes the database.
func (p *Provider) Info() sqlx.Info { return p.info }

// Close closes what Open opened, and leaves a host's pool alone.
func (p *Provider) Close() error {
	if p.borrowed {
		return nil
	}
	err := errors.Join(p.reads.Close(), p.singleReads.Close(), p.writes.Close())
	if p.keeper != nil {
		err = errors.Join(err, p.keeper.Close())
	}
	return err
}
