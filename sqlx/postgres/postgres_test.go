package postgres_test

import (
	"database/sql"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/testdb"
	"github.com/sluice/sluice/sqlx"
	"github.com/sluice/sluice/sqlx/internal/calls"
	"github.com/sluice/sluice/sqlx/postgres"
	"github.com/sluice/sluice/tool"
)

func TestHostSessionIsLeftAsFound(t *testing.T) {
	db := testdb.New(t, testdb.Postgres)
	pool, err := sql.Open("pgx", db.URL)
	require.NoError(t, err)
	defer pool.Close()
	pool.SetMaxOpenConns(1)
	_, err = pool.Exec("CREATE TABLE t (n int); SET statement_timeout = '7s'; SET bytea_output = escape; SELECT pg_advisory_lock(5); PREPARE mine AS SELECT 1")
	require.NoError(t, err)
	state := func() (s string) {
		require.NoError(t, pool.QueryRow(`SELECT concat_ws(' ', pg_backend_pid(), current_setting('statement_timeout'), current_setting('bytea_output'),
			current_setting('transaction_read_only'), (SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()),
			(SELECT count(*) FROM pg_prepared_statements WHERE from_sql))`).Scan(&s))
		return s
	}
	before, p := state(), postgres.FromDB(pool)
	assert.Contains(t, calls.Must(t, p, "sql_query", "sql", "SHOW statement_timeout"), "7s", "a lower limit is never raised")
	calls.Must(t, p, "sql_query", "sql", "SELECT generate_series(1, 100)")
	calls.Must(t, p, "sql_exec", "sql", "INSERT INTO t VALUES (1)")
	calls.Must(t, p, "sql_schema", "table", "t")
	_, err = calls.Try(t, p, "sql_query", "sql", "SELECT 1 / 0")
	require.Error(t, err)
	assert.Equal(t, before, state())
}

func TestURLSettingsSurviveEachCall(t *testing.T) {
	db := testdb.New(t, testdb.Postgres)
	db.Exec(t, "CREATE SCHEMA app", "CREATE TABLE app.t (n int)", "CREATE TABLE public.t (hidden int)", "CREATE TABLE public.u (n int)")
	p := open(t, sqlx.Settings{URL: db.URL, Params: map[string]string{"search_path": "app,public", "TimeZone": "UTC", "pool_max_conns": "1"}})
	for range 2 {
		assert.Contains(t, calls.Must(t, p, "sql_query", "sql", "SELECT timestamptz '2024-03-01 08:00+08'"), `"2024-03-01 00:00:00+00"`)
		assert.Contains(t, calls.Must(t, p, "sql_schema", "detail", "names"), `"tables":["t","u","public.t"]`)
	}
}

func TestInvalidParametersHideSecrets(t *testing.T) {
	for _, s := range []sqlx.Settings{
		{URL: "postgres://u:s3cret@h/d?sslpassword=s3cret&connect_timeout=soon"},
		{URL: "postgres://u:s3cret@h/d", CA: "absent.pem"},
	} {
		_, err := postgres.Open(s)
		require.Error(t, err)
		assert.Regexp(t, "connect_timeout|absent.pem", err.Error())
		assert.NotContains(t, err.Error(), "s3cret")
	}
}

func TestNewTypeIsLearnedWithinTheBudget(t *testing.T) {
	p := open(t, sqlx.Settings{URL: testdb.New(t, testdb.Postgres).URL})
	got := calls.Must(t, p, "sql_exec", "sql", "CREATE TYPE size AS ENUM ('s'); CREATE TABLE t (a size[]); INSERT INTO t SELECT '{s}' FROM generate_series(1, 9) RETURNING a")
	assert.Contains(t, got, `"rows":[[["s"]],[["s"]],[["s"]]],"rowCount":3,"truncated":true`)
	assert.Contains(t, calls.Must(t, p, "sql_query", "sql", "SELECT ARRAY[t] FROM t LIMIT 3"), `[["({s})"]]],"rowCount":3,"truncated":false`)
	assert.Contains(t, calls.Must(t, p, "sql_query", "sql", "SELECT FROM t LIMIT 2"), `"columns":[],"rows":[[],[]]`)
}

func TestCopyFromInputFailsCleanly(t *testing.T) {
	p := open(t, sqlx.Settings{URL: testdb.New(t, testdb.Postgres).URL})
	_, err := calls.Try(t, p, "sql_exec", "sql", "CREATE TABLE t (n int); COPY t FROM STDIN")
	require.ErrorIs(t, err, tool.InvalidArgument)
	assert.Regexp(t, "use INSERT.*Nothing was changed", err.Error())
}

func TestCatalogDetails(t *testing.T) {
	db := testdb.New(t, testdb.Postgres)
	db.Exec(t, `CREATE TABLE events (id int GENERATED ALWAYS AS IDENTITY, day date, twice int GENERATED ALWAYS AS (id * 2) STORED, tags text[],
			PRIMARY KEY (id, day)) PARTITION BY RANGE (day)`,
		"CREATE TABLE events_old PARTITION OF events DEFAULT", "INSERT INTO events (day) VALUES (now()), (now())", "ANALYZE events",
		"CREATE TABLE notes (id int, day date, body text, FOREIGN KEY (id, day) REFERENCES events)",
		"CREATE INDEX by_body ON notes (lower(body), id) INCLUDE (day) WHERE id > 0", "CREATE INDEX by_tag ON events USING gin (tags)",
		"CREATE MATERIALIZED VIEW days AS SELECT day FROM events")
	p := open(t, sqlx.Settings{URL: db.URL})
	all := calls.Must(t, p, "sql_schema", "detail", "full")
	for _, part := range []string{
		`"kind":"materialized view"`, `"kind":"partitioned table"`, `"generated":"always as identity"`, `"generated":"as (id * 2)"`, `"method":"gin"`,
		`"columns":["lower(body)","id"],"where":"id > 0"`, `"foreignKeys":[{"columns":["id","day"],"references":"events","referencedColumns":["id","day"]}]`,
	} {
		assert.Contains(t, all, part)
	}
	assert.NotContains(t, all, "events_old")
	assert.Contains(t, calls.Must(t, p, "sql_schema", "table", "events_old"), `"name":"tags"`)
	assert.Contains(t, calls.Must(t, p, "sql_schema", "table", "pg_stat_activity"), `"name":"pid"`)

	locker, err := db.Admin.Begin()
	require.NoError(t, err)
	defer func() { require.NoError(t, locker.Rollback()) }()
	_, err = locker.Exec("LOCK TABLE notes")
	require.NoError(t, err)
	stats := calls.Must(t, p, "sql_stats", "connection", "")
	assert.Regexp(t, `"name":"events","rowCount":2,"estimated":true,"sizeBytes":\d+`, stats)
	assert.Regexp(t, `"name":"notes",[^}]*"error":"its size is unknown while it is locked"`, stats)
}

func TestCopyToStdoutIsNotASuccess(t *testing.T) {
	db := testdb.New(t, testdb.Postgres)
	db.Exec(t, "CREATE TABLE t AS SELECT 1 AS n")
	p, err := postgres.Open(sqlx.Settings{URL: db.URL})
	require.NoError(t, err)
	defer p.Close()
	_, err = calls.Try(t, p, "sql_exec", "sql", "COPY (DELETE FROM t RETURNING n) TO STDOUT")
	require.ErrorIs(t, err, tool.InvalidArgument)
	assert.Contains(t, calls.Must(t, p, "sql_query", "sql", "SELECT n FROM t"), "[[1]]")
}

func TestCatalogPlansSurviveResetsAndErrors(t *testing.T) {
	db := testdb.New(t, testdb.Postgres)
	db.Exec(t, "CREATE TABLE t (n int PRIMARY KEY)")
	p := open(t, sqlx.Settings{URL: db.URL, Params: map[string]string{"pool_max_conns": "1"}})
	want := calls.Must(t, p, "sql_schema", "table", "t")
	for _, between := range []func(){
		func() {},
		func() { calls.Must(t, p, "sql_query", "sql", "SELECT 1") },
		func() {
			_, err := p.Tables(t.Context(), sqlx.Filter{Name: "not UTF-8 \xff"})
			require.Error(t, err)
		},
	} {
		between()
		assert.Equal(t, want, calls.Must(t, p, "sql_schema", "table", "t"))
	}
}

func TestAWriteThatIsNotCountedSaysSo(t *testing.T) {
	db := testdb.New(t, testdb.Postgres)
	db.Exec(t, "CREATE TABLE t AS SELECT 1 AS n")
	got := calls.Must(t, open(t, sqlx.Settings{URL: db.URL}), "sql_exec", "sql",
		"UPDATE t SET n = 2; WITH gone AS (DELETE FROM t RETURNING n) SELECT n FROM gone")
	assert.Contains(t, got, `{"verb":"UPDATE","changes":1},{"verb":"SELECT","changes":0,"mayHaveChangedMore":true,`)
}

func TestAnUnknownURLParameterIsExplained(t *testing.T) {
	p := open(t, sqlx.Settings{URL: testdb.New(t, testdb.Postgres).URL, Params: map[string]string{"namespace": "public"}})
	_, err := calls.Try(t, p, "sql_query", "sql", "SELECT 1")
	var e *tool.Error
	require.ErrorAs(t, err, &e)
	assert.Contains(t, e.Message, `"namespace"`)
	assert.Contains(t, e.Hint, "search_path")
}

func TestQueryUsesParallelWorkers(t *testing.T) {
	db := testdb.New(t, testdb.Postgres)
	db.Exec(t, "CREATE TABLE t AS SELECT generate_series(1, 2000) AS n", "ANALYZE t",
		"CREATE FUNCTION get_pid() RETURNS int STABLE PARALLEL SAFE LANGUAGE plpgsql AS 'BEGIN RETURN pg_backend_pid(); END'",
		"CREATE VIEW workers AS SELECT count(*) FILTER (WHERE get_pid() <> (SELECT pg_backend_pid())) AS row_count FROM t")
	p := open(t, sqlx.Settings{URL: db.URL, Params: map[string]string{
		"parallel_setup_cost": "0", "parallel_tuple_cost": "0", "min_parallel_table_scan_size": "0", "parallel_leader_participation": "off",
	}})
	for _, sql := range []string{"SELECT * FROM workers", "SELECT * FROM workers WHERE row_count >= 0"} {
		// Other tests may hold all of the server's workers for a moment.
		assert.Eventually(t, func() bool { return strings.Contains(calls.Must(t, p, "sql_query", "sql", sql), "[[2000]]") }, time.Minute, 10*time.Millisecond, sql)
	}
}

func TestCutResultWithNoPortalLimitKeepsItsConnection(t *testing.T) {
	db := testdb.New(t, testdb.Postgres)
	db.Exec(t, "CREATE TABLE t AS SELECT generate_series(1, 1000) AS n")
	p := open(t, sqlx.Settings{URL: db.URL + "?pool_max_conns=1"})
	before := calls.Must(t, p, "sql_query", "sql", "SELECT pg_backend_pid()")
	assert.Contains(t, calls.Must(t, p, "sql_query", "sql", "SELECT a.n AS "+db.Name+" FROM t a, t b, t c, t d WHERE a.n > 0"), `"truncated":true`)
	assert.Zero(t, db.Running(t, db.Name))
	assert.Equal(t, before, calls.Must(t, p, "sql_query", "sql", "SELECT pg_backend_pid()"))
}

func TestSchemaShowsOnlyWhatTheAccountCanUse(t *testing.T) {
	db := testdb.New(t, testdb.Postgres)
	reader := db.Reader(t)
	db.Exec(t, "CREATE TABLE payroll (id int PRIMARY KEY)",
		"CREATE TABLE staff (id int PRIMARY KEY, pay int REFERENCES payroll, salary int UNIQUE CHECK (salary > 0), note text CHECK (note <> ''))",
		"CREATE INDEX ON staff ((salary + 1))", "REVOKE SELECT ON payroll, staff FROM "+reader.User,
		"GRANT SELECT (id, pay), INSERT (note) ON staff TO "+reader.User)
	p := open(t, sqlx.Settings{URL: reader.URL})
	all := calls.Must(t, p, "sql_schema", "detail", "full") + calls.Must(t, p, "sql_stats", "connection", "")
	assert.NotRegexp(t, "payroll|salary", all)
	assert.Contains(t, all, `{"name":"note","type":"text","writeOnly":true}],"primaryKey":["id"],"checks":["(note <> ''::text)"]`)
	_, err := calls.Try(t, p, "sql_schema", "table", "payroll")
	assert.ErrorIs(t, err, tool.NotFound)
}

func TestSchemaShowsTheConstraintsOfTypes(t *testing.T) {
	db := testdb.New(t, testdb.Postgres)
	db.Exec(t, "CREATE TYPE mood AS ENUM ('glad', 'sad')", "CREATE DOMAIN feeling AS mood", "CREATE DOMAIN temper AS feeling",
		"CREATE DOMAIN code AS varchar(2) NOT NULL DEFAULT 'a' CHECK (VALUE <> '')", "CREATE DOMAIN short_code AS code CHECK (length(VALUE) = 1)",
		"CREATE TABLE t (moods temper[], c code, s short_code, n int CHECK (n > 0))")
	p := open(t, sqlx.Settings{URL: db.URL})
	described := calls.Must(t, p, "sql_schema", "table", "t")
	for _, part := range []string{
		`"type":"temper[]","baseType":"mood","enum":["glad","sad"]}`,
		`"type":"code","baseType":"character varying(2)","notNull":true,"default":"'a'::character varying","checks":["(VALUE::text <> ''::text)"]}`,
		`"checks":["(VALUE::text <> ''::text)","(length(VALUE::text) = 1)"]}`,
	} {
		assert.Contains(t, described, part)
	}
	_, err := calls.Try(t, p, "sql_exec", "sql", "INSERT INTO t (s) VALUES ('ab')")
	assert.Contains(t, tool.AsError(err).Hint, "length(VALUE::text) = 1")
}

func TestPastedAddressesConnect(t *testing.T) {
	db := testdb.New(t, testdb.Postgres)
	db.Exec(t, "CREATE SCHEMA app")
	rest := strings.TrimPrefix(db.URL, "postgres")
	for _, url := range []string{
		fmt.Sprintf("jdbc:postgresql://%s/%s?user=%s&password=%s&currentSchema=app&ApplicationName=a&tcpKeepAlive=true&reWriteBatchedInserts=true", db.Addr(), db.Name, db.User, db.Password),
		"postgresql+asyncpg" + rest + "?ssl=prefer&timeout=5&search_path=app",
		"postgres" + rest + "?schema=app&connection_limit=2&keepalives=1&keepalives_idle=30&gssencmode=disable&ssl_min_protocol_version=TLSv1.2",
		fmt.Sprintf("host=db.invalid hostaddr=%s port=%d dbname=%s user=%s password=%s options='-c search_path=app'", db.Host, db.Port, db.Name, db.User, db.Password),
		"postgres" + strings.Replace(rest, "@", "@%2Fabsent:1,", 1) + "?target_session_attrs=read-write&search_path=app",
	} {
		assert.Contains(t, calls.Must(t, open(t, sqlx.Settings{URL: url}), "sql_query", "sql", "SELECT current_schema()"), `[["app"]]`)
	}
	_, err := postgres.Open(sqlx.Settings{URL: db.URL + "?sslcrl=revoked.pem"})
	assert.ErrorContains(t, err, "sslcrl is not supported")
}

func TestLibpqVariablesChooseTLS(t *testing.T) {
	db, ca := testdb.New(t, testdb.Postgres), testdb.CA(t)
	t.Setenv("PGSSLMODE", "verify-full")
	_, err := calls.Try(t, open(t, sqlx.Settings{URL: db.URL}), "sql_query", "sql", "SELECT 1")
	require.ErrorContains(t, err, "certificate")
	t.Setenv("PGSSLROOTCERT", ca)
	calls.Must(t, open(t, sqlx.Settings{URL: db.URL}), "sql_query", "sql", "SELECT 1")

	_, err = calls.Try(t, open(t, sqlx.Settings{URL: db.StartPgBouncer(t, 1).URL}), "sql_query", "sql", "SELECT 1") // which has no TLS
	require.ErrorIs(t, err, tool.Unavailable)
	assert.Contains(t, tool.AsError(err).Hint, "sslmode=disable")
}
