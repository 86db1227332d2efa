// Package layer reads a semantic layer's file into a checked model of its
// tables, joins and metrics.
package layer

import (
	"slices"
	"strings"

	"github.com/sluice/sluice/xiwen/semantic/internal/phrase"
)

// Layer does not change once it is read.
type Layer struct {
	Tables   []*Table
	Joins    []*Join
	Metrics  []*Metric
	Verified []Verified

	tables  map[string]*Table    // by name in lower case
	metrics map[string][]*Metric // by the key of each name and alias
	columns map[string][]*Column
}

// Entry is what every table, column and metric has.
type Entry struct {
	Name, Description string
	Alias             []string
	Line              int
}

// Names returns the name and the aliases.
func (e *Entry) Names() []string { return append([]string{e.Name}, e.Alias...) }

// The roles of tables and columns.
const (
	Dim        = "dim"
	Fact       = "fact"
	PrimaryKey = "primary_key"
	ForeignKey = "foreign_key"
	Dimension  = "dimension"
	Measured   = "measure"
)

// Table is a table or a view.
type Table struct {
	Entry
	// Index is its place in [Layer.Tables].
	Index int
	// Path is the parts of its name in SQL.
	Path    []string
	Role    string
	Columns []*Column
	// Time dates its rows. It may be nil, or belong to a table that it joins.
	Time *Column
	// Out and In are the joins that start and end here.
	Out, In []*Join

	columns map[string]*Column
}

// Column is a column of a [Table].
type Column struct {
	Entry
	Table *Table
	Role  string
	// Sync says that its values are read from the database.
	Sync bool
	// Dated says that the layer takes it for dates, whatever its type.
	Dated bool
	// TimeFormat is how text or integers spell dates in it, if the file says.
	TimeFormat string
	// ValueAlias gives other names for stored values.
	ValueAlias map[string][]string
}

// The values of [Column.TimeFormat].
const (
	ISODate     = "yyyy-MM-dd"
	CompactDate = "yyyyMMdd"
)

// String returns table.column.
func (c *Column) String() string { return c.Table.Name + "." + c.Name }

// Join claims that the columns From match at most one row on To.
type Join struct {
	From, To []*Column
	Line     int
}

// Source is the table of the many rows.
func (j *Join) Source() *Table { return j.From[0].Table }

// Target is the table of the one row.
func (j *Join) Target() *Table { return j.To[0].Table }

func (j *Join) String() string { return List(j.From) + " -> " + List(j.To) }

// List names columns between commas.
func List(columns []*Column) string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.String()
	}
	return strings.Join(names, ", ")
}

// Metric is a named figure.
type Metric struct {
	Entry
	// Expr and Filter are as the file wrote them.
	Expr, Filter string
	// Formula combines Measures. It is nil for a metric with no Expr.
	Formula  Expr
	Measures []*Measure
	// Columns is all that it uses, or is said to.
	Columns []*Column
}

// Verified is a question whose SQL a person has settled.
type Verified struct {
	// Questions holds each wording.
	Questions []string
	SQL       string
	Line      int
}

// Table finds a table by name, in any letter case.
func (l *Layer) Table(name string) *Table { return l.tables[strings.ToLower(name)] }

// Column finds a column by name, in any letter case.
func (t *Table) Column(name string) *Column { return t.columns[strings.ToLower(name)] }

// Column finds table.column, where either part may itself hold a dot.
func (l *Layer) Column(qualified string) *Column {
	for i, r := range qualified {
		if r != '.' {
			continue
		}
		if t := l.Table(qualified[:i]); t != nil && t.Column(qualified[i+1:]) != nil {
			return t.Column(qualified[i+1:])
		}
	}
	return nil
}

// MetricsCalled returns the metric of that name, or else all with that alias.
func (l *Layer) MetricsCalled(name string) []*Metric {
	found := l.metrics[phrase.Key(name)]
	if i := slices.IndexFunc(found, func(m *Metric) bool { return strings.EqualFold(m.Name, name) }); i >= 0 {
		return found[i : i+1]
	}
	return found
}

// ColumnsCalled returns the column table.column, or else all with that name or alias.
func (l *Layer) ColumnsCalled(name string) []*Column {
	if c := l.Column(name); c != nil {
		return []*Column{c}
	}
	return l.columns[phrase.Key(name)]
}

// Reach returns the tables that joins lead to from the given ones, and those too.
func Reach(from ...*Table) map[*Table]bool {
	reached := map[*Table]bool{}
	for queue := slices.Clone(from); len(queue) > 0; queue = queue[1:] {
		if t := queue[0]; !reached[t] {
			reached[t] = true
			for _, j := range t.Out {
				queue = append(queue, j.Target())
			}
		}
	}
	return reached
}

// ReachOf returns the tables that any of the metrics can reach.
func ReachOf(metrics []*Metric) map[*Table]bool {
	var bases []*Table
	for _, m := range metrics {
		for _, measure := range m.Measures {
			bases = append(bases, measure.Base)
		}
	}
	return Reach(bases...)
}
