package tablerag_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/sluice/sluice/tablerag"
	"github.com/sluice/sluice/tablerag/catalog"
	"github.com/sluice/sluice/tool"
	"github.com/sluice/sluice/tool/tooltest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func newTools(t *testing.T, options *tablerag.Options) tool.Set {
	folder := t.TempDir()
	for name, text := range map[string]string{
		"orders.csv": "id,Unit price,paid,day,who\n1,2.5,true,01/02/2024,Ann\n2,n/a,false,03/04/2024,Bo\n3,4,true,05/06/2024,Ann\nTotal,6.5,,,\n",
		"people.csv": "who,city\nAnn,Oslo\nBo,Rome\n",
		"long.csv":   "n,text\n1,needle " + strings.Repeat("hay ", 2000) + "\n" + strings.Repeat("2,same\n", 150),
		"wide.csv":   strings.Repeat("c,", 99) + "c\n" + strings.Repeat("1,", 99) + "pin\n",
	} {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))
	}
	c, err := catalog.New(catalog.Settings{Sources: []catalog.Source{{Path: folder}}, Path: filepath.Join(folder, "c.db")})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, c.Close()) })
	tools, err := tablerag.Tools(c, options)
	require.NoError(t, err)
	return tools
}

func TestContract(t *testing.T) {
	examples := map[string][]string{
		"tablerag_get_project":      {`{}`},
		"tablerag_find_tables":      {`{}`, `{"query":"Ann"}`},
		"tablerag_describe_table":   {`{"table":"orders"}`},
		"tablerag_search_knowledge": {`{"query":"Ann"}`},
		"tablerag_get_record":       {`{"table":"orders","row":2}`, `{"table":"orders","column":"who","value":"Ann"}`},
		"tablerag_query":            {`{"sql":"SELECT * FROM orders"}`},
	}
	tools := newTools(t, nil)
	require.Len(t, tools, len(examples))
	for _, subject := range tools {
		name := subject.Schema().Name
		t.Run(name, func(t *testing.T) { tooltest.Run(t, subject, examples[name]...) })
	}
}

func TestCalls(t *testing.T) {
	tools := newTools(t, &tablerag.Options{Prefix: "x_", MaxRows: 5})
	for _, c := range [][]string{
		{"query", `{"sql":"SELECT city, sum(\"Unit price\") FROM orders JOIN people USING (who) GROUP BY 1"}`, `[["Oslo",6.5],["Rome",null]]`, `\"n/a\" in B3`, "total rows (1)"},
		{"query", `{"sql":"SELECT rowid, avg(\"Unit price\") FROM orders WHERE id = '1'"}`, `[[2,2.5]]`},
		{"query", `{"sql":"SELECT * FROM orders_totals"}`, `[["Total",6.5,null,null,null,null]]`},
		{"query", `{"sql":"SELECT max(day) FROM orders"}`, "Day and month are ambiguous"},
		{"query", `{"sql":"SELECT n FROM long"}`, `"rowCount":5,"truncated":true`},
		{"query", `{"sql":"SELECT 'a \"who\" b' AS \"x y\" FROM people ORDER BY \"x y\" LIMIT 1"}`, `[["a \"who\" b"]]`},
		{"query", `{"sql":"SELECT sum(\"Unit prize\") FROM orders"}`, "not_found", `orders has \"id\", \"Unit price\"`},
		{"query", `{"sql":"SELECT * FROM order_list"}`, "not_found", "The nearest tables are orders"},
		{"query", `{"sql":"SELECT FROM orders"}`, "invalid_argument"},
		{"query", `{"sql":"DELETE FROM orders"}`, "denied"},
		{"query", `{"sql":"SELECT 1; DROP TABLE orders"}`, "denied"},
		{"query", `{"sql":"ATTACH 'other.db' AS other"}`, "denied"},
		{"get_record", `{"table":"orders","row":3}`, `"column":"Unit price","value":"n/a"`, `"column":"paid","value":false`},
		{"get_record", `{"table":"orders","row":5}`, `"kind":"total"`},
		{"get_record", `{"table":"orders_totals","row":5}`, `"table":"orders"`},
		{"get_record", `{"table":"orders","row":1}`, `"kind":"header"`},
		{"get_record", `{"table":"orders","column":"id","value":3}`, `"row":4`},
		{"get_record", `{"table":"orders","column":"paid","value":false}`, `"row":3`},
		{"get_record", `{"table":"orders","column":"B","value":"N/A"}`, `"row":3`},
		{"get_record", `{"table":"orders","column":"who","value":"' OR 1=1 --"}`, "not_found"},
		{"get_record", `{"table":"orders","column":"who","value":["Ann"]}`, "invalid_argument"},
		{"get_record", `{"table":"orders","row":2,"column":"who","value":"Bo"}`, "invalid_argument"},
		{"get_record", `{"table":"orders","row":-1}`, "not_found"},
		{"get_record", `{"table":"long","column":"text","value":"same"}`, `"matches":150`, `"truncated":true`},
		{"describe_table", `{"table":"orders"}`, `"totalRows":[5],"totalsTable":"orders_totals"`, `"frequent":[{"value":"Ann","count":2},{"value":"Bo","count":1}]`},
		{"describe_table", `{"table":"zzz"}`, "The tables include long, orders", "x_find_tables"},
		{"search_knowledge", `{"query":"needle"}`, `[clipped]`, `"truncated":true`},
		{"search_knowledge", `{"query":"pin"}`, `"matched":["CV2"]`, `"value":"pin"`, `"truncated":true`},
		{"search_knowledge", `{"query":"?!"}`, `"rows":[]`},
		{"search_knowledge", `{"query":" "}`, "invalid_argument"},
		{"find_tables", `{"limit":201}`, "invalid_argument"},
		{"find_tables", `{"offset":-1}`, "invalid_argument"},
		{"find_tables", `{"offset":3}`, `"table":"wide"`, `"rowCount":1,"truncated":false`},
	} {
		got, _ := tool.Render(tools.Invoke(t.Context(), "x_"+c[0], []byte(c[1])))
		for _, want := range c[2:] {
			assert.Contains(t, got, want, c[1])
		}
	}
}

func TestSmallBudgetHolds(t *testing.T) {
	tools := newTools(t, &tablerag.Options{MaxResultChars: 1000})
	for name, args := range map[string]string{
		"query": `{"sql":"SELECT * FROM orders, long"}`, "describe_table": `{"table":"wide"}`, "get_record": `{"table":"long","row":2}`, "search_knowledge": `{"query":"needle"}`,
	} {
		got, isError := tool.Render(tools.Invoke(t.Context(), "tablerag_"+name, []byte(args)))
		assert.False(t, isError, got)
		assert.LessOrEqual(t, len([]rune(got)), 1000)
		assert.Contains(t, got, `"truncated":true`)
	}
}

func TestEndlessQueryTimesOut(t *testing.T) {
	tools := newTools(t, &tablerag.Options{Timeout: time.Second})
	_, err := tools.Invoke(t.Context(), "tablerag_query", []byte(`{"sql":"WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i+1 FROM n) SELECT max(i) FROM n"}`))
	assert.ErrorIs(t, err, tool.Timeout)
}

func TestInvalidOptionsNameTheirKey(t *testing.T) {
	for key, options := range map[string]tablerag.Options{
		"prefix": {Prefix: "a b"}, "maxRows": {MaxRows: -1}, "maxResultChars": {MaxResultChars: 5}, "timeoutMs": {Timeout: time.Hour}, "provider": {},
	} {
		_, err := tablerag.Tools(nil, &options)
		assert.ErrorContains(t, err, key)
	}
}

func TestRecordKeepsTheStartOfALongCell(t *testing.T) {
	subject, _ := newTools(t, &tablerag.Options{MaxResultChars: 1000}).Get("tablerag_get_record")
	text, isError := tool.Render(subject.Invoke(t.Context(), []byte(`{"table":"long","row":2}`)))
	require.False(t, isError, text)
	assert.Contains(t, text, `"value":"needle hay hay`)
	assert.Contains(t, text, `"truncated":true`)
	assert.LessOrEqual(t, len(text), 1000)
}
