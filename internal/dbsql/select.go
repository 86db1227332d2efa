package dbsql

import (
	"context"
	"database/sql"
	"strings"

	jsqlx "github.com/jmoiron/sqlx"
)

// SelectRows runs one of a provider's own queries, and scans each row into a
// struct by its db tags. An argument that is a slice fills an IN (?) list.
func SelectRows[T any](ctx context.Context, conn *sql.Conn, query string, args ...any) (list []T, err error) {
	if len(args) > 0 {
		if query, args, err = jsqlx.In(query, args...); err != nil {
			return nil, err
		}
	}
	rows, err := conn.QueryContext(ctx, query, args...) //nolint:rowserrcheck // StructScan returns rows.Err
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	err = jsqlx.StructScan(unqualifiedRows{rows}, &list)
	return list, err
}

// unqualifiedRows removes the table's name that a MySQL pool with columnsWithAlias
// puts before each column's.
type unqualifiedRows struct{ *sql.Rows }

func (r unqualifiedRows) Columns() ([]string, error) {
	qualified, err := r.Rows.Columns()
	names := make([]string, len(qualified))
	for i, name := range qualified {
		names[i] = name[strings.LastIndexByte(name, '.')+1:]
	}
	return names, err
}
