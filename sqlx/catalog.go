package sqlx

import "strings"

// Filter selects tables by their exact names.
type Filter struct {
	// Schema is the one schema to look in. When it is empty, the filter covers
	// the users' tables of the connection's own database.
	Schema string
	// Name is the one table to look for, or empty for all. With a name, the
	// filter also finds partitions and system tables.
	Name string
	// NoComments says that the tables' comments are not needed.
	NoComments bool
}

// Depth is how much [Provider.Describe] fills in.
type Depth uint8

const (
	// ColumnNames asks only for the columns' names and comments.
	ColumnNames Depth = iota
	// Everything asks for all the fields of a [Table].
	Everything
)

// TableName identifies a table as its catalog spells it.
type TableName struct {
	Schema, Name string
	// Bare says that SQL finds the table by its name alone.
	Bare bool
}

// String returns the name that sql_schema shows and accepts: with the schema
// unless that is implied, and quoted only where it could be misread.
func (n TableName) String() string {
	if n.Bare {
		return showPart(n.Name)
	}
	return showPart(n.Schema) + "." + showPart(n.Name)
}

// MarshalText returns the same text as [TableName.String].
func (n TableName) MarshalText() ([]byte, error) { return []byte(n.String()), nil }

func showPart(part string) string {
	if part != "" && !strings.Contains(part, ".") && closers[part[0]] == 0 && part == strings.TrimSpace(part) {
		return part
	}
	return `"` + strings.ReplaceAll(part, `"`, `""`) + `"`
}

// Table is a table or a view. [Provider.Tables] fills in Name, Kind and
// Comment, and [Provider.Describe] the rest.
type Table struct {
	Name TableName `json:"table"`
	// Kind is empty for a plain table. Otherwise it is "view", "materialized
	// view", or the engine's own term, such as "foreign table". A "parent table"
	// shows the rows of tables that inherit from it, which its keys do not cover.
	Kind        string       `json:"kind,omitempty"`
	Comment     string       `json:"comment,omitempty"`
	Columns     []Column     `json:"columns"`
	PrimaryKey  []string     `json:"primaryKey,omitempty"`
	ForeignKeys []ForeignKey `json:"foreignKeys,omitempty"`
	// Indexes leaves out the primary key's.
	Indexes []Index `json:"indexes,omitempty"`
	// Checks holds the CHECK constraints.
	Checks []string `json:"checks,omitempty"`
	// Definition is the CREATE statement, where the catalog keeps some of
	// the schema nowhere else.
	Definition string `json:"definition,omitempty"`
	// Problem says why the table could not be described.
	Problem string `json:"error,omitempty"`
}

func (t *Table) isView() bool { return strings.HasSuffix(t.Kind, "view") }

// Column is one column of a [Table].
type Column struct {
	Name string `json:"name"`
	// Type is the full type, such as numeric(12,2).
	Type string `json:"type"`
	// BaseType is the type under a domain.
	BaseType string `json:"baseType,omitempty"`
	NotNull  bool   `json:"notNull,omitempty"`
	// WriteOnly says that the account may not read the column.
	WriteOnly bool `json:"writeOnly,omitempty"`
	// Default is an SQL expression.
	Default string `json:"default,omitempty"`
	// Generated says how the engine fills the column in, such as "identity".
	Generated string   `json:"generated,omitempty"`
	Enum      []string `json:"enum,omitempty"`
	// Checks holds the constraints of the column's type.
	Checks  []string `json:"checks,omitempty"`
	Comment string   `json:"comment,omitempty"`
}

// ForeignKey says that columns refer to those of another table, in order.
type ForeignKey struct {
	Columns           []string  `json:"columns"`
	References        TableName `json:"references"`
	ReferencedColumns []string  `json:"referencedColumns"`
	// OnDelete and OnUpdate are CASCADE, SET NULL or SET DEFAULT, or empty
	// when the change is refused.
	OnDelete string `json:"onDelete,omitempty"`
	OnUpdate string `json:"onUpdate,omitempty"`
}

// Index is one index of a [Table].
type Index struct {
	Name string `json:"name"`
	// Columns holds names or expressions.
	Columns []string `json:"columns"`
	Unique  bool     `json:"unique,omitempty"`
	// Method is empty for a B-tree.
	Method string `json:"method,omitempty"`
	// Where is the condition of a partial index.
	Where string `json:"where,omitempty"`
}
