package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/mattn/go-sqlite3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/sqlx"
	"github.com/sluice/sluice/sqlx/internal/calls"
	"github.com/sluice/sluice/sqlx/sqlite/internal/native"
	"github.com/sluice/sluice/tool"
)

// openTestFile returns a provider on a new file with a table t, and another pool on that file.
func openTestFile(t *testing.T) (*Provider, *sql.DB) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "test.db")
	pool, err := sql.Open("sqlite3", file)
	require.NoError(t, err)
	_, err = pool.Exec("CREATE TABLE t (n)")
	require.NoError(t, err)
	p, err := Open(sqlx.Settings{File: file})
	require.NoError(t, err)
	t.Cleanup(func() {
		require.NoError(t, p.Close())
		require.NoError(t, pool.Close())
	})
	return p, pool
}

func TestCallStaysWithinItsLimits(t *testing.T) {
	defer func(original native.Limits) { defaultLimits = original }(defaultLimits)
	defaultLimits = native.Limits{MemoryBytes: 16 << 20, TempFileBytes: 8 << 20}
	const endless = "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) "
	own, hostPool := openTestFile(t)
	for _, p := range []*Provider{own, FromDB(hostPool)} {
		for query, expected := range map[string]string{
			"SELECT zeroblob(9000000), zeroblob(9000001)":                  "16 MiB of memory",
			endless + "SELECT group_concat(hex(zeroblob(1000))) FROM r":    "16 MiB of memory",
			endless + "SELECT n, hex(zeroblob(500)) FROM r ORDER BY -n":    "8 MiB of temporary files",
			endless + "SELECT count(DISTINCT printf('%01000d', n)) FROM r": "8 MiB of temporary files",
		} {
			for name, prefix := range map[string]string{"sql_query": "", "sql_exec": "INSERT INTO t VALUES (1); "} {
				_, err := calls.Try(t, p, name, "sql", prefix+query)
				require.ErrorIs(t, err, tool.TooLarge, query)
				assert.ErrorContains(t, err, expected)
			}
		}
		assert.Contains(t, calls.Must(t, p, "sql_query", "sql", "SELECT count(*) FROM t"), "[[0]]")
		// Memory that is freed counts no longer.
		assert.Contains(t, calls.Must(t, p, "sql_query", "sql", endless+"SELECT sum(length(hex(zeroblob(1000000 + n)))) FROM (SELECT n FROM r LIMIT 20)"), "[[40000420]]")
	}
	var length int
	require.NoError(t, hostPool.QueryRow("SELECT length(hex(zeroblob(20000000)))").Scan(&length), "the host's own statements have no limit")
}

func TestLockWaitEndsWithItsCall(t *testing.T) {
	own, holder := openTestFile(t)
	file := own.Info().File
	// This pool would wait for an hour.
	hostPool, err := sql.Open("sqlite3", file+"?_busy_timeout=3600000")
	require.NoError(t, err)
	defer hostPool.Close()
	require.NoError(t, hostPool.Ping())
	tools, err := sqlx.Tools(FromDB(hostPool), &sqlx.Options{SkipApproval: true})
	require.NoError(t, err)
	for _, c := range []struct{ lock, tool, args string }{
		{"BEGIN EXCLUSIVE", "sql_schema", `{}`},
		{"BEGIN EXCLUSIVE", "sql_query", `{"sql":"SELECT * FROM t"}`},
		{"BEGIN IMMEDIATE", "sql_exec", `{"sql":"INSERT INTO t VALUES (1)"}`},
		{"BEGIN; SELECT * FROM t", "sql_exec", `{"sql":"INSERT INTO t VALUES (1)"}`}, // which waits at the commit
	} {
		_, err = holder.Exec(c.lock)
		require.NoError(t, err)
		ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
		_, err = tools.Invoke(ctx, c.tool, []byte(c.args))
		cancel()
		require.ErrorIs(t, err, tool.Timeout, c.lock)
		_, err = holder.Exec("ROLLBACK")
		require.NoError(t, err)
	}
	assert.Contains(t, calls.Must(t, FromDB(hostPool), "sql_query", "sql", "SELECT count(*) FROM t"), "[[0]]")
}

func TestFunctionThatIgnoresInterruptsIsAbandoned(t *testing.T) {
	own, _ := openTestFile(t)
	file := own.Info().File
	started, release := make(chan struct{}), make(chan struct{})
	hostPool := sql.OpenDB(connector{file, file, func(c *sqlite3.SQLiteConn) error {
		return c.RegisterFunc("block", func() int { started <- struct{}{}; <-release; return 1 }, false)
	}})
	defer hostPool.Close()
	hostPool.SetMaxOpenConns(1)
	p := FromDB(hostPool)
	tools, err := sqlx.Tools(p, &sqlx.Options{SkipApproval: true})
	require.NoError(t, err)
	for name, query := range map[string]string{"sql_query": "SELECT block()", "sql_exec": "INSERT INTO t VALUES (block())"} {
		ctx, cancel := context.WithCancel(t.Context())
		go func() { <-started; cancel() }()
		_, err := tools.Invoke(ctx, name, []byte(`{"sql":"`+query+`"}`))
		require.ErrorIs(t, err, tool.Canceled)
		release <- struct{}{}
		assert.Contains(t, calls.Must(t, p, "sql_query", "sql", "SELECT count(*) FROM t"), "[[0]]")
	}
}

func TestChangedFileIsReadAtOnce(t *testing.T) {
	directory := t.TempDir()
	file := filepath.Join(directory, "live.db")
	createDatabase := func(value string) string {
		path := filepath.Join(directory, value)
		pool, err := sql.Open("sqlite3", path)
		require.NoError(t, err)
		_, err = pool.Exec("CREATE TABLE t AS SELECT '" + value + "' AS v")
		require.NoError(t, errors.Join(err, pool.Close()))
		return path
	}
	require.NoError(t, os.Rename(createDatabase("a"), file))
	p, err := Open(sqlx.Settings{File: file})
	require.NoError(t, err)
	defer p.Close()
	assert.Contains(t, calls.Must(t, p, "sql_query", "sql", "SELECT v FROM t"), `[["a"]]`)

	require.NoError(t, os.Rename(createDatabase("b"), file))
	assert.Contains(t, calls.Must(t, p, "sql_query", "sql", "SELECT v FROM t"), `[["b"]]`)

	content, err := os.ReadFile(createDatabase("c"))
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(file, content, 0o600))
	assert.Contains(t, calls.Must(t, p, "sql_query", "sql", "SELECT v FROM t"), `[["c"]]`)

	require.NoError(t, os.Remove(file))
	_, err = calls.Try(t, p, "sql_query", "sql", "SELECT v FROM t")
	assert.ErrorContains(t, err, "does not exist")
}

func TestWriteLeavesNoWriteAheadLog(t *testing.T) {
	p, other := openTestFile(t)
	_, err := other.Exec("PRAGMA journal_mode = WAL")
	require.NoError(t, errors.Join(err, other.Close()))
	calls.Must(t, p, "sql_query", "sql", "SELECT * FROM t")
	calls.Must(t, p, "sql_exec", "sql", "INSERT INTO t VALUES (1)")
	assert.NoFileExists(t, p.Info().File+"-wal")
}

func TestAbandonedReadsDoNotFillThePool(t *testing.T) {
	p, _ := openTestFile(t)
	started, release := make(chan struct{}), make(chan struct{})
	defer close(release)
	require.NoError(t, p.reads.Close())
	p.reads = sql.OpenDB(connector{p.Info().File, p.Info().File, func(c *sqlite3.SQLiteConn) error {
		return c.RegisterFunc("block", func() int { started <- struct{}{}; <-release; return 1 }, false)
	}})
	p.reads.SetMaxOpenConns(readPoolSize)
	for range min(readPoolSize, maxExtraConnections) {
		ctx, cancel := context.WithCancel(t.Context())
		go func() { <-started; cancel() }()
		require.ErrorIs(t, p.Query(ctx, "SELECT block()", nil, sqlx.NewRowWriter(ctx)), context.Canceled)
	}
	assert.Contains(t, calls.Must(t, p, "sql_query", "sql", "SELECT 7"), "[[7]]")
	assert.ErrorContains(t, p.explainWait(t.Context(), errors.New("database is locked")), "cannot interrupt")
}

func TestReadsOutlastAFileThatKeepsChanging(t *testing.T) {
	p, _ := openTestFile(t)
	var readers sync.WaitGroup
	for range 8 * readPoolSize {
		readers.Go(func() {
			for i := range 20 {
				assert.NoError(t, os.Chtimes(p.Info().File, time.Time{}, time.Now().Add(time.Duration(i))))
				assert.NoError(t, p.Query(t.Context(), "SELECT * FROM t", nil, sqlx.NewRowWriter(t.Context())))
			}
		})
	}
	readers.Wait()
}
