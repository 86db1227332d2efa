package compile

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sluice/sluice/xiwen/semantic/internal/dialect"
	"github.com/sluice/sluice/xiwen/semantic/internal/layer"
)

// statement writes the whole query.
func (r *request) statement(limit int) string {
	with, sql := r.groups()
	value := func(i int) string {
		if i < r.keys {
			return "MAX(" + r.value(i) + ")" // MySQL knows a grouped expression only when it stands alone
		}
		return r.value(i)
	}
	var order []string
	if len(r.per) > 0 {
		value = r.alias
		for _, i := range r.per {
			order = append(order, value(i))
		}
		all := r.names(true)
		sql = fmt.Sprintf("SELECT %s\nFROM (\n  SELECT %s, RANK() OVER (PARTITION BY %s ORDER BY %s) AS sluice_place\n  FROM (\n    %s\n  ) sluice_groups\n) sluice_ranks\nWHERE sluice_place <= %d",
			all, all, strings.Join(order, ", "), strings.Join(r.sorts(value), ", "), sql, limit)
		limit = 0
	}
	order = append(order, r.sorts(value)...)
	for i := range r.keys {
		if !slices.Contains(r.per, i) && !slices.ContainsFunc(r.order, func(t orderTerm) bool { return t.output == i }) {
			order = append(order, r.alias(i))
		}
	}
	if limit == 0 && len(order) > 0 && r.Dialect == dialect.MaxCompute {
		limit = maxLimit // it sorts nothing without one
	}
	if sql = with + sql + clause("ORDER BY", order, ", "); limit > 0 {
		sql += "\nLIMIT " + strconv.Itoa(limit)
	}
	return sql
}

func (r *request) sorts(value func(int) string) []string {
	terms := make([]string, len(r.order))
	for i, t := range r.order {
		terms[i] = r.Dialect.Sort(r.alias(t.output), value(t.output), t.descending)
	}
	return terms
}

// groups writes the query that has one row for each group, and the WITH clause that it needs.
func (r *request) groups() (with, sql string) {
	items := make([]string, len(r.outputs))
	for i := range r.outputs {
		items[i] = r.value(i) + " AS " + r.alias(i)
	}
	var having, keys, where []string
	for _, t := range r.thresholds {
		having = append(having, "("+r.value(t.output)+") "+t.test)
	}
	if sql = "SELECT " + strings.Join(items, ", "); len(r.branches) == 1 {
		return "", sql + r.clauses(r.branches[0]) + clause("HAVING", having, " AND ")
	}

	// With no end to the range, the last periods would have a future to be compared with.
	trimmed := r.Comparison != "" && r.Grain != "" && r.span.Until.IsZero()
	if trimmed {
		where = []string{"k1 IS NULL OR k1 <= (SELECT MAX(k1) FROM sluice_parts WHERE NOT earlier)"}
	}
	parts := make([]string, len(r.branches))
	for i, b := range r.branches {
		var items []string
		for k, key := range b.keys {
			items = append(items, fmt.Sprintf("%s AS k%d", key, k+1))
		}
		for k, s := range r.slots {
			if s.branch != b {
				s.sql = r.absent(s, i)
			}
			items = append(items, fmt.Sprintf("%s AS m%d", s.sql, k+1))
		}
		if trimmed {
			items = append(items, strings.ToUpper(strconv.FormatBool(b.earlier))+" AS earlier")
		}
		parts[i] = "SELECT " + strings.Join(items, ", ") + r.clauses(b)
	}
	for i := range r.keys {
		keys = append(keys, r.value(i))
	}
	with = "WITH sluice_parts AS (\n" + strings.Join(parts, "\nUNION ALL\n") + "\n)\n"
	return with, sql + "\nFROM sluice_parts" + clause("WHERE", where, "") + clause("GROUP BY", keys, ", ") + clause("HAVING", having, " AND ")
}

// absent writes the null that stands for a slot in branch i. PostgreSQL unites
// branches in pairs and takes a pair of plain nulls for text, so there the
// first has the type of the aggregate, which need not be a number.
func (r *request) absent(s slot, i int) string {
	if r.Dialect != dialect.Postgres || i > 0 || slices.Index(r.branches, s.branch) < 2 {
		return "NULL"
	}
	none := &branch{base: s.branch.base, joins: s.branch.joins}
	return "(SELECT " + s.sql + r.clauses(none) + " LIMIT 0)"
}

// value writes one output.
func (r *request) value(i int) string {
	o := r.outputs[i]
	switch {
	case i < r.keys && len(r.branches) == 1:
		return r.branches[0].keys[i]
	case i < r.keys:
		return "sluice_parts.k" + strconv.Itoa(i+1)
	case o.aspect == "":
		// Beside other facts, a group that this one lacks has a sum of zero.
		return r.formula(o.metric, false, r.keys > 0 && len(r.branches) > 1 && r.Comparison == "")
	}
	before := r.formula(o.metric, true, false)
	difference := "(" + r.formula(o.metric, false, true) + ") - (" + before + ")"
	switch o.aspect {
	case previous:
		return before
	case change:
		return difference
	default:
		return "(" + difference + ") " + r.Dialect.Divide() + " NULLIF(ABS(" + before + "), 0)"
	}
}

// formula writes a metric. A sum of no rows is null when it stands alone,
// unless zeroed is set, and zero beside other measures.
func (r *request) formula(m *layer.Metric, earlier, zeroed bool) string {
	return r.write(m.Formula, func(measure *layer.Measure) string {
		i := r.slotOf[measureAt{measure, earlier}]
		sql, united := r.slots[i].sql, len(r.branches) > 1
		if united {
			sql = "MAX(sluice_parts.m" + strconv.Itoa(i+1) + ")"
		}
		if measure.Counts() && united || measure.Function == "SUM" && (zeroed || len(m.Measures) > 1) {
			return "COALESCE(" + sql + ", 0)"
		}
		return sql
	})
}
