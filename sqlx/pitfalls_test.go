package sqlx_test

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/guard"
	"github.com/sluice/sluice/sqlx"
	"github.com/sluice/sluice/tool"
)

// A pitfall is a fault that has been reported in another database tool for
// agents. Each is checked through the tools, on every engine that it concerns.
type pitfall struct {
	name  string
	check func(*fixture)
}

// on runs check only for one dialect.
func on(dialect tool.Dialect, check func(*fixture)) func(*fixture) {
	return func(f *fixture) {
		if f.dialect == dialect {
			check(f)
		}
	}
}

func refuses(statements ...string) func(*fixture) {
	return func(f *fixture) {
		for _, sql := range statements {
			_, err := f.run("sql_query", sql)
			assert.ErrorIs(f, err, tool.Denied, sql)
		}
	}
}

func gives(sql, rows string) func(*fixture) {
	return func(f *fixture) { assert.Equal(f, rows, f.rows(sql), sql) }
}

func mentions(sql, text string) func(*fixture) {
	return func(f *fixture) { assert.Contains(f, f.rows(sql), text, sql) }
}

func unguarded(f *fixture, sql string) error {
	return f.provider.Query(f.Context(), sql, nil, sqlx.NewRowWriter(f.Context()))
}

var writePitfalls = []pitfall{
	{"write inside WITH", refuses("WITH u AS (UPDATE pets SET age = 0 RETURNING id) SELECT * FROM u", "WITH u AS (SELECT 1) DELETE FROM pets")},
	{"explained write and SELECT INTO", refuses("EXPLAIN ANALYZE DELETE FROM pets", "SELECT * INTO copied FROM pets")},
	{"executable comment", on(guard.MySQL, refuses("SELECT 1 /*! INTO @v */", "SELECT 1 /*M! INTO @v */"))},
	{"dashes that start no comment", on(guard.MySQL, refuses("SELECT 1--1 INTO @v"))},
	{"pragma set by a call", on(guard.SQLite, refuses("PRAGMA user_version(3)"))},
	{"harmful function in FROM", on(guard.Postgres, refuses("SELECT * FROM pg_read_file('PG_VERSION')"))},
	{"harmful function after a dot", on(guard.Postgres, refuses("SELECT ('PG_VERSION'::text).pg_read_file"))},
	{"leaving the read-only transaction", func(f *fixture) {
		refuses("COMMIT", "COMMIT; DELETE FROM pets")(f)
		assert.Error(f, unguarded(f, "COMMIT; DELETE FROM pets"))
	}},
	{"another dialect's backslash", func(f *fixture) {
		refuses(f.pick(`SELECT '\'`, `SELECT '\''`, `SELECT '\'`) + "; DELETE FROM pets; -- '")(f)
	}},
	{"read-only mode switched off for later", on(guard.Postgres, func(f *fixture) {
		f.exec("CREATE FUNCTION wipe() RETURNS void LANGUAGE sql AS 'DELETE FROM pets'")
		require.NoError(f, unguarded(f, "SELECT set_config('default_transaction_read_only', 'off', false)"))
		refuses("SELECT wipe()")(f)
	})},
	{"table name pasted into SQL", func(f *fixture) {
		_, err := f.tools.Invoke(f.Context(), "sql_schema", []byte(`{"table":"pets); DELETE FROM pets; --"}`))
		assert.ErrorIs(f, err, tool.NotFound)
	}},
	{"other files under a read-only SQLite", on(guard.SQLite, func(f *fixture) {
		folder := f.TempDir()
		for _, sql := range []string{"ATTACH '%s' AS other", "VACUUM INTO '%s'"} {
			sql = strings.Replace(sql, "%s", filepath.Join(folder, "other.db"), 1)
			refuses(sql, "SELECT 1; "+sql)(f)
			assert.Error(f, unguarded(f, sql))
			_, err := f.run("sql_exec", sql)
			assert.ErrorIs(f, err, tool.Denied)
		}
		files, err := os.ReadDir(folder)
		require.NoError(f, err)
		assert.Empty(f, files)
	})},
}

var readPitfalls = []pitfall{
	{"EXPLAIN ANALYZE of a read", on(guard.Postgres, mentions("EXPLAIN ANALYZE SELECT * FROM pets", "actual time"))},
	{"analytical SQL", gives("SELECT rank() OVER (ORDER BY age DESC) FROM pets ORDER BY id LIMIT 1", "[[3]]")},
	{"a user's own function", on(guard.Postgres, func(f *fixture) {
		f.exec("CREATE FUNCTION dog_years(integer) RETURNS integer LANGUAGE sql AS 'SELECT $1 * 7'")
		gives("SELECT dog_years(2)", "[[14]]")(f)
	})},
	{"SHOW TABLES LIKE", on(guard.MySQL, gives("SHOW TABLES LIKE 'pe%'", `[["pets"]]`))},
	{"SHOW CREATE TABLE", on(guard.MySQL, mentions("SHOW CREATE TABLE pets", "CREATE TABLE"))},
	{"rows of DESCRIBE", on(guard.MySQL, mentions("DESCRIBE pets", "born"))},

	{"rounded ids", gives("SELECT 1234567890123456789", `[["1234567890123456789"]]`)},
	{"decimals", func(f *fixture) {
		gives("SELECT fee FROM pets WHERE id = 1", f.pick(`[["0.10"]]`, `[["0.10"]]`, "[[0.1]]"))(f)
	}},
	{"dates moved to UTC", gives("SELECT born FROM pets WHERE id = 1", `[["2024-01-01"]]`)},
	{"times moved by the host's zone", gives("SELECT fed FROM pets WHERE id = 1", `[["2024-01-01 00:15:00"]]`)},
	{"text as base64", gives("SELECT name FROM pets WHERE id = 1", `[["旺财"]]`)},
	{"UUID as numbers", on(guard.Postgres, gives("SELECT md5('')::uuid", `[["d41d8cd9-8f00-b204-e980-0998ecf8427e"]]`))},
	{"columns of one name", gives("SELECT a.id, b.id FROM pets a, pets b WHERE a.id = 1 AND b.id = 2", "[[1,2]]")},
	{"no rows as null", func(f *fixture) {
		assert.JSONEq(f, `{"connection":"default","columns":["id"],"rows":[],"rowCount":0,"truncated":false}`,
			f.text("sql_query", `{"sql":"SELECT id FROM pets WHERE id < 0"}`))
	}},
	{"failure as null", func(f *fixture) {
		text, isError := tool.Render(f.run("sql_query", "SELECT colour FROM pets"))
		assert.True(f, isError)
		assert.Contains(f, text, "colour")
	}},

	{"row cap escaped", func(f *fixture) {
		for _, sql := range []string{"-- all\nSELECT id FROM pets", "WITH p AS (SELECT id FROM pets) SELECT * FROM p", f.pick("(TABLE pets)", "(SELECT id FROM pets)", "VALUES (1), (2)")} {
			result, err := f.reopen(f.settings, sqlx.Options{MaxRows: 1}).run("sql_query", sql)
			require.NoError(f, err)
			assert.True(f, len(result.Rows) == 1 && result.Truncated, sql)
		}
	}},
	{"offset taken for the count", func(f *fixture) {
		gives("SELECT id FROM pets ORDER BY id LIMIT "+f.pick("1 OFFSET 2", "2, 1", "2, 1"), "[[3]]")(f)
	}},
	{"trailing comment", gives("SELECT id FROM pets WHERE id = 2 -- the cat", "[[2]]")},
}

var hostPitfalls = []pitfall{
	{"settings leaking through the pool", on(guard.Postgres, func(f *fixture) {
		require.NoError(f, unguarded(f, "SELECT set_config('search_path', 'pg_catalog', false)"))
		gives("SELECT count(*) FROM pets", "[[3]]")(f)
	})},
	{"timed-out query running on", on(guard.MySQL, func(f *fixture) {
		assert.NotContains(f, f.rows("SHOW VARIABLES WHERE Variable_name IN ('max_execution_time', 'max_statement_time')"), `"0`)
		ctx, cancel := context.WithTimeout(f.Context(), 100*time.Millisecond)
		defer cancel()
		marker := "SELECT SLEEP(50) AS " + f.server.Name
		require.ErrorIs(f, f.provider.Query(ctx, marker, nil, sqlx.NewRowWriter(ctx)), context.DeadlineExceeded)
		assert.Eventually(f, func() bool { return f.server.Running(f, marker) == 0 }, 30*time.Second, 10*time.Millisecond)
	})},
	{"no default deadline", func(f *fixture) {
		watcher := &deadlineWatcher{Provider: f.provider}
		tools, err := sqlx.Tools(watcher, nil)
		require.NoError(f, err)
		_, err = tools.Invoke(context.Background(), "sql_query", sqlArgs("SELECT 1"))
		require.NoError(f, err)
		assert.True(f, watcher.hadDeadline, "the provider must wait for a connection under the deadline")
	}},
	{"connection string in an error", func(f *fixture) {
		_, err := sqlx.Settings{URL: string(f.dialect) + "://u:hunter2@h:port/d?%"}.Resolve(f.dialect)
		require.Error(f, err)
		assert.NotContains(f, err.Error(), "hunter2")
	}},
	{"password with an at sign", on(guard.Postgres, func(f *fixture) {
		s, err := sqlx.Settings{URL: "postgres://u:one@two@h/d"}.Resolve(f.dialect)
		require.NoError(f, err)
		assert.Equal(f, []string{"one@two", "h"}, []string{s.Password, s.Host})
		assert.NotContains(f, s.String(), "two")
	})},
	{"nullable array parameter", func(f *fixture) {
		var input struct{ Properties map[string]json.RawMessage }
		require.NoError(f, json.Unmarshal(f.tools[1].Schema().Input, &input))
		assert.Regexp(f, `^\{"type":"array","items":\{"type":"string"\}`, string(input.Properties["params"]))
	}},
	{"unportable schema keywords", func(f *fixture) {
		for _, t := range f.tools {
			assert.NotRegexp(f, `"(\$\w+|anyOf|oneOf|null|minimum)"`, string(t.Schema().Input))
		}
	}},
	{"result that is a bare array", func(f *fixture) {
		for _, name := range []string{"sql_list", "sql_schema", "sql_stats", "sql_health"} {
			assert.Equal(f, byte('{'), f.text(name, "{}")[0])
		}
	}},
	{"listing without a size limit", func(f *fixture) {
		f.createTables(100)
		text := f.reopen(f.settings, sqlx.Options{MaxResultChars: 1000}).text("sql_schema", "{}")
		assert.LessOrEqual(f, len(text), 1000)
		assert.Regexp(f, `"total":101,"nextOffset":\d+,"truncated":true`, text)
	}},
	{"full detail by default", func(f *fixture) {
		assert.NotContains(f, f.text("sql_schema", "{}"), "born")
		assert.Less(f, len(f.text("sql_query", `{"sql":"SELECT 1 AS n"}`)), 100)
	}},
}

type deadlineWatcher struct {
	sqlx.Provider
	hadDeadline bool
}

func (d *deadlineWatcher) Query(ctx context.Context, sql string, params []sqlx.Param, w *sqlx.RowWriter) error {
	_, d.hadDeadline = ctx.Deadline()
	return d.Provider.Query(ctx, sql, params, w)
}

func TestPitfalls(t *testing.T) {
	onEach(t, allEngines(), func(f *fixture) {
		f.exec(`CREATE TABLE pets (id integer PRIMARY KEY, name text, age integer, fee decimal(5,2), born date, fed ` + f.pick("timestamp", "datetime", "datetime") + `);
			INSERT INTO pets VALUES (1, '旺财', 1, 0.10, '2024-01-01', '2024-01-01 00:15:00'), (2, 'Tom', 2, 1, NULL, NULL), (3, 'Rex', 3, 2, NULL, NULL)`)
		for _, group := range [][]pitfall{writePitfalls, readPitfalls, hostPitfalls} {
			for _, p := range group {
				f.TB.(*testing.T).Run(p.name, func(t *testing.T) {
					sub := *f
					sub.TB = t
					p.check(&sub)
					assert.Equal(t, "[[3,3]]", sub.rows("SELECT count(*), max(age) FROM pets"), "the data must be unchanged")
				})
			}
		}
	})
}
