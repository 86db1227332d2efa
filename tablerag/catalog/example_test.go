package catalog_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/sluice/sluice/tablerag/catalog"
)

func ExampleOpen() {
	ctx := context.Background()
	cache, err := os.MkdirTemp("", "catalog")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(cache)
	c, err := catalog.Open(ctx, catalog.Settings{Sources: []catalog.Source{{Path: "../sheet/testdata/costs.csv"}}, Path: filepath.Join(cache, "catalog.db")})
	if err != nil {
		panic(err)
	}
	defer c.Close()
	hits, err := c.Search(ctx, "power", "", 1)
	if err != nil {
		panic(err)
	}
	for _, cell := range hits[0].Cells {
		fmt.Printf("%s %s %s=%s\n", hits[0].File, cell.Cell, cell.Column, cell.Value)
	}
	// Output:
	// costs.csv A5 Item="Power"
	// costs.csv B5 Paid="2024-01-31"
	// costs.csv C5 Amount=80
}
