// Package bound limits calls: how long they take, how many run at once, and
// how much they return.
//
// [Rows] and [Chars] put a [Budget] in the context, where a [Collector] uses
// it to stop fetching, and check the result again on the way out, so they also
// hold for tools that know nothing of budgets. Limits only ever tighten:
// middleware further out cannot raise one.
//
// Each constructor panics on a limit below 1.
package bound

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/sluice/sluice/tool"
)

// Budget is the most that a call may return.
type Budget struct {
	// Rows is the number of rows.
	Rows int
	// Chars is the length of the whole rendered result, in code points.
	Chars int
}

// Unlimited is a budget's value where no limit was set. It leaves room to add
// to it or multiply it by a small number.
const Unlimited = math.MaxInt / 16

type budgetKey struct{}

// BudgetOf returns the tightest budget set on ctx.
func BudgetOf(ctx context.Context) Budget {
	if b, ok := ctx.Value(budgetKey{}).(Budget); ok {
		return b
	}
	return Budget{Rows: Unlimited, Chars: Unlimited}
}

// Tighten returns a context whose budget is no more than b. A field that is
// not positive leaves that limit as it was.
func Tighten(ctx context.Context, b Budget) context.Context {
	tightest := BudgetOf(ctx)
	if b.Rows > 0 {
		tightest.Rows = min(tightest.Rows, b.Rows)
	}
	if b.Chars > 0 {
		tightest.Chars = min(tightest.Chars, b.Chars)
	}
	return context.WithValue(ctx, budgetKey{}, tightest)
}

// Rows limits results to n rows: those in [tool.Result.Rows], or in an array
// called "rows" in the body.
func Rows(n int) tool.Middleware {
	mustBePositive("Rows", n)
	return limit(Budget{Rows: n}, func(r tool.Result, _ Budget) (tool.Result, error) { return fitRows(r, n), nil })
}

// Chars limits rendered results to n code points. A table loses rows from its
// end, and a first row that is too large alone has its long cells clipped.
// Other results lose the ends of their longest arrays and strings. What is
// left is valid JSON and says that it was truncated.
func Chars(n int) tool.Middleware {
	mustBePositive("Chars", n)
	return limit(Budget{Chars: n}, func(r tool.Result, all Budget) (tool.Result, error) {
		// Cutting rows adds fields, so a row limit further out is applied first.
		return fitChars(fitRows(r, all.Rows), n)
	})
}

func limit(b Budget, fit func(tool.Result, Budget) (tool.Result, error)) tool.Middleware {
	return tool.Intercept(func(ctx context.Context, call tool.Call) (tool.Result, error) {
		ctx = Tighten(ctx, b)
		result, err := call.Run(ctx)
		if err != nil {
			return tool.Result{}, err
		}
		return fit(result, BudgetOf(ctx))
	})
}

func mustBePositive[N int | time.Duration](name string, n N) {
	if n <= 0 {
		panic(fmt.Sprintf("bound.%s: the limit must be positive, not %v", name, n))
	}
}
