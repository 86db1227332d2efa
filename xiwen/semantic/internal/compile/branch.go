package compile

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/sluice/sluice/xiwen"
	"github.com/sluice/sluice/xiwen/semantic/internal/calendar"
	"github.com/sluice/sluice/xiwen/semantic/internal/layer"
)

// branch is one aggregation of one table's rows.
type branch struct {
	base  *layer.Table
	joins []*layer.Join
	where []string
	// keys has an expression for each key of the result.
	keys []string
	// earlier marks the branch of the period that is compared with.
	earlier bool
}

// slot is one aggregate of a branch.
type slot struct {
	branch *branch
	sql    string
}

type measureAt struct {
	measure *layer.Measure
	earlier bool
}

// branchOut gives every measure a slot, sharing branches and slots where they would be the same.
func (r *request) branchOut(ctx context.Context) error {
	r.slotOf = map[measureAt]int{}
	for _, earlier := range []bool{false, true} {
		if earlier && r.Comparison == "" {
			break
		}
		for _, m := range r.metrics {
			for _, measure := range m.Measures {
				if err := r.place(ctx, m, measureAt{measure, earlier}); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (r *request) place(ctx context.Context, m *layer.Metric, at measureAt) error {
	b, needed := &branch{base: at.measure.Base, earlier: at.earlier}, at.measure.Columns()
	for _, filter := range at.measure.Filters {
		b.where = append(b.where, "("+r.write(filter, nil)+")")
	}
	for _, c := range r.conditions {
		b.where, needed = append(b.where, c.sql), append(needed, c.column)
	}
	if r.timed() {
		if at.measure.Time == nil {
			return Refuse("%s is computed on %s, which has no time in the layer", m.Name, b.base.Name)
		}
		if err := r.date(ctx, b, at.measure.Time); err != nil {
			return err
		}
		needed = append(needed, at.measure.Time)
	}
	for _, o := range r.outputs[len(b.keys):r.keys] {
		b.keys, needed = append(b.keys, r.Dialect.Column(o.column)), append(needed, o.column)
	}

	if i := slices.IndexFunc(r.branches, b.same); i >= 0 {
		b = r.branches[i]
	} else {
		r.branches = append(r.branches, b)
	}
	for _, c := range needed {
		if err := r.join(ctx, m, b, c); err != nil {
			return err
		}
	}
	s := slot{b, r.write(at.measure.SQL, nil)}
	if !slices.Contains(r.slots, s) {
		r.slots = append(r.slots, s)
	}
	r.slotOf[at] = slices.Index(r.slots, s)
	return nil
}

func (r *request) timed() bool { return r.Grain != "" || r.span != calendar.Span{} }

func (b *branch) same(other *branch) bool {
	return b.base == other.base && b.earlier == other.earlier && slices.Equal(b.where, other.where) && slices.Equal(b.keys, other.keys)
}

// date limits a branch to the time range and gives it its period. An earlier
// branch labels each row with the period that it is compared with.
func (r *request) date(ctx context.Context, b *branch, column *layer.Column) error {
	dates, err := r.time(ctx, column)
	var step calendar.Step
	if b.earlier {
		step, err = r.step, cmp.Or(err, r.checkComparison(column))
	}
	if b.where = append(b.where, dates.Within(r.span.Back(step))...); r.Grain == "" {
		return err
	}
	b.keys = append(b.keys, dates.Period(r.Grain, step))
	if b.earlier && r.Grain == xiwen.Day && step.Months > 0 {
		b.where = append(b.where, dates.NotLeapDay())
	} else if b.earlier && r.span == (calendar.Span{}) {
		b.where = append(b.where, b.keys[0]+" IS NOT NULL")
	}
	return err
}

func (r *request) join(ctx context.Context, m *layer.Metric, b *branch, c *layer.Column) error {
	joined := func(t *layer.Table) bool {
		return t == b.base || slices.ContainsFunc(b.joins, func(j *layer.Join) bool { return j.Target() == t })
	}
	if joined(c.Table) {
		return nil
	}
	path, err := r.route(ctx, m, b.base, c)
	for _, j := range path {
		if !joined(j.Target()) {
			b.joins = append(b.joins, j)
		}
	}
	return err
}

// write turns an expression into SQL, with measure giving the text of each measure.
func (r *request) write(e layer.Expr, measure func(*layer.Measure) string) string {
	var sql strings.Builder
	for i, p := range e {
		if p.Spaced && i > 0 {
			sql.WriteByte(' ')
		}
		switch {
		case p.Column != nil:
			sql.WriteString(r.Dialect.Column(p.Column))
		case p.Measure != nil:
			sql.WriteString(measure(p.Measure))
		case p.Divide:
			sql.WriteString(r.Dialect.Divide())
		default:
			sql.WriteString(p.Text)
		}
	}
	return sql.String()
}

// clauses writes the branch from FROM on. Its joins are outer, so that a row
// whose key is null or matches nothing still counts.
func (r *request) clauses(b *branch) string {
	var sql strings.Builder
	sql.WriteString("\nFROM " + r.Dialect.Table(b.base))
	for _, j := range b.joins {
		on := make([]string, len(j.From))
		for i := range on {
			on[i] = r.Dialect.Column(j.To[i]) + " = " + r.Dialect.Column(j.From[i])
		}
		sql.WriteString("\nLEFT JOIN " + r.Dialect.Table(j.Target()) + " ON " + strings.Join(on, " AND "))
	}
	return sql.String() + clause("WHERE", b.where, " AND ") + clause("GROUP BY", b.keys, ", ")
}

func clause(keyword string, items []string, separator string) string {
	if len(items) == 0 {
		return ""
	}
	return "\n" + keyword + " " + strings.Join(items, separator)
}
