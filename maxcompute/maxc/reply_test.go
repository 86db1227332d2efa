package maxc

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/sluice/sluice/maxcompute"
	"github.com/sluice/sluice/tool"
)

// canned is a provider that starts no process.
func canned(stdout func(args []string) []byte) *Provider {
	p, _ := New(nil) // the defaults are valid
	p.version.Store(new("0.9.9"))
	p.execute = func(_ context.Context, args []string, _ string) (output, error) {
		return output{stdout: stdout(args)}, nil
	}
	return p
}

func resultOf(stdout string) (maxcompute.Page, error) {
	return canned(func([]string) []byte { return []byte(stdout) }).Result(context.Background(), maxcompute.ResultRequest{JobID: "j", Limit: 20_000})
}

func rowsReply(schema, rows string) string {
	return `{"status":"success","data":{"result":{"rows":[` + rows + `],"schema":[` + schema + `]}}}`
}

func TestCells(t *testing.T) {
	for _, c := range []struct{ declared, printed, want string }{
		{"BIGINT", "-9223372036854775808", "-9223372036854775808"},
		{"DOUBLE", "-Infinity", "-Infinity"},
		{"ARRAY<DOUBLE>", "[\n NaN, Infinity,\n1e-07]", `["NaN","Infinity",1e-07]`},
		{"MAP<STRING,BIGINT>", `{"\u534e": 9007199254740993}`, `{"华":9007199254740993}`},
		{"STRING", `"a \"NaN\\\" \ud83d"`, "a \"NaN\\\" \ufffd"},
		{"JSON", `"text"`, `"text"`},
		{"BINARY", `"ff00"`, "\xff\x00"},
		{"BINARY", `"6162"`, "6162"},
	} {
		page, err := resultOf(rowsReply(`{"name":"a","type":"`+c.declared+`"}`, `{"a":`+c.printed+`}`))
		require.NoError(t, err)
		assert.Equal(t, [][]maxcompute.Value{{{Text: c.want}}}, page.Rows)
		assert.Equal(t, c.printed == `"ff00"`, len(page.Notes) == 1, "only a guess is noted")
	}
}

func TestRowsThatLostAValueAreAnError(t *testing.T) {
	const a, b = `{"name":"a","type":"BIGINT"}`, `{"name":"b","type":"BIGINT"}`
	_, err := resultOf(rowsReply(a+","+a, `{"a":2}`))
	assert.ErrorContains(t, err, `two columns called "a"`)
	for _, rows := range []string{`{"a":1}`, `{"a":1,"c":2}`, `[1,2]`} {
		_, err = resultOf(rowsReply(a+","+b, rows))
		assert.ErrorIs(t, err, errRows, rows)
	}
}

func TestRowsWithoutASchemaSurvive(t *testing.T) {
	page, err := resultOf(rowsReply("", `{"b":"x","a":1}`))
	require.NoError(t, err)
	assert.Equal(t, []maxcompute.Column{{Name: "b", Type: "STRING"}, {Name: "a", Type: "STRING"}}, page.Columns)
	assert.Equal(t, [][]maxcompute.Value{{{Text: "x"}, {Text: "1"}}}, page.Rows)
}

func TestWarnings(t *testing.T) {
	for _, c := range []struct {
		warning      string
		rows, total  int
		more, capped bool
		note         string
	}{
		{"At most 10000 rows.", 1, 10_000, true, true, ""},
		{"limited to 10,000", 1, -1, false, true, ""},
		{"At most 10000 rows.", 1, 1, false, false, "This one has fewer"},
		{"Only 10000 rows are included.", 10_000, 30_000, true, false, ""},
		{"Only 100000 rows, of job 20260820010000g, after 0.10000 s.", 1, -1, true, false, ""},
		{"", 1, 10_000, true, false, ""},
		{"Masked columns: hotel_id", 1, 1, false, false, "hotel_id"},
	} {
		page, err := resultOf(fmt.Sprintf(`{"status":"success","data":{"result":{"rows":[{}%s],"schema":[],"row_count":%d},"pagination":{"has_more":%t}},
			"agent_hints":{"warnings":[%q]}}`, strings.Repeat(",{}", c.rows-1), c.total, c.more, c.warning))
		require.NoError(t, err)
		assert.Equal(t, c.capped, page.Capped, c.warning)
		assert.Equal(t, c.note != "", len(page.Notes) > 0, c.warning)
		assert.Contains(t, strings.Join(page.Notes, ""), c.note)
	}
}

func TestJobStates(t *testing.T) {
	for stdout, want := range map[string]maxcompute.State{
		`{"status":"success","data":{"job":{"status":"cancelled"}}}`:                                   maxcompute.Cancelled,
		`{"status":"success","data":{"job":{"status":"suspended"}}}`:                                   "suspended",
		`{"status":"failure","data":{"job":{"status":"failure"}},"error":null}`:                        maxcompute.Failure,
		`{"status":"pending","data":{"job":{"job_id":"j"}}}`:                                           maxcompute.Running,
		`{"status":"failure","data":{"value":null},"error":{"code":"JOB_TIMEOUT"},"agent_hints":null}`: maxcompute.Running,
	} {
		page, err := resultOf(stdout)
		require.NoError(t, err, stdout)
		assert.Equal(t, want, page.Job.State, stdout)
	}
	for _, data := range []string{`{"result":{"rows":[]}}`, `{"job":{"job_id":"j"}}`, `{"job":{"status":"success"}}`} {
		_, err := resultOf(`{"status":"failure","data":` + data + `,"error":{"code":"BACKEND_CONNECTION_ERROR"}}`)
		assert.ErrorIs(t, err, tool.Unavailable, data)
	}
}

func TestQuotingLeavesStringsAlone(t *testing.T) {
	pieces := rapid.SliceOf(rapid.SampledFrom([]string{"NaN", "-Infinity", `"`, `\`, ": ", ",", "订"}))
	for seed := range 200 {
		text, err := json.Marshal(strings.Join(pieces.Example(seed), ""))
		require.NoError(t, err)
		assert.Equal(t, fmt.Sprintf("[%s,\"NaN\",\n%[1]s,\"-Infinity\"]", text), string(quoteNonFinite(fmt.Appendf(nil, "[%s,NaN,\n%[1]s,-Infinity]", text))))
	}
}

func FuzzReply(f *testing.F) {
	f.Add(rowsReply(`{"name":"a","type":"BINARY"},{"name":"b","type":"ARRAY<DOUBLE>"}`, `{"b":[NaN,-1],"a":"ff"}`))
	f.Fuzz(func(t *testing.T, stdout string) {
		if json.Valid([]byte(stdout)) {
			require.Equal(t, stdout, string(quoteNonFinite([]byte(stdout))))
		}
		tools, err := maxcompute.Tools(canned(func([]string) []byte { return []byte(stdout) }), nil)
		require.NoError(t, err)
		text, _ := tool.Render(tools.Invoke(t.Context(), "mc_job_result", []byte(`{"jobId":"j"}`)))
		require.True(t, json.Valid([]byte(text)), text)
		require.NotContains(t, text, "mc_job_result panicked")
	})
}

// BenchmarkOverhead is the whole of a call but its processes: arguments, guards,
// replies, value rules, bounds and rendering.
func BenchmarkOverhead(b *testing.B) {
	const row = `
        {
          "order_id": 9007199254740993,
          "buyer": "buyer-1024",
          "region": "\u534e\u4e1c",
          "amount": "1234567.89",
          "ratio": 0.25,
          "paid_at": "2026-08-20T09:30:00+08:00"
        }`
	const schema = `{"name":"order_id","type":"BIGINT"},{"name":"buyer","type":"STRING"},{"name":"region","type":"STRING"},
		{"name":"amount","type":"DECIMAL(18,2)"},{"name":"ratio","type":"DOUBLE"},{"name":"paid_at","type":"DATETIME"}`
	const metadata = `"metadata":{"project":"p","job_id":"j","logview":"https://logview.example.com/logview/?h=https://odps.example.com/api&p=p&i=j&token=secret"}}`
	rows := []byte(strings.TrimSuffix(rowsReply(schema, row+strings.Repeat(","+row, 99)), "}") + "," + metadata)
	replies := map[string][]byte{
		"cost":     []byte(`{"status":"success","data":{"analysis":{"estimated_input_size_bytes":1000}}}`),
		"submit":   []byte(`{"status":"pending",` + metadata),
		"status":   []byte(`{"status":"pending","data":{"job":{"status":"running"}},` + metadata),
		"describe": []byte(`{"status":"success","data":{"table":{"table_name":"t","columns":[` + schema + `]}}}`),
		"wait":     rows,
	}
	tools, err := maxcompute.Tools(canned(func(args []string) []byte { return replies[args[1]] }), nil)
	require.NoError(b, err)
	const sql = `{"sql":"SELECT order_id, buyer, region, amount, ratio, paid_at FROM dwd_orders WHERE dt = MAX_PT('dwd_orders') AND region = 'east'"}`
	for _, c := range [][2]string{{"mc_run_sql", sql}, {"mc_explain_sql", sql}, {"mc_describe_table", `{"table":"t"}`}, {"mc_job_status", `{"jobId":"j"}`}} {
		b.Run(c[0], func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if text, failed := tool.Render(tools.Invoke(b.Context(), c[0], []byte(c[1]))); failed {
					b.Fatal(text)
				}
			}
		})
	}
}
