package mysql

import (
	"context"
	"database/sql/driver"
	"net"

	"github.com/sluice/sluice/internal/dbsql"
)

// remembering makes connections that carry their socket, and what we know of their session.
type remembering struct{ driver.Connector }

type pooledConn interface {
	dbsql.Conn
	driver.SessionResetter
	driver.Validator
}

type ownConn struct {
	pooledConn
	socket net.Conn
	link   *link
	// statements holds the prepared catalog queries, by their text.
	statements map[string]driver.Stmt
}

type cancelableStatement interface {
	driver.Stmt
	driver.StmtQueryContext
}

// cachedStatement is a statement that ends with its connection.
type cachedStatement struct{ cancelableStatement }

func (cachedStatement) Close() error { return nil }

// PrepareContext serves only catalog queries, as a link uses pooledConn. It caches
// those about one table or database, since the server takes longer to resolve
// information_schema's views than to read them.
func (c *ownConn) PrepareContext(ctx context.Context, sql string) (driver.Stmt, error) {
	if statement, ok := c.statements[sql]; ok {
		return statement, nil
	}
	statement, err := c.pooledConn.PrepareContext(ctx, sql)
	if s, ok := statement.(cancelableStatement); ok && err == nil && s.NumInput() <= 2 {
		statement = cachedStatement{s}
		c.statements[sql] = statement
	}
	return statement, err
}

// connecting is the key of the connection that a context is dialing for.
type connecting struct{}

func (r remembering) Connect(ctx context.Context) (driver.Conn, error) {
	own := &ownConn{statements: map[string]driver.Stmt{}}
	conn, err := r.Connector.Connect(context.WithValue(ctx, connecting{}, own))
	if err != nil {
		return nil, err
	}
	own.pooledConn = conn.(pooledConn)
	return own, nil
}

func dial(ctx context.Context, network, address string) (net.Conn, error) {
	socket, err := new(net.Dialer).DialContext(ctx, network, address)
	if own, ok := ctx.Value(connecting{}).(*ownConn); ok {
		own.socket = socket
	}
	return socket, err
}

// watching calls f, and closes the connection if ctx ends first. The driver
// would do the same, but it wakes a goroutine twice for each statement, which
// is a seventh of the time of a short one.
func (l *link) watching(ctx context.Context, f func(context.Context) error) error {
	if l.socket == nil {
		return f(ctx)
	}
	socket := l.socket
	stop := context.AfterFunc(ctx, func() { _ = socket.Close() })
	if err := f(context.WithoutCancel(ctx)); stop() {
		return err
	}
	_ = l.Close() // so that the driver knows
	return ctx.Err()
}
