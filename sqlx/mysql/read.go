package mysql

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"slices"
	"time"

	"github.com/sluice/sluice/internal/dbsql"
	"github.com/sluice/sluice/sqlx"
	"github.com/sluice/sluice/tool"
)

// readFunc uses a read-only session. It may send statements through the link only
// inside [dbsql.WithRaw]. The connection is used again only if it is clean.
type readFunc func(*sql.Conn, *link) (clean bool, err error)

// read calls f on a read-only session that returns up to rows rows, and once
// more if the connection was already dead.
func (p *Provider) read(ctx context.Context, rows int64, f readFunc) error {
	isRetry := false
	for attempt := 1; ; attempt++ {
		start, called := time.Now(), false
		wasIdle, err := p.tryRead(ctx, rows, isRetry, func(conn *sql.Conn, l *link) (bool, error) {
			called = true
			return f(conn, l)
		})
		wasDead := wasIdle && dbsql.IsConnectionLost(err) && time.Since(start) < dbsql.DeadConnectionLatency
		if !wasDead || isRetry && called || attempt == dbsql.MaxDeadConnections {
			return err
		}
		isRetry = isRetry || called
	}
}

// tryRead reports whether the connection may have been idle, and gave no result.
// With verify, it makes a round trip before it calls f.
func (p *Provider) tryRead(ctx context.Context, rows int64, verify bool, f readFunc) (wasIdle bool, err error) {
	conn, err := p.reads.Conn(ctx)
	if err != nil && ctx.Err() == nil {
		return false, unreachable(err)
	} else if err != nil {
		return false, ctx.Err()
	}
	defer conn.Close()
	var l *link
	err = dbsql.WithRaw(conn, func(c dbsql.Conn) (keep bool, err error) {
		own, isOwn := c.(*ownConn)
		wasIdle = !isOwn || own.link != nil
		if l, err = p.readLink(ctx, c, rows); err == nil && verify {
			err = dbsql.Each(ctx, l, "SELECT 1", nil, nil)
		}
		return err == nil, err
	})
	if err != nil {
		return wasIdle, classify(ctx, err)
	}
	l.hasResponded = false
	clean, err := f(conn, l)
	// A borrowed connection has just answered the statements that configure it.
	wasIdle = wasIdle && !p.borrowed && !l.hasResponded
	target, isAlive := l.identity, false
	_ = dbsql.WithRaw(conn, func(dbsql.Conn) (bool, error) { // it fails only if the pool has closed the connection
		isAlive = l.alive()
		return isAlive && clean && (!p.borrowed || l.restore()), nil
	})
	if !isAlive && !answered(err) && !errors.Is(err, errLost) && !errors.Is(err, driver.ErrBadConn) {
		_ = conn.Close() // KILL may need its place in the host's pool
		p.kill(target)
	}
	return wasIdle, classify(ctx, err)
}

func (p *Provider) readLink(ctx context.Context, c dbsql.Conn, rows int64) (l *link, err error) {
	own, isOwn := c.(*ownConn)
	if isOwn && own.link != nil {
		return own.link, own.link.configure(ctx, rows)
	} else if isOwn {
		c = own.pooledConn
	}
	if l, err = p.newLink(ctx, c); err != nil {
		return nil, err
	}
	if err = l.configure(ctx, rows); isOwn {
		own.link, l.socket = l, own.socket
	} else if err == nil && l.readOnlyVariable != "" {
		// The session's mode does not reach a transaction that the host left open.
		err = dbsql.Exec(ctx, l, "START TRANSACTION READ ONLY")
	}
	return l, err
}

// checkReadOnly is for a server with no read-only mode, such as TiDB. There the
// second check on a read is that the account has no right to do more.
func (l *link) checkReadOnly(ctx context.Context) error {
	if l.readOnlyVariable != "" {
		return nil
	}
	var grants []string
	if err := dbsql.Each(ctx, l, "SHOW GRANTS", nil, func(r dbsql.Row) { grants = append(grants, r.Text(0)) }); err != nil {
		return err
	}
	mayWrite := func(line string) bool { return !grant().MatchString(line) || excessOf(line) != "" }
	if len(grants) > 0 && !slices.ContainsFunc(grants, mayWrite) {
		return nil
	}
	return &sqlx.Error{
		Code:    tool.Denied,
		Message: "the server (" + l.version + ") has no read-only mode, and the account can do more than read, so no query can be run safely",
		Hint:    "Tell the user to give this connection an account that has only SELECT and SHOW VIEW, and no role.",
	}
}

// areStateless reports whether none of the words names a view or a stored function.
//
// Those can set variables, take locks and even switch read-only mode off, all
// of which outlive the statement, and the driver cannot reset a session. So a
// connection is closed after any statement that names one.
func (p *Provider) areStateless(ctx context.Context, l *link, words []string) bool {
	if len(words) == 0 || len(words) > dbsql.MaxLookupWords {
		return len(words) == 0
	}
	list := placeholders(len(words))
	lookup := `SELECT 1 FROM information_schema.TABLES WHERE TABLE_NAME IN (` + list + `) AND TABLE_TYPE = 'VIEW'
UNION ALL SELECT 1 FROM information_schema.ROUTINES WHERE ROUTINE_NAME IN (` + list + `) LIMIT 1`
	ctx, cancel := context.WithTimeout(ctx, tidyTime)
	defer cancel()
	isStateless := true
	if err := dbsql.Each(ctx, l, lookup, slices.Concat(words, words), func(dbsql.Row) { isStateless = false }); err != nil || !isStateless {
		return false
	}
	p.statelessNames.AddWords(words)
	return true
}
