package mysql_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/testdb"
	"github.com/sluice/sluice/sqlx"
	"github.com/sluice/sluice/sqlx/internal/calls"
	"github.com/sluice/sluice/sqlx/mysql"
	"github.com/sluice/sluice/tool"
)

func TestHostSessionIsLeftAsFound(t *testing.T) {
	onBoth(t, func(t *testing.T, engine testdb.Engine) {
		db := testdb.New(t, engine)
		db.Exec(t, "CREATE TABLE t (n int, d datetime)")
		pool := hostPool(t, db)
		_, err := pool.Exec("SET @mine = 5, sql_select_limit = 777, sql_mode = ''")
		require.NoError(t, err)
		state := func() (variables []string) {
			rows, err := pool.Query(`SHOW SESSION VARIABLES WHERE Variable_name RLIKE 'read_only|max_.*_time|_limit|autocommit|concat|stats_expiry|^character|^collation|pseudo_thread'`)
			require.NoError(t, err)
			defer rows.Close()
			for rows.Next() {
				var name, value string
				require.NoError(t, rows.Scan(&name, &value))
				variables = append(variables, name+"="+value)
			}
			require.NoError(t, rows.Err())
			return variables
		}
		before, p := state(), mysql.FromDB(pool)
		calls.Must(t, p, "sql_exec", "sql", "INSERT INTO t VALUES (1, '0000-00-00')")
		assert.Contains(t, calls.Must(t, p, "sql_query", "sql", "SELECT d FROM t"), `"0000-00-00 00:00:00"`)
		calls.Must(t, p, "sql_schema", "table", "t")
		_, err = calls.Try(t, p, "sql_query", "sql", "SELECT absent FROM t")
		require.Error(t, err)
		assert.Equal(t, before, state())
	})
}

func TestRollbackThatKeepsChangesSaysSo(t *testing.T) {
	onBoth(t, func(t *testing.T, engine testdb.Engine) {
		db := testdb.New(t, engine)
		db.Exec(t, "CREATE TABLE old (n int PRIMARY KEY) ENGINE = MyISAM", "CREATE TABLE t (n int PRIMARY KEY)",
			"CREATE PROCEDURE eager() BEGIN INSERT INTO t VALUES (1); COMMIT; END",
			"CREATE PROCEDURE half() BEGIN INSERT INTO t VALUES (2); COMMIT; INSERT INTO t VALUES (2); END")
		p := open(t, sqlx.Settings{URL: db.URL})
		for _, sql := range []string{"INSERT INTO old VALUES (1), (1)", "CALL eager(); INSERT INTO t VALUES (1)", "CALL half()"} {
			_, err := calls.Try(t, p, "sql_exec", "sql", sql)
			assert.ErrorIs(t, err, sqlx.ErrPartlyApplied, sql)
		}

		proxy := testdb.NewProxy(t, db.Addr())
		proxy.CutAfter("VALUES (9)")
		cut := open(t, sqlx.Settings{URL: "mysql://" + proxy.Addr + "/" + db.Name, User: db.User, Password: db.Password, TLS: "disable"})
		_, err := calls.Try(t, cut, "sql_exec", "sql", "INSERT INTO old VALUES (9)")
		assert.ErrorIs(t, err, sqlx.ErrUnknownOutcome)
	})
}

func TestProcedureWithSeveralResults(t *testing.T) {
	onBoth(t, func(t *testing.T, engine testdb.Engine) {
		db := testdb.New(t, engine)
		db.Exec(t, "CREATE TABLE t (n int PRIMARY KEY)", "CREATE PROCEDURE chatty(v int) BEGIN SELECT 1; SELECT 2; INSERT INTO t VALUES (v); END")
		p := open(t, sqlx.Settings{URL: db.URL})
		assert.Contains(t, calls.Must(t, p, "sql_exec", "sql", "CALL chatty(1)"), `"rows":[[1]],"rowCount":1,"truncated":true`)
		_, err := calls.Try(t, p, "sql_exec", "sql", "CALL chatty(1)")
		assert.ErrorContains(t, err, "Duplicate entry")
	})
}

func TestFunctionCannotSwitchReadOnlyOff(t *testing.T) {
	onBoth(t, func(t *testing.T, engine testdb.Engine) {
		db := testdb.New(t, engine)
		variable := map[testdb.Engine]string{testdb.MySQL: "transaction_read_only", testdb.MariaDB: "tx_read_only"}[engine]
		db.Exec(t, "CREATE TABLE t (n int)",
			"CREATE FUNCTION loosen() RETURNS int DETERMINISTIC BEGIN SET SESSION "+variable+" = 0; RETURN 1; END",
			"CREATE FUNCTION sneak() RETURNS int DETERMINISTIC BEGIN INSERT INTO t VALUES (1); RETURN 1; END")
		for _, p := range []sqlx.Provider{open(t, sqlx.Settings{URL: db.URL}), mysql.FromDB(hostPool(t, db))} {
			calls.Must(t, p, "sql_query", "sql", "SELECT loosen()")
			for _, sql := range []string{"SELECT sneak()", "SELECT loosen(), sneak()"} {
				_, err := calls.Try(t, p, "sql_query", "sql", sql)
				assert.ErrorContains(t, err, "READ ONLY", sql)
			}
			assert.Contains(t, calls.Must(t, p, "sql_query", "sql", "SELECT count(*) FROM t"), "[[0]]")
		}
	})
}

func TestPlainQueriesShareAConnection(t *testing.T) {
	onBoth(t, func(t *testing.T, engine testdb.Engine) {
		p := open(t, sqlx.Settings{URL: testdb.New(t, engine).URL})
		first := calls.Must(t, p, "sql_query", "sql", "SELECT CONNECTION_ID()")
		calls.Must(t, p, "sql_query", "sql", "SELECT 1 AS 别名 UNION SELECT 2 UNION SELECT 3 UNION SELECT 4 UNION SELECT 5")
		assert.Equal(t, first, calls.Must(t, p, "sql_query", "sql", "SELECT CONNECTION_ID()"))
	})
}

func TestCatalogDetails(t *testing.T) {
	onBoth(t, func(t *testing.T, engine testdb.Engine) {
		db := testdb.New(t, engine)
		db.Exec(t, `CREATE TABLE t (id int unsigned AUTO_INCREMENT PRIMARY KEY, body text, blank varchar(5) DEFAULT '', word varchar(5) DEFAULT 'NULL',
			at timestamp NULL DEFAULT CURRENT_TIMESTAMP, size enum('a,b', 'c\\d'), KEY by_body (body(9)), FULLTEXT words (body))`)
		got := calls.Must(t, open(t, sqlx.Settings{URL: db.URL}), "sql_schema", "table", "t")
		for _, part := range []string{
			`unsigned","notNull":true,"generated":"auto_increment"`, `{"name":"body","type":"text"}`, `"default":"''"`, `"default":"'NULL'"`,
			`"enum":["a,b","c\\d"]`, `"columns":["body(9)"]`, `"method":"fulltext"`,
		} {
			assert.Contains(t, got, part)
		}
		assert.Regexp(t, `(?i)"default":"current_timestamp`, got)
	})
}

func TestInvalidSettings(t *testing.T) {
	_, err := mysql.Open(sqlx.Settings{URL: "mysql://h/d?sessionVariables=a"})
	require.ErrorContains(t, err, "not supported, sessionVariables")
	_, err = mysql.Open(sqlx.Settings{URL: "mysql://h/d", CA: "mysql.go"})
	assert.ErrorContains(t, err, "no PEM certificate")
}

func TestAWarningOfLossIsAnError(t *testing.T) {
	onBoth(t, func(t *testing.T, engine testdb.Engine) {
		const deep = "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 5000) "
		db := testdb.New(t, engine)
		db.Exec(t, "CREATE TABLE t (n int)")
		db.Exec(t, "INSERT INTO t VALUES (2000)")
		db.Exec(t, "CREATE VIEW total AS "+deep+"SELECT count(*) FROM r")
		p := open(t, sqlx.Settings{URL: db.URL})
		for range 2 { // the second time, the words are known
			for sql, want := range map[string]string{
				deep + "SELECT count(*) FROM r":                "(?i)recursive",
				"SELECT * FROM total":                          "(?i)recursive",
				"SELECT REPEAT('a', @@max_allowed_packet + 1)": "max_allowed_packet",
			} {
				_, err := calls.Try(t, p, "sql_query", "sql", sql)
				require.Error(t, err, sql)
				assert.Regexp(t, want, err.Error())
				assert.Contains(t, calls.Must(t, p, "sql_query", "sql", "SELECT abs(-1)"), "[[1]]")
			}
		}
		_, err := calls.Try(t, p, "sql_exec", "sql", "DELETE FROM t WHERE n NOT IN ("+deep+"SELECT n FROM r)")
		require.ErrorContains(t, err, "Nothing was changed")
		assert.Contains(t, calls.Must(t, p, "sql_query", "sql", "SELECT n FROM t"), "[[2000]]")
	})
}

func TestAScriptKeepsItsTableLocks(t *testing.T) {
	onBoth(t, func(t *testing.T, engine testdb.Engine) {
		db := testdb.New(t, engine)
		db.Exec(t, "CREATE TABLE t (n int)")
		db.Exec(t, "CREATE TABLE unlocked (n int)")
		p := open(t, sqlx.Settings{URL: db.URL})
		_, err := calls.Try(t, p, "sql_exec", "sql", "LOCK TABLES t WRITE; INSERT INTO t VALUES (1); INSERT INTO unlocked VALUES (1); UNLOCK TABLES")
		require.ErrorContains(t, err, "was not locked")
		calls.Must(t, p, "sql_exec", "sql", "LOCK TABLES t WRITE; INSERT INTO t VALUES (2); UNLOCK TABLES")
		assert.Contains(t, calls.Must(t, p, "sql_query", "sql", "SELECT n FROM t"), "[[2]]")
	})
}

func TestWhatFollowsAProceduresCommitIsRolledBack(t *testing.T) {
	onBoth(t, func(t *testing.T, engine testdb.Engine) {
		db := testdb.New(t, engine)
		db.Exec(t, "CREATE TABLE t (n int PRIMARY KEY)")
		db.Exec(t, "CREATE PROCEDURE finish() COMMIT")
		p := open(t, sqlx.Settings{URL: db.URL})
		_, err := calls.Try(t, p, "sql_exec", "sql", "INSERT INTO t VALUES (1); CALL finish(); INSERT INTO t VALUES (2); INSERT INTO t VALUES (2)")
		require.ErrorIs(t, err, sqlx.ErrPartlyApplied)
		assert.Contains(t, calls.Must(t, p, "sql_query", "sql", "SELECT n FROM t"), "[[1]]")
	})
}

func TestFloatsKeepEveryDigit(t *testing.T) {
	onBoth(t, func(t *testing.T, engine testdb.Engine) {
		db := testdb.New(t, engine)
		db.Exec(t, "CREATE TABLE t (f float)")
		db.Exec(t, "INSERT INTO t VALUES (0.1), (1234567), (16777216), (1e10), (1e11), (1e12)")
		for _, p := range []sqlx.Provider{open(t, sqlx.Settings{URL: db.URL}), mysql.FromDB(hostPool(t, db))} {
			for _, name := range []string{"sql_exec", "sql_query", "sql_query"} {
				assert.Contains(t, calls.Must(t, p, name, "sql", "SELECT f FROM t ORDER BY f LIMIT 5"), `[[0.1],[1234567],[16777216]],"rowCount":3,"truncated":true`)
			}
			for _, sql := range []string{"SHOW TABLES", "SHOW WARNINGS", "DESCRIBE t", "EXPLAIN SELECT * FROM t", "SHOW CREATE TABLE t"} {
				calls.Must(t, p, "sql_query", "sql", sql)
			}
		}
	})
}

func TestTheRowCapDoesNotChangeAPlan(t *testing.T) {
	db := testdb.New(t, testdb.MySQL)
	db.Exec(t, "CREATE TABLE t (n int)")
	db.Exec(t, "INSERT INTO t VALUES (1), (2), (3), (4), (5), (6), (7), (8), (9)")
	p := open(t, sqlx.Settings{URL: db.URL})
	calls.Must(t, p, "sql_query", "sql", "SELECT * FROM t")
	plan := calls.Must(t, p, "sql_query", "sql", "/* why */ explain ANALYZE SELECT * FROM t")
	assert.NotContains(t, plan, "Limit")
	assert.Contains(t, plan, "rows=9 loops=1")
	assert.Contains(t, calls.Must(t, p, "sql_query", "sql", "SELECT @@sql_select_limit"), "[[4]]")
}

func TestAnUnknownParameterIsNotQuoted(t *testing.T) {
	_, err := mysql.Open(sqlx.Settings{URL: "mysql://db.invalid:1/app?password=first&second"})
	require.ErrorContains(t, err, "url has a parameter")
	assert.NotContains(t, err.Error(), "second")
}

func TestCopiedRowsAreNotChanges(t *testing.T) {
	onBoth(t, func(t *testing.T, engine testdb.Engine) {
		p := open(t, sqlx.Settings{URL: testdb.New(t, engine).URL})
		assert.Contains(t, calls.Must(t, p, "sql_exec", "sql", "CREATE TABLE t AS SELECT 1 AS n; ALTER TABLE t MODIFY n text"),
			`[{"verb":"CREATE TABLE","changes":1},{"verb":"ALTER TABLE","changes":0}]`)
	})
}

func TestACallSeesNothingOfTheLastStatement(t *testing.T) {
	onBoth(t, func(t *testing.T, engine testdb.Engine) {
		p := open(t, sqlx.Settings{URL: testdb.New(t, engine).URL})
		for range 2 { // the second time, the words are known and a FLOAT has been met
			calls.Must(t, p, "sql_query", "sql", "SELECT 'secret' + 1")
			assert.Contains(t, calls.Must(t, p, "sql_query", "sql", "SHOW WARNINGS"), `"rows":[]`)
			calls.Must(t, p, "sql_query", "sql", "SELECT 1 UNION SELECT 2")
			assert.Contains(t, calls.Must(t, p, "sql_query", "sql", "SELECT FOUND_ROWS()"), "[[0]]")
			calls.Must(t, p, "sql_query", "sql", "SELECT CAST(1 AS FLOAT)")
		}
	})
}

func TestExpressionsKeepTheirCharacters(t *testing.T) {
	onBoth(t, func(t *testing.T, engine testdb.Engine) {
		db := testdb.New(t, engine)
		db.Exec(t, `CREATE TABLE t (状态 varchar(9) CHECK (状态 IN ('已付', 'it''s', 'é€')), label varchar(20) AS (concat(状态, '元')),
			note varchar(20) DEFAULT (concat('默', '认')), western varchar(9) CHARACTER SET latin1 CHECK (western <> 'ü'))`)
		expectedParts := []string{"`状态` in ('已付','it\\\\'s','é€')", "concat(`状态`,'元')", "concat('默','认')", "<> 'ü'"}
		if engine == testdb.MySQL {
			db.Exec(t, "CREATE INDEX i ON t ((concat(状态, '索')))", "ALTER TABLE t ADD g varchar(9) CHARACTER SET gbk CHECK (g <> _gbk 0xD2D1)")
			expectedParts = append(expectedParts, "concat(`状态`,'索')", "`g` <> '已'")
		}
		described := calls.Must(t, open(t, sqlx.Settings{URL: db.URL}), "sql_schema", "table", "t")
		for _, part := range expectedParts {
			assert.Contains(t, described, part)
		}
	})
}

func TestConnectionWithNoDatabase(t *testing.T) {
	onBoth(t, func(t *testing.T, engine testdb.Engine) {
		db := testdb.New(t, engine)
		db.Exec(t, "CREATE TABLE t (n int)", "INSERT INTO t VALUES (7)")
		p := open(t, sqlx.Settings{URL: strings.TrimSuffix(db.Reader(t).URL, db.Name)})
		assert.Contains(t, calls.Must(t, p, "sql_query", "sql", "SELECT n FROM "+db.Name+".t"), "[[7]]")
		assert.Contains(t, calls.Must(t, p, "sql_schema", "detail", "names"), `"tables":["`+db.Name+`.t"]`)
		assert.Contains(t, calls.Must(t, p, "sql_schema", "table", "t"), `"name":"n"`)
		assert.Contains(t, calls.Must(t, p, "sql_stats", "connection", ""), `"name":"`+db.Name+`.t"`)
		_, err := calls.Try(t, p, "sql_query", "sql", "SELECT n FROM t")
		assert.Contains(t, tool.AsError(err).Hint, "database.table")
	})
}

func TestSessionCollationAndPastedParameters(t *testing.T) {
	onBoth(t, func(t *testing.T, engine testdb.Engine) {
		db := testdb.New(t, engine)
		for _, name := range []string{"sql_query", "sql_exec"} {
			assert.Contains(t, calls.Must(t, open(t, sqlx.Settings{URL: db.URL}), name, "sql", "SELECT collation('a') = @@collation_server"), "[[1]]")
			url := "jdbc:" + db.URL + "?connectionCollation=utf8_bin&useSSL=true&connectTimeout=5000&serverTimezone=Asia/Shanghai&allowMultiQueries=true&time_zone=%27-03:00%27"
			assert.Contains(t, calls.Must(t, open(t, sqlx.Settings{URL: url}), name, "sql", "SELECT collation('a'), @@time_zone"), `[["utf8mb4_bin","-03:00"]]`)
		}
	})
}
