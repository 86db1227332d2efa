package layer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sluice/sluice/xiwen/semantic/internal/sqlexpr"
)

// maxParts bounds a formula, which metrics made of metrics could double at each step.
const maxParts = 5000

// errBroken fails a metric that uses one whose fault is already noted.
var errBroken = errors.New("it uses a metric that has a fault")

type metricReader struct {
	*reader
	files map[*Metric]FileMetric
	// outcomes holds each metric that has been started on.
	outcomes map[*Metric]error
}

func (r *reader) readMetrics(f File) {
	mr := metricReader{r, map[*Metric]FileMetric{}, map[*Metric]error{}}
	for i, fm := range f.Metrics {
		m := &Metric{Entry: entry(fm.Name, fm.Description, fm.Alias), Expr: strings.TrimSpace(fm.Expr.Value), Filter: strings.TrimSpace(fm.Filter.Value)}
		switch other := r.MetricsCalled(m.Name); {
		case m.Name == "":
			r.at(r.lineOf([]string{"metrics"}, i), "a metric has no name")
		case len(other) == 1 && strings.EqualFold(other[0].Name, m.Name):
			r.at(m.Line, "the metric %q is already on line %d", m.Name, other[0].Line)
		case m.Expr == "" && (len(fm.RelevantColumns) == 0 || m.Filter != ""):
			r.at(m.Line, "the metric %q needs an expr", m.Name)
		}
		for _, name := range fm.RelevantColumns {
			m.Columns = append(m.Columns, r.column(name))
		}
		r.Metrics, mr.files[m] = append(r.Metrics, m), fm
		index(r.metrics, m.Entry, m)
	}
	if len(r.problems) == 0 {
		for _, m := range r.Metrics {
			_ = mr.resolve(m) // it notes its own faults
		}
	}
}

// resolve works out a metric's formula, once.
func (r metricReader) resolve(m *Metric) error {
	if outcome, started := r.outcomes[m]; started || m.Expr == "" {
		return outcome
	}
	r.outcomes[m] = fmt.Errorf("%q is defined in terms of itself", m.Name)
	line, err := r.define(m, r.files[m])
	if r.outcomes[m] = nil; err != nil {
		if r.outcomes[m] = errBroken; !errors.Is(err, errBroken) {
			r.at(line, "metric %q: %v", m.Name, err)
		}
	}
	return r.outcomes[m]
}

func (r metricReader) define(m *Metric, fm FileMetric) (line int, err error) {
	filter, err := r.translate(m.Filter, inFilter)
	if err != nil {
		return fm.Filter.Line, err
	}
	if m.Formula, err = r.translate(m.Expr, inFormula); err != nil {
		return fm.Expr.Line, err
	}
	var time *Column
	if fm.Time.Value != "" {
		if time = r.column(fm.Time); time == nil {
			return 0, errBroken
		}
		time.Dated = true
	}
	named := slices.Concat(m.Columns, filter.Columns())
	for i, p := range m.Formula {
		if p.Measure != nil {
			own := *p.Measure
			m.Formula[i].Measure, m.Measures = &own, append(m.Measures, &own)
			named = append(named, own.SQL.Columns()...)
		}
	}
	if len(m.Measures) == 0 {
		return fm.Expr.Line, errors.New("expr needs an aggregate, such as SUM(table.column), or other metrics")
	}
	for _, measure := range m.Measures {
		if measure.Base == nil {
			if measure.Base, err = baseOf(measure.SQL.Columns(), named); err != nil {
				return fm.Expr.Line, err
			}
		}
		if measure.Time = cmp.Or(time, measure.Time, measure.Base.Time); filter != nil {
			measure.Filters = append(slices.Clip(measure.Filters), filter)
		}
		reached := Reach(measure.Base)
		if i := slices.IndexFunc(filter, func(p Part) bool { return p.Column != nil && !reached[p.Column.Table] }); i >= 0 {
			return fm.Filter.Line, fmt.Errorf("no join leads from %s to %s", measure.Base.Name, filter[i].Column)
		}
		if time != nil && !reached[time.Table] {
			return fm.Time.Line, fmt.Errorf("no join leads from %s to %s", measure.Base.Name, time)
		}
		for _, c := range measure.Columns() {
			if !slices.Contains(m.Columns, c) {
				m.Columns = append(m.Columns, c)
			}
		}
	}
	return 0, nil
}

// baseOf finds the table of an aggregate's columns that reaches all the others.
// An aggregate with none takes the only table that the rest of its metric names.
func baseOf(own, named []*Column) (*Table, error) {
	if len(own) == 0 {
		if tables := tablesOf(named); len(tables) == 1 {
			return tables[0], nil
		}
		return nil, errors.New("an aggregate does not say which table it is over; write columns as table.column, as in COUNT(orders.id)")
	}
	tables := tablesOf(own)
	for _, t := range tables {
		reached := Reach(t)
		if !slices.ContainsFunc(tables, func(other *Table) bool { return !reached[other] }) {
			return t, nil
		}
	}
	return nil, fmt.Errorf("one aggregate has %s, and no joins lead from one of their tables to the rest", List(own))
}

// place is where in a metric some SQL stands.
type place uint8

const (
	inFormula place = iota
	inAggregate
	inFilter
)

var aggregates = strings.Fields(`SUM COUNT AVG MIN MAX COUNT_IF MEDIAN APPROX_DISTINCT PERCENTILE PERCENTILE_APPROX
	STDDEV STDDEV_POP STDDEV_SAMP VARIANCE VAR_POP VAR_SAMP`)

var formulaWords = strings.Fields(`CASE WHEN THEN ELSE END AND OR NOT IS NULL IN BETWEEN AS TRUE FALSE
	NUMERIC DECIMAL REAL FLOAT DOUBLE PRECISION INTEGER INT BIGINT SIGNED`)

func (r metricReader) translate(sql string, where place) (Expr, error) {
	nodes, err := sqlexpr.Scan(sql)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(nodes, func(n sqlexpr.Node) bool { return n.Is(",") }) {
		return nil, errors.New("it must be one expression, with no comma outside parentheses")
	}
	t := translation{metricReader: r}
	t.nodes(nodes, where, nil)
	return t.out, t.fault
}

type translation struct {
	metricReader
	out   Expr
	fault error
}

func (t *translation) fail(format string, args ...any) {
	t.fault = cmp.Or(t.fault, fmt.Errorf(format, args...))
}

func (t *translation) symbol(text string, spaced bool) {
	t.out = append(t.out, Part{Kind: sqlexpr.Symbol, Text: text, Spaced: spaced})
}

// nodes translates one depth. Inside a subquery, local is not nil, and holds
// the names that may be that subquery's own tables.
func (t *translation) nodes(nodes sqlexpr.Nodes, where place, local []string) {
	for i := 0; i < len(nodes) && t.fault == nil; i++ {
		n := nodes[i]
		name, end := nodes.Name(i)
		called := nodes.At(end).Kind == sqlexpr.Group
		switch {
		case len(t.out) > maxParts:
			t.fail("it has over %d terms", maxParts)
		case n.Is("OVER") && local == nil:
			t.fail("window functions are not supported")
		case n.IsQuery() && where == inFormula:
			t.fail("a subquery can stand only inside an aggregate or a filter")
		case n.Kind == sqlexpr.Group:
			t.symbol("(", n.Spaced)
			t.nodes(n.Children, where, localNames(n, local))
			t.symbol(")", false)
		case n.Is("/") && where != inFilter:
			end = operandEnd(nodes, i+1)
			t.out = append(t.out, Part{Divide: true, Spaced: true})
			t.symbol("NULLIF(", true)
			if start := len(t.out); end > i+1 {
				t.nodes(nodes[i+1:end], where, local)
				t.out[min(start, len(t.out)-1)].Spaced = false
			} else {
				t.fail("nothing follows a /")
			}
			t.symbol(", 0)", false)
			i = end - 1
		case called && n.Is(aggregates...) && local == nil:
			i = t.aggregate(nodes, i, where) - 1
		case len(name) > 1 && !called && !slices.Contains(local, strings.ToLower(name[len(name)-2])):
			t.reference(n, name, where)
			i = end - 1
		case len(name) == 1 && !called && where == inFormula && !n.Is(formulaWords...):
			t.metric(n)
		case !called && local == nil && t.isBareColumn(nodes, i):
			t.fail("write %s with its table, as table.%[1]s", n.Text)
		default:
			t.out = append(t.out, Part{Node: n})
		}
	}
}

// isBareColumn reports whether word i is the name of a column, and no keyword or unit of time.
func (t *translation) isBareColumn(nodes sqlexpr.Nodes, i int) bool {
	n, before, after := nodes[i], nodes.At(i-1), nodes.At(i+1)
	keyword := n.Is(formulaWords...) || before.Is("AS", "::", ".") || after.Is("FROM", ".") ||
		before.Kind == sqlexpr.Number || before.Kind == sqlexpr.String || after.Kind == sqlexpr.String ||
		i == 0 && after.Is(",") && n.Is("YEAR", "QUARTER", "MONTH", "WEEK", "DAY", "HOUR", "MINUTE", "SECOND")
	return n.Kind == sqlexpr.Word && !keyword && slices.ContainsFunc(t.ColumnsCalled(n.Text), func(c *Column) bool { return strings.EqualFold(c.Name, n.Text) })
}

func localNames(group sqlexpr.Node, outer []string) []string {
	if !group.IsQuery() {
		return outer
	}
	local := slices.Clip(outer)
	for i, n := range group.Children {
		if n.IsName() && !group.Children.At(i+1).Is(".") {
			local = append(local, strings.ToLower(n.Value()))
		}
	}
	return local
}

// operandEnd returns where the right side of a division, which starts at i, ends.
func operandEnd(nodes sqlexpr.Nodes, i int) int {
	for nodes.At(i).Is("-", "+") {
		i++
	}
	switch _, end := nodes.Name(i); {
	case nodes.At(i).Is("CASE"):
		for depth := 0; i < len(nodes); i++ {
			if nodes[i].Is("CASE") {
				depth++
			} else if nodes[i].Is("END") {
				if depth--; depth == 0 {
					break
				}
			}
		}
		i++
	case end > i:
		i = callEnd(nodes, end)
	default:
		i++
	}
	for nodes.At(i).Is("::") {
		if i += 2; nodes.At(i).Is("PRECISION") {
			i++
		}
		i = callEnd(nodes, i)
	}
	return min(i, len(nodes))
}

// callEnd skips the arguments and the FILTER clause that may follow a name.
func callEnd(nodes sqlexpr.Nodes, i int) int {
	if nodes.At(i).Kind != sqlexpr.Group {
		return i
	}
	if nodes.At(i+1).Is("FILTER") && nodes.At(i+2).Kind == sqlexpr.Group {
		return i + 3
	}
	return i + 1
}

func (t *translation) aggregate(nodes sqlexpr.Nodes, i int, where place) (end int) {
	if where != inFormula {
		t.fail("%s cannot stand inside an aggregate or a filter", nodes[i].Text)
	}
	end = callEnd(nodes, i+1)
	call := translation{metricReader: t.metricReader, out: Expr{{Kind: sqlexpr.Word, Text: nodes[i].Text}}}
	call.nodes(nodes[i+1:end], inAggregate, nil)
	if t.fault = cmp.Or(t.fault, call.fault); t.fault == nil {
		call.out[1].Spaced = false // MySQL allows no space before the parenthesis
	}
	measure := &Measure{Function: strings.ToUpper(nodes[i].Text), SQL: call.out}
	t.out = append(t.out, Part{Spaced: nodes[i].Spaced, Measure: measure})
	return end
}

func (t *translation) reference(first sqlexpr.Node, name []string, where place) {
	qualified := strings.Join(name, ".")
	c := cmp.Or(t.Column(qualified), t.Column(first.Text+"."+strings.Join(name[1:], "."))) // a table's name keeps its quotes if it holds a dot
	if c == nil {
		t.fail("%s is not a table.column of the layer", qualified)
	} else if where == inFormula {
		t.fail("%s must be inside an aggregate: %s", qualified, strings.Join(aggregates, ", "))
	}
	t.out = append(t.out, Part{Spaced: first.Spaced, Column: c})
}

func (t *translation) metric(n sqlexpr.Node) {
	found := t.MetricsCalled(n.Value())
	if len(found) != 1 || found[0].Expr == "" {
		t.fail("%q is not the name of one metric that has an expr", n.Value())
		return
	}
	if t.fault = t.resolve(found[0]); t.fault != nil {
		return
	}
	formula := slices.Clone(found[0].Formula)
	if len(formula) == 1 {
		formula[0].Spaced = n.Spaced
		t.out = append(t.out, formula...)
		return
	}
	t.symbol("(", n.Spaced)
	t.out = append(t.out, formula...)
	t.symbol(")", false)
}
