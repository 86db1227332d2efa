package semantic_test

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/maxcompute"
	"github.com/sluice/sluice/sqlx"
	"github.com/sluice/sluice/sqlx/sqlite"
	"github.com/sluice/sluice/tool"
	"github.com/sluice/sluice/tool/tooltest"
	"github.com/sluice/sluice/xiwen"
	"github.com/sluice/sluice/xiwen/semantic"
)

func TestMetricsTool(t *testing.T) {
	e, _ := clinic(t, semantic.Options{})
	tools, err := xiwen.Tools(e, &xiwen.Options{MaxRows: 4})
	require.NoError(t, err)
	for i, example := range []string{`{"query":"fees"}`, `{"query":"fees"}`, `{"metrics":["fees"]}`} {
		tooltest.Run(t, tools[i], example)
	}
	for args, want := range map[string]string{
		`"fees"],"grain":"quarter"`: `[{"period":"2024-Q1","fees":10.5},{"period":"2024-Q4","fees":20},{"period":"2025-Q1","fees":75.26}]`,
		`"fees"],"grain":"day"`:     `"rowCount":4,"truncated":true`,
		`"load"],"dimensions":["科室名称"],"filters":[{"field":"floor","operator":"not_null"}]`:         `[{"ward_name":"Eye Care","load":null},{"ward_name":"儿科","load":0},{"ward_name":"内科","load":0.75},`,
		`"billed"],"comparison":"year_on_year","timeRange":{"from":"2025-02","to":"2025-02"}`:       `[{"billed":4000,"billed_previous":1050,"billed_change":2950,`,
		`"billed"],"comparison":"year_on_year","timeRange":{"from":"2025-02-28","to":"2025-02-28"}`: `"billed_previous":null`,
		`"billed"],"filters":[{"field":"floor","values":[2]}]`:                                      `[{"billed":7025}]`,
		`"billed"],"filters":[{"field":"day_key","operator":"lte","values":["2024"]}]`:              `[{"billed":3050}]`,
		`"billed"],"filters":[{"field":"kind","values":["急诊"]}]`:                                    `[{"billed":4075}]`,
		`"billed"],"filters":[{"field":"insurer","operator":"contains","values":["o'n"]}]`:          `[{"billed":2501}]`,
		`"billed"],"filters":[{"field":"insurer","operator":"contains","values":["%"]}]`:            `[{"billed":null}]`,
		`"billed"],"filters":[{"field":"insurer","operator":"not_in","values":["x' OR ''='"]}]`:     `patients.insurer has no value`,
		`"visit_count"],"dimensions":["kind"],"order":[{"field":"kind"}],"limit":1`:                 `[{"kind":"E","visit_count":2}],"rowCount":1,"truncated":false`,
		`"visit_count"],"grain":"day","order":[{"field":"visit_count"}],"limit":1`:                  `last place is tied`,
		`"billed"],"dimensions":["city"]`:                                                           `reaches cities.city in two ways`,
		`"billed"],"dimensions":["tag"]`:                                                            `is not many-to-one`,
		`"capacity"],"dimensions":["kind"]`:                                                         `no many-to-one join leads from there to visits.kind`,
		`"capacity"],"grain":"year"`:                                                                `has no time`,
		`"billed"],"timeRange":{"from":"2025-13"}`:                                                  `is not a period`,
		`"billed"],"filters":[{"field":"billed","operator":"gt","values":["1 OR 1"]}]`:              `only with numbers`,
		`"满意度"]`: `has no expr`,
	} {
		text, _ := tool.Render(tools.Invoke(t.Context(), "xiwen_metrics", []byte(`{"metrics":[`+args+`}`)))
		assert.Contains(t, text, want, args)
	}
}

func TestVerifiedQuestions(t *testing.T) {
	layer := file(t, "clinic.yaml") + `verified:
  - {question: ["How many wards?", 有几个科室], sql: "SELECT COUNT(*) AS n, 1 AS n FROM wards"}
  - {question: clear, sql: DELETE FROM wards}`
	e := engineOn(t, database(t, file(t, "clinic.sql")), layer, semantic.Options{})
	_, err := e.Ask(t.Context(), "clear", nil)
	assert.ErrorIs(t, err, tool.Denied)
	assert.Equal(t, `[{"n":4,"n_2":1}]`, rows(ask(t, e, "请问，有几个科室？")))
	assert.Empty(t, ask(t, e, "How many wards in Pune?").SQL)
}

func TestAuditedToolsLogTheSQL(t *testing.T) {
	var log bytes.Buffer
	tools := database(t, file(t, "clinic.sql")).With(tool.Audit(slog.New(slog.NewJSONHandler(&log, nil)), nil))
	answer := ask(t, engineOn(t, tools, file(t, "clinic.yaml"), semantic.Options{}), "fees by ward")
	assert.Contains(t, log.String(), `"sql":`+strconv.Quote(answer.SQL))
}

func TestValuesAreRefreshed(t *testing.T) {
	e, tools := clinic(t, semantic.Options{Refresh: time.Millisecond})
	var callers sync.WaitGroup
	for range 8 {
		callers.Go(func() { assert.Empty(t, ask(t, e, "骨科的床位数").SQL) })
	}
	callers.Wait()
	exec(t, tools, "INSERT INTO wards VALUES (5, '骨科', 1, 1); INSERT INTO beds VALUES (5, 9); INSERT INTO patients (id) VALUES (1)")
	assert.Eventually(t, func() bool { return rows(ask(t, e, "骨科的床位数")) == `[{"capacity":9}]` }, time.Minute, 2*time.Millisecond)
	assert.Contains(t, ask(t, e, "各保险的诊疗费").Message, "not many-to-one")
}

func TestValuesThatAreDueAreNotUsed(t *testing.T) {
	e, tools := clinic(t, semantic.Options{Refresh: time.Nanosecond})
	require.NoError(t, e.Refresh(t.Context()))
	exec(t, tools, "UPDATE wards SET ward_name = 'EYE CARE' WHERE id = 3")
	found, err := e.Recall(t.Context(), xiwen.Recall{Query: "eye care"})
	require.NoError(t, err)
	assert.Equal(t, "EYE CARE", found.Values[0].Value)
}

func TestDatesInOtherSpellingsAreRefused(t *testing.T) {
	for _, odd := range []string{"'2025/01/05'", "1735689600", "'2025-1-5'", "20250105", "'20250105'", "'2025.01.05'", "'2025年1月5日'", "'2025-01'"} {
		tools := database(t, "CREATE TABLE t (d, n); INSERT INTO t VALUES ('2024-01-01', 1), ('', 1), ('2026-01-01', 1), ("+odd+", 1)")
		e := engineOn(t, tools, "{tables: [{name: t, time: d, columns: [{name: d}, {name: n}]}], metrics: [{name: m, expr: SUM(t.n)}]}", semantic.Options{})
		assert.Contains(t, ask(t, e, "m in 2025").Message, "its dates must all read", odd)
	}
}

func TestWarehouseKeepsItsGate(t *testing.T) {
	_, tables := randomData(1)
	layer := strings.Replace(randomLayer, "{name: way}", "{name: way, sync: true}", 1) + "verified: [{question: clear, sql: DROP TABLE carts}]"
	e := engineOn(t, warehouse(t, tables, &maxcompute.Options{AllowWrites: true, MaxPreviewRows: 1, MaxRows: 1}), layer, semantic.Options{})
	assert.Contains(t, ask(t, e, "sold for app").Message, "carts.way is app")
	_, err := e.Ask(t.Context(), "clear", nil)
	assert.ErrorIs(t, err, tool.Denied)

	e = engineOn(t, warehouse(t, tables, &maxcompute.Options{MaxScanGB: 0.0001}), randomLayer, semantic.Options{})
	_, err = e.Ask(t.Context(), "back", nil)
	assert.ErrorIs(t, err, tool.TooCostly)
}

// synonyms embeds two words alike, and all others at right angles to them.
type synonyms struct{ err error }

func (s synonyms) Embed(_ context.Context, texts []string) (vectors [][]float32, _ error) {
	for _, text := range texts {
		if vectors = append(vectors, []float32{0, 1}); strings.Contains(text, "underwriter") || strings.Contains(text, "insurer") {
			vectors[len(vectors)-1] = []float32{1, 0}
		}
	}
	return vectors, s.err
}

func TestRecall(t *testing.T) {
	found, err := shop(t).Recall(t.Context(), xiwen.Recall{Query: "浙江的销售额", MaxTables: 4})
	require.NoError(t, err)
	assert.Equal(t, "sales", found.Metrics[0].Name)
	assert.Equal(t, xiwen.ColumnValue{Column: "regions.province", Value: "浙江省"}, found.Values[0])
	assert.ElementsMatch(t, []xiwen.Join{
		{From: "order_items.order_id", To: "orders.id"}, {From: "orders.customer_id", To: "customers.id"}, {From: "customers.region_id", To: "regions.id"},
	}, found.Joins)

	e, _ := clinic(t, semantic.Options{Vectors: semantic.InMemory(synonyms{})})
	found, err = e.Recall(t.Context(), xiwen.Recall{Query: "underwriter", MaxColumns: 1})
	require.NoError(t, err)
	assert.Equal(t, "insurer", found.Tables[0].Columns[0].Name)

	e, _ = clinic(t, semantic.Options{Vectors: semantic.InMemory(synonyms{assert.AnError})})
	found, err = e.Recall(t.Context(), xiwen.Recall{Query: "beds"})
	require.NoError(t, err)
	assert.Equal(t, "beds", found.Tables[0].Name)
	assert.Contains(t, found.Notes[0], "words alone")
}

func Example() {
	ctx := context.Background()
	db, _ := sqlite.Open(sqlx.Settings{})
	defer db.Close()
	sqlTools, _ := sqlx.Tools(db, &sqlx.Options{SkipApproval: true})
	_, _ = sqlTools.Invoke(ctx, "sql_exec", []byte(`{"sql":"CREATE TABLE sales (day, region, amount); INSERT INTO sales VALUES ('2025-03-01', '华东', 30), ('2025-06-01', '华南', 12), ('2024-12-31', '华东', 99)"}`))

	layer, err := semantic.ParseLayer([]byte(`
tables:
  - name: sales
    time: day
    columns: [{name: day}, {name: region, alias: [地区], sync: true}, {name: amount, role: measure}]
metrics:
  - {name: revenue, alias: [销售额], expr: SUM(sales.amount)}`))
	if err != nil {
		panic(err)
	}
	engine, err := semantic.New(layer, sqlTools, nil)
	if err != nil {
		panic(err)
	}
	defer engine.Close()

	// xiwen.Tools(engine, nil) gives the same to a model.
	answer, _ := engine.Ask(ctx, "统计 2025 年各地区的销售总额", nil)
	fmt.Printf("%s\n%s\n", answer.Message, answer.Rows)
	// Output:
	// Read as revenue; by sales.region; for 2025 of sales.day.
	// [{"region":"华东","revenue":30} {"region":"华南","revenue":12}]
}
