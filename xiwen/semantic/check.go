package semantic

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sluice/sluice/tool"
	"github.com/sluice/sluice/xiwen"
	"github.com/sluice/sluice/xiwen/semantic/internal/compile"
	"github.com/sluice/sluice/xiwen/semantic/internal/dialect"
	"github.com/sluice/sluice/xiwen/semantic/internal/layer"
	"github.com/sluice/sluice/xiwen/semantic/internal/source"
)

// Problem is something in a layer that the database does not bear out.
type Problem struct {
	Line    int
	Message string
	// Warning says that nothing is wrong, but some questions will be declined.
	Warning bool
}

// String returns the line and the message.
func (p Problem) String() string { return fmt.Sprintf("line %d: %s", p.Line, p.Message) }

// Check tests the layer against the database: that its tables and columns
// exist, that each join's target is unique, that time columns hold dates, and
// that the values, metrics and verified queries can be read. On MaxCompute,
// metrics and verified queries are only estimated. The problems are in order
// of line, and an error means that the database could not be asked.
func (e *Engine) Check(ctx context.Context) ([]Problem, error) {
	c := &checker{Engine: e, ctx: ctx, broken: map[*layer.Table]bool{}}
	if err := e.source.Ping(ctx); err != nil {
		return nil, err
	}
	e.source.Forget()
	for _, check := range []func(){c.tables, c.joins, c.times, c.storedValues, c.metrics, c.verifiedQueries} {
		if check(); c.outage != nil {
			return nil, c.outage
		}
	}
	slices.SortStableFunc(c.problems, func(a, b Problem) int { return a.Line - b.Line })
	return c.problems, nil
}

type checker struct {
	*Engine
	ctx      context.Context
	problems []Problem
	outage   error
	// broken holds the tables that have a problem, from which others would only follow.
	broken map[*layer.Table]bool
}

func (c *checker) fault(line int, format string, args ...any) {
	c.problems = append(c.problems, Problem{Line: line, Message: fmt.Sprintf(format, args...)})
}

func (c *checker) warn(line int, format string, args ...any) {
	c.problems = append(c.problems, Problem{line, fmt.Sprintf(format, args...), true})
}

// passed notes an error, and reports whether there was none.
func (c *checker) passed(line int, subject string, err error) bool {
	if e := tool.AsError(err); source.IsOutage(err) && (e.Code != tool.Timeout || c.ctx.Err() != nil) {
		c.outage = err
	} else if e != nil {
		c.fault(line, "%s: %s", subject, e.Message)
	}
	return err == nil
}

func (c *checker) sound(columns ...*layer.Column) bool {
	return c.outage == nil && !slices.ContainsFunc(columns, func(column *layer.Column) bool { return c.broken[column.Table] })
}

func (c *checker) tables() {
	for _, t := range c.layer.Tables {
		before := len(c.problems)
		described, err := c.source.Describe(c.ctx, t.Name)
		if c.passed(t.Line, "table "+t.Name, err) {
			for _, column := range t.Columns {
				if found, ok := described.Column(column.Name); !ok {
					c.fault(column.Line, "the database has no column %s", column)
				} else if found.Name != column.Name && c.source.Dialect == dialect.Postgres {
					c.fault(column.Line, "the database spells %s as %s", column, found.Name)
				}
			}
			c.passed(t.Line, "table "+t.Name, c.source.Try(c.ctx, "SELECT 1 FROM "+c.source.Dialect.Table(t)+" WHERE 1 = 0"))
		}
		if c.broken[t] = len(c.problems) > before; c.outage != nil {
			return
		}
	}
}

func (c *checker) joins() {
	for _, j := range c.layer.Joins {
		if !c.sound(j.From[0], j.To[0]) {
			continue
		}
		if unique, err := c.source.Unique(c.ctx, j); c.passed(j.Line, "join "+j.String(), err) && !unique {
			c.fault(j.Line, "the join %s is not many-to-one: its target has repeated values, so no metric will use it", j)
		}
		for i := range j.From {
			from, _ := c.source.Kind(c.ctx, j.From[i])
			if to, _ := c.source.Kind(c.ctx, j.To[i]); from != to && from != compile.Untyped && to != compile.Untyped {
				c.warn(j.Line, "the join %s is between different kinds of type", j)
			}
		}
	}
}

func (c *checker) times() {
	seen := map[*layer.Column]bool{nil: true}
	check := func(column *layer.Column) {
		if !seen[column] && c.sound(column) {
			_, err := c.source.Storage(c.ctx, column)
			seen[column] = true
			c.passed(column.Line, "time", err)
		}
	}
	for _, t := range c.layer.Tables {
		check(t.Time)
	}
	for _, m := range c.layer.Metrics {
		for _, measure := range m.Measures {
			check(measure.Time)
		}
	}
}

func (c *checker) storedValues() {
	values, err := c.values.reload(c.ctx)
	if c.outage = err; err != nil {
		return
	}
	for column, gap := range values.gaps {
		if c.sound(column) {
			c.warn(column.Line, "%s %s", column, gap)
		}
	}
	for column, stored := range values.Of {
		for text := range column.ValueAlias {
			if values.gaps[column] == "" && !slices.Contains(stored, text) {
				c.warn(column.Line, "%s has no value %q, which valueAlias names", column, text)
			}
		}
	}
}

func (c *checker) metrics() {
	for _, m := range c.layer.Metrics {
		for _, alias := range m.Alias {
			if others := c.layer.MetricsCalled(alias); others[0] != m {
				c.warn(m.Line, "%q names both %s and %s, so a question that uses it is declined", alias, others[0].Name, m.Name)
			}
		}
		switch {
		case m.Formula == nil:
			c.warn(m.Line, "the metric %s has no expr, so only a model can use it; add one, such as SUM(%s)", m.Name, m.Columns[0])
			continue
		case !c.sound(m.Columns...):
			continue
		}
		q := xiwen.MetricQuery{Metrics: []string{m.Name}}
		if i := slices.IndexFunc(m.Measures, func(measure *layer.Measure) bool { return measure.Time == nil }); i >= 0 {
			c.warn(m.Line, "the metric %s cannot be asked for by date, since %s has no time", m.Name, m.Measures[i].Base.Name)
		} else if !slices.ContainsFunc(m.Measures, func(measure *layer.Measure) bool { return !c.sound(measure.Time) }) {
			q.Grain, q.TimeRange = xiwen.Month, xiwen.TimeRange{From: "2000-01-01", To: "2000-01-01"}
		}
		sql, err := c.SQL(c.ctx, q)
		if err == nil {
			err = c.source.Try(c.ctx, sql)
		}
		repeated := errors.Is(err, compile.Refusal{}) && slices.ContainsFunc(c.problems, func(p Problem) bool {
			return strings.HasSuffix(p.Message, tool.AsError(err).Message)
		})
		if !repeated {
			c.passed(m.Line, "metric "+m.Name, err)
		}
	}
}

func (c *checker) verifiedQueries() {
	for _, v := range c.layer.Verified {
		if c.outage == nil {
			c.passed(v.Line, fmt.Sprintf("verified question %q", v.Questions[0]), c.source.Try(c.ctx, v.SQL))
		}
	}
}
