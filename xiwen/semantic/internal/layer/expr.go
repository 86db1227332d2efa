package layer

import (
	"slices"
	"strings"

	"github.com/sluice/sluice/xiwen/semantic/internal/sqlexpr"
)

// Expr is SQL in which the layer's own things have been recognised.
type Expr []Part

// Part is one token of an [Expr], unless Column, Measure or Divide says otherwise.
type Part struct {
	sqlexpr.Node
	Column  *Column
	Measure *Measure
	// Divide stands for a division that keeps its fraction.
	Divide bool
}

// Columns returns the columns in e, apart from those inside its measures.
func (e Expr) Columns() []*Column {
	var columns []*Column
	for _, p := range e {
		if p.Column != nil {
			columns = append(columns, p.Column)
		}
	}
	return columns
}

// Measure is one aggregate over the rows of one table.
type Measure struct {
	// Function is the aggregate's name, in upper case.
	Function string
	// SQL is the whole call.
	SQL Expr
	// Base is the table whose rows it counts once each.
	Base *Table
	// Filters all hold for those rows.
	Filters []Expr
	// Time dates them, and may be nil.
	Time *Column
}

// Additive reports whether having no rows amounts to zero.
func (m *Measure) Additive() bool { return m.Function == "SUM" || m.Counts() }

// Counts reports whether the measure is a count.
func (m *Measure) Counts() bool { return strings.HasPrefix(m.Function, "COUNT") }

// Distinct reports whether the measure takes each value once.
func (m *Measure) Distinct() bool {
	return slices.ContainsFunc(m.SQL, func(p Part) bool { return p.Is("DISTINCT") })
}

// Columns returns all that the call and the filters use.
func (m *Measure) Columns() []*Column {
	return slices.Concat(append([]Expr{m.SQL}, m.Filters...)...).Columns()
}

// Condition is what a measure's own definition demands of a column.
type Condition struct {
	// Values are the only ones allowed or, if Except is set, the only ones not.
	Values []string
	Except bool
}

// Allows reports whether rows with that value can count.
func (c Condition) Allows(value string) bool { return slices.Contains(c.Values, value) != c.Except }

// Conditions returns the tests that the measure makes of a column. One that
// is more than a list of values allows nothing.
func (m *Measure) Conditions(column *Column) []Condition {
	tests := m.Filters
	if m.Function == "COUNT_IF" || slices.ContainsFunc(m.SQL, func(p Part) bool { return p.Is("CASE", "IF", "IIF", "FILTER", "=", "IN") }) {
		tests = append(slices.Clip(tests), m.SQL)
	}
	var conditions []Condition
	for _, e := range tests {
		for i, p := range e {
			if p.Column == column {
				conditions = append(conditions, e.conditionAt(i))
			}
		}
	}
	return conditions
}

func (e Expr) conditionAt(i int) Condition {
	at := func(i int) Part { return e[min(i, len(e)-1)] }
	for k, p := range e {
		if p.Is("NOT") && !at(k+1).Is("IN", "NULL") {
			return Condition{}
		}
	}
	c := Condition{Except: at(i+1).Is("<>", "!=", "NOT")}
	switch {
	case at(i+1).Is("IS") && at(i+2).Is("NOT") && at(i+3).Is("NULL"):
		return Condition{Except: true}
	case at(i+1).Is("NOT") && at(i+2).Is("IN"):
		i += 4
	case at(i + 1).Is("IN"):
		i += 3
	case at(i+1).Is("=", "<>", "!="):
		i += 2
	default:
		return Condition{}
	}
	for ; i < len(e) && (e[i].Kind == sqlexpr.String || e[i].Kind == sqlexpr.Number); i += 2 {
		if c.Values = append(c.Values, e[i].Value()); !at(i + 1).Is(",") {
			return c
		}
	}
	return Condition{}
}
