package sqlxtest

import (
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/guard"
	"github.com/sluice/sluice/sqlx"
	"github.com/sluice/sluice/tool"
)

var execRules = []rule{
	{"each statement reports its own changes", func(c *client) {
		c.numbers(5)
		got := c.exec(`UPDATE numbers SET n = n + 10 WHERE n > 2; CREATE TABLE other (s text); INSERT INTO other VALUES (';'), ('--');
			SELECT * FROM numbers; DELETE FROM numbers WHERE n < 0; DELETE FROM numbers WHERE n = 1; -- done`)
		var changes []int
		for _, s := range got.Statements {
			changes = append(changes, s.Changes)
		}
		assert.Equal(c, []int{3, 0, 2, 0, 0, 1}, changes)
		assert.Equal(c, 6, got.Changes)
		assert.Equal(c, "[[2],[13],[14],[15]]", c.rows("SELECT n FROM numbers ORDER BY n"))
	}},
	{"parameters count through a script", func(c *client) {
		c.numbers(1)
		sql := c.bind("INSERT INTO numbers VALUES (?); INSERT INTO numbers VALUES (?), (?); DELETE FROM numbers WHERE n = ?")
		call[executed](c, "sql_exec", args{SQL: sql, Params: []byte("[2, 3, 4, 3]")})
		assert.Equal(c, "[[1],[2],[4]]", c.rows("SELECT n FROM numbers ORDER BY n"))
	}},
	{"returned rows are bounded, and the write is not", func(c *client) {
		if c.dialect == guard.MySQL && !c.isMariaDB() {
			c.Skip("MySQL has no RETURNING")
		}
		c.numbers(50)
		got := c.with(sqlx.Options{MaxRows: 2}).exec("DELETE FROM numbers WHERE n > 1 RETURNING n")
		assert.Equal(c, 49, got.Changes)
		assert.Equal(c, &table{[]string{"n"}, []byte("[[2],[3]]"), 2, true}, got.Statements[0].Returned)
		assert.Equal(c, "[[1]]", c.rows("SELECT n FROM numbers"))
	}},
	{"the row limit of reads does not reach writes", func(c *client) {
		c.numbers(50)
		c = c.with(sqlx.Options{MaxRows: 2})
		c.query("SELECT n FROM numbers")
		assert.Equal(c, 50, c.exec("INSERT INTO numbers SELECT n + 100 FROM numbers").Changes)
	}},
	{"a failed script changes nothing", func(c *client) {
		c.numbers(2)
		for _, sql := range []string{
			"DELETE FROM numbers WHERE n = 1; INSERT INTO numbers VALUES (2); INSERT INTO numbers VALUES (9)",
			"BEGIN; DELETE FROM numbers WHERE n = 1; INSERT INTO numbers VALUES (2); COMMIT",
		} {
			e := c.fail(tool.Failed, "sql_exec", args{SQL: sql})
			assert.Regexp(c, `^statement (2 of 3|3 of 4) failed: .*Nothing was changed$`, e.Message)
			assert.NotErrorIs(c, &e, sqlx.ErrPartlyApplied)
			assert.NotErrorIs(c, &e, sqlx.ErrUnknownOutcome)
			assert.Equal(c, "[[1],[2]]", c.rows("SELECT n FROM numbers ORDER BY n"))
		}
	}},
	{"a script that cannot be one transaction says what was applied", func(c *client) {
		c.numbers(2)
		standalone := c.pick("VACUUM numbers", "CREATE TABLE other (n integer)", "VACUUM")
		e := c.fail(tool.Failed, "sql_exec", args{SQL: "DELETE FROM numbers WHERE n = 1; " + standalone + "; INSERT INTO numbers VALUES (3); INSERT INTO numbers VALUES (2)"})
		require.ErrorIs(c, &e, sqlx.ErrPartlyApplied)
		assert.Contains(c, e.Message, "Applied and committed: statements 1 to 2. Nothing else was changed")
		assert.Equal(c, "[[2]]", c.rows("SELECT n FROM numbers"))
	}},
	{"a commit that is refused changes nothing", func(c *client) {
		if c.dialect == guard.MySQL {
			c.Skip("MySQL defers no constraint")
		}
		c.numbers(1)
		c.exec("CREATE TABLE child (n integer REFERENCES numbers DEFERRABLE INITIALLY DEFERRED)")
		e := c.fail(tool.Failed, "sql_exec", args{SQL: "INSERT INTO child VALUES (9)"})
		assert.Regexp(c, `^the commit failed: .*Nothing was changed$`, e.Message)
		assert.Equal(c, "[]", c.rows("SELECT n FROM child"))
	}},
	{"a canceled script is stopped and undone", func(c *client) {
		c.numbers(1000)
		c.exec("CREATE TABLE log (n bigint)")
		marker := newMarker()
		err := c.interrupt("sql_exec", "INSERT INTO log VALUES (1); INSERT INTO log SELECT sum(a.n + b.n + c.n + d.n + e.n) AS "+marker+" FROM "+endless, marker)
		require.ErrorIs(c, err, tool.Canceled)
		require.ErrorContains(c, err, "Nothing was changed")
		c.awaitRunning(marker, 0)
		assert.Equal(c, "[]", c.rows("SELECT n FROM log"))
		assert.Equal(c, 1, c.exec("INSERT INTO log VALUES (2)").Changes)
	}},
	{"a script's state does not reach the next call", func(c *client) {
		state := c.pick("SHOW work_mem", "SELECT 1 / 3", "SELECT 'a' LIKE 'A'")
		before := c.rows(state)
		script := c.pick("SET work_mem = '77kB'", "SET div_precision_increment = 9", "PRAGMA case_sensitive_like = 1") + "; CREATE TEMPORARY TABLE scratch (n integer)"
		if _, err := c.invoke(c.Context(), "sql_exec", args{SQL: script}); err != nil {
			require.ErrorIs(c, err, tool.Denied, "a provider may only refuse such a script")
		}
		assert.Equal(c, before, c.rows(state))
		c.fail(tool.NotFound, "sql_exec", args{SQL: "INSERT INTO scratch VALUES (1)"})
	}},
}
