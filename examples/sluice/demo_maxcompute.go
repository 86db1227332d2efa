package main

import (
	"context"
	"fmt"

	"github.com/sluice/sluice/maxcompute"
	"github.com/sluice/sluice/maxcompute/maxcomputetest"
	"github.com/sluice/sluice/tool"
)

const oneDaySQL = `{"sql":"SELECT ROUND(SUM(amount), 2) AS gmv FROM dwd_trade_detail WHERE dt='20260819'"}`

var warehouseScenes = []scene{
	{
		title: "A MaxCompute warehouse, simulated on SQLite with pretended sizes. The model lists its tables.",
		tool:  "mc_list_tables", args: `{"project":"odps_demo"}`,
	},
	{title: "Scanning costs money there, so it asks what one day's sales would scan (simulated).", tool: "mc_explain_sql", args: oneDaySQL},
	{title: "That is under the limit, and the query runs as a job (simulated).", tool: "mc_run_sql", args: oneDaySQL},
	{
		title: "Without the filter it would scan every day, so nothing is submitted (simulated).", tool: "mc_run_sql",
		args: `{"sql":"SELECT SUM(amount) AS gmv FROM dwd_trade_detail"}`, fails: tool.TooCostly,
	},
}

func demoMaxCompute(ctx context.Context, s *stage) error {
	const days, dayBytes = 19, 23 << 30 / 10
	trades := maxcomputetest.Table{
		Name: "dwd_trade_detail", Bytes: days * dayBytes,
		Columns:          []maxcompute.Column{{Name: "user_id", Type: "BIGINT"}, {Name: "amount", Type: "DECIMAL(18,2)"}},
		PartitionColumns: []maxcompute.Column{{Name: "dt", Type: "STRING"}},
	}
	for day := 1; day <= days; day++ {
		for user, amount := range []string{fmt.Sprintf("%d.00", 810_000+10_000*day), "234000.50", "567.39"} {
			trades.Rows = append(trades.Rows, []any{user + 1, amount, fmt.Sprintf("202608%02d", day)})
		}
	}
	users := maxcomputetest.Table{
		Name:    "dws_user_profile",
		Columns: []maxcompute.Column{{Name: "user_id", Type: "BIGINT"}, {Name: "city", Type: "STRING"}},
		Rows:    [][]any{{1, "Hangzhou"}, {2, "Shanghai"}, {3, "Chengdu"}},
	}
	warehouse, err := maxcomputetest.New(nil, trades, users)
	if err != nil {
		return err
	}
	defer warehouse.Close()
	tools, err := maxcompute.Tools(warehouse, nil)
	if err != nil {
		return err
	}
	return s.play(ctx, tools, warehouseScenes...)
}
