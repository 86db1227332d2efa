package sqltext

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func allows(t *testing.T, d *Dialect, texts ...string) {
	t.Helper()
	for _, sql := range texts {
		assert.NoError(t, d.CheckRead(sql), "%s: %q", d.name, sql)
	}
}

// refuses checks that each text is refused, and for the given construct.
func refuses(t *testing.T, d *Dialect, construct string, texts ...string) {
	t.Helper()
	for _, sql := range texts {
		var r *Refusal
		if assert.ErrorAs(t, d.CheckRead(sql), &r, "%s: %q", d.name, sql) {
			assert.Contains(t, r.Construct, construct, "%s: %q", d.name, sql)
			assert.NotEmpty(t, r.Hint)
		}
	}
}

func TestRefusalNamesConstructAndPosition(t *testing.T) {
	for _, c := range []struct {
		d         *Dialect
		sql, want string
	}{
		{Postgres, "SELECT *\nFROM 订单 for update", "FOR UPDATE at line 2, column 9 takes locks"},
		{Postgres, "  drop table t", "DROP TABLE at line 1, column 3 changes the schema or rights"},
		{Postgres, "SELEC 1", "SELEC at line 1, column 1 is not a statement that only reads"},
		{Postgres, "SELECT (1", "( at line 1, column 8 has no partner"},
		{Postgres, "EXPLAIN", "the end of the text at line 1, column 8 does not start a statement"},
		{SQLite, "SELECT 1; SELECT 2", "a second statement (SELECT) at line 1, column 11 is not allowed, because a read is one statement"},
		{SQLite, "PRAGMA user_version = 1", "PRAGMA user_version with a value at line 1, column 1 is not a pragma that only reads"},
		{MySQL, `SELECT 'a\', SLEEP(1) -- '`, "SLEEP() at line 1, column 14 holds the connection on purpose when the server has NO_BACKSLASH_ESCAPES"},
	} {
		assert.EqualError(t, c.d.CheckRead(c.sql), c.want)
	}
	assert.Less(t, len(MySQL.CheckRead(strings.Repeat("删", 1<<16)).Error()), 200)
}

func TestMalformedText(t *testing.T) {
	for _, d := range dialects {
		refuses(t, d, "the text", "", " \n", ";;", "/* x */")
		refuses(t, d, "NUL", "SELECT '\x00'", "SELECT 1 -- \x00")
		refuses(t, d, "the string", "SELECT 'a", "SELECT 'a''")
		refuses(t, d, "the quoted text", `SELECT "a`)
		refuses(t, d, ")", "SELECT 1)")
		refuses(t, d, "backslash", `SELECT 1 \g`)
		refuses(t, d, "semicolon", "SELECT (1; DELETE FROM t; )")
		refuses(t, d, "WITH", "WITH SELECT 1", "WITH a AS SELECT 1")
	}
	refuses(t, Postgres, "the comment", "SELECT 1 /* /* */")
	refuses(t, Postgres, "dollar-quoted", "SELECT $a$ $b$")
	refuses(t, MySQL, "the comment", "SELECT 1 /*", "SELECT 1 /*/", "SELECT /*! 1")
}

func TestNestingLimit(t *testing.T) {
	nest := func(n int) string { return "SELECT " + strings.Repeat("(", n) + "1" + strings.Repeat(")", n) }
	for _, d := range dialects {
		allows(t, d, nest(1000))
		require.ErrorContains(t, d.CheckRead(nest(1001)), "limit of 1,000")
		_, err := d.Split(nest(1001))
		require.ErrorContains(t, err, "limit of 1,000")
	}
	require.ErrorContains(t, Postgres.CheckRead("SELECT ARRAY"+strings.Repeat("[", 1001)), "limit of 1,000")
	require.ErrorContains(t, Postgres.CheckRead(strings.Repeat("/*", 1001)), "limit of 1,000")
	refuses(t, MySQL, "nesting", `SELECT 'a\', `+nest(1001)[7:]+` -- '`)
}

func TestKeywordsAsNames(t *testing.T) {
	allows(t, Postgres,
		"SELECT t.into, t . for, 1 AS for, 2 AS as, 3 delete FROM t",
		"SELECT substring(name FROM 1 FOR share), overlay((a) PLACING 'x' FROM 1 FOR update) FROM t",
		"WITH recursive AS (SELECT 1), delete(a) AS (SELECT 2) TABLE recursive",
		"WITH nextval(a) AS (VALUES (1)) SELECT * FROM nextval AS setval(b)",
		`WITH U&"a" UESCAPE '!' AS (SELECT 1) TABLE a`,
		"WITH RECURSIVE n(update) AS (SELECT 1) CYCLE update SET delete TO 'y' DEFAULT 'n' USING insert SELECT 1",
		"SELECT * FROM t FOR READ ONLY",
	)
	allows(t, MySQL,
		"SELECT t.into, t.1into, 1into, 0x1Finto, @a.into, @@into FROM db.for",
		"SELECT SUBSTRING(name FROM 1 FOR share) FROM t FOR SYSTEM_TIME ALL",
		"SELECT PREVIOUS VALUE FOR s, LASTVAL(s), next, value FROM t",
		"DESC commit", "DESC db.handler 'a%'", "EXPLAIN format", "DESCRIBE `delete` id",
	)
	allows(t, SQLite,
		"SELECT (with), for share, fsdir, eval FROM pragma_notes WHERE a IN ('pragma_optimize', 'fsdir')",
		"WITH 'a' AS (SELECT 1) SELECT * FROM a",
	)
}

func TestIntoAndLocksWhereverTheyStand(t *testing.T) {
	refuses(t, Postgres, "INTO",
		"SELECT 1 AS as INTO t", "SELECT t.as INTO u FROM t", "SELECT t.* INTO u FROM t",
		"SELECT 1. INTO t", "SELECT 1_0. INTO t", "SELECT 1into t", "SELECT.5into t")
	refuses(t, MySQL, "INTO", "SELECT @a. INTO @b", "SELECT 1.5INTO@b", "SELECT .1e-1INTO @b", "SELECT'a'INTO @b", "SELECT 1 /*!50000INTO*/ @b")
	refuses(t, Postgres, "FOR NO KEY UPDATE", "SELECT 1 FROM t for no key update")
	refuses(t, Postgres, "FOR SHARE",
		"SELECT substring((SELECT a FROM t FOR SHARE) FROM 1)",
		"WITH RECURSIVE n(i) AS (SELECT 1) SEARCH DEPTH FIRST BY i SET mid ((TABLE t) FOR SHARE)")
	refuses(t, MySQL, ":=", "SELECT @`a`:=1", "SELECT 1 FROM t WHERE (@'a' /**/ := 1)")
}

func TestFunctions(t *testing.T) {
	refuses(t, Postgres, "pg_sleep()",
		`SELECT "pg_catalog"."pg_sleep"(1)`, `SELECT u&"pg_sl\+000065ep"(1)`, `SELECT U&"pg_sl*0065ep" /**/ uescape $$*$$ (1)`,
		`SELECT U&"pg_sl*0065ep" UESCAPE E'*' (1)`, "SELECT 1 ORDER BY pg_sleep(1)", "SELECT ARRAY[pg_sleep(1)]")
	refuses(t, Postgres, `U&"`, `SELECT U&"pg_sl!0065ep" UESCAPE E'\041' (1)`, "SELECT U&\"pg_sl!0065ep\" UESCAPE ''\n'!' (1)")
	refuses(t, Postgres, "dblink()", "SELECT * FROM dblink('', '') AS (values int)")
	refuses(t, Postgres, "ts_rewrite()", "SELECT ts_rewrite(f(a, b), 'SELECT 1')")
	allows(t, Postgres,
		"SELECT ts_rewrite(a, b, c), table_to_xml('t', true, true, ''), currval('s'), txid_current()",
		"SELECT * FROM pg_logical_slot_peek_changes('s', NULL, NULL), pg_ls_tmpdir(), pg_catalog.pg_file_settings",
		"SELECT pg_relation_size('t'), pg_is_in_recovery(), pg_is_wal_replay_paused(), pg_control_system()")

	refuses(t, MySQL, "LAST_INSERT_ID()", "SELECT LAST_INSERT_ID((1))")
	refuses(t, MySQL, "NEXTVAL", "SELECT NEXTVAL(s)", "SELECT s.nextval")
	refuses(t, MySQL, "sleep()", `SELECT "sleep"(1)`, "SELECT [sleep](1)", "SELECT {fn sleep(1)}")

	refuses(t, SQLite, "load_extension()", "SELECT \uFEFFload_extension('x')")
	refuses(t, SQLite, "optimize()", "SELECT optimize(notes) FROM notes")
	refuses(t, SQLite, "pragma_optimize",
		"SELECT * FROM t, 'pragma_optimize'", "SELECT * FROM t JOIN (main.pragma_optimize)", "SELECT 1 IN pragma_optimize")
	refuses(t, SQLite, "fsdir", "SELECT * FROM fsdir WHERE path = '/'")

	assert.True(t, SQLite.RefusesFunction("LOAD_EXTENSION"))
	assert.True(t, Postgres.RefusesFunction("pg_advisory_"+strings.Repeat("x", 100)))
	assert.False(t, MySQL.RefusesFunction("last_insert_id"))
	assert.False(t, SQLite.RefusesFunction(""))
}

func TestOtherStringReadings(t *testing.T) {
	allows(t, Postgres,
		`SELECT 'C:\'`, `SELECT 'C:\', 'for update', 'D:\'`, `SELECT 'C:\', '; DROP TABLE t; '`,
		`SELECT a LIKE '\_' ESCAPE '\' FROM t WHERE b = 'into'`)
	allows(t, MySQL,
		`SELECT 'it\'s'`, `SELECT 'it\'s into the woods, isn\'t it'`, `SELECT 'it\'s; DELETE FROM t'`,
		`SELECT 'it\'s; so; it\'s'`, `SELECT "a \"sleep(1)\" b"`)
	refuses(t, Postgres, "pg_sleep()", `SELECT N'a\' AS x, ', pg_sleep(1) --'`, "SELECT E'a' -- c\n -- d\n 'b\\'', pg_sleep(1) --'")
	refuses(t, MySQL, "DELETE", `SELECT 'a\'; DELETE FROM t; '`, `SELECT 'a\'; SELECT 1; DELETE FROM t; '`)
	refuses(t, MySQL, "SLEEP()", `SELECT 'a\'b' AS "c\", SLEEP(1) -- "`, "SELECT 1 AS ['], SLEEP(1) -- ']")
}

func TestVersionedComments(t *testing.T) {
	allows(t, MySQL,
		"/*!50000 SELECT 1 */", "/*!SELECT*/ name FROM t", "SELECT 1 /*!80000 + 1 */ /*M!100100 + 2 */",
		"SELECT '/*! DROP TABLE t */'", "SELECT /*!50000 1 /* x */ + 2 */", "SELECT 1 /*m! INTO @a */")
	refuses(t, MySQL, "SLEEP()",
		"SELECT /*!80000 SLEEP */ /*!90000 + */ (1)",                  // between two versions
		"SELECT /*M! SLEEP */ /*!80000 + */ (1)",                      // MariaDB skips MySQL 8's comments
		"SELECT /*M! SLEEP */ /*!80000 + */ /*!99997 (1) */",          // but Galera runs this one
		"SELECT 1 /*!99999 /* */ ' */, SLEEP(1) -- '",                 // a skipped comment may hold another
		"SELECT /*!50000 1 /* x */ */*SLEEP(1) -- */",                 // the outer comment is still open
		`SELECT 'a\' /*M! , SLEEP(1) */ -- '`,                         // with another setting too
		"SELECT 1 /*!100000 + SLEEP */ /*!90000 + */ /*!50000 (1) */", // five digits of six
	)
	refuses(t, MySQL, "NEWVERB", "/*!80000 SELECT 1 AS */ NEWVERB")

	many := "SELECT 1" + strings.Repeat(" /*!50000 + 1 */ /*!80000 + 1 */", 1000)
	allows(t, MySQL, many)
	for _, version := range "1234567" {
		many += " /*!8000" + string(version) + " + 1 */"
	}
	require.ErrorContains(t, MySQL.CheckRead(many), "limit of 8")
}

func TestOptimizerHints(t *testing.T) {
	allows(t, MySQL,
		"SELECT /*+ NO_INDEX(t i) JOIN_ORDER(t, u) */ 1", "SELECT /*+ MAX_EXECUTION_TIME(1000) */ 1",
		"SELECT /*+ SET_VAR(optimizer_switch = 'mrr=off') SET_VAR(`sort_buffer_size`=16M) */ 1",
		"SELECT /* SET_VAR(sql_select_limit=9) */ '/*+ MAX_EXECUTION_TIME(0) */'")
	refuses(t, MySQL, "MAX_EXECUTION_TIME", "SELECT /*+ max_execution_time(0) */ 1", "SELECT /*+BKA(t)MAX_EXECUTION_TIME (9999999)*/ 1")
	refuses(t, MySQL, "SET_VAR",
		"SELECT /*+ SET_VAR(max_execution_time=0) */ 1", "SELECT /*+ SET_VAR(sort_buffer_size=1) set_var(`sql_mode`='') */ 1",
		"/*!80000 SELECT /*+ SET_VAR(cte_max_recursion_depth=1M) */ 1 */")
	refuses(t, MySQL, "RESOURCE_GROUP", "SELECT /*+ RESOURCE_GROUP(fast) */ 1")
	allows(t, Postgres, "SELECT /*+ SET_VAR(a=1) */ 1")
}

func TestOtherReadVerbs(t *testing.T) {
	allows(t, MySQL,
		"HELP 'delete'", "CHECKSUM TABLE t", "EXPLAIN FOR CONNECTION 7", "ANALYZE FORMAT=JSON SELECT 1",
		"EXPLAIN FORMAT=TREE FOR SCHEMA db TABLE t", "EXPLAIN EXTENDED (SELECT 1)")
	refuses(t, MySQL, "ANALYZE", "ANALYZE TABLE t", "ANALYZE LOCAL TABLE t")
	refuses(t, MySQL, "REPLACE", "DESCRIBE REPLACE t VALUES (1)")
	allows(t, Postgres, "EXPLAIN (VALUES (1))", "EXPLAIN ((SELECT 1))", "EXPLAIN (COSTS off) (SELECT 1)")
	refuses(t, Postgres, "EXECUTE", "EXPLAIN ANALYZE EXECUTE p")
	allows(t, SQLite, "EXPLAIN PRAGMA table_info(t)", "\uFEFFSELECT 1")
}

func TestPragmaReads(t *testing.T) {
	assert.True(t, PragmaReads("TABLE_INFO", true))
	assert.True(t, PragmaReads("User_Version", false))
	assert.False(t, PragmaReads("user_version", true))
	assert.False(t, PragmaReads("optimize", false))
	assert.False(t, PragmaReads("unheard_of", false))
}

func TestPosition(t *testing.T) {
	for offset, want := range map[int][2]int{-1: {1, 1}, 0: {1, 1}, 2: {2, 1}, 5: {2, 2}, 99: {2, 3}} {
		line, column := Position("a\n订b", offset)
		assert.Equal(t, want, [2]int{line, column}, offset)
	}
}

func TestFor(t *testing.T) {
	assert.Same(t, MySQL, dialectOf(t, "mysql"))
	_, ok := For("oracle")
	assert.False(t, ok)
}
