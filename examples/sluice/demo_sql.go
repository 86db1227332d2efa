package main

import (
	"context"
	_ "embed"

	"github.com/sluice/sluice/internal/jsonx"
	"github.com/sluice/sluice/sqlx"
	"github.com/sluice/sluice/sqlx/sqlite"
	"github.com/sluice/sluice/tool"
)

//go:embed demo_shop.sql
var shopScript string

var shopScenes = []scene{
	{title: "A shop in SQLite. The model starts by asking what is there.", tool: "sql_schema", args: `{}`},
	{title: "It looks at one table in full.", tool: "sql_schema", args: `{"table":"orders"}`},
	{
		title: "It asks a question, with a bound parameter.", tool: "sql_query",
		args: `{"sql":"SELECT name, sum(quantity) AS sold FROM orders JOIN products p ON p.id = product_id WHERE status = ? GROUP BY 1 ORDER BY 2 DESC","params":["paid"]}`,
	},
	{
		title: "It asks for 5,000 rows. The limit here is 5, so fetching stops and the result says so.", tool: "sql_query",
		args: `{"sql":"SELECT * FROM orders"}`,
	},
	{
		title: "A write dressed as a read is refused before it reaches the database.", tool: "sql_query",
		args: `{"sql":"WITH old AS (SELECT 1) DELETE FROM orders"}`, fails: tool.Denied,
	},
	{
		title: "An honest write waits until a person approves it.", tool: "sql_exec",
		args: `{"sql":"UPDATE orders SET status = 'paid' WHERE id = 42"}`,
	},
	{
		title: "The approved write happened, and the refused one did not.", tool: "sql_query",
		args: `{"sql":"SELECT (SELECT status FROM orders WHERE id = 42) AS order_42, count(*) AS orders FROM orders"}`,
	},
}

func demoSQL(ctx context.Context, s *stage) error {
	shop, err := sqlite.Open(sqlx.Settings{File: inMemory})
	if err != nil {
		return err
	}
	defer shop.Close()
	if err := runScript(ctx, shop, shopScript); err != nil {
		return err
	}
	tools, err := sqlx.ToolsFor([]sqlx.Connection{{Name: "shop", Provider: shop}}, &sqlx.Options{MaxRows: 5})
	if err != nil {
		return err
	}
	return s.play(ctx, tools, shopScenes...)
}

// runScript loads the demo's own data, which needs nobody's approval.
func runScript(ctx context.Context, p sqlx.Provider, script string) error {
	tools, err := sqlx.Tools(p, &sqlx.Options{SkipApproval: true})
	if err != nil {
		return err
	}
	_, err = tools.Invoke(ctx, "sql_exec", append(jsonx.AppendString([]byte(`{"sql":`), script), '}'))
	return err
}
