package sqlx_test

import (
	"context"
	"flag"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/stdlib"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/guard"
)

var differentialTexts = flag.Int("texts", 6000, "statements for TestGuardAgainstEngines to make for each mode of each engine")

// noise is what opens, closes or escapes a string, a name or a comment in some dialect.
var noise = []string{
	`'`, `'`, `''`, `\`, `\'`, `\\`, `"`, `\"`, "`", `[`, `]`, `E'`, `U&'`, `N'`, `x'`, `$$`, `$a$`, `$a`, `@a(`, `(`, `)`,
	`--`, `-- `, `#`, `/*`, `*/`, `/*!`, `/*!50000`, `/*!999999`, `/*M!`, `/*+`, "\n", "\r", " ", "\u00a0", `,`, `;`, ` AS a `,
}

// disguise returns a write of the table log with noise around it. Often the
// noise is repeated after it, which closes whatever it opened in some reading.
func disguise(random *rand.Rand, writes []string) string {
	some := func() string {
		var b strings.Builder
		for range random.IntN(4) {
			b.WriteString(noise[random.IntN(len(noise))])
		}
		return b.String()
	}
	opener := noise[random.IntN(len(noise))]
	starts := []string{"SELECT ", "SELECT 1 ", "SELECT 1, ", "SELECT 'a' ", "EXPLAIN ", "WITH w AS (SELECT 1) ", ""}
	return starts[random.IntN(len(starts))] + opener + some() + writes[random.IntN(len(writes))] +
		[]string{" -- ", " # ", " ", "; SELECT "}[random.IntN(4)] + []string{opener, some(), some() + opener}[random.IntN(3)]
}

// Every text runs with full rights, no read-only mode and several statements
// allowed. None that the guard passes may write, and some that it refuses must.
func TestGuardAgainstEngines(t *testing.T) {
	onEach(t, allEngines(), func(f *fixture) {
		f.createLog()
		conn, err := f.admin.Conn(f.Context())
		require.NoError(f, err)
		defer conn.Close()
		run := func(sql string) {
			if f.dialect != guard.Postgres {
				_, _ = conn.ExecContext(context.Background(), sql) // most texts are not SQL
				return
			}
			require.NoError(f, conn.Raw(func(c any) error {
				_, _ = c.(*stdlib.Conn).Conn().PgConn().Exec(context.Background(), sql).ReadAll()
				return nil
			}))
		}
		writes := []string{"; INSERT INTO log VALUES (1);", "INSERT INTO log VALUES (1)", " ANALYZE INSERT INTO log VALUES (1)"}
		modes := strings.Split(f.pick(
			"SET standard_conforming_strings = on;SET standard_conforming_strings = off",
			"SET sql_mode = '';SET sql_mode = 'NO_BACKSLASH_ESCAPES';SET sql_mode = 'ANSI_QUOTES'", "SELECT 1"), ";")
		random, passed, caught := rand.New(rand.NewPCG(7, 11)), 0, 0
		for _, mode := range modes {
			_, err := conn.ExecContext(f.Context(), mode)
			require.NoError(f, err)
			for i := range *differentialTexts {
				sql := disguise(random, writes)
				allowed := guard.CheckRead(f.dialect, sql) == nil
				if !allowed && i%20 != 0 {
					continue
				}
				run(sql)
				var written int
				require.NoError(f, conn.QueryRowContext(f.Context(), "SELECT count(*) FROM log").Scan(&written), "after %q", sql)
				if allowed {
					passed++
					assert.Zero(f, written, "after %s, the guard passed %q", mode, sql)
				}
				if written > 0 {
					caught++
					run("DELETE FROM log")
				}
			}
		}
		f.Logf("%d texts passed the guard, and %d of those sampled from the rest wrote", passed, caught)
		assert.True(f, passed > 0 && caught > 0)
	})
}
