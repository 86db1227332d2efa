// Package compile turns a metric query into SQL.
//
// Each measure is aggregated over its own table, which is joined only towards
// unique keys, so no row is counted twice. Measures of different tables,
// filters or periods are separate branches. Those are united and grouped again,
// which keeps a group that only one of them has.
package compile

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/sluice/sluice/tool"
	"github.com/sluice/sluice/xiwen"
	"github.com/sluice/sluice/xiwen/semantic/internal/dialect"
	"github.com/sluice/sluice/xiwen/semantic/internal/layer"
)

// Kind is the family of a column's type.
type Kind uint8

// The kinds of column.
const (
	Untyped Kind = iota
	Text
	Number
	Boolean
	Temporal
)

// Database answers what a layer cannot be trusted on, or does not say.
type Database interface {
	// Unique reports whether a row can match at most one row of a join's target.
	Unique(ctx context.Context, j *layer.Join) (bool, error)
	// Kind returns the family of a column's type.
	Kind(ctx context.Context, c *layer.Column) (Kind, error)
	// Single reports whether a column holds floats of single precision.
	Single(ctx context.Context, c *layer.Column) (bool, error)
	// Storage says how a column holds dates, and fails if it holds none.
	Storage(ctx context.Context, c *layer.Column) (dialect.Storage, error)
}

// Compiler compiles queries on one layer for one database.
type Compiler struct {
	Layer    *layer.Layer
	Dialect  dialect.Dialect
	Database Database
	// Value returns the stored form of a value that a filter names. It may be nil.
	Value func(ctx context.Context, c *layer.Column, value string) (string, error)
	// Today lets a reading say that a period is not over. It may be zero.
	Today time.Time
}

// Plan is a compiled query.
type Plan struct {
	SQL string
	// Columns names the result's columns, which an engine may have cut short.
	Columns []string
	// Reading says in words what the SQL computes.
	Reading string
	// Joins lists the joins that must be many-to-one for the result to be right.
	Joins []*layer.Join
	// Limit is how many rows a ranking keeps, and is otherwise zero. Probe is
	// then the SQL with one row more, which shows whether the last place is
	// tied in the columns at the indexes Ranked.
	Limit  int
	Probe  string
	Ranked []int
}

// Refusal is the cause of an error that the query or the layer is to blame
// for, and not the database.
type Refusal struct{}

func (Refusal) Error() string { return "the query was refused" }

// Refuse returns an invalid-argument error whose cause is a [Refusal].
func Refuse(format string, args ...any) error {
	return &tool.Error{
		Code:    tool.InvalidArgument,
		Message: fmt.Sprintf(format, args...),
		Hint:    "xiwen_context lists the layer's metrics, columns, values and joins.",
		Err:     Refusal{},
	}
}

// Compile checks q against the layer and writes its SQL.
func (c Compiler) Compile(ctx context.Context, q xiwen.MetricQuery) (Plan, error) {
	r, err := c.resolve(ctx, q)
	if err != nil {
		return Plan{}, err
	}
	if err := r.branchOut(ctx); err != nil {
		return Plan{}, err
	}
	plan := Plan{SQL: r.statement(r.Limit), Reading: r.reading()}
	for _, o := range r.outputs {
		plan.Columns = append(plan.Columns, o.name)
	}
	for _, b := range r.branches {
		for _, j := range b.joins {
			if !slices.Contains(plan.Joins, j) {
				plan.Joins = append(plan.Joins, j)
			}
		}
	}
	if r.Limit > 0 && len(r.per) == 0 && len(r.order) > 0 {
		plan.Limit, plan.Probe = r.Limit, r.statement(r.Limit+1)
		for _, term := range r.order {
			plan.Ranked = append(plan.Ranked, term.output)
		}
	}
	return plan, nil
}
