package mysql

import (
	"context"
	"slices"
	"strings"

	gomysql "github.com/go-sql-driver/mysql"

	"github.com/sluice/sluice/internal/dbsql"
)

// losses are the warnings by which a server says that it went on with part of
// the data, so that a result is wrong or a write chose the wrong rows.
var losses = []int64{
	1260, // GROUP_CONCAT was cut
	1301, // a function's result was over max_allowed_packet, and became NULL
	1931, // MariaDB stopped at max_recursive_iterations or ROWS EXAMINED
}

// mayLose reports whether the text of a statement can cause such a warning.
// The driver hides their count, so asking for them costs a round trip.
func mayLose(sql string) bool {
	return strings.Contains(sql, "(") || mentions(sql, "EXAMINED")
}

func mentions(sql, word string) bool { return strings.Contains(strings.ToUpper(sql), word) }

// lossError returns a loss in the last statement as the error that it should have been.
func (l *link) lossError(ctx context.Context) error {
	var loss error
	err := dbsql.Each(ctx, l, "SHOW WARNINGS LIMIT 65535", nil, func(r dbsql.Row) {
		if loss == nil && slices.Contains(losses, r.Int(1)) {
			loss = &gomysql.MySQLError{Number: uint16(r.Int(1)), Message: r.Text(2)}
		}
	})
	if err != nil {
		return err
	}
	return loss
}

// forgetLast drops the warnings and the row count of an earlier call. MariaDB
// does so only for a statement on a table.
func (l *link) forgetLast(ctx context.Context) error {
	return dbsql.Each(ctx, l, "SELECT 1 FROM information_schema.ENGINES WHERE 0", nil, nil)
}
