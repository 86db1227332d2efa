package sqlite

import (
	"context"
	"slices"
	"strings"

	"github.com/mattn/go-sqlite3"

	"github.com/sluice/sluice/internal/dbsql"
	"github.com/sluice/sluice/internal/sqltext"
	"github.com/sluice/sluice/sqlx"
	"github.com/sluice/sluice/sqlx/sqlite/internal/native"
	"github.com/sluice/sluice/tool"
)

// protectProcess refuses the pragmas that set something for every database of
// the process, which closing the connection would not undo.
func protectProcess(c *sqlite3.SQLiteConn) error {
	c.RegisterAuthorizer(func(action int, name, argument, _ string) int {
		if action == actionPragma && argument != "" && slices.Contains(processPragmas, strings.ToLower(name)) {
			return deny
		}
		return allow
	})
	return nil
}

var processPragmas = []string{"hard_heap_limit", "soft_heap_limit", "temp_store_directory", "data_store_directory"}

// Session reserves a connection for a script, which can reach no other file.
func (p *Provider) Session(ctx context.Context, stateful bool) (sqlx.Session, error) {
	if p.borrowed && stateful {
		return nil, &sqlx.Error{
			Code:    tool.Denied,
			Message: "the script would leave a setting or a temporary object on a connection that belongs to the host",
			Hint:    "Leave out PRAGMA, ATTACH and TEMP objects.",
		}
	}
	lease, err := dbsql.Borrow(ctx, p.writes)
	if err != nil {
		return nil, classify(ctx, err)
	}
	c, ok := lease.Conn.(conn)
	if !ok || !c.AutoCommit() {
		lease.Return(true)
		if ok {
			return nil, errInTransaction
		}
		return nil, errDriver
	}
	return &session{provider: p, conn: c, lease: lease, call: ctx, limits: getLimits(c, true), attached: c.SetLimit(limitAttached, 0)}, nil
}

type session struct {
	provider *Provider
	conn     conn
	lease    *dbsql.Lease
	attached int // the limit that the connection came with
	// call is the script's context. That of Commit outlasts it.
	call   context.Context
	limits native.Limits
	// abandoned is set if a statement outlived its call, and is closed when that frees the connection.
	abandoned <-chan struct{}
}

// Begin takes the write lock at once: a reader that later wants it cannot wait for it.
func (s *session) Begin(ctx context.Context) error {
	return s.provider.explainWait(ctx, runLimited(ctx, s.limits, func() error { return s.execHere("BEGIN IMMEDIATE") }))
}

// execHere passes no context, for which the driver would use another goroutine, outside the limits.
func (s *session) execHere(sql string) error { return dbsql.Exec(context.Background(), s.conn, sql) }

func (s *session) Exec(ctx context.Context, statement sqlx.Statement, w *sqlx.RowWriter) (_ int64, err error) {
	s.abandoned, err = s.provider.runOrAbandon(ctx, w, func(out *output) error {
		if isPlainVacuum(statement) {
			s.conn.SetLimit(limitAttached, s.attached) // it attaches a temporary database
			defer s.conn.SetLimit(limitAttached, 0)
		}
		return runLimited(ctx, s.limits, func() error { return run(ctx, s.conn, statement.SQL, statement.Params, out, true) })
	})
	if err != nil {
		return 0, classify(ctx, err)
	}
	var changes int64
	switch verb, _, _ := strings.Cut(statement.Verb, " "); verb {
	case "INSERT", "REPLACE", "UPDATE", "DELETE": // after any other, changes() is an earlier statement's
		if err := dbsql.Each(ctx, s.conn, "SELECT changes()", nil, func(r dbsql.Row) { changes = r.Int(0) }); err != nil {
			return 0, classify(ctx, err)
		}
	}
	return changes, nil
}

func isPlainVacuum(statement sqlx.Statement) bool {
	if statement.Verb != "VACUUM" {
		return false
	}
	for word := range sqltext.SQLite.Names(statement.SQL) {
		if strings.EqualFold(word, "INTO") {
			return false
		}
	}
	return true
}

// Commit waits for readers only until the call ends. Giving up then changes nothing.
func (s *session) Commit(ctx context.Context) error {
	var commitErr error
	err := runLimited(s.call, s.limits, func() error {
		commitErr = s.execHere("COMMIT")
		return commitErr
	})
	if commitErr == nil && s.conn.AutoCommit() {
		return nil // even if SQLite did without some memory
	} else if commitErr != nil && isBusy(commitErr) && s.call.Err() != nil {
		e := tool.AsError(s.call.Err())
		return &sqlx.Error{Code: e.Code, Message: e.Message + " while it waited for a lock", Err: s.call.Err()}
	}
	return classify(ctx, err)
}

// Rollback has nothing to do after an error that made SQLite roll back itself.
// It leaves the transaction of an abandoned statement to Close.
func (s *session) Rollback(ctx context.Context) error {
	if s.abandoned != nil || s.conn.AutoCommit() {
		return nil
	}
	return classify(ctx, dbsql.Exec(ctx, s.conn, "ROLLBACK"))
}

func (s *session) Close() {
	release := func() {
		if p := s.provider; !p.borrowed {
			// Only the last connection to close empties a write-ahead log, and a read-only
			// one cannot. A log that stayed would be applied to a file that replaces this one.
			p.reads.SetMaxIdleConns(0)
			defer p.reads.SetMaxIdleConns(readPoolSize)
		}
		s.conn.SetLimit(limitAttached, s.attached)
		s.lease.Return(s.conn.AutoCommit() || s.execHere("ROLLBACK") == nil)
	}
	if s.abandoned == nil {
		release()
		return
	}
	go func() {
		<-s.abandoned
		release()
	}()
}
