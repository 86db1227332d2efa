package postgres_test

import (
	"context"
	"database/sql"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/testdb"
	"github.com/sluice/sluice/sqlx"
	"github.com/sluice/sluice/sqlx/internal/calls"
	"github.com/sluice/sluice/sqlx/postgres"
)

func openHostPool(t *testing.T, url string) *sql.DB {
	t.Helper()
	pool, err := sql.Open("pgx", url)
	require.NoError(t, err)
	pool.SetMaxOpenConns(1)
	t.Cleanup(func() { require.NoError(t, pool.Close()) })
	return pool
}

func TestNoStateReachesAnotherClientOfAPooler(t *testing.T) {
	db := testdb.New(t, testdb.Postgres)
	db.Exec(t, "CREATE SCHEMA archive", "CREATE TABLE t (n int UNIQUE DEFERRABLE INITIALLY DEFERRED)", "INSERT INTO t VALUES (1)",
		"CREATE TABLE archive.t AS VALUES (1), (1)",
		"CREATE FUNCTION take_lock() RETURNS void STABLE LANGUAGE plpgsql AS 'BEGIN PERFORM pg_advisory_lock(7); END'")
	url := db.StartPgBouncer(t, 1).URL + "?default_query_exec_mode=simple_protocol"
	otherClient := openHostPool(t, url)
	getState := func() (state string) {
		require.NoError(t, otherClient.QueryRow(`SELECT concat_ws(' ', current_setting('search_path'), (SELECT count(*) FROM t),
			(SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()), (SELECT count(*) FROM pg_prepared_statements))`).Scan(&state))
		return state
	}
	expected := getState()
	const setState = "SELECT take_lock(); PREPARE kept AS SELECT 1; SET search_path = archive; "
	for _, p := range []sqlx.Provider{open(t, sqlx.Settings{URL: url}), postgres.FromDB(openHostPool(t, url))} {
		for _, c := range []struct{ tool, sql, expectedError string }{
			{"sql_query", "SELECT take_lock()", ""},
			{"sql_query", "SELECT take_lock(), 1 / (n - 1) FROM t", "division by zero"},
			{"sql_exec", setState + "CREATE TEMP TABLE t (n int)", ""},
			{"sql_exec", setState + "SELECT 1 / 0", "Nothing was changed"},
			{"sql_exec", setState + "INSERT INTO public.t VALUES (1)", "the commit failed"},
			{"sql_exec", setState + "CREATE UNIQUE INDEX CONCURRENTLY ON t (column1)", "could not create unique index"},
			{"sql_exec", setState + "VACUUM t; UPDATE t SET column1 = 1", ""}, // only archive.t has that column
		} {
			if _, err := calls.Try(t, p, c.tool, "sql", c.sql); c.expectedError == "" {
				require.NoError(t, err, c.sql)
			} else {
				require.ErrorContains(t, err, c.expectedError)
			}
			assert.Equal(t, expected, getState(), c.sql)
		}
		tools, err := sqlx.Tools(p, &sqlx.Options{SkipApproval: true})
		require.NoError(t, err)
		ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
		_, err = tools.Invoke(ctx, "sql_exec", []byte(`{"sql":"`+setState+`VACUUM t; SELECT pg_sleep(60)"}`))
		cancel()
		require.Error(t, err)
		assert.Equal(t, expected, getState(), "after a timeout")
	}
}

func TestURLSettingsApplyBehindAPooler(t *testing.T) {
	db := testdb.New(t, testdb.Postgres)
	db.Exec(t, "CREATE SCHEMA app", "CREATE TABLE app.t AS SELECT timestamptz '2024-03-01 08:00+08' AS at")
	url := db.StartPgBouncer(t, 1).URL
	for _, p := range []sqlx.Provider{
		open(t, sqlx.Settings{URL: url + "?TimeZone=UTC&currentSchema=app&pgbouncer=true"}), open(t, sqlx.Settings{URL: url + "?TimeZone=UTC"}),
	} {
		for _, name := range []string{"sql_query", "sql_query", "sql_exec", "sql_query"} {
			assert.Contains(t, calls.Must(t, p, name, "sql", "SELECT at FROM app.t"), "2024-03-01 00:00:00+00")
		}
	}
	p := open(t, sqlx.Settings{URL: url + "?schema=app&pgbouncer=true"})
	calls.Must(t, p, "sql_exec", "sql", "VACUUM t; UPDATE t SET at = at")
	assert.Contains(t, calls.Must(t, p, "sql_schema", "detail", "names"), `"tables":["t"]`)
	probe, err := open(t, sqlx.Settings{URL: url + "?schema=app"}).Probe(t.Context())
	var e *sqlx.Error
	require.ErrorAs(t, err, &e, probe)
	assert.Contains(t, e.Hint, "pgbouncer=true")
}

// An extension such as hypopg keeps state in the backend's memory, which only a new backend clears.
func TestVolatileFunctionEndsItsBackend(t *testing.T) {
	db := testdb.New(t, testdb.Postgres)
	db.Exec(t, "CREATE FUNCTION keep_state() RETURNS int VOLATILE LANGUAGE sql AS 'SELECT 1'", "CREATE FUNCTION pure() RETURNS int IMMUTABLE LANGUAGE sql AS 'SELECT 1'",
		"CREATE VIEW inner_view AS SELECT keep_state()", "CREATE VIEW outer_view AS TABLE inner_view", "CREATE VIEW plain_view AS SELECT pure(), random()")
	for _, url := range []string{db.URL, db.StartPgBouncer(t, 1).URL} {
		for _, p := range []sqlx.Provider{open(t, sqlx.Settings{URL: url + "?pool_max_conns=1"}), postgres.FromDB(openHostPool(t, url))} {
			for sql, endsBackend := range map[string]bool{"SELECT Keep_State()": true, "TABLE outer_view": true, "SELECT * FROM plain_view": false} {
				before := calls.Must(t, p, "sql_query", "sql", "SELECT pg_backend_pid()")
				calls.Must(t, p, "sql_query", "sql", sql)
				assert.Equal(t, endsBackend, before != calls.Must(t, p, "sql_query", "sql", "SELECT pg_backend_pid()"), sql)
			}
		}
	}
}
