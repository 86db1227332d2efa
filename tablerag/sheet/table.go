package sheet

import (
	"math"
	"strconv"
)

// Kind is the type of a value or of a column.
type Kind uint8

// The kinds of value.
const (
	Empty Kind = iota
	Text
	Number
	Bool
	Date     // ISO 8601 with no zone added, and a time of day unless it is midnight
	Time     // HH:MM:SS
	Duration // H:MM:SS
	Error    // such as #N/A, or a formula whose result was not saved
)

// Value is what a cell holds.
type Value struct {
	Kind Kind
	// Number is set for a Number, and is 1 or 0 for a Bool.
	Number float64
	// Text is set for the other kinds.
	Text string
}

// String returns the value as text, with nothing lost.
func (v Value) String() string {
	switch size := math.Abs(v.Number); {
	case v.Kind == Bool:
		return strconv.FormatBool(v.Number != 0)
	case v.Kind != Number:
		return v.Text
	case size < 1e15 && size == math.Trunc(size):
		return strconv.FormatInt(int64(v.Number), 10)
	case size < 1e-6 || size >= 1e21:
		return strconv.FormatFloat(v.Number, 'e', -1, 64)
	default:
		return strconv.FormatFloat(v.Number, 'f', -1, 64)
	}
}

// Table is a rectangle of records on a sheet.
type Table struct {
	// Sheet is the sheet's name, or for a text file its name without the extension.
	Sheet string
	// Title is the text above the table, if there is any.
	Title string
	// Range covers the header and the rows.
	Range   Range
	Columns []Column
	// Margin holds the lines that are not records, from top to bottom.
	Margin []Line
	// Warnings tell of judgements that the file left to the reader.
	Warnings []string

	grid *grid
	rows []line
	// sideOf is the range that the table was cut from, if it is one side of it.
	sideOf Range
	// slots gives the place in Columns of each column of Range.
	slots []int
	// notations has those that some column's numbers prove.
	notations [2]bool
	// formatted has those in which some column has amounts as they were displayed,
	// so that a workbook's texts are an export's and not an author's.
	formatted [2]bool
}

// Column describes one column of a table.
type Column struct {
	// Name is not empty, and is unique in the table whatever the letter case.
	Name string
	// Index is the column's number on the sheet, from 1.
	Index int
	// Description is what the header says besides Name, such as a type or comment.
	Description string
	// Kind is that of the column's values. Unless it is Text, a few may be
	// of another kind, such as "n/a" among numbers, and Strays counts them.
	Kind   Kind
	Strays int
	// Whole says that every number is an integer that a float64 holds exactly.
	Whole bool
	// Unit is the currency or measure that was written beside every number.
	Unit string
	// Warnings tell how the values were read, where there was doubt.
	Warnings []string
}

// Role says what a line of the margin is.
type Role string

// The roles of a line.
const (
	TitleLine  Role = "title"
	HeaderLine Role = "header"
	NoteLine   Role = "note"
)

// Line is a row of a title, header or note.
type Line struct {
	Row   int
	Role  Role
	Cells []Cell
}

// Cell is a cell of a [Line].
type Cell struct {
	Column int
	Value  Value
}

// Row is one record.
type Row struct {
	// Number is the row's number on the sheet, from 1.
	Number int
	// Total says that the row sums up others.
	Total bool
	// Values has one value for each of the table's columns.
	Values []Value
}

// Len returns the number of rows, totals included. Blank rows do not count.
func (t *Table) Len() int { return len(t.rows) }

// Row returns the row at index i. It reuses the memory of values, which may be nil.
func (t *Table) Row(i int, values []Value) Row {
	values = append(values[:0], make([]Value, len(t.Columns))...)
	l := t.rows[i]
	for _, c := range l.cells {
		values[t.slot(c)] = t.grid.value(c)
	}
	return Row{Number: int(l.row), Total: l.total, Values: values}
}

// RowNumber returns the sheet's number for the row at index i.
func (t *Table) RowNumber(i int) int { return int(t.rows[i].row) }

// At returns the value in the row at index i and the column at index j.
func (t *Table) At(i, j int) Value {
	if c := t.rows[i].at(t.Columns[j].Index); c != nil {
		return t.grid.value(*c)
	}
	return Value{}
}

// IsTotal reports whether the row at index i sums up others.
func (t *Table) IsTotal(i int) bool { return t.rows[i].total }

func (t *Table) slot(c cell) int { return t.slots[int(c.column)-t.Range.Left] }
