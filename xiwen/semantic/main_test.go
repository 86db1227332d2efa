package semantic_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/sluice/sluice/sqlx"
	"github.com/sluice/sluice/sqlx/sqlite"
	"github.com/sluice/sluice/tool"
	"github.com/sluice/sluice/xiwen"
	"github.com/sluice/sluice/xiwen/semantic"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func file(tb testing.TB, name string) string {
	tb.Helper()
	data, err := os.ReadFile("testdata/" + name)
	require.NoError(tb, err)
	return string(data)
}

func exec(tb testing.TB, tools tool.Set, script string) {
	tb.Helper()
	args, _ := json.Marshal(map[string]string{"sql": script})
	_, err := tools.Invoke(tb.Context(), "sql_exec", args)
	require.NoError(tb, err)
}

// database returns tools that can write, on a new SQLite database.
func database(tb testing.TB, script string) tool.Set {
	tb.Helper()
	p, err := sqlite.Open(sqlx.Settings{})
	require.NoError(tb, err)
	tb.Cleanup(func() { _ = p.Close() })
	tools, err := sqlx.Tools(p, &sqlx.Options{SkipApproval: true, MaxResultChars: 1_000_000})
	require.NoError(tb, err)
	exec(tb, tools, script)
	return tools
}

func engineOn(tb testing.TB, tools tool.Set, yaml string, options semantic.Options) *semantic.Engine {
	tb.Helper()
	layer, err := semantic.ParseLayer([]byte(yaml))
	require.NoError(tb, err)
	options.Now = func() time.Time { return time.Date(2026, 5, 20, 23, 30, 0, 0, time.FixedZone("", -8*3600)) }
	e, err := semantic.New(layer, tools, &options)
	require.NoError(tb, err)
	tb.Cleanup(func() { _ = e.Close() })
	return e
}

// shop has few orders, since most tests look only at how a question is read.
func shop(tb testing.TB) *semantic.Engine {
	script := strings.NewReplacer("15000", "400", "6000", "200", "TEMP ", "").Replace(file(tb, "shop.sql"))
	return engineOn(tb, database(tb, script), file(tb, "layer.yaml"), semantic.Options{})
}

func clinic(tb testing.TB, options semantic.Options) (*semantic.Engine, tool.Set) {
	tools := database(tb, file(tb, "clinic.sql"))
	return engineOn(tb, tools, file(tb, "clinic.yaml"), options), tools
}

func ask(tb testing.TB, e *semantic.Engine, question string) xiwen.Answer {
	tb.Helper()
	answer, err := e.Ask(tb.Context(), question, nil)
	require.NoError(tb, err, question)
	return answer
}

func rows(a xiwen.Answer) string {
	data, _ := json.Marshal(a.Rows)
	return string(data)
}
