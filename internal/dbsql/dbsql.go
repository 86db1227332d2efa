// Package dbsql holds what the providers of package sqlx share.
package dbsql

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"strconv"
	"time"

	"github.com/sluice/sluice/sqlx"
)

// Conn is a driver's connection with the methods that providers need.
type Conn interface {
	driver.Conn
	driver.ConnPrepareContext
	driver.QueryerContext
	driver.ExecerContext
}

// Lease is a driver's connection, held out of its pool until Return.
type Lease struct {
	Conn Conn
	// Return gives the connection back, or closes it unless keep is true.
	Return func(keep bool)
}

// With calls f on a driver's connection, which it closes unless f keeps it.
func With(ctx context.Context, db *sql.DB, f func(Conn) (keep bool, err error)) error {
	conn, err := db.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	return WithRaw(conn, f)
}

// WithRaw calls f on the driver's connection under conn, and closes that unless f keeps it.
func WithRaw(conn *sql.Conn, f func(Conn) (keep bool, err error)) (err error) {
	rawErr := conn.Raw(func(raw any) error {
		c, keep := raw.(Conn)
		if !keep {
			err = fmt.Errorf("the pool's driver, with connections of type %T, is not supported", raw)
			return nil
		}
		if keep, err = f(c); !keep {
			return driver.ErrBadConn // which makes the pool close the connection
		}
		return nil
	})
	if errors.Is(rawErr, sql.ErrConnDone) {
		return rawErr
	}
	return err
}

// Borrow is [With] for a use that spans calls. A driver's connection is only
// ours inside a callback, so a goroutine waits in one.
func Borrow(ctx context.Context, db *sql.DB) (*Lease, error) {
	lent, verdict, done := make(chan Conn), make(chan bool), make(chan struct{})
	var err error
	go func() {
		defer close(done)
		err = With(ctx, db, func(c Conn) (bool, error) {
			lent <- c
			return <-verdict, nil
		})
	}()
	select {
	case c := <-lent:
		return &Lease{c, func(keep bool) { verdict <- keep; <-done }}, nil
	case <-done:
		return nil, err
	}
}

// Start prepares a statement, which refuses or ignores any second one, and
// runs it. A number that is not an int64 is bound as a float, as SQLite reads
// the same digits in SQL. The caller closes the rows and then the statement.
func Start(ctx context.Context, c Conn, sql string, params []sqlx.Param) (driver.Stmt, driver.Rows, error) {
	statement, err := c.PrepareContext(ctx, sql)
	if err != nil {
		return nil, nil, err
	}
	args := make([]driver.NamedValue, len(params))
	for i, p := range params {
		args[i] = driver.NamedValue{Ordinal: i + 1, Value: bind(p)}
	}
	var rows driver.Rows
	if queryer, ok := statement.(driver.StmtQueryContext); !ok {
		err = errors.New("the pool's driver cannot cancel a statement")
	} else if expectedCount := statement.NumInput(); expectedCount != len(params) {
		err = NewParamCountError(expectedCount, len(params))
	} else if rows, err = queryer.QueryContext(ctx, args); err == nil {
		return statement, rows, nil
	}
	_ = statement.Close() // it can only repeat err
	return nil, nil, err
}

func bind(p sqlx.Param) driver.Value {
	switch p.Kind {
	case sqlx.StringParam:
		return p.Text
	case sqlx.BoolParam:
		return p.Text == "true"
	case sqlx.NumberParam:
		return ConvertNumber(p.Text)
	default:
		return nil
	}
}

// ConvertNumber returns text as an int64 if it fits, or else as a float64.
// It returns text that is not a number unchanged.
func ConvertNumber(text string) driver.Value {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return n
	}
	// Out of range is an infinity in SQLite too.
	if f, err := strconv.ParseFloat(text, 64); !errors.Is(err, strconv.ErrSyntax) {
		return f
	}
	return text
}

// Row is the cells of one row of a provider's own query. They are borrowed.
type Row []driver.Value

// Text returns a cell as text, which is empty for NULL.
func (r Row) Text(i int) string {
	switch v := r[i].(type) {
	case nil:
		return ""
	case string:
		return v
	case []byte:
		return string(v)
	default:
		return fmt.Sprint(v)
	}
}

// Int returns a cell as an integer, which is 0 for NULL.
func (r Row) Int(i int) int64 {
	n, ok := r[i].(int64)
	if !ok {
		n, _ = strconv.ParseInt(r.Text(i), 10, 64)
	}
	return n
}

// Each runs a provider's own query and calls f, unless it is nil, for each row.
func Each(ctx context.Context, c Conn, sql string, args []string, f func(Row)) error {
	var rows driver.Rows
	var err error
	if len(args) == 0 {
		rows, err = c.QueryContext(ctx, sql, nil)
	} else {
		params := make([]sqlx.Param, len(args))
		for i, arg := range args {
			params[i].Text = arg
		}
		var statement driver.Stmt
		if statement, rows, err = Start(ctx, c, sql, params); err == nil {
			defer statement.Close()
		}
	}
	if err != nil {
		return err
	}
	defer rows.Close()
	row := make(Row, len(rows.Columns()))
	for {
		if err := rows.Next(row); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if f != nil {
			f(row)
		}
	}
}

// Exec runs a provider's own statement, which has no parameters and no rows.
func Exec(ctx context.Context, c Conn, sql string) error {
	_, err := c.ExecContext(ctx, sql, nil)
	return err
}

// Action returns a foreign key's rule as [sqlx.ForeignKey] wants it.
func Action(rule string) string {
	if rule == "NO ACTION" || rule == "RESTRICT" {
		return ""
	}
	return rule
}

// A read is retried once if its connection had died while it was idle.
const (
	// DeadConnectionLatency is how soon such a connection fails. After a later
	// failure the statement may have run, and may itself be the cause.
	DeadConnectionLatency = time.Second
	// MaxDeadConnections is how many of them a call tries before it gives up.
	MaxDeadConnections = 32
)
