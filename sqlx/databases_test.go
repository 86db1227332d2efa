package sqlx_test

import (
	"database/sql"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/guard"
	"github.com/sluice/sluice/internal/testdb"
	"github.com/sluice/sluice/sqlx"
	"github.com/sluice/sluice/sqlx/mysql"
	"github.com/sluice/sluice/sqlx/postgres"
	"github.com/sluice/sluice/sqlx/sqlite"
	"github.com/sluice/sluice/tool"
)

// fixture is a real database, and tools on it that need no approval.
type fixture struct {
	testing.TB
	// server is nil for SQLite.
	server   *testdb.Database
	settings sqlx.Settings
	dialect  tool.Dialect
	admin    *sql.DB
	provider sqlx.Provider
	tools    tool.Set
}

const sqliteEngine testdb.Engine = "sqlite"

func allEngines() []testdb.Engine { return append(testdb.Engines(), sqliteEngine) }

func onEach(t *testing.T, engines []testdb.Engine, f func(*fixture)) {
	for _, engine := range engines {
		t.Run(string(engine), func(t *testing.T) {
			t.Parallel()
			f(newFixture(t, engine))
		})
	}
}

func newFixture(tb testing.TB, engine testdb.Engine) *fixture {
	f := &fixture{TB: tb, dialect: guard.MySQL}
	if engine == sqliteEngine {
		f.dialect, f.settings.File = guard.SQLite, filepath.Join(tb.TempDir(), "test.db")
		require.NoError(tb, os.WriteFile(f.settings.File, nil, 0o600))
		admin, err := sql.Open("sqlite3", f.settings.File)
		require.NoError(tb, err)
		tb.Cleanup(func() { require.NoError(tb, admin.Close()) })
		f.admin = admin
	} else {
		f.server = testdb.New(tb, engine)
		f.admin, f.settings.URL = f.server.Admin, f.server.URL
		if engine == testdb.Postgres {
			f.dialect = guard.Postgres
		}
	}
	return f.reopen(f.settings, sqlx.Options{})
}

// reopen returns a fixture on the same database, with another provider.
func (f *fixture) reopen(s sqlx.Settings, options sqlx.Options) *fixture {
	var p interface {
		sqlx.Provider
		Close() error
	}
	var err error
	switch f.dialect {
	case guard.Postgres:
		p, err = postgres.Open(s)
	case guard.MySQL:
		p, err = mysql.Open(s)
	default:
		p, err = sqlite.Open(s)
	}
	require.NoError(f, err)
	f.Cleanup(func() { require.NoError(f, p.Close()) })
	other := *f
	options.SkipApproval = true
	other.settings, other.provider = s, p
	other.tools, err = sqlx.Tools(p, &options)
	require.NoError(f, err)
	return &other
}

// proxied returns a fixture whose traffic passes through a proxy, unencrypted.
func (f *fixture) proxied() (*fixture, *testdb.Proxy) {
	proxy := testdb.NewProxy(f, f.server.Addr())
	scheme := f.pick("postgres", "mysql", "")
	s := sqlx.Settings{URL: scheme + "://" + proxy.Addr + "/" + f.server.Name, User: f.server.User, Password: f.server.Password, TLS: "disable"}
	return f.reopen(s, sqlx.Options{}), proxy
}

func (f *fixture) pick(postgres, mysql, sqlite string) string {
	return map[tool.Dialect]string{guard.Postgres: postgres, guard.MySQL: mysql, guard.SQLite: sqlite}[f.dialect]
}

func sqlArgs(sql string) json.RawMessage {
	data, _ := json.Marshal(map[string]string{"sql": sql})
	return data
}

// run gives SQL to a tool.
func (f *fixture) run(name, sql string) (tool.Result, error) {
	return f.tools.Invoke(f.Context(), name, sqlArgs(sql))
}

// text returns what a model reads after a call that succeeds.
func (f *fixture) text(name, args string) string {
	f.Helper()
	result, err := f.tools.Invoke(f.Context(), name, []byte(args))
	require.NoError(f, err, args)
	return result.String()
}

func (f *fixture) exec(sql string) { f.Helper(); f.text("sql_exec", string(sqlArgs(sql))) }

// rows returns the exact JSON of a query's rows.
func (f *fixture) rows(sql string) string {
	f.Helper()
	var table struct{ Rows json.RawMessage }
	require.NoError(f, json.Unmarshal([]byte(f.text("sql_query", string(sqlArgs(sql)))), &table))
	return string(table.Rows)
}

// createLog makes a table to write to. It also logs in over TLS, after which
// MySQL lets the account in without.
func (f *fixture) createLog() { f.exec("CREATE TABLE log (n integer)") }

// logged counts that table's rows, asking the database directly.
func (f *fixture) logged() (n int) {
	f.Helper()
	require.NoError(f, f.admin.QueryRow("SELECT count(*) FROM log").Scan(&n))
	return n
}

// series is a table expression s with 1 to 10^digits in its column n.
func series(digits int) string {
	const ten = "(SELECT 0 AS d UNION ALL SELECT 1 UNION ALL SELECT 2 UNION ALL SELECT 3 UNION ALL SELECT 4 UNION ALL " +
		"SELECT 5 UNION ALL SELECT 6 UNION ALL SELECT 7 UNION ALL SELECT 8 UNION ALL SELECT 9)"
	sum, from := "a.d", ten+" a"
	for i := 1; i < digits; i++ {
		alias := string(rune('a' + i))
		sum, from = "("+sum+") * 10 + "+alias+".d", from+", "+ten+" "+alias
	}
	return "(SELECT " + sum + " + 1 AS n FROM " + from + ") s"
}
