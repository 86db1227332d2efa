package maxcompute_test

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/sluice/sluice/guard"
	"github.com/sluice/sluice/maxcompute"
	"github.com/sluice/sluice/maxcompute/maxcomputetest"
	"github.com/sluice/sluice/tool"
	"github.com/sluice/sluice/tool/tooltest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// oneDay scans just under 10 GB of the fixture's 30.
const oneDay = "SELECT id FROM sluice_orders WHERE dt = '20260817'"

func warehouse(t *testing.T, more ...maxcomputetest.Table) *maxcomputetest.Warehouse {
	t.Helper()
	w, err := maxcomputetest.New(nil, append(maxcomputetest.Fixture(), more...)...)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, w.Close()) })
	return w
}

func toolsOn(t require.TestingT, p maxcompute.Provider, options maxcompute.Options) tool.Set {
	tools, err := maxcompute.Tools(p, &options)
	require.NoError(t, err)
	return tools
}

type args map[string]any

func invoke(ctx context.Context, tools tool.Set, name string, in args) (tool.Result, error) {
	encoded, _ := json.Marshal(in) // the tests' own values encode
	return tools.Invoke(ctx, name, encoded)
}

// call returns what the model reads.
func call(tools tool.Set, name string, in args) string {
	text, _ := tool.Render(invoke(context.Background(), tools, name, in))
	return text
}

// reply has the fields of any result.
type reply struct {
	JobID, Status, NextCursor, Newest string
	Tables, Partitions, Notes         []string
	Columns, Rows                     []json.RawMessage
	NextOffset, Total, ExportedRows   int
	Truncated, Capped                 bool
}

func ask(t require.TestingT, tools tool.Set, name string, in args) (r reply) {
	result, err := invoke(context.Background(), tools, name, in)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal([]byte(result.String()), &r))
	return r
}

// approving says yes to every request, and records it.
func approving(tools tool.Set, asked *[]string) tool.Set {
	return tools.With(guard.Ask(func(_ context.Context, r *guard.Request) (bool, error) {
		*asked = append(*asked, r.String())
		return true, nil
	}))
}

func TestToolsKeepTheToolContract(t *testing.T) {
	tools := toolsOn(t, warehouse(t), maxcompute.Options{})
	job := fmt.Sprintf(`{"jobId":%q}`, ask(t, tools, "mc_run_sql", args{"sql": oneDay}).JobID)
	const table, sql = `{"table":"sluice_orders"}`, `{"sql":"SELECT * FROM sluice_values"}`
	examples := [][]string{{`{}`}, {table}, {table}, {table}, {sql, `{"sql":"SELECT * FROM sluice_external"}`}, {sql, `{"sql":"SELECT 1","async":true}`}, {job}, {job}, {job}}
	require.Equal(t, strings.Fields(`mc_list_tables mc_describe_table mc_list_partitions mc_sample_table mc_explain_sql mc_run_sql
		mc_job_status mc_job_result mc_job_cancel`), tools.Names())
	for i, subject := range tools {
		t.Run(subject.Schema().Name, func(t *testing.T) { tooltest.Run(t, subject, examples[i]...) })
	}
}

func TestOptionsAreCheckedByTheirKeys(t *testing.T) {
	for key, options := range map[string]maxcompute.Options{
		"dryRunScanGBThreshold": {MaxScanGB: math.NaN()},
		"totalScanGBBudget":     {TotalScanGB: 1e-12},
		"maxPreviewRows":        {MaxPreviewRows: -1},
		"maxRows":               {MaxRows: 10},
		"maxResultChars":        {MaxResultChars: 999},
		"timeoutMs":             {Timeout: time.Microsecond},
	} {
		_, err := maxcompute.Tools(nil, &options)
		assert.ErrorContains(t, err, key+" must be")
	}
	_, err := maxcompute.Tools(nil, nil)
	assert.ErrorContains(t, err, "provider")
}

func TestToolsAndMaxcLinkNoDatabase(t *testing.T) {
	deps, err := exec.Command("go", "list", "-deps", ".").Output()
	require.NoError(t, err)
	assert.NotRegexp(t, `maxcompute/maxc|os/exec|sqlite|modelcontextprotocol`, string(deps))
	deps, err = exec.Command("go", "list", "-deps", "./maxc").Output()
	require.NoError(t, err)
	assert.NotRegexp(t, `sqlite|modelcontextprotocol`, string(deps))
}

func TestValues(t *testing.T) {
	tools := toolsOn(t, warehouse(t), maxcompute.Options{})
	const rows = `"rows":[[1,"9223372036854775807","12345678901234567890.12","NaN","华东 \"NaN\" <&>\n",true,"0xff00","2026-08-20",[1,"9007199254740993"]],` +
		`[2,"-9223372036854775808","-0.10","-Infinity","",false,"0x616263","1970-01-01",[]],[3,null,null,null,null,null,null,null,null]],"rowCount":3,"truncated":false`
	assert.Contains(t, call(tools, "mc_run_sql", args{"sql": "SELECT * FROM sluice_values"}), rows)
	assert.Contains(t, call(tools, "mc_sample_table", args{"table": "sluice_values", "maxRows": 3}), rows)
}

func TestValuesThatDoNotSuitTheirType(t *testing.T) {
	for _, c := range [][3]string{
		{"bigint", "13****11", `"13****11"`},
		{"BOOLEAN", "t***", `"t***"`},
		{"DOUBLE", "1e+22", `1e+22`},
		{"ARRAY<BIGINT>", "[1, *]", `"[1, *]"`},
		{"MAP<STRING,DOUBLE>", `{"9007199254740993\"": -9007199254740993, "b": [1.5e-7, true]}`, `{"9007199254740993\"":"-9007199254740993","b":[1.5e-7,true]}`},
		{"JSON", `{"a": 9007199254740993}`, `{"a":9007199254740993}`},
	} {
		p := &pages{columns: []maxcompute.Column{{Name: "a", Type: c[0]}}, total: 1, row: func(int) []maxcompute.Value { return []maxcompute.Value{{Text: c[1]}} }}
		assert.Equal(t, "["+c[2]+"]", string(ask(t, toolsOn(t, p, maxcompute.Options{}), "mc_job_result", args{"jobId": "j"}).Rows[0]))
	}
}

func TestRowLimits(t *testing.T) {
	tools := toolsOn(t, warehouse(t), maxcompute.Options{MaxRows: 60})
	for maxRows, want := range map[any]int{nil: 50, 3: 3, 1 << 40: 60} {
		in := args{"sql": oneDay}
		if maxRows != nil {
			in["maxRows"] = maxRows
		}
		r := ask(t, tools, "mc_run_sql", in)
		assert.Len(t, r.Rows, want)
		assert.True(t, r.Truncated)
	}
	assert.True(t, ask(t, tools, "mc_sample_table", args{"table": "sluice_orders", "maxRows": 49}).Truncated)
	assert.Contains(t, call(tools, "mc_run_sql", args{"sql": oneDay, "maxRows": 0}), "invalid_argument")
}

func TestReadOnlyHoldsWhateverIsWrappedAround(t *testing.T) {
	w := warehouse(t)
	var asked []string
	tools := approving(toolsOn(t, w, maxcompute.Options{}).With(guard.Approval()), &asked)
	for _, sql := range []string{"DROP TABLE sluice_values", "SET a=1; SELECT 1", "SELECT 1；DROP TABLE t", "TUNNEL DOWNLOAD t f", "SELECT '", ""} {
		for _, name := range []string{"mc_run_sql", "mc_explain_sql"} {
			assert.Contains(t, call(tools, name, args{"sql": sql}), `"denied"`, sql)
		}
	}
	assert.Empty(t, w.Submitted())
}

func TestWriteNeedsApprovalAndPassesTheGate(t *testing.T) {
	w := warehouse(t)
	tools := toolsOn(t, w, maxcompute.Options{AllowWrites: true})
	const copyDay = "CREATE TABLE day AS " + oneDay
	for _, sql := range []string{copyDay, "SET a=1; SELECT 1"} {
		assert.Contains(t, call(tools, "mc_run_sql", args{"sql": sql}), "needs_approval")
	}
	var asked []string
	assert.Contains(t, call(approving(tools.With(guard.ReadOnly()), &asked), "mc_run_sql", args{"sql": copyDay}), "denied")
	assert.Contains(t, call(approving(tools, &asked), "mc_run_sql", args{"sql": "DROP TABLE a; DROP TABLE b"}), "script")
	assert.Empty(t, asked)
	assert.Contains(t, call(approving(tools, &asked), "mc_run_sql", args{"sql": "CREATE TABLE every AS SELECT * FROM sluice_orders"}), "too_costly")
	assert.Empty(t, w.Submitted())

	assert.Equal(t, "success", ask(t, approving(tools, &asked), "mc_run_sql", args{"sql": copyDay}).Status)
	assert.Contains(t, asked[1], "  | "+copyDay)
	assert.Contains(t, call(tools, "mc_run_sql", args{"sql": "SELECT COUNT(*) FROM day"}), "[[100]]")
	assert.Equal(t, []maxcompute.Query{{SQL: copyDay, Write: true}, {SQL: "SELECT COUNT(*) FROM day"}}, w.Submitted())
}
