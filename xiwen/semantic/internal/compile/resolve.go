package compile

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sluice/sluice/xiwen"
	"github.com/sluice/sluice/xiwen/semantic/internal/calendar"
	"github.com/sluice/sluice/xiwen/semantic/internal/dialect"
	"github.com/sluice/sluice/xiwen/semantic/internal/layer"
)

// Limits on a query, far above any that a person would read the answer to.
const (
	maxTerms  = 50
	maxValues = 1000
	maxLimit  = 1_000_000
)

// request is a query whose names have been looked up.
type request struct {
	Compiler
	xiwen.MetricQuery
	metrics []*layer.Metric
	reach   map[*layer.Table]bool
	span    calendar.Span
	// step is how far back a comparison looks.
	step calendar.Step
	// outputs is the result's columns, of which the first keys identify a row.
	outputs    []output
	keys       int
	conditions []condition
	thresholds []threshold
	order      []orderTerm
	per        []int

	branches []*branch
	slots    []slot
	slotOf   map[measureAt]int
}

// output is a column of the result: a dimension, a metric, or else the period.
type output struct {
	name   string
	column *layer.Column
	metric *layer.Metric
	// aspect is the suffix of a column that a comparison adds.
	aspect string
}

const (
	previous   = "_previous"
	change     = "_change"
	changeRate = "_change_rate"
)

type orderTerm struct {
	output     int
	descending bool
}

func (c Compiler) resolve(ctx context.Context, q xiwen.MetricQuery) (*request, error) {
	r := &request{Compiler: c, MetricQuery: q}
	if max(len(q.Metrics), len(q.Dimensions), len(q.Filters), len(q.Order), len(q.LimitPer)) > maxTerms {
		return nil, Refuse("a query may have at most %d each of metrics, dimensions, filters and order", maxTerms)
	}
	for _, step := range []func() error{r.resolveMetrics, r.resolveTime, r.resolveOutputs, r.resolveOrder} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	for _, f := range q.Filters {
		if err := r.resolveFilter(ctx, f); err != nil {
			return nil, err
		}
	}
	return r, nil
}

func (r *request) resolveMetrics() error {
	if len(r.Metrics) == 0 {
		return Refuse("a query needs at least one metric")
	}
	for _, name := range r.Metrics {
		switch found := r.Layer.MetricsCalled(name); {
		case len(found) == 0:
			return Refuse("there is no metric %.100q", name)
		case len(found) > 1:
			return Refuse("%q could be the metric %s or %s", name, found[0].Name, found[1].Name)
		case found[0].Formula == nil:
			return Refuse("the metric %s has no expr in the layer (line %d), so how to compute it is not known", found[0].Name, found[0].Line)
		case !slices.Contains(r.metrics, found[0]):
			r.metrics = append(r.metrics, found[0])
		}
	}
	r.reach = layer.ReachOf(r.metrics)
	return nil
}

func (r *request) resolveTime() (err error) {
	if r.span, err = calendar.SpanOf(r.TimeRange); err != nil {
		return Refuse("%v", err)
	}
	grainStep, known := calendar.Steps[r.Grain]
	switch {
	case !known && r.Grain != "":
		return Refuse("there is no grain %.40q", r.Grain)
	case r.Comparison == "":
	case r.Grain == "" && !r.span.Closed():
		return Refuse("a comparison needs a grain, or a time range with both ends")
	case r.Comparison == xiwen.YearOnYear && r.Grain == xiwen.Week:
		return Refuse("a week has no same week a year before; compare by day or by month")
	case r.Comparison == xiwen.YearOnYear:
		r.step = calendar.Steps[xiwen.Year]
	case r.Comparison != xiwen.PeriodOnPeriod:
		return Refuse("there is no comparison %.40q", r.Comparison)
	case known:
		r.step = grainStep
	default:
		r.step = r.span.Length()
	}
	return nil
}

// column finds the one column of that name that the metrics could mean.
func (r *request) column(name string) (*layer.Column, error) {
	found := r.Layer.ColumnsCalled(name)
	if near := slices.DeleteFunc(slices.Clone(found), func(c *layer.Column) bool { return !r.reach[c.Table] }); len(near) > 0 {
		found = near
	}
	switch len(found) {
	case 0:
		return nil, Refuse("there is no column %.100q", name)
	case 1:
		return found[0], nil
	default:
		return nil, Refuse("%q could be any of %s", name, layer.List(found[:min(len(found), 8)]))
	}
}

func (r *request) resolveOutputs() error {
	if r.Grain != "" {
		r.outputs = append(r.outputs, output{name: "period"})
	}
	for _, name := range r.Dimensions {
		c, err := r.column(name)
		if err != nil {
			return err
		}
		if o := (output{name: c.Name, column: c}); !slices.Contains(r.outputs, o) {
			r.outputs = append(r.outputs, o)
		}
	}
	r.keys = len(r.outputs)
	for _, m := range r.metrics {
		for _, aspect := range []string{"", previous, change, changeRate} {
			if aspect == "" || r.Comparison != "" {
				r.outputs = append(r.outputs, output{name: m.Name + aspect, metric: m, aspect: aspect})
			}
		}
	}
	uses, taken := map[string]int{}, map[string]bool{}
	for _, o := range r.outputs {
		uses[strings.ToLower(o.name)]++
	}
	for i := range r.outputs {
		o := &r.outputs[i]
		if o.column != nil && uses[strings.ToLower(o.name)] > 1 {
			o.name = strings.Join(o.column.Table.Path, "_") + "_" + o.name
		}
		if taken[strings.ToLower(o.name)] {
			o.name += "_" + strconv.Itoa(i+1)
		}
		taken[strings.ToLower(o.name)] = true
	}
	return nil
}

// output finds a column of the result by its own name or by what it shows, or returns -1.
func (r *request) output(field string) int {
	if i := slices.IndexFunc(r.outputs, func(o output) bool { return strings.EqualFold(o.name, field) }); i >= 0 {
		return i
	}
	column, _ := r.column(field)
	return slices.IndexFunc(r.outputs, func(o output) bool {
		name, hasAspect := strings.CutSuffix(field, o.aspect)
		return o.column != nil && o.column == column || o.metric != nil && hasAspect && slices.Contains(r.Layer.MetricsCalled(name), o.metric)
	})
}

func (r *request) resolveOrder() error {
	for _, term := range r.Order {
		i := r.output(term.Field)
		if i < 0 {
			return Refuse("cannot order by %.100q; the result has %s", term.Field, r.names(false))
		}
		r.order = append(r.order, orderTerm{i, term.Descending})
	}
	for _, name := range r.LimitPer {
		i := r.output(name)
		if i < 0 || i >= r.keys {
			return Refuse("limitPer has %.100q, which the query does not group by", name)
		}
		r.per = append(r.per, i)
	}
	switch {
	case r.Limit < 0 || r.Limit > maxLimit:
		return Refuse("limit must be from 1 to %d", maxLimit)
	case len(r.per) > 0 && (r.Limit == 0 || len(r.order) == 0):
		return Refuse("limitPer needs a limit and an order")
	}
	return nil
}

// alias writes the name of output i in SQL. PostgreSQL keeps 63 bytes of a
// name, which may leave two of them alike.
func (r *request) alias(i int) string {
	name := r.outputs[i].name
	if r.Dialect == dialect.Postgres && len(name) > 63 {
		name = fmt.Sprintf("%.14s_%d", name, i+1)
	}
	return r.Dialect.Name(name)
}

// names lists the outputs, as SQL has them if quoted is set.
func (r *request) names(quoted bool) string {
	var names []string
	for i, o := range r.outputs {
		if quoted {
			o.name = r.alias(i)
		}
		names = append(names, o.name)
	}
	return strings.Join(names, ", ")
}

func (r *request) resolveFilter(ctx context.Context, f xiwen.Filter) error {
	f.Operator = cmp.Or(f.Operator, xiwen.In)
	op, known := operators[f.Operator]
	switch {
	case !known:
		return Refuse("there is no operator %.40q", f.Operator)
	case len(f.Values) < op.least || len(f.Values) > op.most:
		return Refuse("the filter on %.100q has %d values, and %s takes from %d to %d", f.Field, len(f.Values), f.Operator, op.least, op.most)
	}
	values := make([]string, len(f.Values))
	for i, v := range f.Values {
		if values[i] = string(v); strings.ContainsRune(values[i], 0) {
			return Refuse("a value cannot hold a NUL character")
		}
	}
	if i := r.output(f.Field); i >= r.keys {
		return r.addThreshold(i, f.Operator, values)
	}
	c, err := r.column(f.Field)
	if err != nil {
		if len(r.Layer.MetricsCalled(f.Field)) > 0 {
			return Refuse("to filter by the metric %q, add it to metrics", f.Field)
		}
		return err
	}
	return r.addCondition(ctx, c, f.Operator, values)
}
