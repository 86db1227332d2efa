package tablerag_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/sluice/sluice/tablerag"
	"github.com/sluice/sluice/tablerag/catalog"
	"github.com/sluice/sluice/tool"
)

func ExampleTools() {
	ctx := context.Background()
	cache, err := os.MkdirTemp("", "catalog")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(cache)
	c, err := catalog.Open(ctx, catalog.Settings{Sources: []catalog.Source{{Path: "sheet/testdata/costs.csv"}}, Path: filepath.Join(cache, "catalog.db")})
	if err != nil {
		panic(err)
	}
	defer c.Close()
	tools, err := tablerag.Tools(c, nil)
	if err != nil {
		panic(err)
	}
	text, _ := tool.Render(tools.Invoke(ctx, "tablerag_find_tables", []byte(`{"query":"How much is the rent?"}`)))
	fmt.Println(text)
	// Output:
	// {"total":1,"rows":[{"table":"costs","file":"costs.csv","sheet":"costs","title":"Costs in January","range":"A3:C6","records":2,"matched":{"cell":"A4","column":"Item","value":"Rent"}}],"rowCount":1,"truncated":false}
}
