package mysql_test

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"strings"
	"testing"

	gomysql "github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/dbsql"
	"github.com/sluice/sluice/internal/testdb"
	"github.com/sluice/sluice/sqlx/internal/calls"
	"github.com/sluice/sluice/sqlx/mysql"
	"github.com/sluice/sluice/tool"
)

// compatibleConnector makes a real MySQL stand in for a compatible server. It has TiDB's
// version, and rejects what TiDB and Doris are documented to reject.
type compatibleConnector struct{ driver.Connector }

type validatedConn interface {
	dbsql.Conn
	driver.Validator
}

type compatibleConn struct{ validatedConn }

func (c compatibleConnector) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return compatibleConn{conn.(validatedConn)}, nil
}

func (c compatibleConn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	if strings.Contains(query, "LIMIT 18446744073709551615") {
		return nil, &gomysql.MySQLError{Number: 1105, Message: "limit is out of range"}
	}
	return c.validatedConn.QueryContext(ctx, strings.Replace(query, "VERSION()", "'8.0.11-TiDB-v8.5.0'", 1), args)
}

func (c compatibleConn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	if strings.Contains(query, "read_only") || strings.Contains(query, "READ ONLY") {
		return nil, &gomysql.MySQLError{Number: 1235, Message: "function READ ONLY has only noop implementation"}
	}
	return c.validatedConn.ExecContext(ctx, query, args)
}

func TestServerWithNoReadOnlyModeNeedsAReadOnlyAccount(t *testing.T) {
	db := testdb.New(t, testdb.MySQL)
	db.Exec(t, "CREATE TABLE t (n int)")
	connectAs := func(account *testdb.Database) *mysql.Provider {
		config := gomysql.NewConfig()
		config.User, config.Passwd, config.Addr, config.DBName, config.TLSConfig = account.User, account.Password, db.Addr(), db.Name, "preferred"
		config.ColumnsWithAlias = true
		connector, err := gomysql.NewConnector(config)
		require.NoError(t, err)
		pool := sql.OpenDB(compatibleConnector{connector})
		t.Cleanup(func() { require.NoError(t, pool.Close()) })
		return mysql.FromDB(pool)
	}
	_, err := calls.Try(t, connectAs(db), "sql_query", "sql", "SELECT 1")
	require.ErrorIs(t, err, tool.Denied)
	assert.Regexp(t, "TiDB.* has no read-only mode", err.Error())
	assert.Contains(t, calls.Must(t, connectAs(db), "sql_schema", "table", "t"), `"name":"n"`)
	assert.Contains(t, calls.Must(t, connectAs(db.Reader(t)), "sql_query", "sql", "SELECT count(*) FROM t"), "[[0]]")
}
