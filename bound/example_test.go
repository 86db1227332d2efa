package bound_test

import (
	"context"
	"fmt"
	"time"

	"github.com/sluice/sluice/bound"
	"github.com/sluice/sluice/tool"
)

func Example() {
	// The table has no end, so it is the collector that stops the loop.
	squares := tool.New(tool.Schema{Name: "squares", Effect: tool.Read},
		func(ctx context.Context, _ struct{}) (tool.Result, error) {
			rows := bound.NewCollector(ctx, []byte(`{"columns":["n","square"]}`))
			for n := 1; ; n++ {
				if !rows.Add(fmt.Appendf(nil, "[%d,%d]", n, n*n)) {
					return rows.Result()
				}
			}
		})
	squares = tool.Wrap(squares, bound.Timeout(time.Minute), bound.Chars(1000), bound.Rows(3))

	text, _ := tool.Render(squares.Invoke(context.Background(), nil))
	fmt.Println(text)
	// Output: {"columns":["n","square"],"rows":[[1,1],[2,4],[3,9]],"rowCount":3,"truncated":true}
}
