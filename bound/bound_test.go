package bound_test

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/sluice/sluice/bound"
	"github.com/sluice/sluice/tool"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// plain is a tool with only the two methods.
type plain func(context.Context) (tool.Result, error)

func (plain) Schema() tool.Schema { return tool.Schema{Name: "plain"} }

func (p plain) Invoke(ctx context.Context, _ json.RawMessage) (tool.Result, error) { return p(ctx) }

// ours runs f as a tool that reads, made by Define.
func ours(interruptible bool, f plain) tool.Tool {
	return tool.Define(tool.Schema{Name: "ours", Effect: tool.Read}, func(struct{}) (tool.Call, error) {
		return tool.Call{Run: f, Interruptible: interruptible}, nil
	})
}

// returns is a tool that knows nothing of budgets.
func returns(r tool.Result) plain {
	return func(context.Context) (tool.Result, error) { return r, nil }
}

// collects is a tool that heeds its budget, and counts the rows that it fetches.
func collects(r tool.Result, fetched *int) plain {
	return func(ctx context.Context) (tool.Result, error) {
		c := bound.NewCollector(ctx, r.Body)
		var buffer []byte
		for _, row := range r.Rows {
			*fetched++
			if buffer = append(buffer[:0], row...); !c.Add(buffer) {
				break
			}
		}
		return c.Result()
	}
}

func run(t tool.Tool, bounds ...tool.Middleware) (tool.Result, error) {
	return tool.Wrap(t, bounds...).Invoke(context.Background(), nil)
}

func table(body string, rows ...string) tool.Result {
	r := tool.Result{Body: []byte(body), Rows: []json.RawMessage{}}
	for _, row := range rows {
		r.Rows = append(r.Rows, []byte(row))
	}
	return r
}

func body(text string) tool.Result { return tool.Result{Body: []byte(text)} }

func TestCuts(t *testing.T) {
	long := strings.Repeat("表", 100)
	for name, c := range map[string]struct {
		result tool.Result
		bound  tool.Middleware
		want   string
	}{
		"exactly the row limit": {table(``, `1`, `2`), bound.Rows(2), `{"rows":[1,2],"rowCount":2,"truncated":false}`},
		"over the row limit":    {table(``, `1`, `2`), bound.Rows(1), `{"rows":[1],"rowCount":1,"truncated":true}`},
		"rows in a body": {
			body(`{"rows":[1,2],"a":0,"rowCount":2,"truncated":false}`), bound.Rows(1),
			`{"a":0,"rows":[1],"rowCount":1,"truncated":true}`,
		},
		"rows that are no array": {body(`{"rows":5,"a":{"rows":[1,2]}}`), bound.Rows(1), `{"rows":5,"a":{"rows":[1,2]}}`},
		"code points, not bytes": {body(`{"a":"` + long + `"}`), bound.Chars(108), `{"a":"` + long + `"}`},
		"spacing is no loss":     {body("{\n  \"a\": [\n    \"\\u003c\"\n  ]\n}"), bound.Chars(11), `{"a":["<"]}`},
		"one large row": {
			table(``, `[7,"`+long+`",["`+long+`"],"short"]`, `[8]`), bound.Chars(86),
			`{"rows":[[7,"表表表…[clipped]","[\"表…[clipped]","short"]],"rowCount":1,"truncated":true}`,
		},
		"a document": {
			body(`{"n":1,"text":"` + long + `","list":[` + strings.Repeat("10,", 50) + `10]}`), bound.Chars(70),
			`{"n":1,"text":"表表表…[clipped]","list":[10,10,10,10],"truncated":true}`,
		},
	} {
		for _, subject := range []tool.Tool{returns(c.result), ours(true, returns(c.result))} {
			result, err := run(subject, c.bound)
			require.NoError(t, err, name)
			assert.Equal(t, c.want, result.String(), name)
		}
	}
}

func TestResultThatCannotBeCutIsAnError(t *testing.T) {
	wide := "[" + strings.Repeat("1,", 50) + "1]"
	for _, result := range []tool.Result{table(``, wide), table(`{"columns":` + wide + `}`), body(`{"` + wide + `":1}`)} {
		_, err := run(returns(result), bound.Chars(60))
		require.ErrorIs(t, err, tool.TooLarge)
		assert.ErrorContains(t, err, "60 characters")
	}
}

func TestCollectorStopsTheProvider(t *testing.T) {
	many := table(``, slices.Repeat([]string{`[12345678]`}, 1000)...)
	for _, b := range []tool.Middleware{bound.Rows(5), bound.Chars(100)} {
		fetched := 0
		result, err := run(collects(many, &fetched), b)
		require.NoError(t, err)
		assert.Len(t, result.Rows, 5)
		assert.True(t, result.Truncated)
		assert.Equal(t, 6, fetched)
	}
}

func TestNothingOutsideRaisesABound(t *testing.T) {
	var seen bound.Budget
	subject := plain(func(ctx context.Context) (tool.Result, error) {
		seen = bound.BudgetOf(bound.Tighten(ctx, bound.Budget{Rows: 99, Chars: -1}))
		return table(``, `1`, `2`, `3`), nil
	})
	result, err := run(subject, bound.Rows(9), bound.Chars(500), bound.Rows(2), bound.Chars(900), bound.Rows(5))
	require.NoError(t, err)
	assert.Equal(t, bound.Budget{Rows: 2, Chars: 500}, seen)
	assert.Len(t, result.Rows, 2)
	assert.Equal(t, bound.Budget{Rows: bound.Unlimited, Chars: bound.Unlimited}, bound.BudgetOf(t.Context()))
}

func TestErrorsPassThrough(t *testing.T) {
	_, err := run(plain(func(context.Context) (tool.Result, error) { return tool.Result{}, tool.NotFound }), bound.Rows(1), bound.Chars(1))
	assert.ErrorIs(t, err, tool.NotFound)
}

func TestLimitsMustBePositive(t *testing.T) {
	assert.Panics(t, func() { bound.Rows(0) })
	assert.Panics(t, func() { bound.Chars(-1) })
	assert.Panics(t, func() { bound.Concurrency(0) })
	assert.Panics(t, func() { bound.Timeout(0) })
}

func BenchmarkTable(b *testing.B) {
	const row = `[12345,"Ada Lovelace","ada@example.com","2024-01-02 03:04:05","19.99",true]`
	for _, n := range []int{1, 100, 1000} {
		rows := table(`{"columns":["a","b","c","d","e","f"]}`, slices.Repeat([]string{row}, n)...)
		subject := tool.Wrap(ours(true, collects(rows, new(int))), bound.Rows(1000), bound.Chars(100_000))
		b.Run(fmt.Sprint("rows=", n), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if text, failed := tool.Render(subject.Invoke(b.Context(), nil)); failed {
					b.Fatal(text)
				}
			}
		})
	}
}
