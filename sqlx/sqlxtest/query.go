package sqlxtest

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/guard"
	"github.com/sluice/sluice/sqlx"
	"github.com/sluice/sluice/tool"
)

var queryRules = []rule{
	{"columns come with no rows, and may share a name", func(c *client) {
		c.numbers(1)
		assert.Equal(c, table{Columns: []string{"n", "n"}, Rows: []byte("[]")}, c.query("SELECT n, n FROM numbers WHERE n < 0"))
		assert.Equal(c, table{Columns: []string{"x", "x"}, Rows: []byte("[[1,2]]"), RowCount: 1}, c.query("SELECT 1 AS x, 2 AS x"))
	}},
	{"a statement may end in a semicolon or a comment", func(c *client) {
		for _, sql := range []string{"SELECT 7;", "SELECT 7; -- done", "SELECT 7 -- done", "/* first */ SELECT 7 ;\n", "SELECT 7;;"} {
			assert.Equal(c, "[[7]]", c.rows(sql), sql)
		}
	}},
	{"statements other than SELECT give their rows", func(c *client) {
		c.numbers(1)
		assert.Positive(c, c.query(c.pick("SHOW server_version", "DESCRIBE numbers", "PRAGMA table_info(numbers)")).RowCount)
		assert.Positive(c, c.query("EXPLAIN SELECT * FROM numbers").RowCount)
	}},
	{"rows are cut at the limit, and only past it", func(c *client) {
		c.numbers(30)
		c = c.with(sqlx.Options{MaxRows: 10})
		for sql, want := range map[string]table{
			"SELECT n FROM numbers WHERE n <= 10":                                   {RowCount: 10},
			"SELECT n FROM numbers WHERE n <= 11":                                   {RowCount: 10, Truncated: true},
			"SELECT n FROM numbers LIMIT 25":                                        {RowCount: 10, Truncated: true},
			"SELECT n FROM numbers LIMIT 3 OFFSET 20":                               {RowCount: 3},
			"/* x */ WITH w AS (SELECT n FROM numbers) SELECT n FROM w -- trailing": {RowCount: 10, Truncated: true},
			"SELECT n FROM numbers UNION ALL SELECT n FROM numbers":                 {RowCount: 10, Truncated: true},
		} {
			got := c.query(sql)
			assert.Equal(c, want, table{RowCount: got.RowCount, Truncated: got.Truncated}, sql)
		}
		assert.Equal(c, "[[30]]", c.rows("SELECT count(*) FROM (SELECT n FROM numbers) s"), "the limit must not reach a subquery")
		assert.Equal(c, 2, call[table](c, "sql_query", args{SQL: "SELECT n FROM numbers", MaxRows: 2}).RowCount)
		assert.Equal(c, 10, call[table](c, "sql_query", args{SQL: "SELECT n FROM numbers", MaxRows: 20}).RowCount)
	}},
	{"a cut result stops the server", func(c *client) {
		c.numbers(1000)
		for _, limit := range []string{"", " LIMIT 1000000000000"} {
			for _, options := range []sqlx.Options{{}, {MaxRows: 10_000, MaxResultChars: 1000}} {
				marker := newMarker()
				assert.True(c, c.with(options).query("SELECT a.n AS "+marker+" FROM "+endless+limit).Truncated)
				c.awaitRunning(marker, 0)
				assert.Equal(c, "[[1]]", c.rows("SELECT 1"))
			}
		}
	}},
	{"a row that is too large alone is clipped", func(c *client) {
		long := c.pick("repeat('长', 500000)", "repeat('长', 500000)", "replace(hex(zeroblob(250000)), '0', '长')")
		result, err := c.with(sqlx.Options{MaxResultChars: 1000}).invoke(c.Context(), "sql_query", args{SQL: "SELECT 1 AS a, " + long + " AS b, 'z' AS c"})
		require.NoError(c, err)
		assert.Regexp(c, `"rows":\[\[1,"长{800,}…\[clipped\]","z"\]\],"rowCount":1,"truncated":true`, result.String())
		assert.LessOrEqual(c, utf8.RuneCountInString(result.String()), 1000)
	}},
	{"an error after the first row is reported", func(c *client) {
		c.numbers(5)
		late := c.pick("1 / (3 - n)", "exp(n * 300)", "abs(-9223372036854775805 - n)")
		_, err := c.invoke(c.Context(), "sql_query", args{SQL: "SELECT " + late + " FROM numbers"})
		require.ErrorIs(c, err, tool.Failed)
		assert.Equal(c, "[[1]]", c.rows("SELECT 1"))
	}},
	{"errors name the fault and the nearest names", func(c *client) {
		c.exec("CREATE TABLE customers (id integer, full_name text)")
		assert.Contains(c, c.fail(tool.NotFound, "sql_query", args{SQL: "SELECT * FROM custmers"}).Hint, "Did you mean customers?")
		for _, sql := range []string{"SELECT fullname FROM customers", "SELECT c.fullname FROM customers c"} {
			assert.Contains(c, c.fail(tool.NotFound, "sql_query", args{SQL: sql}).Hint, "Did you mean customers.full_name?")
		}
		assert.Contains(c, c.fail(tool.NotFound, "sql_exec", args{SQL: "INSERT INTO customers (fullname) VALUES ('x')"}).Hint, "customers.full_name")
		e := c.fail(tool.InvalidArgument, "sql_query", args{SQL: "SELECT '李'\nFROM customers WHERE AND"})
		assert.Contains(c, e.Message, c.pick("line 2, column 22", "at line 2", `near "AND"`))
	}},
	{"the engine refuses writes that no guard has seen", func(c *client) {
		c.numbers(3)
		for _, sql := range []string{
			"DELETE FROM numbers", "DROP TABLE numbers", "CREATE TABLE other (n integer)",
			"SELECT 1; DELETE FROM numbers", "COMMIT; DELETE FROM numbers",
			c.pick("SET default_transaction_read_only = off", "SELECT 1", "PRAGMA query_only = 0"), "UPDATE numbers SET n = n + 10",
		} {
			// SQLite ignores a second statement, so only the effect is certain.
			_ = c.Provider.Query(c.Context(), sql, nil, sqlx.NewRowWriter(c.Context()))
			assert.Equal(c, "[[6]]", c.rows("SELECT "+c.pick("sum(n)", "CAST(sum(n) AS SIGNED)", "sum(n)")+" FROM numbers"), sql)
		}
		assert.Equal(c, []string{"numbers"}, call[listing](c, "sql_schema", args{}).Tables)
	}},
	{"a view that writes fails", func(c *client) {
		c.numbers(1)
		c.exec(c.pick(
			"CREATE FUNCTION bump() RETURNS integer LANGUAGE sql AS 'UPDATE numbers SET n = n + 1 RETURNING n'; CREATE VIEW v AS SELECT bump()",
			"CREATE FUNCTION bump() RETURNS integer DETERMINISTIC BEGIN UPDATE numbers SET n = n + 1; RETURN 1; END; CREATE VIEW v AS SELECT bump()",
			"CREATE VIRTUAL TABLE notes USING fts4; INSERT INTO notes VALUES ('a'); CREATE VIEW v AS SELECT optimize(notes) FROM notes",
		))
		if c.dialect == guard.SQLite {
			c.exec("INSERT INTO notes VALUES ('b')") // a second segment, for optimize to merge
		}
		c.fail(tool.Denied, "sql_query", args{SQL: "SELECT * FROM v"})
		assert.Equal(c, "[[1]]", c.rows("SELECT n FROM numbers"))
	}},
	{"a function's state does not reach the next call", func(c *client) {
		if c.dialect == guard.SQLite {
			c.Skip("SQLite has no stored functions")
		}
		lock := newMarker()
		c.exec(c.pick(
			`CREATE FUNCTION taint() RETURNS integer LANGUAGE plpgsql AS $$ BEGIN PERFORM set_config('work_mem', '77kB', false), pg_advisory_lock(7);
			   EXECUTE 'PREPARE kept AS SELECT 1'; RETURN 1; END $$; CREATE VIEW v AS SELECT taint()`,
			`CREATE FUNCTION taint() RETURNS integer DETERMINISTIC BEGIN SET @kept = 1, SESSION div_precision_increment = 9;
			   RETURN GET_LOCK('`+lock+`', 30); END; CREATE VIEW v AS SELECT taint()`, ""))
		state := c.pick(
			`SELECT current_setting('work_mem'), (SELECT count(*) FROM pg_prepared_statements WHERE from_sql),
			   (SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid())`,
			"SELECT @kept IS NULL, 1 / 3, COALESCE(IS_USED_LOCK('"+lock+"') = CONNECTION_ID(), 0)", "")
		before := c.rows(state)
		for _, sql := range []string{"SELECT taint()", "SELECT * FROM v"} {
			assert.Equal(c, "[[1]]", c.rows(sql))
			assert.Equal(c, before, c.rows(state), "after %s", sql)
		}
	}},
	{"cancellation ends the statement on the server", func(c *client) {
		c.numbers(1000)
		marker := newMarker()
		require.ErrorIs(c, c.interrupt("sql_query", "SELECT sum(a.n + b.n + c.n + d.n + e.n) AS "+marker+" FROM "+endless, marker), tool.Canceled)
		c.awaitRunning(marker, 0)
		assert.Equal(c, "[[1]]", c.rows("SELECT 1"))
	}},
	{"a deadline ends the statement on the server", func(c *client) {
		c.numbers(1000)
		marker := newMarker()
		ctx, cancel := context.WithTimeout(c.Context(), 200*time.Millisecond)
		defer cancel()
		_, err := c.invoke(ctx, "sql_query", args{SQL: "SELECT sum(a.n + b.n + c.n + d.n + e.n) AS " + marker + " FROM " + endless})
		require.ErrorIs(c, err, tool.Timeout)
		c.awaitRunning(marker, 0)
		assert.Equal(c, "[[1]]", c.rows("SELECT 1"))
	}},
	{"parallel calls get their own answers", func(c *client) {
		c.numbers(100)
		var callers sync.WaitGroup
		for caller := range 16 {
			callers.Go(func() {
				for i := range 10 {
					n := 1 + (caller*10+i)%100
					result, err := c.invoke(c.Context(), "sql_query", args{SQL: fmt.Sprintf("SELECT n FROM numbers WHERE n >= %d ORDER BY n", n), MaxRows: 1 + i%3})
					if assert.NoError(c, err) {
						assert.Equal(c, fmt.Sprint(n), strings.Trim(string(result.Rows[0]), "[]"))
						assert.Len(c, result.Rows, min(1+i%3, 101-n))
					}
				}
			})
		}
		callers.Wait()
	}},
}
