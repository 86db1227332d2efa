package maxc_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/sluice/sluice/guard"
	"github.com/sluice/sluice/internal/maxctest"
	"github.com/sluice/sluice/maxcompute"
	"github.com/sluice/sluice/maxcompute/maxc"
	"github.com/sluice/sluice/maxcompute/maxcomputetest"
	"github.com/sluice/sluice/tool"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// rig is the tools on the provider on the stand-in on a warehouse.
type rig struct {
	*maxctest.Server
	warehouse *maxcomputetest.Warehouse
	provider  *maxc.Provider
	tools     tool.Set
}

func newRig(tb testing.TB, options maxc.Options, limits *maxcompute.Options) rig {
	tb.Helper()
	w, err := maxcomputetest.New(nil, maxcomputetest.Fixture()...)
	require.NoError(tb, err)
	tb.Cleanup(func() { assert.NoError(tb, w.Close()) })
	r := rig{Server: maxctest.Start(tb, w), warehouse: w}
	options.Bin = r.Bin
	r.provider, err = maxc.New(&options)
	require.NoError(tb, err)
	r.tools, err = maxcompute.Tools(r.provider, limits)
	require.NoError(tb, err)
	return r
}

// call returns what the model reads, which never holds a token or --force.
func (r rig) call(t *testing.T, name, args string) string {
	t.Helper()
	text, _ := tool.Render(r.tools.Invoke(t.Context(), name, []byte(args)))
	assert.NotContains(t, text, maxctest.Token)
	assert.NotContains(t, text, "--force")
	return text
}

// on replaces the replies to one command.
func (r rig) on(command string, reply func(ctx context.Context, usual func() maxctest.Reply) maxctest.Reply) {
	r.Intercept(func(ctx context.Context, run maxctest.Run, usual func() maxctest.Reply) maxctest.Reply {
		if run.Is(command) {
			return reply(ctx, usual)
		}
		return usual()
	})
}

func (r rig) answer(command string, reply maxctest.Reply) {
	r.on(command, func(context.Context, func() maxctest.Reply) maxctest.Reply { return reply })
}

func TestConforms(t *testing.T) {
	maxcomputetest.Run(t, newRig(t, maxc.Options{Project: "odps_demo"}, nil).provider)
}

func TestQueryTakesThreeProcessesWithSQLOnStdin(t *testing.T) {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	r := newRig(t, maxc.Options{Project: "odps_demo", Dir: dir}, nil)
	assert.JSONEq(t, `{"jobId":"simulated000001","status":"success","totalRows":1,"columns":["a"],"rows":[["$(id) 订"]],"rowCount":1,"truncated":false}`,
		r.call(t, "mc_run_sql", `{"sql":"SELECT '$(id) 订' AS a"}`))
	const sql = "SELECT '$(id) 订' AS a"
	assert.Equal(t, []maxctest.Run{
		{Args: strings.Fields("--version"), Dir: dir},
		{Args: strings.Fields("query cost --stdin --project=odps_demo --json"), Stdin: sql, Dir: dir},
		{Args: strings.Fields("job submit --no-mcqa --stdin --project=odps_demo --json"), Stdin: sql, Dir: dir},
		{Args: strings.Fields("job wait simulated000001 --timeout=15 --json"), Dir: dir},
	}, r.Runs(""))
}

func TestWorkingDirectoryIsHomeAndBinIsRelativeToTheStart(t *testing.T) {
	r := newRig(t, maxc.Options{}, nil)
	home, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	t.Setenv("HOME", home)
	t.Chdir(filepath.Dir(r.Bin))
	p, err := maxc.New(&maxc.Options{Bin: "./maxc"})
	require.NoError(t, err)
	t.Chdir(os.TempDir())
	_, err = p.Probe(t.Context())
	require.NoError(t, err)
	assert.Equal(t, home, r.Runs("auth")[0].Dir)
}

func TestForceGoesOnlyWithAnApprovedWrite(t *testing.T) {
	r := newRig(t, maxc.Options{}, &maxcompute.Options{AllowWrites: true})
	assert.Contains(t, r.call(t, "mc_run_sql", `{"sql":"CREATE TABLE t (a BIGINT)"}`), "needs_approval")
	assert.Empty(t, r.Runs(""))
	r.tools = r.tools.With(guard.Ask(func(context.Context, *guard.Request) (bool, error) { return true, nil }))
	for sql, forced := range map[string]bool{"CREATE TABLE t (a BIGINT)": true, "SELECT 1": false, "SET a=1; SELECT 1": false} {
		assert.Contains(t, r.call(t, "mc_run_sql", `{"sql":"`+sql+`"}`), `"success"`)
		runs := r.Runs("job submit")
		assert.Equal(t, forced, strings.Contains(strings.Join(runs[len(runs)-1].Args, " "), "--force"), sql)
	}
}

func TestReadThatMaxcRefusesIsNotForced(t *testing.T) {
	r := newRig(t, maxc.Options{}, nil)
	assert.Contains(t, r.call(t, "mc_run_sql", `{"sql":"FROM sluice_values SELECT id"}`), "rewrite a read that starts with FROM")
	assert.Empty(t, r.Runs("job"))
}

func TestArgumentsThatCouldBeFlagsStartNothing(t *testing.T) {
	r := newRig(t, maxc.Options{}, nil)
	p, ctx := r.provider, t.Context()
	for _, bad := range []string{"--config=x", "-h", "a b", "a\x00", "a\n"} {
		_, tables := p.Tables(ctx, bad, "")
		_, schema := p.Tables(ctx, "", bad)
		_, describe := p.Describe(ctx, maxcompute.TableName{Name: bad})
		_, submit := p.Submit(ctx, maxcompute.Query{Project: bad, SQL: "SELECT 1"})
		_, status := p.Status(ctx, bad)
		_, result := p.Result(ctx, maxcompute.ResultRequest{JobID: bad})
		for _, err := range []error{tables, schema, describe, submit, status, result} {
			assert.ErrorIs(t, err, tool.InvalidArgument, "%q", bad)
		}
	}
	_, err := p.Submit(ctx, maxcompute.Query{SQL: "SELECT ']]>'"})
	assert.ErrorIs(t, err, tool.Denied)
	assert.Empty(t, r.Runs(""))
}

func TestNewNamesTheBadSetting(t *testing.T) {
	_, err := maxc.New(&maxc.Options{Project: "a b"})
	assert.ErrorContains(t, err, "project must be")
	_, err = maxc.New(&maxc.Options{Timeout: -time.Second})
	assert.ErrorContains(t, err, "timeoutMs must be")
}

func TestVersions(t *testing.T) {
	r := newRig(t, maxc.Options{}, nil)
	for _, printed := range []string{"maxc 0.4.6", "maxc 0.9.0", "maxc 0.9", "maxc 0.9.1rc1", "maxc 0.9.1.dev0", "Python 3.12.1", ""} {
		r.answer("--version", maxctest.Reply{Stdout: printed + "\n"})
		assert.Contains(t, r.call(t, "mc_run_sql", `{"sql":"SELECT 1"}`), "pip install --upgrade maxc-cli", printed)
		assert.NotContains(t, r.call(t, "mc_run_sql", `{"sql":"SHOW TABLES"}`), "may have started")
	}
	assert.Len(t, r.Runs(""), len(r.Runs("--version")), "nothing else ran")
	for _, printed := range []string{"maxc 0.9.1", "maxc 0.9.10", "maxc 0.10.0rc1", "maxc 1.0"} {
		r.answer("--version", maxctest.Reply{Stdout: printed + "\n"})
		probe, err := r.provider.Probe(t.Context())
		require.NoError(t, err)
		assert.Equal(t, printed, probe.Version)
	}
}

func TestMissingMaxcNamesTheFix(t *testing.T) {
	for _, bin := range []string{"no-such-maxc", filepath.Join(t.TempDir(), "maxc")} {
		p, err := maxc.New(&maxc.Options{Bin: bin})
		require.NoError(t, err)
		_, err = p.Tables(t.Context(), "", "")
		require.ErrorIs(t, err, tool.Unavailable)
		assert.Contains(t, tool.AsError(err).Hint, "pip install maxc-cli")
	}
}

func TestLoggedOutNamesTheFix(t *testing.T) {
	r := newRig(t, maxc.Options{}, nil)
	assert.Contains(t, r.call(t, "mc_sample_table", `{"table":"sluice_orders","partition":"dt=1"}`), "invalid_argument")
	r.Intercept(func(_ context.Context, run maxctest.Run, usual func() maxctest.Reply) maxctest.Reply {
		switch {
		case run.Is("--version"):
			return usual()
		case run.Is("auth"):
			return maxctest.Reply{Stdout: `{"status":"success","data":{"identity":{"authenticated":false,"validation_status":"missing_configuration"}}}`}
		}
		return maxctest.Failure("VALIDATION_ERROR", "some words")
	})
	for name, args := range map[string]string{"mc_list_tables": `{}`, "mc_run_sql": `{"sql":"SELECT 1"}`, "mc_job_status": `{"jobId":"1"}`} {
		assert.Contains(t, r.call(t, name, args), "maxc auth login", name)
	}
	text := r.call(t, "mc_run_sql", `{"sql":"SHOW TABLES"}`)
	assert.Contains(t, text, "maxc auth login")
	assert.NotContains(t, text, "may have started")
	_, err := r.provider.Probe(t.Context())
	assert.ErrorContains(t, err, "not logged in")
}

func TestNothingIsSubmittedWithoutAFigure(t *testing.T) {
	r := newRig(t, maxc.Options{}, nil)
	estimate := func(figure string) maxctest.Reply {
		return maxctest.Reply{Stdout: `{"status":"success","data":{"analysis":{` + figure + `}}}`}
	}
	const key = `"estimated_input_size_bytes":`
	for _, reply := range []maxctest.Reply{
		estimate(""), estimate(key + "null"), estimate(key + "-1"), estimate(key + `"0"`), estimate(key + "NaN"), estimate(key + "1e30"),
		estimate(key + "99999999999999999999"), estimate(key + "10737418241"), estimate(key + "10737418240.5"),
		{Stdout: estimate(key + "0").Stdout, Exit: 1}, {Stdout: "Traceback"}, {}, maxctest.Failure("SQL_ERROR", "ODPS-0010000"),
	} {
		r.answer("query cost", reply)
		assert.Contains(t, r.call(t, "mc_run_sql", `{"sql":"SELECT 1"}`), `"error"`, reply.Stdout)
	}
	assert.Empty(t, r.Runs("job"))
}

func TestCancelledCallWaitsForTheIDAndCancelsTheJob(t *testing.T) {
	r := newRig(t, maxc.Options{}, nil)
	ctx, cancel := context.WithCancel(t.Context())
	r.on("job submit", func(_ context.Context, usual func() maxctest.Reply) maxctest.Reply {
		reply := usual()
		cancel()
		time.Sleep(50 * time.Millisecond)
		return reply
	})
	_, err := r.tools.Invoke(ctx, "mc_run_sql", []byte(`{"sql":"SELECT * FROM sluice_slow"}`))
	require.ErrorIs(t, err, tool.Canceled)
	assert.Contains(t, r.call(t, "mc_job_status", `{"jobId":"simulated000001"}`), `"status":"cancelled"`)
}

func TestFailedSubmissionKeepsItsJob(t *testing.T) {
	r := newRig(t, maxc.Options{}, nil)
	r.answer("job submit", maxctest.Reply{Exit: 1, Stdout: `{"status":"failure","metadata":{"job_id":"j1"},
		"error":{"code":"BACKEND_CONNECTION_ERROR","message":"reset at https://logview/?i=j1&token=` + maxctest.Token + `"}}`})
	assert.Contains(t, r.call(t, "mc_run_sql", `{"sql":"SELECT 1"}`), "job j1: reset at https://logview/?i=j1\"")
	assert.Len(t, r.Runs("job submit"), 1)
}

func TestJobOfTheConfiguredProjectIsFound(t *testing.T) {
	r := newRig(t, maxc.Options{Project: "odps_demo"}, nil)
	r.call(t, "mc_run_sql", `{"sql":"SELECT 1"}`)
	r.answer("job status simulated000001 --json", maxctest.Failure("NOT_FOUND", "not in the default project"))
	text := r.call(t, "mc_job_status", `{"jobId":"simulated000001"}`)
	assert.Contains(t, text, `"status":"success"`)
	assert.Contains(t, text, `"logview":"https://logview.example.com/logview/?p=odps_demo&i=simulated000001"`)
}

func TestCatalog(t *testing.T) {
	r := newRig(t, maxc.Options{}, nil)
	assert.JSONEq(t, `{"project":"odps_demo","tables":["sluice_values"],"total":1}`, r.call(t, "mc_list_tables", `{"prefix":"SLUICE_V"}`), "it is on the second page")
	assert.NotContains(t, r.call(t, "mc_describe_table", `{"table":"sluice_values"}`), "9223372036854775807")
	r.answer("meta partitions", maxctest.Reply{Stdout: `{"status":"success","data":{"partitions":["dt='1'"]},"agent_hints":{"warnings":["See dt='2'."]}}`})
	assert.Regexp(t, `"newest":"dt=20260819,region=west".*"truncated":true`, r.call(t, "mc_list_partitions", `{"table":"sluice_orders"}`))
	r.answer("meta list-tables", maxctest.Reply{Stdout: `{"status":"success","data":{"pagination":{"has_more":true,"next_cursor":"3"}}}`})
	assert.Contains(t, r.call(t, "mc_list_tables", `{}`), "does not come to an end")
	r.answer("meta list-tables", maxctest.Reply{Stdout: `{"status":"success","data":{"tables":[{"table_name":"t","schema_name":"s"}]},"metadata":{"cache_stale":true}}`})
	assert.Regexp(t, `"tables":\["s.t"\].*maxc cache build`, r.call(t, "mc_list_tables", `{"prefix":"t"}`))
}

func TestExportThroughSubprocesses(t *testing.T) {
	dir := t.TempDir()
	r := newRig(t, maxc.Options{}, &maxcompute.Options{ExportDir: dir})
	assert.Contains(t, r.call(t, "mc_job_result", `{"jobId":"`+maxctest.SyntheticJob(2500)+`","exportFile":"a.csv"}`), `"exportedRows":2500`)
	data, err := os.ReadFile(filepath.Join(dir, "a.csv"))
	require.NoError(t, err)
	lines := strings.Split(string(data), "\n")
	require.Len(t, lines, 2502)
	assert.Equal(t, "9007199254742992,buyer-2000,华东,0.90,NaN,2026-08-20T09:30:00+08:00", lines[2001])
}
