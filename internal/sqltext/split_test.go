package sqltext

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func splitTexts(t *testing.T, d *Dialect, sql string) []string {
	t.Helper()
	statements, err := d.Split(sql)
	require.NoError(t, err, sql)
	var texts []string
	for _, s := range statements {
		texts = append(texts, s.Text)
	}
	return texts
}

func only(t *testing.T, d *Dialect, sql string) Statement {
	t.Helper()
	statements, err := d.Split(sql)
	require.NoError(t, err, sql)
	require.Len(t, statements, 1, sql)
	return statements[0]
}

func TestSplitText(t *testing.T) {
	for _, d := range dialects {
		assert.Empty(t, splitTexts(t, d, " ; /* a; */ ; -- b;"))
		assert.Equal(t,
			[]string{"SELECT ';', \"a;b\"", "-- why;\nSELECT 2 /* ; */", "SELECT 3"},
			splitTexts(t, d, ";\n SELECT ';', \"a;b\" ;;-- why;\nSELECT 2 /* ; */\n;SELECT 3; -- done"))
	}
	assert.Equal(t, []string{`SELECT 'a\'`, "SELECT 2 -- '"}, splitTexts(t, Postgres, `SELECT 'a\'; SELECT 2 -- '`))
	assert.Len(t, splitTexts(t, MySQL, `SELECT 'a\'; SELECT 2 -- '`), 1)
	assert.Equal(t,
		[]string{"/*!40101 SET NAMES utf8 */", "/*M! DROP TABLE t */"},
		splitTexts(t, MySQL, "/*!40101 SET NAMES utf8 */;/*M! DROP TABLE t */;/*! */;"))
}

func TestSplitKeepsBodiesWhole(t *testing.T) {
	for d, bodies := range map[*Dialect][]string{
		Postgres: {
			"DO $x$ BEGIN DELETE FROM t; END $x$",
			"CREATE FUNCTION f() RETURNS int LANGUAGE sql BEGIN ATOMIC SELECT CASE WHEN true THEN 1 END; SELECT 2 end; END",
			"CREATE OR REPLACE PROCEDURE p() BEGIN ATOMIC END",
			"CREATE FUNCTION begin(atomic int) RETURNS int RETURN 1",
			"CREATE RULE r AS ON INSERT TO t DO ALSO (DELETE FROM u; NOTIFY n)",
			"CREATE TRIGGER g AFTER INSERT ON t FOR EACH ROW EXECUTE FUNCTION f()",
		},
		SQLite: {
			"CREATE TRIGGER g AFTER INSERT ON t BEGIN UPDATE u SET a = CASE WHEN 1 THEN 2 END; SELECT end FROM u; END",
			"EXPLAIN CREATE TEMP TRIGGER begin INSTEAD OF DELETE ON v BEGIN SELECT 1; END",
			"CREATE TABLE trigger (begin, end)",
		},
		MySQL: {
			"CREATE PROCEDURE p() SELECT begin, end FROM t",
			"CREATE PROCEDURE p() BEGIN END",
			"CREATE DEFINER='a'@'%' PROCEDURE db.p(IN a INT) COMMENT 'x' NOT DETERMINISTIC MODIFIES SQL DATA data: BEGIN SELECT 1; END data",
			`CREATE DEFINER = CURRENT_USER() PROCEDURE p() BEGIN
				DECLARE end INT;
				DECLARE EXIT HANDLER FOR SQLSTATE VALUE '23000', NOT FOUND, 1062 BEGIN ROLLBACK; END;
				DECLARE CONTINUE HANDLER FOR SQLEXCEPTION SET end = 1;
				DROP TABLE IF EXISTS t;
				IF CASE WHEN end THEN IF(1, 2, 3) ELSE end END THEN SELECT REPEAT('a', 2);
				ELSEIF (1) THEN BEGIN END;
				ELSE l: LOOP LEAVE l; END LOOP l;
				END IF;
				CASE end WHEN 1 THEN SELECT CASE 1 WHEN 1 THEN 2 END; WHEN 2 THEN DO 1; ELSE BEGIN END; END CASE;
				WHILE do < 1 DO REPEAT SET end = 1; UNTIL end END REPEAT; END WHILE;
			END`,
			"CREATE FUNCTION f() RETURNS SET('a') CHARACTER SET utf8mb4 RETURN IF(1, 'a', CASE WHEN 1 THEN '' END)",
			"CREATE FUNCTION IF NOT EXISTS f(a INT) RETURNS DECIMAL(9,2) DETERMINISTIC BEGIN RETURN a; END",
			"CREATE FUNCTION f RETURNS STRING SONAME 'f.so'",
			"CREATE FUNCTION f() RETURNS INT LANGUAGE JAVASCRIPT AS $js$ let a = 1; return a; // it's\n$js$",
			"CREATE DEFINER=a@localhost TRIGGER g BEFORE INSERT ON t FOR EACH ROW FOLLOWS h IF NEW.a THEN SET NEW.end = 1; END IF",
			"CREATE TRIGGER g BEFORE INSERT ON t FOR EACH ROW SET NEW.begin = 1",
			"CREATE EVENT do ON SCHEDULE EVERY 1 DAY DO BEGIN SELECT 1; SELECT 2; END",
			"ALTER EVENT e DO BEGIN SELECT 1; END",
			"ALTER EVENT e DISABLE",
			"BEGIN NOT ATOMIC FOR i IN 1..3 DO SELECT i; END FOR; END",
			"IF 1 THEN SELECT 1; END IF",
			"/*!50003 CREATE*/ /*!50017 DEFINER=`a`@`%`*/ /*!50003 TRIGGER g AFTER INSERT ON t FOR EACH ROW BEGIN SELECT 1; END */",
			"/*! SELECT 1; SELECT 2 */",
		},
	} {
		for _, body := range bodies {
			assert.Equal(t, []string{"BEGIN", body, "COMMIT"}, splitTexts(t, d, "BEGIN; "+body+"; COMMIT"))
			assert.Equal(t, body, only(t, d, body).Text)
		}
	}
}

func TestSplitVerb(t *testing.T) {
	for sql, want := range map[string]string{
		"update t set a = 1":                                "UPDATE",
		"/* c */ WITH a AS (DELETE FROM t) INSERT INTO u":   "INSERT",
		"((SELECT 1))":                                      "SELECT",
		"create global temporary table t ()":                "CREATE TABLE",
		"CREATE UNIQUE INDEX i ON t (a)":                    "CREATE INDEX",
		"CREATE SPATIAL INDEX i ON t (a)":                   "CREATE INDEX",
		"CREATE AGGREGATE a (int) (sfunc = f)":              "CREATE AGGREGATE",
		"DROP MATERIALIZED VIEW v":                          "DROP MATERIALIZED VIEW",
		"CREATE OR REPLACE SQL SECURITY INVOKER VIEW v AS ": "CREATE VIEW",
		"DROP \u202eELBAT t":                                "DROP",
		"TRUNCATE TABLE t":                                  "TRUNCATE",
		"START TRANSACTION":                                 "START TRANSACTION",
	} {
		for _, d := range databases {
			assert.Equal(t, want, only(t, d, sql).Verb, sql)
		}
	}
	assert.Equal(t, "DROP TABLE", only(t, MySQL, "SET STATEMENT a = 1 FOR DROP TABLE t").Verb)
	assert.Equal(t, "DROP TABLE", only(t, MySQL, "/*M! DROP TABLE t */").Verb)
}

func TestSplitKindAndSession(t *testing.T) {
	for _, c := range []struct {
		d       *Dialect
		kind    Kind
		session bool
		texts   string
	}{
		{Postgres, Begin, false, "BEGIN|begin work|START TRANSACTION"},
		{Postgres, Commit, false, "COMMIT|END TRANSACTION"},
		{Postgres, Control, false, "ROLLBACK|ABORT|BEGIN READ ONLY|COMMIT AND CHAIN|COMMIT PREPARED 'a'|PREPARE TRANSACTION 'a'|SET TRANSACTION READ ONLY"},
		{Postgres, Control, true, "SET SESSION CHARACTERISTICS AS TRANSACTION READ ONLY"},
		{Postgres, Standalone, false, `VACUUM t|CREATE UNIQUE INDEX CONCURRENTLY i ON t (a)|DROP INDEX CONCURRENTLY i|CREATE DATABASE d|
			ALTER SYSTEM RESET ALL|REINDEX TABLE CONCURRENTLY t|REINDEX (VERBOSE, CONCURRENTLY) TABLE t|REINDEX (VERBOSE) SCHEMA s|CLUSTER|
			ALTER TABLE t DETACH PARTITION s.p CONCURRENTLY|ALTER DATABASE d SET TABLESPACE s`},
		{Postgres, Transactional, false, `DROP TABLE t|SAVEPOINT s|RELEASE s|ROLLBACK WORK TO s|SET LOCAL a = 1|SET CONSTRAINTS ALL DEFERRED|
			REFRESH MATERIALIZED VIEW CONCURRENTLY v|REINDEX TABLE t|CLUSTER t|LOCK TABLE t|INSERT INTO temp (a) VALUES (1)|CREATE TABLE temp ()|
			EXPLAIN CREATE TEMP TABLE t AS SELECT 1|SELECT pg_advisory_xact_lock(1)`},
		{Postgres, Transactional, true, `SET a = 1|SET ROLE r|RESET ALL|LISTEN c|PREPARE p AS SELECT 1|CREATE TEMP TABLE t ()|CREATE TABLE pg_temp.t ()|
			SELECT 1 INTO TEMP t|DECLARE c CURSOR WITH HOLD FOR SELECT 1|SELECT pg_catalog.set_config('a', 'b', false)|
			EXPLAIN ANALYZE CREATE TEMP TABLE t AS SELECT 1`},

		{MySQL, Begin, false, "BEGIN|START TRANSACTION"},
		{MySQL, Commit, false, "COMMIT WORK"},
		{MySQL, Control, false, "ROLLBACK|XA START 'a'|START TRANSACTION READ ONLY|COMMIT RELEASE|COMMIT /*M! AND CHAIN */"},
		{MySQL, Control, true, "SET autocommit = 0|SET @a = 1, @@SESSION.autocommit := 1|SET `autocommit` = 1|SET TRANSACTION READ ONLY"},
		{MySQL, Standalone, false, `CREATE TABLE t (a INT)|TRUNCATE t|GRANT ALL ON *.* TO a|ANALYZE TABLE t|START REPLICA|SET PASSWORD = 'a'|
			SET STATEMENT a = 1 FOR DROP TABLE t|/*M! DROP TABLE t */|BEGIN NOT ATOMIC DROP TABLE t; END|CREATE PROCEDURE p() SET @a := 1`},
		{MySQL, Standalone, true, "LOCK TABLES t WRITE|FLUSH TABLES WITH READ LOCK|SET GLOBAL a = 1|SET @@global.a = 1"},
		{MySQL, Transactional, false, "UPDATE t SET autocommit = 1|ROLLBACK TO s|DROP TEMPORARY TABLE t|CALL p(1)|ANALYZE SELECT 1|BEGIN NOT ATOMIC SELECT 1; END"},
		{MySQL, Transactional, true, `USE d|SET @a = @@autocommit|SET NAMES utf8|CREATE TEMPORARY TABLE t (a INT)|PREPARE p FROM 'a'|
			SELECT 1 INTO @a|UPDATE t SET a = (@n := 1)|DO GET_LOCK('a', 0)|CALL p(1, @out)`},

		{SQLite, Begin, false, "BEGIN|BEGIN TRANSACTION|BEGIN IMMEDIATE"},
		{SQLite, Commit, false, "COMMIT|END"},
		{SQLite, Control, false, "BEGIN EXCLUSIVE|ROLLBACK"},
		{SQLite, Standalone, false, "VACUUM|PRAGMA wal_checkpoint(FULL)"},
		{SQLite, Standalone, true, "PRAGMA foreign_keys = ON|PRAGMA main.'journal_mode'(WAL)|DETACH d"},
		{SQLite, Transactional, false, "DROP TABLE t|ROLLBACK TRANSACTION TO s|PRAGMA foreign_keys|PRAGMA table_info(t)|PRAGMA user_version = 2"},
		{SQLite, Transactional, true, "ATTACH 'f' AS d|CREATE TEMP VIEW v AS SELECT 1|CREATE TABLE IF NOT EXISTS temp.t (a)|PRAGMA cache_size = 1|EXPLAIN PRAGMA query_only = 0"},
	} {
		for sql := range strings.SplitSeq(c.texts, "|") {
			s := only(t, c.d, sql)
			assert.Equal(t, c.kind, s.Kind, "%s: %s", c.d.name, sql)
			assert.Equal(t, c.session, s.Session, "%s: %s", c.d.name, sql)
		}
	}
}

func TestSplitWarnings(t *testing.T) {
	for _, c := range []struct {
		d           *Dialect
		want, texts string
	}{
		{Postgres, "", `DELETE FROM t WHERE a|WITH a AS (SELECT 1) UPDATE t SET b = 1 WHERE c|EXPLAIN DELETE FROM t|EXPLAIN (ANALYZE off) DELETE FROM t|
			INSERT INTO t VALUES (1) ON CONFLICT (a) DO UPDATE SET b = 1|SELECT 1 FOR UPDATE|GRANT DELETE, TRUNCATE ON t TO a|
			CREATE TEMP TABLE t (a int REFERENCES u ON DELETE CASCADE) ON COMMIT DROP|INSERT INTO t VALUES ('DROP TABLE t')`},
		{Postgres, "DELETE has no WHERE", `DELETE FROM t|DELETE FROM t -- WHERE a|DELETE FROM t RETURNING t.where, 1 AS where|
			WITH a AS (DELETE FROM t) SELECT 1 WHERE true|WITH a AS (SELECT 1 WHERE true) DELETE FROM t|EXPLAIN (BUFFERS, ANALYZE) DELETE FROM t|
			CREATE TABLE u AS WITH a AS (DELETE FROM t RETURNING *) TABLE a|COPY (DELETE FROM t RETURNING *) TO STDOUT|PREPARE p (int) AS DELETE FROM t|
			(WITH a AS (WITH b AS (SELECT 1) DELETE FROM t) SELECT 1)`},
		{Postgres, "UPDATE has no WHERE", "UPDATE t SET a = (SELECT 1 WHERE true)|EXPLAIN ANALYZE UPDATE t SET a = 1"},
		{Postgres, "DROP", "DROP TABLE t|DROP OWNED BY a|ALTER TABLE t ADD a int, DROP COLUMN b"},
		{Postgres, "TRUNCATE", "TRUNCATE t"},
		{Postgres, "cannot be checked", "DO $$ $$|CALL p()|EXECUTE p"},
		{MySQL, "", "DROP PREPARE p|INSERT INTO t VALUES (TRUNCATE(1, 1)) ON DUPLICATE KEY UPDATE a = 1|CREATE PROCEDURE p() BEGIN DELETE FROM t; END"},
		{MySQL, "DELETE has no WHERE", `DELETE FROM t LIMIT 1|DELETE FROM t /*!80000 WHERE a */|ANALYZE DELETE FROM t|SET STATEMENT a = 1 FOR DELETE FROM t|
			IF 1 THEN DELETE FROM t; END IF|CREATE EVENT e ON SCHEDULE AT NOW() DO DELETE FROM t|SELECT 1 /*M! ; DELETE FROM t */`},
		{MySQL, "DROP", "CREATE OR REPLACE TABLE t (a INT)|/*M! DROP TABLE t */|ALTER TABLE t /*!99999 DROP a */"},
		{MySQL, "TRUNCATE", "ALTER TABLE t TRUNCATE PARTITION p"},
		{SQLite, "", "CREATE TRIGGER g AFTER DELETE ON t BEGIN DELETE FROM u; END"},
		{SQLite, "UPDATE has no WHERE", "UPDATE OR IGNORE t SET [where] = 1"},
	} {
		for sql := range strings.SplitSeq(c.texts, "|") {
			warnings := only(t, c.d, sql).Warnings
			if c.want == "" {
				assert.Empty(t, warnings, sql)
			} else if assert.Len(t, warnings, 1, sql) {
				assert.Contains(t, warnings[0], c.want, sql)
			}
		}
	}
}

func TestSplitParams(t *testing.T) {
	for _, c := range []struct {
		d    *Dialect
		sql  string
		want [][]int
	}{
		{Postgres, "SELECT $1, $1, '$2', a ? b; SELECT $3; SELECT 1", [][]int{{0}, {-1, -1, 2}, nil}},
		{Postgres, "PREPARE p AS SELECT $1; CREATE FUNCTION f(int) RETURNS int RETURN $1", [][]int{nil, nil}},
		{MySQL, "SELECT ?, '?', ? /* ? */; SELECT @a, $1; SELECT ?", [][]int{{0, 1}, nil, {2}}},
		{SQLite, "SELECT ?, ?; SELECT ?", [][]int{{0, 1}, {2}}},
		{SQLite, "SELECT ?3, ?, ?1; SELECT ?2", [][]int{{0, -1, 2, 3}, {-1, 1}}},
		{SQLite, "SELECT :a, @a, :a; SELECT $b::c(d), :a, ?", [][]int{{0, 1}, {2, 0, 3}}},
	} {
		statements, err := c.d.Split(c.sql)
		require.NoError(t, err, c.sql)
		var got [][]int
		for _, s := range statements {
			got = append(got, s.Params)
		}
		assert.Equal(t, c.want, got, c.sql)
	}
}

func TestSplitRefusals(t *testing.T) {
	for _, c := range []struct {
		d         *Dialect
		sql, want string
	}{
		{Postgres, "SELECT 1;\nSELECT 'a", "the string at line 2, column 8 is never closed"},
		{Postgres, "SELECT \x00", "NUL"},
		{Postgres, "SELECT $0", "65,535"},
		{Postgres, "SELECT $99999999999999999999", "65,535"},
		{Postgres, strings.Repeat("SELECT $65535;", 20), "1,048,576"},
		{Postgres, "CREATE PROCEDURE p() BEGIN ATOMIC SELECT 1;", "CREATE PROCEDURE at line 1, column 1 has a body that is never closed"},
		{MySQL, "CREATE PROCEDURE p() BEGIN IF 1 THEN SELECT 1; END IF;", "never closed"},
		{MySQL, "DELIMITER //\nSELECT 1//", "mysql client"},
		{SQLite, "CREATE TRIGGER g AFTER INSERT ON t BEGIN SELECT 1 END", "never closed"},
		{SQLite, "SELECT ?; SELECT ?, ?1", "shares its slot"},
	} {
		_, err := c.d.Split(c.sql)
		var r *Refusal
		require.ErrorAs(t, err, &r, c.sql)
		assert.Contains(t, r.Error(), c.want)
	}
}

func TestUncounted(t *testing.T) {
	for sql, want := range map[string]bool{
		"WITH gone AS (DELETE FROM t WHERE a RETURNING *) SELECT count(*) FROM gone":      true,
		"WITH a AS (SELECT 1), b AS (INSERT INTO t VALUES (1)) UPDATE u SET n = 1":        true,
		"CREATE TABLE u AS WITH moved AS (DELETE FROM t RETURNING *) SELECT * FROM moved": true,
		"EXPLAIN ANALYZE WITH a AS (SELECT 1) UPDATE t SET n = 1":                         true,
		"TRUNCATE t":                                 true,
		"CALL p()":                                   true,
		"DO $$ BEGIN END $$":                         true,
		"WITH a AS (SELECT 1) DELETE FROM t":         false,
		"EXPLAIN DELETE FROM t":                      false,
		"EXPLAIN ANALYZE SELECT 1":                   false,
		"INSERT INTO t VALUES (1) RETURNING *":       false,
		"CREATE RULE r AS ON INSERT TO t DO NOTHING": false,
	} {
		assert.Equal(t, want, only(t, Postgres, sql).Uncounted, sql)
	}
	assert.True(t, only(t, MySQL, "BEGIN NOT ATOMIC DELETE FROM t; END").Uncounted)
}
