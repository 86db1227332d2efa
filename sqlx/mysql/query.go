package mysql

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"io"
	"strings"
	"time"

	gomysql "github.com/go-sql-driver/mysql"

	"github.com/sluice/sluice/internal/dbsql"
	"github.com/sluice/sluice/internal/sqltext"
	"github.com/sluice/sluice/sqlx"
)

// drainTime is how long rows that nobody wants are read, in the hope of
// keeping the connection, before the statement is killed instead.
const drainTime = 10 * time.Millisecond

// Query runs one statement in a read-only session.
func (p *Provider) Query(ctx context.Context, sql string, params []sqlx.Param, w *sqlx.RowWriter) error {
	// Preparing costs a round trip, so it starts with the first FLOAT that is met.
	rounded, err := p.query(ctx, request{sql, params, p.floats.Load()}, w)
	if rounded {
		p.floats.Store(true)
		_, err = p.query(ctx, request{sql, params, true}, w)
	}
	return err
}

// request is a statement to run.
type request struct {
	sql    string
	params []sqlx.Param
	// prepare asks for a prepared statement even if nothing else does.
	prepare bool
}

// query gives w nothing if it reports that the result would be rounded.
func (p *Provider) query(ctx context.Context, r request, w *sqlx.RowWriter) (rounded bool, err error) {
	limit, verb := int64(w.Budget().Rows)+1, verbOf(r.sql)
	switch verb {
	case "EXPLAIN", "DESCRIBE", "DESC", "ANALYZE":
		limit = asFound // ours would change the plan
	case "SHOW":
		r.prepare = false // SHOW WARNINGS would list the failure to prepare it
	}
	err = p.read(ctx, limit, func(conn *sql.Conn, l *link) (clean bool, err error) {
		err = dbsql.WithRaw(conn, func(dbsql.Conn) (keep bool, err error) {
			rounded, clean, err = p.queryLink(ctx, l, r, verb, w)
			return true, err
		})
		return clean, err
	})
	return rounded && err == nil, err
}

func (p *Provider) queryLink(ctx context.Context, l *link, r request, verb string, w *sqlx.RowWriter) (rounded, clean bool, err error) {
	if err := l.checkReadOnly(ctx); err != nil {
		return false, true, err
	}
	if r.sql, r.params, err = l.resolveParams(ctx, r.sql, r.params); err != nil {
		return false, true, err
	}
	if verb == "SHOW" || mentions(r.sql, "FOUND_ROWS") {
		if err := l.forgetLast(ctx); err != nil {
			return false, false, err
		}
	}
	running, abandon := context.WithCancel(ctx)
	defer abandon()
	var timer *time.Timer
	full := func() { timer = time.AfterFunc(drainTime, abandon) }
	read := func(rows driver.Rows, prepared bool) (err error) {
		l.hasResponded = true
		if rounded = !prepared && verb != "SHOW" && hasFloat(rows); rounded {
			full()
			_, err = skip(rows)
		} else {
			_, err = copyRows(rows, w, full)
		}
		return err
	}
	err = l.watching(running, func(ctx context.Context) error { return p.run(ctx, l, r, read) })
	if timer != nil {
		timer.Stop()
		err = nil // any error came after the last row that the writer accepts
	}
	unknown := p.statelessNames.FindUnknown(sqltext.MySQL.Names(r.sql)) // any of which may be a view
	if err == nil && l.alive() && (len(unknown) > 0 || mayLose(r.sql)) {
		// MariaDB would repeat the warning after a later statement on no table.
		if err := l.lossError(ctx); err != nil {
			return false, false, err
		}
	}
	return rounded, l.alive() && p.areStateless(ctx, l, unknown), err
}

// verbOf returns the first word of a statement, in upper case.
func verbOf(sql string) string {
	const usual = "SELECT" // which is spared the lexer
	if len(sql) >= len(usual) && strings.EqualFold(sql[:len(usual)], usual) {
		return usual
	}
	for word := range sqltext.MySQL.Names(sql) {
		return strings.ToUpper(word)
	}
	return ""
}

// hasFloat reports whether a column is a FLOAT, of which the server's text
// keeps only six digits. A prepared statement gives all of them.
func hasFloat(rows driver.Rows) bool {
	types, ok := rows.(typedRows)
	for i := range rows.Columns() {
		if ok && types.ColumnTypeDatabaseTypeName(i) == "FLOAT" {
			return true
		}
	}
	return false
}

// run sends a statement, and calls read for each table that it returns. Closing
// reads what is left and cannot be interrupted, so read must leave nothing.
func (p *Provider) run(ctx context.Context, l *link, r request, read func(rows driver.Rows, prepared bool) error) (err error) {
	var rows driver.Rows
	// A host's pool may allow several statements in a text, but never in a prepared one.
	prepare := r.prepare || len(r.params) > 0 || p.borrowed && strings.Contains(r.sql, ";")
	if !prepare {
		rows, err = l.QueryContext(ctx, r.sql, nil)
	} else {
		var statement driver.Stmt
		if statement, rows, err = dbsql.Start(ctx, l, r.sql, r.params); err == nil {
			defer statement.Close()
		} else if len(r.params) == 0 && isNumber(err, 1295) {
			// The server says that it cannot prepare a statement only once it has parsed it as one.
			rows, err = l.QueryContext(ctx, r.sql, nil)
		}
	}
	if err != nil {
		return err
	}
	defer rows.Close()
	for len(rows.Columns()) > 0 {
		if err := read(rows, prepare); err != nil {
			return err
		}
		sets, ok := rows.(driver.RowsNextResultSet)
		if !ok || !sets.HasNextResultSet() {
			break
		}
		if err := sets.NextResultSet(); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
	}
	return nil
}

func copyRows(rows driver.Rows, w *sqlx.RowWriter, full func()) (count int64, err error) {
	names := rows.Columns()
	w.Columns(names)
	kinds, cells := make([]sqlx.Kind, len(names)), make([]driver.Value, len(names))
	types, ok := rows.(typedRows)
	if !ok {
		return 0, errors.Join(errors.New("the pool's driver does not tell the types of columns"), rows.Close())
	}
	for i := range kinds {
		kinds[i] = kindOf(types.ColumnTypeDatabaseTypeName(i))
	}
	for more := true; more; more = w.EndRow() {
		if err := rows.Next(cells); errors.Is(err, io.EOF) {
			return count, nil
		} else if err != nil {
			return count, err
		}
		count++
		for i, cell := range cells {
			if t, parsed := cell.(time.Time); parsed {
				cell = unparse(t, types, i)
			}
			w.Value(kinds[i], cell)
		}
	}
	full()
	skipped, err := skip(rows)
	return count + skipped, err
}

func skip(rows driver.Rows) (count int64, err error) {
	cells := make([]driver.Value, len(rows.Columns()))
	for ; ; count++ {
		if err := rows.Next(cells); errors.Is(err, io.EOF) {
			return count, nil
		} else if err != nil {
			return count, err
		}
	}
}

type typedRows interface {
	driver.RowsColumnTypeDatabaseTypeName
	driver.RowsColumnTypePrecisionScale
}

func kindOf(typeName string) sqlx.Kind {
	switch typeName {
	case "UNSIGNED BIGINT": // the only integer that can arrive as digits
		return sqlx.Integer
	case "JSON":
		return sqlx.JSON
	case "BINARY", "VARBINARY", "TINYBLOB", "BLOB", "MEDIUMBLOB", "LONGBLOB", "BIT", "GEOMETRY", "VECTOR":
		return sqlx.Binary
	default:
		return sqlx.Text
	}
}

// unparse gives back the server's text for a value that a host's pool parsed.
func unparse(t time.Time, types typedRows, column int) string {
	layout, zero := time.DateTime+".000000", "0000-00-00 00:00:00.000000"
	length := len(time.DateTime)
	if digits, _, _ := types.ColumnTypePrecisionScale(column); types.ColumnTypeDatabaseTypeName(column) == "DATE" {
		length = len(time.DateOnly)
	} else if digits > 0 {
		length += 1 + int(min(digits, 6))
	}
	if t.IsZero() {
		return zero[:length]
	}
	return t.Format(layout[:length])
}

// answered reports whether err came from the server.
func answered(err error) bool {
	_, ok := errors.AsType[*gomysql.MySQLError](err)
	return ok
}
