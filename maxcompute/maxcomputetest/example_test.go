package maxcomputetest_test

import (
	"context"
	"fmt"
	"log"

	"github.com/sluice/sluice/maxcompute"
	"github.com/sluice/sluice/maxcompute/maxcomputetest"
)

func ExampleNew() {
	warehouse, err := maxcomputetest.New(nil, maxcomputetest.Table{
		Name:             "clicks",
		Columns:          []maxcompute.Column{{Name: "page", Type: "STRING"}},
		PartitionColumns: []maxcompute.Column{{Name: "dt", Type: "STRING"}},
		Rows:             [][]any{{"/", "20260818"}, {"/cart", "20260819"}},
		Bytes:            2000,
	})
	if err != nil {
		log.Fatal(err)
	}
	defer warehouse.Close()

	fmt.Println(warehouse.Estimate(context.Background(), maxcompute.Query{SQL: "SELECT * FROM clicks"}))
	fmt.Println(warehouse.Estimate(context.Background(), maxcompute.Query{SQL: "SELECT * FROM clicks WHERE dt = MAX_PT('clicks')"}))
	// Output:
	// {2000 true} <nil>
	// {1000 true} <nil>
}
