package mysql_test

import (
	"database/sql"
	"testing"
	"time"

	gomysql "github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/testdb"
	"github.com/sluice/sluice/sqlx"
	"github.com/sluice/sluice/sqlx/mysql"
	"github.com/sluice/sluice/sqlx/sqlxtest"
)

func onBoth(t *testing.T, f func(*testing.T, testdb.Engine)) {
	for _, engine := range []testdb.Engine{testdb.MySQL, testdb.MariaDB} {
		t.Run(string(engine), func(t *testing.T) {
			t.Parallel()
			f(t, engine)
		})
	}
}

func open(t *testing.T, s sqlx.Settings) *mysql.Provider {
	t.Helper()
	p, err := mysql.Open(s)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, p.Close()) })
	return p
}

// hostPool has one connection, and the settings that suit a provider least.
func hostPool(t *testing.T, db *testdb.Database) *sql.DB {
	t.Helper()
	config := gomysql.NewConfig()
	config.User, config.Passwd, config.Addr, config.DBName = db.User, db.Password, db.Addr(), db.Name
	config.MultiStatements, config.InterpolateParams, config.ParseTime = true, true, true
	config.Loc, config.Logger = time.FixedZone("", -5*3600), &gomysql.NopLogger{}
	config.Params = map[string]string{"autocommit": "0"}
	require.NoError(t, config.Apply(gomysql.Charset("latin1", "")))
	connector, err := gomysql.NewConnector(config)
	require.NoError(t, err)
	pool := sql.OpenDB(connector)
	pool.SetMaxOpenConns(1)
	t.Cleanup(func() { require.NoError(t, pool.Close()) })
	return pool
}

func TestConformance(t *testing.T) {
	onBoth(t, func(t *testing.T, engine testdb.Engine) {
		for name, provide := range map[string]func(*testing.T, *testdb.Database) sqlx.Provider{
			"Open":   func(t *testing.T, db *testdb.Database) sqlx.Provider { return open(t, sqlx.Settings{URL: db.URL}) },
			"FromDB": func(t *testing.T, db *testdb.Database) sqlx.Provider { return mysql.FromDB(hostPool(t, db)) },
		} {
			t.Run(name, func(t *testing.T) {
				sqlxtest.Run(t, func(t *testing.T) sqlxtest.Database {
					db := testdb.New(t, engine)
					return sqlxtest.Database{Provider: provide(t, db), Running: func(marker string) int { return db.Running(t, marker) }}
				})
			})
		}
	})
}
