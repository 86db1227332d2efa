package maxcomputetest

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/sluice/sluice/internal/sqltext"
	"github.com/sluice/sluice/maxcompute"
	"github.com/sluice/sluice/tool"
)

// plan is a statement that compiles, and what running it takes.
type plan struct {
	sql      string
	writes   bool
	estimate maxcompute.Estimate
	duration time.Duration
}

// Estimate adds up the partitions that the statement selects from each table.
func (w *Warehouse) Estimate(ctx context.Context, q maxcompute.Query) (maxcompute.Estimate, error) {
	p, err := w.plan(ctx, q)
	if err != nil || !p.estimate.Known {
		return maxcompute.Estimate{}, err
	}
	return p.estimate, nil
}

func (w *Warehouse) plan(ctx context.Context, q maxcompute.Query) (plan, error) {
	if err := w.checkScope(ctx, q.Project, ""); err != nil {
		return plan{}, err
	}
	job, err := sqltext.ExamineJob(q.SQL)
	if err != nil {
		return plan{}, invalid("%v", err)
	}
	if job.Writes && !q.Write {
		return plan{}, &tool.Error{Code: tool.Denied, Message: "the statement is not a read, and was not sent as a write"}
	}
	statement, err := w.translate(ctx, job.Statement)
	if err != nil {
		return plan{}, err
	}
	p := plan{sql: statement.String(), writes: job.Writes, estimate: maxcompute.Estimate{Known: true}}
	if err := w.compiles(ctx, p.sql); err != nil || job.ScansNothing {
		return p, err
	}
	for _, s := range statement.scans(0, len(statement)) {
		t, err := w.lookUp(ctx, maxcompute.TableName{Name: s.table})
		if errors.Is(err, tool.NotFound) {
			continue // a name from WITH
		} else if err != nil {
			return plan{}, err
		}
		bytes, err := w.size(ctx, t, s.alias, w.pruning(ctx, t, s))
		if err != nil {
			return plan{}, err
		}
		p.estimate = maxcompute.Estimate{Bytes: p.estimate.Bytes + bytes, Known: p.estimate.Known && !t.NoEstimate}
		p.duration = max(p.duration, t.ScanTime)
	}
	return p, nil
}

// pruning keeps the conditions that need nothing but the partition columns,
// which are those that compile when there are no others.
func (w *Warehouse) pruning(ctx context.Context, t Table, s scan) (conditions []string) {
	keys := []string{"1"}
	for _, c := range t.PartitionColumns {
		keys = append(keys, quoteName(c.Name))
	}
	for _, condition := range s.conditions {
		if w.compiles(ctx, fmt.Sprintf("SELECT 1 FROM (SELECT %s FROM %s) AS %s WHERE %s", strings.Join(keys, ", "), quoteName(t.Name), quoteName(s.alias), condition)) == nil {
			conditions = append(conditions, condition)
		}
	}
	return conditions
}

// scan is a table in a FROM clause, with the conjuncts of that query's WHERE.
type scan struct {
	table, alias string
	conditions   []string
}

var (
	clauseEnds = []string{"GROUP", "HAVING", "WINDOW", "ORDER", "LIMIT", "UNION", "INTERSECT", "EXCEPT", "SELECT"}
	notAliases = append([]string{"", ",", ")", "WHERE", "JOIN", "LEFT", "RIGHT", "FULL", "INNER", "CROSS", "NATURAL", "ON", "USING", "SET"}, clauseEnds...)
)

// scans finds those in tokens from to to-1, in subqueries too.
func (t tokens) scans(from, to int) (all []scan) {
	var open []scan // of the query that is being read
	inFrom := false
	for i := from; i < to; i = t.next(i) {
		switch {
		case t.is(i, "("):
			all = append(all, t.scans(i+1, t.next(i)-1)...)
		case t.is(i, "FROM", "JOIN", "UPDATE") || inFrom && t.is(i, ","):
			if inFrom = true; !t.is(i+1, "(") {
				open = append(open, t.scanAt(i+1))
			}
		case t.is(i, "WHERE"):
			inFrom = false
			for j := range open {
				open[j].conditions = t.conjuncts(i+1, to)
			}
		case t.is(i, clauseEnds...):
			all, open, inFrom = append(all, open...), nil, false
		}
	}
	return append(all, open...)
}

func (t tokens) scanAt(i int) scan {
	s := scan{table: t.name(i), alias: t.name(i)}
	if t.is(i+1, "AS") {
		i++
	}
	if !t.is(i+1, notAliases...) {
		s.alias = t.name(i + 1)
	}
	return s
}

// conjuncts divides the condition that starts at token from at each AND.
func (t tokens) conjuncts(from, to int) (parts []string) {
	start, end, between, either := from, from, false, false
	for ; end < to && !t.is(end, clauseEnds...); end = t.next(end) {
		switch t.word(end) {
		case "OR", "CASE":
			either = true
		case "BETWEEN":
			between = true
		case "AND":
			if !between {
				parts, start = append(parts, t.unwrapped(start, end)...), end+1
			}
			between = false
		}
	}
	if either {
		return []string{t[from:end].String()}
	}
	return append(parts, t.unwrapped(start, end)...)
}

// unwrapped looks inside a conjunct that is one parenthesis.
func (t tokens) unwrapped(from, to int) []string {
	if t.is(from, "(") && t.next(from) == to && !t.is(from+1, "SELECT", "WITH") {
		return t.conjuncts(from+1, to-1)
	}
	return []string{t[from:to].String()}
}
