package main

import (
	"context"
	"errors"
	"net/http/httptest"

	"github.com/sluice/sluice/sqlx"
	"github.com/sluice/sluice/sqlx/sqlite"
	"github.com/sluice/sluice/xiwen"
	"github.com/sluice/sluice/xiwen/remote"
	"github.com/sluice/sluice/xiwen/semantic"
	"github.com/sluice/sluice/xiwen/server"
)

const salesScript = `
CREATE TABLE stores (id INTEGER PRIMARY KEY, region TEXT, city TEXT);
CREATE TABLE sales (id INTEGER PRIMARY KEY, store_id INTEGER REFERENCES stores, sold_on DATE, status TEXT, amount INTEGER);
INSERT INTO stores (region, city) VALUES ('华东', '上海市'), ('华东', '杭州市'), ('华南', '深圳市'), ('华北', '北京市'), ('西南', '成都市');
WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3000)
INSERT INTO sales (store_id, sold_on, status, amount)
SELECT 1 + i % 5, date('2024-01-01', '+' || (i * 37 % 731) || ' days'), iif(i % 11 = 0, 'void', 'paid'), 40 + i * 13 % (300 - i % 5 * 55) FROM n;`

const salesLayer = `
tables:
  - name: stores
    columns:
      - {name: id, role: primary_key}
      - {name: region, alias: [地区], sync: true}
      - {name: city, alias: [城市], sync: true}
  - name: sales
    role: fact
    time: sold_on
    columns: [{name: store_id, role: foreign_key}, {name: sold_on}, {name: status}, {name: amount, role: measure}]
joins: [{from: sales.store_id, to: stores.id}]
metrics:
  - {name: 销售总额, alias: [revenue], expr: SUM(sales.amount), filter: "sales.status = 'paid'"}
`

// demoXiwen asks through Xiwen's own protocol, on a port of this machine.
func demoXiwen(ctx context.Context, s *stage) error {
	db, err := sqlite.Open(sqlx.Settings{File: inMemory})
	if err != nil {
		return err
	}
	defer db.Close()
	sqlTools, toolsErr := sqlx.Tools(db, &sqlx.Options{ReadOnly: true})
	layer, layerErr := semantic.ParseLayer([]byte(salesLayer))
	if err := errors.Join(runScript(ctx, db, salesScript), toolsErr, layerErr); err != nil {
		return err
	}
	engine, err := semantic.New(layer, sqlTools, nil)
	if err != nil {
		return err
	}
	defer engine.Close()
	handler, err := server.New(engine, nil)
	if err != nil {
		return err
	}
	service := httptest.NewServer(handler)
	defer service.Close()
	client, err := remote.New(&remote.Options{BaseURL: service.URL, Client: service.Client()})
	if err != nil {
		return err
	}
	tools, err := xiwen.Tools(client, nil)
	if err != nil {
		return err
	}
	const question = "统计 2025 年各地区的销售总额"
	if err := s.play(ctx, tools, scene{
		title: "A business question goes through Xiwen's protocol to the embedded engine, which needs no model.",
		tool:  "xiwen_query", args: `{"query":"` + question + `"}`,
	}); err != nil {
		return err
	}
	text, answered, err := ask(ctx, tools, question)
	if err != nil || !answered {
		return errors.Join(errors.New("the demo's question was not answered"), err)
	}
	s.indented("\nsluice ask prints the same answer for a person:\n\n" + text)
	return s.play(ctx, tools, scene{
		title: "No store is in 东北. The engine says so, and gives no figure.", tool: "xiwen_query", args: `{"query":"东北地区 2025 年的销售总额"}`,
	})
}
