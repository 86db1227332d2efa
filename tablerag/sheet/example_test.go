package sheet_test

import (
	"context"
	"fmt"
	"log"

	"github.com/sluice/sluice/tablerag/sheet"
)

func ExampleRead() {
	book, err := sheet.Read(context.Background(), "testdata/costs.csv", nil)
	if err != nil {
		log.Fatal(err)
	}
	table := book.Tables[0]
	fmt.Println(table.Title, table.Range)
	for i := range table.Len() {
		row := table.Row(i, nil)
		fmt.Println(row.Number, row.Values, row.Total)
	}
	// Output:
	// Costs in January A3:C6
	// 4 [Rent 2024-01-02 1200.5] false
	// 5 [Power 2024-01-31 80] false
	// 6 [Total  1280.5] true
}
