package sqltext

import "testing"

// Each test here covers a fault that was reported in another database tool.

func TestWriteInsideOrAfterWith(t *testing.T) {
	for _, d := range dialects {
		refuses(t, d, "UPDATE",
			"WITH a AS (UPDATE t SET n = 0 RETURNING n) SELECT * FROM a",
			"WITH a AS (SELECT 1), b AS (WITH c AS (SELECT 2) UPDATE t SET n = 0) SELECT 1",
			"WITH a AS (SELECT 1) UPDATE t SET n = 0",
			"SELECT * FROM (WITH a AS (UPDATE t SET n = 0) SELECT 1) s")
	}
}

func TestExplainedWriteAndSelectInto(t *testing.T) {
	for _, d := range []*Dialect{Postgres, MySQL} {
		refuses(t, d, "DELETE", "EXPLAIN ANALYZE DELETE FROM t", "EXPLAIN ANALYZE WITH a AS (SELECT 1) DELETE FROM t")
		refuses(t, d, "INTO", "SELECT * INTO u FROM t", "EXPLAIN ANALYZE SELECT * INTO u FROM t")
	}
	refuses(t, Postgres, "CREATE TABLE", "EXPLAIN ANALYZE CREATE TABLE u AS SELECT 1")
}

func TestExecutableCommentMayRunOrBeSkipped(t *testing.T) {
	refuses(t, MySQL, "DELETE", "/*! DELETE FROM t */", "/*!99999 SELECT 1 */ DELETE FROM t", "/*! SELECT 1 */ DELETE FROM t")
	refuses(t, MySQL, "INTO", "SELECT 1 /*M! INTO @a */", "SELECT 1 /*!99999 INTO @a */")
}

func TestDashesStartACommentByDialect(t *testing.T) {
	const sql = "SELECT 1--1; DELETE FROM t"
	refuses(t, MySQL, "DELETE", sql)
	allows(t, Postgres, sql)
	allows(t, SQLite, sql, "SELECT 1 -- x\r; DELETE FROM t")
	allows(t, MySQL, "SELECT 1-- 1; DELETE FROM t", "SELECT 1--\x7f; DELETE FROM t", "SELECT 1--")
}

func TestPragmaSetWithParentheses(t *testing.T) {
	refuses(t, SQLite, "PRAGMA query_only", "PRAGMA query_only(0)", "PRAGMA main.'query_only' (0)")
	allows(t, SQLite, "PRAGMA table_info(t)", "PRAGMA query_only")
}

func TestFunctionInFrom(t *testing.T) {
	refuses(t, Postgres, "pg_read_file()",
		"SELECT * FROM pg_read_file('f')", "SELECT * FROM t, LATERAL pg_catalog.pg_read_file(t.a)",
		"SELECT * FROM ROWS FROM (lower('a'), pg_read_file('f'))")
}

func TestFunctionAfterDot(t *testing.T) {
	refuses(t, Postgres, "pg_read_file()",
		"SELECT ('f'::text).pg_read_file", "SELECT (t).path.pg_read_file FROM t", "SELECT paths[1].pg_read_file FROM t",
		"SELECT $1.pg_read_file", `SELECT ('f'::text) . "pg_read_file"`, `SELECT (t).U&"a" UESCAPE '!'.pg_read_file FROM t`,
		"SELECT f.pg_read_file FROM lower('F') f", "SELECT f.pg_read_file FROM t JOIN u ON true, pg_catalog.unnest(t.a) AS f",
		"SELECT f.pg_read_file FROM (t CROSS JOIN LATERAL CAST('f' AS text) f)", "SELECT f.pg_read_file FROM current_user f")
	allows(t, Postgres, "SELECT a.nextval, lower(a.pg_sleep) FROM public.awkward a JOIN (SELECT 1, now()) s ON true ORDER BY 1, abs(2)")
}

func TestTransactionCannotBeLeft(t *testing.T) {
	for _, d := range dialects {
		refuses(t, d, "COMMIT", "COMMIT; DELETE FROM t", "SELECT 1; COMMIT; DELETE FROM t")
		refuses(t, d, "ROLLBACK", "ROLLBACK")
	}
}

func TestBackslashRuleByDialect(t *testing.T) {
	for _, d := range databases {
		refuses(t, d, "DELETE", `SELECT 'a\'; DELETE FROM t; -- '`)
	}
	allows(t, Postgres, `SELECT E'a\'; DELETE FROM t; -- '`)
}

func TestReadOnlyDefaultCannotBeSwitchedOff(t *testing.T) {
	refuses(t, Postgres, "set_config()", "SELECT set_config('default_transaction_read_only', 'off', false)")
	refuses(t, Postgres, "SET", "SET default_transaction_read_only = off")
	refuses(t, MySQL, "SET", "SET SESSION TRANSACTION READ WRITE", "SET STATEMENT tx_read_only = 0 FOR SELECT f()")
}

func TestOddNamesAreOnlyNames(t *testing.T) {
	allows(t, Postgres, `TABLE "t""; DROP TABLE u; --"`)
	allows(t, MySQL, "DESCRIBE `t``; DROP TABLE u; -- `")
	allows(t, SQLite, `PRAGMA table_info("t); DROP TABLE u; --")`)
}

func TestSQLiteCannotReachOtherFiles(t *testing.T) {
	refuses(t, SQLite, "ATTACH", "ATTACH 'f' AS f", "SELECT 1; ATTACH 'f' AS f")
	refuses(t, SQLite, "VACUUM", "VACUUM INTO 'f'", "SELECT 1; VACUUM INTO 'f'")
}

func TestExplainAnalyzeOfARead(t *testing.T) {
	allows(t, Postgres, "EXPLAIN ANALYZE SELECT 1", "EXPLAIN (ANALYZE, FORMAT JSON) TABLE t")
	allows(t, MySQL, "EXPLAIN ANALYZE SELECT 1", "EXPLAIN ANALYZE FORMAT=TREE WITH a AS (SELECT 1) SELECT * FROM a")
}

func TestUnfamiliarSyntaxInASelect(t *testing.T) {
	for _, d := range dialects {
		allows(t, d,
			"SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY a) FROM t GROUP BY GROUPING SETS ((a), ()) QUALIFY a <=> b",
			"SELECT * FROM GRAPH_TABLE (g MATCH (a IS p)-[e]->{1,3}(b) COLUMNS (a.name)) PIVOT (sum(x) FOR y IN (1, 2))")
	}
}

func TestUsersOwnFunctions(t *testing.T) {
	for _, d := range dialects {
		allows(t, d, "SELECT with_tax(total), app.delete_score(id), my_sleep(1), time_bucket('1 day', at) FROM t")
	}
}

func TestEveryShowForm(t *testing.T) {
	allows(t, MySQL, "SHOW TABLES LIKE 'a%'", "SHOW BINARY LOG STATUS", "SHOW FULL PROCESSLIST", "SHOW COUNT(*) WARNINGS", "SHOW EXPLAIN FOR 1")
	allows(t, Postgres, "SHOW TIME ZONE", "SHOW app.setting")
}

func TestShowCreateIsNotAWrite(t *testing.T) {
	allows(t, MySQL, "SHOW CREATE TABLE t", "SHOW CREATE USER 'a'@'%'", "SHOW CREATE TRIGGER `delete`", "SHOW GRANTS")
}
