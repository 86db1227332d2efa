package bound

import (
	"context"

	"github.com/sluice/sluice/tool"
)

// Concurrency lets n calls run at once, across all the tools that the returned
// middleware wraps. The rest wait until their context ends, so put a [Timeout]
// further out.
func Concurrency(n int) tool.Middleware {
	mustBePositive("Concurrency", n)
	slots := make(chan struct{}, n)
	return tool.Intercept(func(ctx context.Context, call tool.Call) (tool.Result, error) {
		select {
		case slots <- struct{}{}:
			defer func() { <-slots }()
		case <-ctx.Done():
		}
		if err := ctx.Err(); err != nil {
			e := tool.AsError(err)
			e.Message += " while it waited for its turn, and did not start"
			e.Hint = "Make fewer calls at once."
			return tool.Result{}, e
		}
		return call.Run(ctx)
	})
}
