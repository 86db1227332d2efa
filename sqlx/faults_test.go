package sqlx_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/guard"
	"github.com/sluice/sluice/internal/testdb"
	"github.com/sluice/sluice/sqlx"
	"github.com/sluice/sluice/tool"
)

func TestWriteCutAtCommitHasUnknownOutcome(t *testing.T) {
	onEach(t, testdb.Engines(), func(f *fixture) {
		f.createLog()
		cut, proxy := f.proxied()
		proxy.CutAfter("COMMIT")
		_, err := cut.run("sql_exec", "INSERT INTO log VALUES (1)")
		require.ErrorIs(f, err, sqlx.ErrUnknownOutcome)
		require.ErrorIs(f, err, tool.Failed)
		assert.ErrorContains(f, err, "For statement 1, the outcome is unknown")
		assert.Eventually(f, func() bool { return f.logged() == 1 }, 30*time.Second, 10*time.Millisecond, "it was applied, once")
	})
}

func TestWriteCutBeforeCommitChangesNothing(t *testing.T) {
	onEach(t, testdb.Engines(), func(f *fixture) {
		f.createLog()
		cut, proxy := f.proxied()
		proxy.CutAfter("VALUES (2)")
		_, err := cut.run("sql_exec", "INSERT INTO log VALUES (1); INSERT INTO log VALUES (2); INSERT INTO log VALUES (3)")
		require.ErrorIs(f, err, tool.Unavailable)
		assert.Regexp(f, "statement 2 of 3 failed: .*lost.*Nothing was changed$", err.Error())
		assert.Zero(f, f.logged())
	})
}

func TestStandaloneStatementCutHasUnknownOutcome(t *testing.T) {
	onEach(t, testdb.Engines(), func(f *fixture) {
		f.createLog()
		cut, proxy := f.proxied()
		proxy.CutAfter("by_n")
		_, err := cut.run("sql_exec", "INSERT INTO log VALUES (1); CREATE INDEX "+f.pick("CONCURRENTLY", "", "")+" by_n ON log (n); INSERT INTO log VALUES (2)")
		require.ErrorIs(f, err, sqlx.ErrUnknownOutcome)
		assert.ErrorContains(f, err, "Applied and committed: statement 1. For statement 2, the outcome is unknown. The rest did not run")
		assert.Equal(f, 1, f.logged())
	})
}

func TestReadSurvivesBrokenConnections(t *testing.T) {
	onEach(t, testdb.Engines(), func(f *fixture) {
		f.createLog()
		cut, proxy := f.proxied()
		proxy.CutAfter("doomed")
		_, err := cut.run("sql_query", "SELECT 1 AS doomed")
		require.ErrorIs(f, err, tool.Unavailable, "a new connection is not retried")
		assert.Equal(f, "[[1]]", cut.rows("SELECT 1"))

		// A connection that broke while it was idle is replaced unnoticed, also
		// if that shows only once the statement is sent.
		proxy.Cut()
		assert.Equal(f, "[[2]]", cut.rows("SELECT 2"))
		proxy.CutAfter("SELECT 3")
		assert.Equal(f, "[[3]]", cut.rows("SELECT 3"))
		proxy.Cut()
		assert.Contains(f, cut.text("sql_schema", `{"table":"log"}`), `"columns":[{"name":"n"`)
		proxy.Cut()
		cut.exec("INSERT INTO log VALUES (1)")
		assert.Equal(f, 1, f.logged())
	})
}

func TestSilentServerTimesOut(t *testing.T) {
	onEach(t, testdb.Engines(), func(f *fixture) {
		f.createLog()
		stalled, proxy := f.proxied()
		assert.Equal(f, "[[1]]", stalled.rows("SELECT 1"))
		proxy.Stall()
		for _, name := range []string{"sql_query", "sql_query", "sql_exec"} {
			ctx, cancel := context.WithTimeout(f.Context(), 100*time.Millisecond)
			_, err := stalled.tools.Invoke(ctx, name, sqlArgs("SELECT 1"))
			cancel()
			require.ErrorIs(f, err, tool.Timeout)
		}
		proxy.Cut()
		assert.Equal(f, "[[1]]", stalled.rows("SELECT 1"))
	})
}

func TestHugeValueIsRefusedOrClipped(t *testing.T) {
	onEach(t, allEngines(), func(f *fixture) {
		half := f.pick("repeat('x', 35000000)", "repeat('x', 15000000)", "zeroblob(35000000)")
		result, err := f.run("sql_query", "SELECT "+half)
		require.NoError(f, err)
		assert.Contains(f, result.String(), "…[clipped]")
		if f.dialect != guard.MySQL { // whose max_allowed_packet is the limit
			_, err = f.run("sql_query", "SELECT "+f.pick("repeat('x', 70000000)", "", "zeroblob(70000000)"))
			require.ErrorIs(f, err, tool.TooLarge)
			assert.ErrorContains(f, err, "64 MiB")
		}
		assert.Equal(f, "[[1]]", f.rows("SELECT 1"))
	})
}
