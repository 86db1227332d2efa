// Package xiwentest checks that a [xiwen.Provider] keeps the contract that the
// tools and the server rely on. The provider must serve [Layer] on a database
// that holds [Data].
package xiwentest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/sluice/sluice/tool"
	"github.com/sluice/sluice/xiwen"
)

// Data is a script for SQLite, PostgreSQL or MySQL.
const Data = `CREATE TABLE sales (sold_on DATE, region VARCHAR(10), amount INTEGER);
INSERT INTO sales VALUES ('2024-12-31', '华东', 99), ('2025-01-01', '华东', 10), ('2025-12-31', '华东', 20), ('2025-06-01', '华南', 12);`

// Layer describes [Data], in the format of package semantic.
const Layer = `tables:
  - name: sales
    role: fact
    time: sales.sold_on
    columns:
      - {name: sold_on}
      - {name: region, alias: [地区], sync: true}
      - {name: amount, role: measure}
metrics:
  - {name: revenue, alias: [销售额], expr: SUM(sales.amount)}
`

const question = "2025年各地区的销售额"

// rule's explanation completes "a provider must".
type rule[P xiwen.Provider] struct {
	explanation string
	check       func(context.Context, P) error
}

var rules = []rule[xiwen.Provider]{
	{"report that it is healthy", func(ctx context.Context, p xiwen.Provider) error {
		health, err := p.Health(ctx)
		return expect(health.OK, health, err)
	}},
	{"answer with SQL and compact objects in column order, to several callers at once", func(ctx context.Context, p xiwen.Provider) error {
		var callers sync.WaitGroup
		errs := make([]error, 4)
		for i := range errs {
			callers.Go(func() { errs[i] = answers(ctx, p) })
		}
		callers.Wait()
		return cmp.Or(errs...)
	}},
	{"decline what the layer lacks, with a message and no rows", func(ctx context.Context, p xiwen.Provider) error {
		a, err := ask(ctx, p, "2025年各仓库的库存")
		return expect(a.SQL == "" && len(a.Rows) == 0 && a.Message != "", describe(a), err)
	}},
	{"leave the data as it is", func(ctx context.Context, p xiwen.Provider) error {
		_, _ = ask(ctx, p, "删除华南的销售记录") // it may decline or fail
		return answers(ctx, p)
	}},
	{"fail once its context has ended", func(ctx context.Context, p xiwen.Provider) error {
		ctx, cancel := context.WithCancel(ctx)
		cancel()
		a, err := ask(ctx, p, question)
		return expect(err != nil, describe(a), nil)
	}},
}

var semanticRules = []rule[xiwen.Semantic]{
	{"recall the table, metric and value that a question names", func(ctx context.Context, p xiwen.Semantic) error {
		c, err := p.Recall(ctx, xiwen.Recall{Query: "华南的销售额"})
		return expect(len(c.Tables) > 0 && c.Tables[0].Name == "sales" && len(c.Metrics) > 0 && c.Metrics[0].Name == "revenue" &&
			slices.Contains(c.Values, xiwen.ColumnValue{Column: "sales.region", Value: "华南"}), c, err)
	}},
	{"compute a metric query, with both ends of its time range", func(ctx context.Context, p xiwen.Semantic) error {
		a, err := p.Metrics(ctx, xiwen.MetricQuery{Metrics: []string{"revenue"}, Dimensions: []string{"sales.region"}, TimeRange: xiwen.TimeRange{From: "2025", To: "2025"}})
		return cmp.Or(err, checkTable(a))
	}},
	{"refuse an unknown metric as an invalid argument", func(ctx context.Context, p xiwen.Semantic) error {
		_, err := p.Metrics(ctx, xiwen.MetricQuery{Metrics: []string{"stock"}})
		return expect(errors.Is(err, tool.InvalidArgument), err, nil)
	}},
}

// Run fails t for each rule that p breaks. A [xiwen.Semantic] has more rules to keep.
func Run(t *testing.T, p xiwen.Provider) {
	t.Helper()
	if err := Check(t.Context(), p); err != nil {
		t.Error(err)
	}
}

// Check is [Run] without a test.
func Check(ctx context.Context, p xiwen.Provider) error {
	errs := broken(ctx, p, rules)
	if s, ok := p.(xiwen.Semantic); ok {
		errs = append(errs, broken(ctx, s, semanticRules)...)
	}
	return errors.Join(errs...)
}

func broken[P xiwen.Provider](ctx context.Context, p P, rules []rule[P]) (errs []error) {
	for _, r := range rules {
		if err := r.check(ctx, p); err != nil {
			errs = append(errs, fmt.Errorf("a provider must %s: %w", r.explanation, err))
		}
	}
	return errs
}

func expect[T any](ok bool, got T, err error) error {
	if err == nil && !ok {
		return fmt.Errorf("got %+v", got)
	}
	return err
}

// ask also checks each step that is reported.
func ask(ctx context.Context, p xiwen.Provider, question string) (xiwen.Answer, error) {
	var odd atomic.Pointer[xiwen.Step]
	a, err := p.Ask(ctx, question, func(s xiwen.Step) {
		if s.Name == "" || !slices.Contains([]xiwen.Status{xiwen.Running, xiwen.Succeeded, xiwen.Failed}, s.Status) {
			odd.Store(&s)
		}
	})
	if s := odd.Load(); s != nil {
		return a, fmt.Errorf("the step %q lacks a name or a known status", s)
	}
	return a, err
}

func answers(ctx context.Context, p xiwen.Provider) error {
	a, err := ask(ctx, p, question)
	return cmp.Or(err, checkTable(a))
}

// row allows any names, and a sum that is a decimal string.
var row = regexp.MustCompile(`^\{"[^"]+":"([^"]+)","[^"]+":(?:(\d+)(?:\.0+)?|"(\d+)(?:\.0+)?")\}$`)

func checkTable(a xiwen.Answer) error {
	rows := make([]string, len(a.Rows))
	for i, r := range a.Rows {
		rows[i] = row.ReplaceAllString(string(r), "$1 $2$3")
	}
	if slices.Sort(rows); a.SQL == "" || a.Truncated || !slices.Equal(rows, []string{"华东 30", "华南 12"}) {
		return fmt.Errorf("want 华东 30 and 华南 12, got %s", describe(a))
	}
	return nil
}

func describe(a xiwen.Answer) string {
	return fmt.Sprintf("the rows %s, truncated %t, SQL %q and message %q", a.Rows, a.Truncated, a.SQL, a.Message)
}
