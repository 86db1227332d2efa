package stdio_test

import (
	"context"
	"fmt"
	"os"

	"github.com/sluice/sluice/tablerag/stdio"
	"github.com/sluice/sluice/tool"
)

func ExampleStart() {
	ctx := context.Background()
	// The test's own program stands in for table-rag.
	server, err := stdio.Start(ctx, stdio.Settings{Project: "testdata/project.yaml", Executable: os.Args[0]})
	if err != nil {
		panic(err)
	}
	defer server.Close()
	tools, err := server.Tools(nil)
	if err != nil {
		panic(err)
	}
	fmt.Println(tool.Render(tools.Invoke(ctx, "mcp__tablerag__read_catalog", nil)))
	// Output: {"tables":3} false
}
