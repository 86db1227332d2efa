package mysql

import (
	"context"
	"errors"
	"fmt"
	"strings"

	gomysql "github.com/go-sql-driver/mysql"

	"github.com/sluice/sluice/internal/dbsql"
	"github.com/sluice/sluice/internal/lazy"
	"github.com/sluice/sluice/sqlx"
	"github.com/sluice/sluice/tool"
)

// errLost is the driver's error for a connection that the other side closed.
// Its id may be another session's by now, if the server has restarted.
var errLost = gomysql.ErrInvalidConn

// codes maps the server's error numbers.
var codes = map[uint16]tool.Code{
	1792: tool.Denied, 1290: tool.Denied, 1836: tool.Denied, // read-only
	1044: tool.Denied, 1045: tool.Denied, 1142: tool.Denied, 1143: tool.Denied, 1227: tool.Denied, 1370: tool.Denied,
	1049: tool.NotFound, 1051: tool.NotFound, 1054: tool.NotFound, 1109: tool.NotFound, 1146: tool.NotFound, 1305: tool.NotFound,
	1046: tool.InvalidArgument, 1052: tool.InvalidArgument, 1210: tool.InvalidArgument,
	1205: tool.Timeout, 1969: tool.Timeout, 3024: tool.Timeout,
	1153: tool.TooLarge, 1301: tool.TooLarge,
	1053: tool.Unavailable, 1927: tool.Unavailable, 4031: tool.Unavailable,
}

var quotedName = lazy.Regexp(`'(.+?)'(?: |$)`)

// classify explains an error from a connection that was working.
func classify(ctx context.Context, err error) error {
	if _, done := errors.AsType[*sqlx.Error](err); err == nil || done {
		return err
	}
	my, ok := errors.AsType[*gomysql.MySQLError](err)
	if !ok && ctx.Err() != nil {
		return ctx.Err()
	} else if !ok {
		return dbsql.Lost(err)
	}
	e := &sqlx.Error{Code: codes[my.Number], Message: my.Message, State: fmt.Sprintf("error %d", my.Number), Err: my}
	e.Lost = e.Code == tool.Unavailable || strings.HasPrefix(string(my.SQLState[:]), "08")
	if e.Code == "" {
		if e.Code = tool.Failed; strings.HasPrefix(string(my.SQLState[:]), "42") {
			e.Code = tool.InvalidArgument
		}
	}
	var name string
	if match := quotedName().FindStringSubmatch(my.Message); match != nil {
		name = match[1]
	}
	switch my.Number {
	case 1792:
		e.Hint = dbsql.ReadOnlyHint
	case 1146, 1051:
		e.MissingTable = name
	case 1054:
		e.MissingColumn = name
	case 1265, 3819: // a value that an ENUM or a SET lacks, or that fails a check
		e.RejectedBy = name
	case 4025: // MariaDB's failed check
		e.RejectedBy = "CONSTRAINT"
	case 1046:
		e.Hint = "This connection has no default database, so write each table as database.table. sql_schema lists them."
	case 1267, 1270, 1271:
		e.Hint = "Add COLLATE and the column's collation after the literal. To change the session's, the user can add collation=NAME to the URL."
	}
	return e
}

// unreachable explains a failure to connect.
func unreachable(err error) error {
	e := dbsql.Unreachable(err)
	switch {
	case isNumber(err, 1045), isNumber(err, 1698):
		e.Hint = dbsql.LoginHint
	case isNumber(err, 1044), isNumber(err, 1049):
		e.Hint = dbsql.DatabaseHint
	case isNumber(err, 3159):
		e.Hint = "Tell the user to set tls to verify, since the server accepts only encrypted connections."
	case isNumber(err, 1253), isNumber(err, 1273), isNumber(err, 1298):
		e.Hint = "Tell the user to correct collation or time_zone in the URL."
	}
	return e
}
