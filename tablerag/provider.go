package tablerag

import (
	"context"
	"encoding/json"

	"github.com/sluice/sluice/sqlx"
)

// Provider answers from a catalog of spreadsheets. Package tableragtest checks
// that one is right.
//
// Its methods are safe for concurrent use, and answer from the files as they are
// now. Names of tables and columns match in any letter case, and one that does
// not exist is a tool.NotFound error.
type Provider interface {
	// Project describes the catalog.
	Project(ctx context.Context) (Project, error)
	// FindTables returns one page of the tables that match query, best first,
	// and how many match in all. An empty query lists every table.
	FindTables(ctx context.Context, query string, offset, limit int) (page []Table, total int, err error)
	// Describe returns one table in full.
	Describe(ctx context.Context, table string) (Description, error)
	// Search returns the rows that best match query, from one table or, for "",
	// from all. Titles, headers and notes count as rows.
	Search(ctx context.Context, query, table string, limit int) ([]Record, error)
	// Record returns the row that has this number on its sheet.
	Record(ctx context.Context, table string, row int) (Record, error)
	// Lookup returns the numbers of the first rows whose column holds value,
	// and how many such rows there are.
	Lookup(ctx context.Context, table, column, value string, limit int) (rows []int, total int, err error)
	// Query runs one statement of SQLite's dialect in the engine's read-only
	// mode, as [sqlx.Provider] does. The notes are what a reader of the result
	// must know about the tables that it names.
	Query(ctx context.Context, sql string, w *sqlx.RowWriter) (notes []string, err error)
}

// Project is a catalog as a whole.
type Project struct {
	Name       string     `json:"name"`
	Statistics Statistics `json:"statistics"`
	// Skipped lists what was found and not read.
	Skipped []Skipped `json:"skipped"`
}

// Statistics counts what was read.
type Statistics struct {
	Files  int `json:"files"`
	Sheets int `json:"sheets"`
	Tables int `json:"tables"`
	Rows   int `json:"rows"`
}

// Skipped is a file, or one sheet of it, that is not in the catalog.
type Skipped struct {
	File   string `json:"file"`
	Sheet  string `json:"sheet,omitempty"`
	Reason string `json:"reason"`
}

// Source says where a table is.
type Source struct {
	// Table is the name that the tools and SQL know it by.
	Table string `json:"table"`
	File  string `json:"file"`
	Sheet string `json:"sheet"`
}

// Table is a table in brief.
type Table struct {
	Source
	Title string `json:"title"`
	// Range is like A5:F15, and includes the header.
	Range string `json:"range"`
	// Records counts the rows, other than totals.
	Records int `json:"records"`
	// Matched is the cell that best matches a query.
	Matched *Cell `json:"matched,omitempty"`
}

// Description is a table in full.
type Description struct {
	Table
	HeaderRows []int `json:"headerRows"`
	// TotalRows sum up others. SQL finds them in TotalsTable, and not in the table itself.
	TotalRows   []int    `json:"totalRows,omitempty"`
	TotalsTable string   `json:"totalsTable,omitempty"`
	Warnings    []string `json:"warnings,omitempty"`
	Columns     []Column `json:"columns"`
	// Notes are the text above, below and beside the table.
	Notes []Note `json:"notes"`
}

// Note is a line of text that is not a row of a table.
type Note struct {
	Cell string `json:"cell"`
	Text string `json:"text"`
}

// Column is a column and the profile of its values, without the totals.
type Column struct {
	Name   string `json:"name"`
	Letter string `json:"letter"`
	// Type is text, integer, number, boolean, date, time or duration.
	Type        string `json:"type"`
	Description string `json:"description,omitempty"`
	Unit        string `json:"unit,omitempty"`
	Nulls       int    `json:"nulls"`
	Distinct    int    `json:"distinct"`
	// Min and Max are absent for a column with no values.
	Min json.RawMessage `json:"min,omitempty"`
	Max json.RawMessage `json:"max,omitempty"`
	// Frequent has the values that come most often, if any comes twice.
	Frequent []Frequency `json:"frequent,omitempty"`
	// TextColumn names the column in which SQL finds the cells that are not of
	// this type, such as "n/a" among numbers. This column has NULL for them.
	TextColumn string   `json:"textColumn,omitempty"`
	Warnings   []string `json:"warnings,omitempty"`
}

// Frequency is a value and the number of rows that have it.
type Frequency struct {
	Value json.RawMessage `json:"value"`
	Count int             `json:"count"`
}

// Record is one row of a sheet, as far as it belongs to a table.
type Record struct {
	Source
	Row int `json:"row"`
	// Kind is empty for a row of data, or else total, header, title or note.
	Kind string `json:"kind,omitempty"`
	// Matched names the cells that a search matched, the best first.
	Matched []string `json:"matched,omitempty"`
	// Cells leaves out the blank ones.
	Cells []Cell `json:"cells"`
}

// Cell is a value and its place.
type Cell struct {
	// Cell is an address such as C6.
	Cell string `json:"cell"`
	// Column is empty for a title or note.
	Column string `json:"column"`
	// Value is a JSON string, number or boolean.
	Value json.RawMessage `json:"value"`
}
