package semantic

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/sqlx"
	"github.com/sluice/sluice/sqlx/sqlite"
	"github.com/sluice/sluice/xiwen"
)

// largeEngine has 500 facts, each with a dimension table of 200 values. All
// the dimensions share one alias.
func largeEngine(b *testing.B) *Engine {
	var script, tables, joins, metrics strings.Builder
	for i := range 500 {
		fmt.Fprintf(&script, `CREATE TABLE d%d (id INTEGER PRIMARY KEY, name TEXT, region TEXT); CREATE TABLE f%[1]d (d_id INT, day DATE, amount INT);
			WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 200) INSERT INTO d%[1]d SELECT i, '门店%[1]d之' || i, '华东' FROM n;`, i)
		fmt.Fprintf(&tables, "- {name: d%d, columns: [{name: id}, {name: name, alias: [门店, store], sync: true}, {name: region, alias: [地区], sync: true}]}\n", i)
		fmt.Fprintf(&tables, "- {name: f%d, time: day, columns: [{name: d_id}, {name: day}, {name: amount, role: measure}]}\n", i)
		fmt.Fprintf(&joins, "- {from: f%d.d_id, to: d%[1]d.id}\n", i)
		fmt.Fprintf(&metrics, "- {name: sales%d, alias: [业务%[1]d销售额], expr: SUM(f%[1]d.amount)}\n", i)
	}
	db, err := sqlite.Open(sqlx.Settings{})
	require.NoError(b, err)
	b.Cleanup(func() { _ = db.Close() })
	tools, err := sqlx.Tools(db, &sqlx.Options{SkipApproval: true})
	require.NoError(b, err)
	args, _ := json.Marshal(map[string]string{"sql": script.String()})
	_, err = tools.Invoke(b.Context(), "sql_exec", args)
	require.NoError(b, err)
	l, err := ParseLayer([]byte("tables:\n" + tables.String() + "joins:\n" + joins.String() + "metrics:\n" + metrics.String()))
	require.NoError(b, err)
	e, err := New(l, tools, &Options{Refresh: time.Hour})
	require.NoError(b, err)
	b.Cleanup(func() { _ = e.Close() })
	return e
}

func BenchmarkLargeLayer(b *testing.B) {
	e := largeEngine(b)
	b.Run("read values", func(b *testing.B) {
		for b.Loop() {
			e.values.latest.Store(nil)
			require.NoError(b, e.Refresh(b.Context()))
		}
	})
	for name, question := range map[string]string{
		"understand Chinese": "2025年华东地区除了门店250之17以外各门店每月的业务250销售额同比",
		"understand English": "What are the top 5 stores by sales250 in 华东 from January to March 2025?",
	} {
		_, err := e.understand(b.Context(), question)
		require.NoError(b, err)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				_, _ = e.understand(b.Context(), question)
			}
		})
	}
	e.values.latest.Load().index()
	b.Run("recall", func(b *testing.B) {
		for b.Loop() {
			_, _ = e.Recall(b.Context(), xiwen.Recall{Query: "门店250之17的业务250销售额"})
		}
	})
}
