package sqltext

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMaxComputeOrdinaryReads(t *testing.T) {
	for _, sql := range []string{
		"SELECT id, tag FROM shop.default.orders LATERAL VIEW OUTER explode(split(tags, ',')) x AS tag WHERE dt = MAX_PT('shop.orders');",
		"select /*+ MAPJOIN(b, c) */ a.* from a join b using (id) left anti join c on a.id = c.id",
		`SELECT /*+ SKEWJOIN(a(c0, c1)((1, "2"), (3, '4'))), DISTMAPJOIN(b(shard_count=5)) */ 1 FROM a`,
		"SELECT row_number() OVER (PARTITION BY a ORDER BY b ROWS BETWEEN 1 PRECEDING AND CURRENT ROW) FROM t QUALIFY 1 = 1 DISTRIBUTE BY a SORT BY b",
		"WITH a AS (SELECT 1), b(n) AS (FROM a SELECT 2), c AS (VALUES (1)) FROM b SELECT n",
		"FROM t SELECT a WHERE b > 0",
		"(SELECT 1) UNION ALL (SELECT 2)",
		"SELECT transform(xs, x -> x + 1), map('a', 1)['a'], replace(s, 'a', 'b'), IF(a, 1, 2), reduce(xs, 0, (s, x) -> s + x) FROM t",
		"SELECT update, delete, insert, t.into, set, begin, load, overwrite, reinsert FROM t",
		`SELECT 'it\'s; DROP TABLE t', "a \" INSERT INTO b", 'a''b', 'C:\\', '# @x ；', regexp_extract(s, '(\\d+)\\.', 1), get_json_object(j, '$.a[0]')`,
		"SELECT `a``; DROP`, `insert` `into`, 金额 AS 销售额_1 FROM `订单`",
		"SELECT count（*）， b FROM t；",
		"WITH a AS （SELECT 1）， b AS （SELECT 2） SELECT\u3000*\u00a0FROM b",
		"\ufeff-- dt=${bizdate} # ' \r\nSELECT 1 /* ; DROP /* x */ -- last\r",
		"SELECT 1L, 2.5BD, 1e3, CAST(s AS STRUCT<a:INT, b:ARRAY<STRING>>), a[b[0]] > 1, x OR'y' = z, DATETIME'2026-01-01 00:00:00'",
		"SELECT * FROM VALUES (1, 2) t(a, b) TABLESAMPLE (BUCKET 1 OUT OF 2)",
		"SELECT * FROM t FOR TIMESTAMP AS OF '2026-01-01 00:00:00'",
		"SHOW PARTITIONS t", "show create table t", "DESC EXTENDED p.t PARTITION (dt='1')", "DESCRIBE t", "EXPLAIN SELECT 1",
	} {
		assert.NoError(t, MaxCompute.CheckRead(sql), sql)
	}
}

func TestMaxComputeWrites(t *testing.T) {
	for verb := range strings.FieldsSeq(`UPDATE DELETE MERGE CREATE ALTER DROP TRUNCATE CLONE LOAD UNLOAD EXPORT IMPORT PURGE UNDO REDO MSCK
		GRANT REVOKE ADD REMOVE PUT INSTALL KILL USE SET SETPROJECT TUNNEL BEGIN IF LOOP FUNCTION MAP REDUCE TABLE`) {
		refuses(t, MaxCompute, verb, verb+" x", "EXPLAIN "+verb+" x", "WITH a AS (SELECT 1) "+strings.ToLower(verb)+" x", "-- c\n"+verb+" x")
	}
	refuses(t, MaxCompute, "INSERT",
		"WITH a AS (SELECT 1) INSERT OVERWRITE TABLE t SELECT * FROM a",
		"FROM t INSERT INTO a SELECT x INSERT OVERWRITE TABLE b SELECT y",
		"FROM t SELECT x insert /* c */ overwrite TABLE b SELECT y",
		"WITH a AS (SELECT 1) FROM a INSERT INTO b SELECT 1",
		"FROM t AS INSERT INTO b SELECT 1",
		"FROM t SELECT t.INSERT OVERWRITE TABLE b SELECT 1",
		"FROM t SELECT 1.5BDINSERT OVERWRITE TABLE b SELECT 1",
		"FROM t SELECT 列INSERT\u3000OVERWRITE TABLE b SELECT 1",
		"EXPLAIN EXTENDED FROM t INSERT INTO b SELECT 1")
	refuses(t, MaxCompute, "ANALYZE", "ANALYZE TABLE t COMPUTE STATISTICS")
	refuses(t, MaxCompute, "FROM", "FROM t", "FROM t MAP a")
	refuses(t, MaxCompute, "DELETE", "FROM t DELETE FROM u WHERE a IN (SELECT 1)")
	refuses(t, MaxCompute, "USING",
		"SELECT TRANSFORM(a) USING 'sh' AS b FROM t",
		`SELECT * FROM (SELECT TRANSFORM(a) using/**/"sh" FROM t) s`,
		"SELECT * FROM (FROM t MAP a USING 'sh' AS b) s",
		"FROM t REDUCE a USING _utf8'sh' SELECT 1")
	refuses(t, MaxCompute, "BEGIN", "WITH a AS (BEGIN SELECT 1 END) SELECT 1", "SELECT * FROM (WITH a AS (BEGIN SELECT 1 END) SELECT 1) s")
	refuses(t, MaxCompute, "WITH", "WITH a AS BEGIN SELECT 1; END SELECT 1")
	refuses(t, MaxCompute, "SET", "SET odps.sql.allow.fullscan=true; SELECT 1")
}

func TestMaxComputeTextThatIsReadTwoWays(t *testing.T) {
	refuses(t, MaxCompute, "second statement", "SELECT 1；DROP TABLE t", "SELECT a；SELECT b", `SELECT '\\'; DROP TABLE t`, "SELECT 1 /* /* */ ; DROP TABLE t")
	refuses(t, MaxCompute, "the comment", "SELECT 1 -- c\r; DROP TABLE t", "-- c\rSELECT 1\nDROP TABLE t", "SELECT 1 /* open")
	refuses(t, MaxCompute, "#", "SELECT 1 # c", "SELECT 1\n#CODE ('lang'='PYTHON') x #END CODE")
	refuses(t, MaxCompute, "second statement", "SELECT 1 // ; DROP TABLE t")
	refuses(t, MaxCompute, "raw string", `SELECT R"(\)"`, `SELECT r'(')'; DROP TABLE t; --')'`, `SELECT a OR'(\)' --'`)
	refuses(t, MaxCompute, "backslash", "SELECT `a\\`; DROP TABLE t; --`", `SELECT \N`)
	refuses(t, MaxCompute, "]]>", "SELECT a[b[0]]>1", "SELECT ']]>'", "SELECT 1 -- ]]>", "SELECT `]]>`")
	refuses(t, MaxCompute, "${", "SELECT ${x}", "SELECT a${x}", "SELECT '${bizdate}'")
	refuses(t, MaxCompute, "variable", "@v := SELECT 1", "SELECT @v", "SELECT a := 1")
	refuses(t, MaxCompute, "hint", "SELECT /*+ a('*/ 1 --') */", "SELECT /*+ a * / 1; DROP TABLE t */ 1", "SELECT /*+ a -- */ 1")
	refuses(t, MaxCompute, "character", "FROM t SELECT a ınſert overwrite b", "SELECT a\u200bb", "SELECT “a”", "SELECT \xff", "SELECT 1\x1c")
	refuses(t, MaxCompute, "）", "SELECT 1）")
	refuses(t, MaxCompute, "the string", `SELECT 'a\'`)
}

func TestExamineJob(t *testing.T) {
	for sql, want := range map[string]Job{
		"SELECT 1; -- c":              {Statement: "SELECT 1", Reads: true},
		"show tables":                 {Statement: "show tables", Reads: true, ScansNothing: true},
		"DESC SELECT 1":               {Statement: "DESC SELECT 1", Reads: true},
		"EXPLAIN SELECT * FROM t":     {Statement: "EXPLAIN SELECT * FROM t", Reads: true, ScansNothing: true, Tables: []string{"t"}},
		"EXPLAIN ANALYZE SELECT 1":    {Statement: "EXPLAIN ANALYZE SELECT 1", Reads: true},
		"SET a=1; set b='x';SELECT 1": {Statement: "SELECT 1"},
		"DROP TABLE t；":               {Statement: "DROP TABLE t", Writes: true},
	} {
		got, err := ExamineJob(sql)
		require.NoError(t, err, sql)
		assert.Equal(t, want, got, sql)
	}
	for _, sql := range []string{
		"", "SET a=1;", "DROP TABLE a; DROP TABLE b", "SELECT 1; SET a=1", "SELECT (1; 2)", "INSERT INTO t VALUES (']]>')",
		"SET a='; DROP TABLE t; --'; SELECT 1", `SET a='\\'; SELECT 1`, "SET a=1；SELECT 1", "SET a=1 -- c\n; SELECT 1",
	} {
		_, err := ExamineJob(sql)
		assert.ErrorAs(t, err, new(*Refusal), sql)
	}
}

func TestJobTables(t *testing.T) {
	job, err := ExamineJob("WITH w AS (SELECT EXTRACT(year FROM day) FROM `p`.a x, p.s.b) " +
		"SELECT * FROM w JOIN (SELECT * FROM c LATERAL VIEW explode(d) e AS f) g JOIN C JOIN fn(1) WHERE h IN (SELECT 'FROM i' FROM j)")
	require.NoError(t, err)
	assert.Equal(t, []string{"p.a", "p.s.b", "c", "j"}, job.Tables)
}

func TestTerminateJob(t *testing.T) {
	for _, sql := range []string{"SELECT 1", "SELECT '--'", "SELECT 1; -- c", "-- c\nSELECT 1", "SELECT ' -- open"} {
		assert.Equal(t, sql, TerminateJob(sql))
	}
	for _, sql := range []string{"SELECT 1 -- c", "SELECT 1 -- c;", "SET a=1; SELECT 1 -- c\n"} {
		assert.Equal(t, sql+"\n;", TerminateJob(sql))
	}
}

func TestMaxComputeSplitWarnsOfOverwrite(t *testing.T) {
	statements, err := MaxCompute.Split("SET a=1；FROM s INSERT OVERWRITE TABLE t SELECT 1")
	require.NoError(t, err)
	require.Len(t, statements, 2)
	assert.Equal(t, "FROM s INSERT OVERWRITE TABLE t SELECT 1", statements[1].Text)
	assert.Equal(t, []string{"INSERT OVERWRITE replaces every row of the table or partition."}, statements[1].Warnings)
}

// FuzzExamineJob holds a job to the same verdict as CheckRead.
func FuzzExamineJob(f *testing.F) {
	f.Add("SET a=1; WITH w AS （SELECT /*+ m(a) */ 1 FROM `p`.t） FROM w SELECT 'a\\'' -- c")
	f.Add("EXPLAIN FROM t INSERT INTO u SELECT R'(x)'；")
	f.Fuzz(func(t *testing.T, sql string) {
		job, err := ExamineJob(sql)
		require.Equal(t, MaxCompute.CheckRead(sql) == nil, err == nil && job.Reads, "%q", sql)
		again, _ := ExamineJob(TerminateJob(sql))
		require.Equal(t, job, again, "%q", sql)
	})
}
