package maxcomputetest

import (
	"fmt"
	"math"
	"time"

	"github.com/sluice/sluice/maxcompute"
)

// orderCount is more than a client returns by default, so that paging shows.
const orderCount = 300

func columns(pairs ...string) (out []maxcompute.Column) {
	for i := 0; i < len(pairs); i += 2 {
		out = append(out, maxcompute.Column{Name: pairs[i], Type: pairs[i+1]})
	}
	return out
}

// Fixture returns the tables that [Run] expects in the provider's default project.
func Fixture() []Table {
	orders := Table{
		Name: "sluice_orders", Comment: "订单", Bytes: 30 << 30,
		Columns:          []maxcompute.Column{{Name: "id", Type: "BIGINT", Comment: "订单号"}, {Name: "amount", Type: "DECIMAL(18,2)"}},
		PartitionColumns: columns("dt", "STRING", "region", "STRING"),
	}
	for i := range orderCount {
		orders.Rows = append(orders.Rows, []any{i + 1, fmt.Sprintf("%d.50", i), fmt.Sprint(20260817 + i%3), []string{"east", "west"}[i%2]})
	}
	values := Table{
		Name: "sluice_values",
		Columns: columns("id", "BIGINT", "big", "BIGINT", "exact", "DECIMAL(38,2)", "ratio", "DOUBLE", "note", "STRING",
			"ok", "BOOLEAN", "raw", "BINARY", "born", "DATE", "ids", "ARRAY<BIGINT>"),
		Rows: [][]any{
			{1, int64(math.MaxInt64), "12345678901234567890.12", "NaN", "华东 \"NaN\" <&>\n", true, []byte{0xff, 0}, "2026-08-20", "[1,9007199254740993]"},
			{2, int64(math.MinInt64), "-0.10", "-Infinity", "", false, []byte("abc"), "1970-01-01", "[]"},
			{3, nil, nil, nil, nil, nil, nil, nil, nil},
		},
	}
	one := [][]any{{1}}
	return []Table{
		orders, values,
		{Name: "sluice_slow", Columns: columns("n", "BIGINT"), Rows: one, ScanTime: time.Hour},
		{Name: "sluice_external", Columns: columns("n", "BIGINT"), Rows: one, NoEstimate: true},
	}
}
