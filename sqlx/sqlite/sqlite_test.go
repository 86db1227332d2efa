package sqlite_test

import (
	"database/sql"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/sqlx"
	"github.com/sluice/sluice/sqlx/internal/calls"
	"github.com/sluice/sluice/tool"

	"github.com/sluice/sluice/sqlx/sqlite"
)

func TestMissingFileIsNeverCreated(t *testing.T) {
	file := filepath.Join(t.TempDir(), "absent.db")
	for _, name := range []string{"sql_query", "sql_exec"} {
		_, err := calls.Try(t, open(t, file), name, "sql", "SELECT 1")
		require.ErrorIs(t, err, tool.Unavailable)
		assert.ErrorContains(t, err, "absent.db does not exist")
	}
	assert.NoFileExists(t, file)
}

func TestOtherFileIsLeftAlone(t *testing.T) {
	const text = "name,price\nkettle,19.99\n"
	file := filepath.Join(t.TempDir(), "prices.csv")
	require.NoError(t, os.WriteFile(file, []byte(text), 0o600))
	_, err := calls.Try(t, open(t, file), "sql_exec", "sql", "CREATE TABLE t (n)")
	require.ErrorContains(t, err, "not a database")
	after, err := os.ReadFile(file)
	require.NoError(t, err)
	assert.Equal(t, text, string(after))
}

func TestMisspelledQuotedNameIsNotText(t *testing.T) {
	p := open(t, "")
	calls.Must(t, p, "sql_exec", "sql", `CREATE TABLE t ("amount" integer); INSERT INTO t VALUES (5)`)
	for name, sql := range map[string]string{"sql_query": `SELECT sum("amuont") FROM t`, "sql_exec": `DELETE FROM t WHERE "amuont" <> 5`} {
		_, err := calls.Try(t, p, name, "sql", sql)
		require.ErrorIs(t, err, tool.NotFound)
		assert.Regexp(t, "single quotes.*Did you mean t.amount", tool.AsError(err).Hint)
	}
	assert.Contains(t, calls.Must(t, p, "sql_query", "sql", `SELECT sum("amount") AS "all" FROM "t" ORDER BY "all"`), `["all"],"rows":[[5]]`)
}

func TestEachMemoryDatabaseIsSeparate(t *testing.T) {
	one, other := open(t, ""), open(t, ":memory:")
	calls.Must(t, one, "sql_exec", "sql", "CREATE TABLE t (n)")
	calls.Must(t, one, "sql_query", "sql", "SELECT * FROM t")
	_, err := calls.Try(t, other, "sql_query", "sql", "SELECT * FROM t")
	assert.ErrorIs(t, err, tool.NotFound)
}

func TestReadsSeeAnotherWriterInWALMode(t *testing.T) {
	file := filepath.Join(t.TempDir(), "wal.db")
	writer, err := sql.Open("sqlite3", file+"?_journal_mode=WAL")
	require.NoError(t, err)
	defer writer.Close()
	p := open(t, file)
	for sql, want := range map[string]string{"CREATE TABLE a AS SELECT 1": "a", "CREATE TABLE b AS SELECT 1": "b"} {
		_, err = writer.Exec(sql)
		require.NoError(t, err)
		assert.Contains(t, calls.Must(t, p, "sql_query", "sql", "SELECT * FROM "+want), "[[1]]")
	}
	calls.Must(t, p, "sql_exec", "sql", "DROP TABLE a")
	assert.Contains(t, calls.Must(t, p, "sql_query", "sql", "PRAGMA journal_mode"), "wal")
}

func TestSecondWallStopsPragmasAndTokenizers(t *testing.T) {
	p := open(t, emptyFile(t))
	for _, sql := range []string{"PRAGMA query_only = 0", "EXPLAIN pRaGmA writable_schema = 1", "SELECT * FROM pragma_optimize", "SELECT fts3_tokenizer('a', 'b')"} {
		assert.Error(t, p.Query(t.Context(), sql, nil, sqlx.NewRowWriter(t.Context())), sql)
	}
}

func TestHostConnectionIsLeftAsFound(t *testing.T) {
	pool := hostPool(t)
	_, err := pool.Exec("CREATE TABLE t (day date); INSERT INTO t VALUES ('2024-03-01'); ATTACH ':memory:' AS extra; CREATE TABLE extra.u (n)")
	require.NoError(t, err)
	p := sqlite.FromDB(pool)
	assert.Contains(t, calls.Must(t, p, "sql_query", "sql", "SELECT day FROM t"), `[["2024-03-01"]]`)
	assert.Contains(t, calls.Must(t, p, "sql_schema", "table", "extra.u"), `"table":"extra.u"`)
	calls.Must(t, p, "sql_exec", "sql", "INSERT INTO extra.u VALUES (1)")
	_, err = calls.Try(t, p, "sql_exec", "sql", "PRAGMA foreign_keys = 0")
	require.ErrorIs(t, err, tool.Denied)

	_, err = pool.Exec("INSERT INTO t VALUES (NULL); ATTACH ':memory:' AS more")
	require.NoError(t, err, "the host can still write and attach")
	var day sql.NullTime
	require.NoError(t, pool.QueryRow("SELECT day FROM t").Scan(&day), "the host's values are still converted")
	assert.Equal(t, 2024, day.Time.Year())
}

func TestDescribeReadsDefinitions(t *testing.T) {
	p := open(t, "")
	calls.Must(t, p, "sql_exec", "sql", `CREATE TABLE parent (id integer PRIMARY KEY);
		CREATE TABLE child (
		  -- who owns it
		  owner REFERENCES parent, /* and, (why) */
		  "a -- b" text DEFAULT '-- c', twice AS (owner * 2) -- doubled
		);
		CREATE INDEX odd ON child (owner, substr("a -- b", 1, 2)) WHERE owner > 0;
		CREATE VIRTUAL TABLE notes USING fts4 (body)`)
	got := calls.Must(t, p, "sql_schema", "table", "child")
	for _, part := range []string{
		`{"name":"owner","type":"","comment":"who owns it and, (why)"}`,
		`{"name":"a -- b","type":"TEXT","default":"'-- c'"}`,
		`"generated":"virtual","comment":"doubled"`,
		`"references":"parent","referencedColumns":["id"]`,
		`"columns":["owner","substr(\"a -- b\", 1, 2)"],"where":"owner > 0"`,
	} {
		assert.Contains(t, got, part)
	}
	assert.Contains(t, calls.Must(t, p, "sql_schema", "detail", "names"), `"tables":["child","notes","parent"]`)
}

func TestHealthNamesALock(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "locked.db")
	holder, err := sql.Open("sqlite3", file)
	require.NoError(t, err)
	defer holder.Close()
	_, err = holder.Exec("CREATE TABLE t (n); BEGIN EXCLUSIVE")
	require.NoError(t, err)
	tools, err := sqlx.Tools(open(t, file), &sqlx.Options{QueryTimeout: 5 * time.Second})
	require.NoError(t, err)
	result, err := tools.Invoke(t.Context(), "sql_health", []byte("{}"))
	require.NoError(t, err)
	assert.Contains(t, result.String(), `"ok":false`)
}

func TestAScriptSetsNothingForTheWholeProcess(t *testing.T) {
	p := open(t, ":memory:")
	for _, sql := range []string{"PRAGMA hard_heap_limit = 2000000000", "EXPLAIN PRAGMA 'Soft_Heap_Limit'(2000000000)", "PRAGMA temp_store_directory = '.'"} {
		_, err := calls.Try(t, p, "sql_exec", "sql", sql)
		require.ErrorIs(t, err, tool.Denied, sql)
	}
	assert.Contains(t, calls.Must(t, p, "sql_exec", "sql", "PRAGMA hard_heap_limit"), "[[0]]")
}

func TestMathFunctions(t *testing.T) {
	p := open(t, "")
	calls.Must(t, p, "sql_exec", "sql", "CREATE TABLE plots (side real, area real AS (pow(side, 2))); CREATE INDEX i ON plots (sqrt(side)); INSERT INTO plots VALUES (3)")
	for expressions, expected := range map[string]string{
		"area, sqrt(16), mod(7, 2.5), round(pi(), 2), degrees(pi()), exp(0)":          "9,4,2,3.14,180,1",
		"floor(-2.5), ceil('2.5'), trunc(-2.5), floor(9007199254740993)":              `-3,3,-2,"9007199254740993"`,
		"log(1000), log10(1e15), log2(8), log(2, 8), ln(1)":                           "3,15,3,3,0",
		"sqrt(-1), ln(0), log(1, 2), pow(NULL, 0), floor('a'), sin(x'31'), mod(1, 0)": "null,null,null,null,null,null,null",
		"typeof(floor(2.0)), typeof(floor(' 2 '))":                                    `"real","integer"`,
	} {
		assert.Contains(t, calls.Must(t, p, "sql_query", "sql", "SELECT "+expressions+" FROM plots"), "[["+expected+"]]")
	}
}

func TestFTS5TableHidesItsStorage(t *testing.T) {
	p := open(t, emptyFile(t))
	// The driver cannot create one without a build tag, so its entry is written by hand.
	calls.Must(t, p, "sql_exec", "sql", `CREATE TABLE notes_content (id, c0); CREATE TABLE notes_data (id); CREATE TABLE notes_archive (id);
		PRAGMA writable_schema = 1; INSERT INTO sqlite_schema VALUES ('table', 'notes', 'notes', 0, 'CREATE VIRTUAL TABLE notes USING fts5(body)')`)
	assert.Contains(t, calls.Must(t, p, "sql_schema", "detail", "names"), `"tables":["notes","notes_archive"]`)
	assert.Contains(t, calls.Must(t, p, "sql_schema", "table", "notes"), "sqlite_fts5")
	_, err := calls.Try(t, p, "sql_query", "sql", "SELECT * FROM notes")
	assert.Regexp(t, "NAME_content.*sqlite_fts5", tool.AsError(err).Hint)
}

func TestFullDetailShowsChecks(t *testing.T) {
	p := open(t, "")
	calls.Must(t, p, "sql_exec", "sql", "CREATE TABLE t (s text CHECK (s IN ('已付', 'b')), n, CHECK (n > 0))")
	assert.Contains(t, calls.Must(t, p, "sql_schema", "detail", "full"), `"checks":["(s IN ('已付', 'b'))","(n > 0)"]`)
}
