package sqlite

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/mattn/go-sqlite3"

	"github.com/sluice/sluice/sqlx"
	"github.com/sluice/sluice/tool"
)

type connector struct {
	path, uri string // the path is empty for a database in memory
	setUp     func(*sqlite3.SQLiteConn) error
}

func (c connector) Driver() driver.Driver {
	return &sqlite3.SQLiteDriver{ConnectHook: func(conn *sqlite3.SQLiteConn) error { return errors.Join(registerMathFunctions(conn), c.setUp(conn)) }}
}

func (c connector) Connect(ctx context.Context) (driver.Conn, error) {
	// The file is examined first, so that one replaced meanwhile is opened again.
	info, statErr := os.Stat(c.path)
	var opened driver.Conn
	// Opening reads the schema, and so may wait for a lock.
	err := runLimited(ctx, defaultLimits, func() (err error) {
		opened, err = c.Driver().Open(c.uri)
		return err
	})
	switch {
	case err == nil && statErr == nil:
		return &fileConn{opened.(conn), c.path, info}, nil
	case err == nil:
		return opened, nil
	case opened != nil:
		return nil, errors.Join(err, opened.Close())
	case c.path == "" || isBusy(err):
		return nil, err
	}
	e := &sqlx.Error{
		Code:    tool.Unavailable,
		Message: fmt.Sprintf("cannot open %s: %v", c.path, err),
		Hint:    "Tell the user to check that file is the path of a SQLite database that this program may open.",
		Err:     err,
	}
	if errors.Is(statErr, fs.ErrNotExist) {
		e.Message = fmt.Sprintf("the file %s does not exist", c.path)
		e.Hint += " In a URL, sqlite:///a.db is an absolute path and sqlite://a.db a relative one."
	}
	return nil, e
}

// fileConn is a connection to a file, with that file's state when it was opened.
type fileConn struct {
	conn
	path string
	info fs.FileInfo
}

// ResetSession has the pool open a new connection once the file has changed. SQLite
// would keep reading a file that was replaced, and trusts its cached pages of one
// that was overwritten by a database with the same count of changes.
func (c *fileConn) ResetSession(context.Context) error {
	now, err := os.Stat(c.path)
	if err != nil || !os.SameFile(c.info, now) || !now.ModTime().Equal(c.info.ModTime()) || now.Size() != c.info.Size() {
		return driver.ErrBadConn
	}
	return nil
}
