package sqlx_test

import (
	"context"
	"encoding/json"
	"errors"
	"os/exec"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/sluice/sluice/guard"
	"github.com/sluice/sluice/sqlx"
	"github.com/sluice/sluice/tool"
	"github.com/sluice/sluice/tool/tooltest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestToolsKeepTheContract(t *testing.T) {
	f := newFixture(t, sqliteEngine)
	f.createLog()
	tools, err := sqlx.Tools(f.provider, nil)
	require.NoError(t, err)
	examples := map[string][]string{
		"sql_query":  {`{"sql":"SELECT ?, 2.5, NULL","params":["a"],"maxRows":5}`},
		"sql_exec":   {`{"sql":"INSERT INTO log VALUES (1) RETURNING n"}`},
		"sql_schema": {`{}`, `{"table":"log"}`, `{"search":"log","detail":"full"}`},
	}
	assert.Equal(t, []string{"sql_list", "sql_query", "sql_exec", "sql_schema", "sql_stats", "sql_health"}, tools.Names())
	for _, subject := range tools {
		t.Run(subject.Schema().Name, func(t *testing.T) { tooltest.Run(t, subject, examples[subject.Schema().Name]...) })
	}
}

func TestInvalidOptions(t *testing.T) {
	p := newFixture(t, sqliteEngine).provider
	for want, options := range map[string]sqlx.Options{
		"maxRows must be from 1 to 10000":         {MaxRows: 10_001},
		"maxRows must be from 1 to 10000, not -1": {MaxRows: -1},
		"maxResultChars":                          {MaxResultChars: 999},
		"queryTimeoutMs":                          {QueryTimeout: time.Second},
		"execTimeoutMs":                           {ExecTimeout: time.Hour},
	} {
		_, err := sqlx.Tools(p, &options)
		assert.ErrorContains(t, err, want)
	}
	for want, connections := range map[string][]sqlx.Connection{
		"must not be empty": nil,
		"has no name":       {{Provider: p}},
		"has no provider":   {{Name: "a"}},
		"two connections":   {{Name: "a", Provider: p}, {Name: "A", Provider: p}},
	} {
		_, err := sqlx.ToolsFor(connections, nil)
		assert.ErrorContains(t, err, want)
	}
}

func TestReadOnlyConnections(t *testing.T) {
	f := newFixture(t, sqliteEngine)
	f.createLog()
	locked, open := sqlx.Connection{Name: "prod", Provider: f.provider, ReadOnly: true}, sqlx.Connection{Name: "scratch", Provider: f.provider}
	tools := func(options sqlx.Options, connections ...sqlx.Connection) tool.Set {
		set, err := sqlx.ToolsFor(connections, &options)
		require.NoError(t, err)
		return set
	}
	assert.NotContains(t, tools(sqlx.Options{ReadOnly: true}, open).Names(), "sql_exec")
	assert.NotContains(t, tools(sqlx.Options{}, locked).Names(), "sql_exec")

	both := tools(sqlx.Options{SkipApproval: true}, locked, open)
	for args, want := range map[string]error{
		`{"sql":"INSERT INTO log VALUES (1)"}`:                        tool.Denied,
		`{"sql":"INSERT INTO log VALUES (1)","connection":"PROD"}`:    tool.Denied,
		`{"sql":"INSERT INTO log VALUES (1)","connection":"other"}`:   tool.NotFound,
		`{"sql":"INSERT INTO log VALUES (1)","connection":"scratch"}`: nil,
	} {
		_, err := both.Invoke(t.Context(), "sql_exec", []byte(args))
		assert.ErrorIs(t, err, want, args)
	}
	assert.Equal(t, 1, f.logged())
}

func TestWritesNeedApproval(t *testing.T) {
	f := newFixture(t, sqliteEngine)
	f.createLog()
	tools, err := sqlx.ToolsFor([]sqlx.Connection{{Name: "shop", Provider: f.provider}}, nil)
	require.NoError(t, err)
	args := []byte(`{"sql":"INSERT INTO log VALUES (?); UPDATE log SET n = n + 1; VACUUM","params":[41]}`)
	_, err = tools.Invoke(t.Context(), "sql_exec", args)
	require.ErrorIs(t, err, tool.NeedsApproval)

	for _, answer := range []bool{false, true} {
		assert.Zero(t, f.logged())
		_, err = tools.With(guard.Ask(func(_ context.Context, r *guard.Request) (bool, error) {
			for _, part := range []string{`on "shop"`, "| UPDATE log SET n = n + 1", "41", "WARNING: statement 2", "not one transaction"} {
				assert.Contains(t, r.String(), part)
			}
			return answer, nil
		})).Invoke(t.Context(), "sql_exec", args)
		assert.Equal(t, answer, err == nil)
	}
	assert.Equal(t, "[[42]]", f.rows("SELECT n FROM log"))
}

func TestInvalidCalls(t *testing.T) {
	f := newFixture(t, sqliteEngine)
	f.createLog()
	for _, c := range []struct {
		name, args string
		want       tool.Code
	}{
		{"sql_exec", `{"sql":"INSERT INTO log VALUES (1); COMMIT"}`, tool.Denied},
		{"sql_exec", `{"sql":"BEGIN; INSERT INTO log VALUES (1)"}`, tool.Denied},
		{"sql_exec", `{"sql":"BEGIN; INSERT INTO log VALUES (1); ROLLBACK"}`, tool.Denied},
		{"sql_exec", `{"sql":"BEGIN; INSERT INTO log VALUES (1); COMMIT; BEGIN; COMMIT"}`, tool.Denied},
		{"sql_exec", `{"sql":"INSERT INTO log VALUES (1); SELECT 'open"}`, tool.Denied},
		{"sql_exec", `{"sql":"BEGIN; COMMIT"}`, tool.InvalidArgument},
		{"sql_query", `{"sql":"SELECT 1","SQL":"INSERT INTO log VALUES (1)"}`, tool.InvalidArgument},
		{"sql_query", `{"sql":"SELECT ?","params":[[1]]}`, tool.InvalidArgument},
		{"sql_query", `{"sql":"SELECT 1","maxRows":0}`, tool.InvalidArgument},
		{"sql_schema", `{"offset":-1}`, tool.InvalidArgument},
		{"sql_schema", `{"table":"log","search":"log"}`, tool.InvalidArgument},
		{"sql_schema", `{"table":"log\u0000"}`, tool.InvalidArgument},
		{"sql_health", `{"connection":"other"}`, tool.NotFound},
	} {
		_, err := f.tools.Invoke(t.Context(), c.name, []byte(c.args))
		assert.ErrorIs(t, err, c.want, c.args)
	}
	assert.Zero(t, f.logged())
}

// probed is a provider that can only be probed.
type probed struct {
	sqlx.Provider
	probe func(context.Context) error
}

func (probed) Info() sqlx.Info { return sqlx.Info{Dialect: guard.Postgres} }

func (p probed) Probe(ctx context.Context) (sqlx.Probe, error) { return sqlx.Probe{}, p.probe(ctx) }

func TestProbesRunInParallelAndFailApart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var both sync.WaitGroup
		both.Add(2)
		meet := probed{probe: func(context.Context) error { both.Done(); both.Wait(); return nil }}
		tools, err := sqlx.ToolsFor([]sqlx.Connection{
			{Name: "a", Provider: meet},
			{Name: "hung", Provider: probed{probe: func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() }}},
			{Name: "down", Provider: probed{probe: func(context.Context) error { return errors.New("refused") }}},
			{Name: "broken", Provider: probed{probe: func(context.Context) error { panic("bug") }}},
			{Name: "b", Provider: meet},
		}, &sqlx.Options{QueryTimeout: 5 * time.Second})
		require.NoError(t, err)
		result, err := tools.Invoke(t.Context(), "sql_list", nil)
		require.NoError(t, err)
		var got struct {
			OK          bool
			Connections []status
			Settings    json.RawMessage
		}
		require.NoError(t, json.Unmarshal(result.Body, &got))
		var failures []string
		for _, s := range got.Connections {
			failures = append(failures, s.Error)
		}
		assert.False(t, got.OK)
		assert.Equal(t, []string{"", "no answer in 3.5s", "refused", "the provider panicked", ""}, failures)
		assert.JSONEq(t, `{"readOnly":false,"writeApproval":true,"maxRows":1000,"maxResultChars":50000,"queryTimeoutMs":5000,"execTimeoutMs":120000}`, string(got.Settings))
	})
}

func TestImportsStayLight(t *testing.T) {
	const root = "github.com/sluice/sluice/"
	goCommand := func(args ...string) string {
		command := exec.CommandContext(t.Context(), "go", args...)
		command.Env = append(command.Environ(), "CGO_ENABLED=0")
		out, err := command.CombinedOutput()
		require.NoError(t, err, string(out))
		return string(out)
	}
	goCommand("build", root+"sqlx", root+"sqlx/postgres", root+"sqlx/sqlite")
	assert.NotRegexp(t, "sqlite|mysql|modelcontextprotocol|yaml|tablerag|excelize", goCommand("list", "-deps", root+"sqlx", root+"sqlx/postgres"))
	assert.NotRegexp(t, "sluice/(sqlx|maxcompute|xiwen|tablerag)|pgx|sqlite|mysql|modelcontextprotocol", goCommand("list", "-deps", root+"tool", root+"guard", root+"bound"))
}
