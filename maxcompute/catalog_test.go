package maxcompute_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sluice/sluice/maxcompute"
	"github.com/sluice/sluice/maxcompute/maxcomputetest"
)

type listing struct {
	maxcompute.Provider
	tables []string
}

func (l listing) Tables(context.Context, string, string) (maxcompute.Listing, error) {
	return maxcompute.Listing{Tables: l.tables}, nil
}

func TestListPagesThroughEveryMatch(t *testing.T) {
	var p listing
	var want, got []string
	for i := range 700 {
		want = append(want, fmt.Sprintf("dwd_%03d", i))
		p.tables = append(p.tables, want[i], fmt.Sprintf("ods_dwd_%d", i))
	}
	tools := toolsOn(t, p, maxcompute.Options{MaxResultChars: 1000})
	for r := (reply{Truncated: true}); r.Truncated; got = append(got, r.Tables...) {
		r = ask(t, tools, "mc_list_tables", args{"prefix": "DWD_", "offset": r.NextOffset})
		assert.Equal(t, 700, r.Total)
	}
	assert.Equal(t, want, got)
	assert.Contains(t, call(tools, "mc_list_tables", args{"prefix": "dwd*"}), "no wildcards")
}

func TestDescribe(t *testing.T) {
	wide := maxcomputetest.Table{Name: "wide"}
	for i := range 200 {
		wide.Columns = append(wide.Columns, maxcompute.Column{Name: fmt.Sprint("c", i), Type: "STRING"})
	}
	tools := toolsOn(t, warehouse(t, wide), maxcompute.Options{MaxResultChars: 1000})
	for _, name := range []string{"sluice_orders", " `odps_demo`.`SLUICE_ORDERS`", "default.sluice_orders", "odps_demo.default.sluice_orders"} {
		assert.JSONEq(t, `{"project":"odps_demo","table":"sluice_orders","comment":"订单","sizeBytes":32212254600,
			"partitionColumns":[{"name":"dt","type":"STRING"},{"name":"region","type":"STRING"}],
			"columns":[{"name":"id","type":"BIGINT","comment":"订单号"},{"name":"amount","type":"DECIMAL(18,2)"}]}`, call(tools, "mc_describe_table", args{"table": name}))
	}
	for _, name := range []string{"", "--help", "a..b", "a.b.c.d", "a b", "``"} {
		assert.Contains(t, call(tools, "mc_describe_table", args{"table": name}), "invalid_argument", name)
	}
	assert.Regexp(t, `not_found.*no table.*mc_list_tables`, call(tools, "mc_describe_table", args{"table": "odps_demo.absent"}))
	columns := 0
	for r := (reply{Truncated: true}); r.Truncated; columns += len(r.Columns) {
		r = ask(t, tools, "mc_describe_table", args{"table": "wide", "offset": r.NextOffset})
	}
	assert.Equal(t, 200, columns)
}

func TestPartitionsLeadToTheNewest(t *testing.T) {
	partitioned := func(name, format string, count int) maxcomputetest.Table {
		table := maxcomputetest.Table{Name: name, PartitionColumns: []maxcompute.Column{{Name: "n", Type: "STRING"}}}
		for i := range count {
			table.Rows = append(table.Rows, []any{fmt.Sprintf(format, i+1)})
		}
		return table
	}
	tools := toolsOn(t, warehouse(t, partitioned("few", "%d", 12), partitioned("many", "%d", 365), partitioned("countless", "%05d", 10_050)), maxcompute.Options{})

	few := ask(t, tools, "mc_list_partitions", args{"table": "few"})
	assert.Equal(t, reply{Partitions: few.Partitions, Total: 12, Newest: "n='12'"}, few)

	many := ask(t, tools, "mc_list_partitions", args{"table": "many"})
	assert.Equal(t, []any{true, 365, "n='365'", "n='266'"}, []any{many.Truncated, many.Total, many.Newest, many.Partitions[0]})
	assert.Contains(t, many.Notes[0], "WHERE n = MAX_PT('many')")

	countless := ask(t, tools, "mc_list_partitions", args{"table": "countless"})
	assert.Equal(t, []any{true, 0, "n='10050'"}, []any{countless.Truncated, countless.Total, countless.Newest})
	assert.Contains(t, countless.Notes[0], "later ones")

	assert.Contains(t, call(tools, "mc_list_partitions", args{"table": "sluice_values"}), "not partitioned")
}

// partitioned is a provider whose tables all have the same partitions.
type partitioned struct {
	maxcompute.Provider
	all []string
}

func (p partitioned) Partitions(context.Context, maxcompute.TableName, int) ([]string, bool, error) {
	return p.all, false, nil
}

func TestNewestPartitionGoesByDate(t *testing.T) {
	for _, newestFirst := range [][]string{
		{"dt='20260819'", "dt='20260818'", "dt='__HIVE_DEFAULT_PARTITION__'", "dt='latest'"},
		{"region='east',dt='2026-08-19',hh='10'", "region='west',dt='2026-08-19',hh='9'", "region='west',dt='2026-08-01',hh='23'"},
		{"shop='7',dt='20260819'", "shop='2001',dt='20260818'", "shop='9',dt='20260818'"},
		{"n='3000'", "n='2026'", "n='12'"},
	} {
		tools := toolsOn(t, partitioned{all: newestFirst}, maxcompute.Options{})
		assert.Equal(t, newestFirst[0], ask(t, tools, "mc_list_partitions", args{"table": "t"}).Newest)
	}
}
