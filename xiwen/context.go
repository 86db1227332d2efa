package xiwen

// Recall asks for the part of a semantic layer that bears on a question.
type Recall struct {
	Query      string `json:"query" jsonschema:"A business question, or a few words, in Chinese or English."`
	MaxTables  int    `json:"maxTables,omitempty" jsonschema:"The most tables to return: 1 to 100. Defaults to 8."`
	MaxColumns int    `json:"maxColumns,omitempty" jsonschema:"The most columns to return, in all the tables together: 1 to 1000. Defaults to 60."`
}

// Context is a part of a semantic layer. Each list has its best match first.
type Context struct {
	Tables  []Table       `json:"tables"`
	Metrics []Metric      `json:"metrics"`
	Values  []ColumnValue `json:"values"`
	Joins   []Join        `json:"joins"`
	// Notes says what recall had to do without.
	Notes []string `json:"notes,omitempty"`
}

// Table is a table of a [Context].
type Table struct {
	Name        string `json:"name"`
	Role        string `json:"role"`
	Description string `json:"description,omitempty"`
	// Time is the table.column that dates its rows.
	Time    string   `json:"time,omitempty"`
	Columns []Column `json:"columns"`
}

// Column is a column of a [Table].
type Column struct {
	Name        string   `json:"name"`
	Role        string   `json:"role"`
	Description string   `json:"description,omitempty"`
	Alias       []string `json:"alias,omitempty"`
	// Examples holds the first few values of a column that is synced.
	Examples []string `json:"examples,omitempty"`
}

// Metric is a metric of a [Context]. Only one with Expr can be in a [MetricQuery].
type Metric struct {
	Name        string   `json:"name"`
	Description string   `json:"description,omitempty"`
	Alias       []string `json:"alias,omitempty"`
	Expr        string   `json:"expr,omitempty"`
	Filter      string   `json:"filter,omitempty"`
	// Columns lists what it is computed from, as table.column.
	Columns []string `json:"columns,omitempty"`
}

// ColumnValue is a stored value that the question may mean.
type ColumnValue struct {
	// Column is written table.column.
	Column string `json:"column"`
	Value  string `json:"value"`
}

// Join links two tables of a [Context]. Each end is table.column, or several
// between commas.
type Join struct {
	From string `json:"from"`
	To   string `json:"to"`
}
