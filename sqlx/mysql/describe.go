package mysql

import (
	"context"
	"database/sql"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/dbsql"
	"github.com/sluice/sluice/internal/lazy"
	"github.com/sluice/sluice/sqlx"
)

// Describe reads information_schema, a few queries for each database.
func (p *Provider) Describe(ctx context.Context, tables []sqlx.Table, depth sqlx.Depth) error {
	bySchema := map[string]map[string]*sqlx.Table{}
	for i, t := range tables {
		if bySchema[t.Name.Schema] == nil {
			bySchema[t.Name.Schema] = map[string]*sqlx.Table{}
		}
		bySchema[t.Name.Schema][t.Name.Name] = &tables[i]
	}
	return p.catalog(ctx, func(c catalogConn) error {
		for schema, byName := range bySchema {
			d := describer{c, schema, byName}
			parts := []func(context.Context) error{d.columnNames}
			if depth == sqlx.Everything {
				parts = []func(context.Context) error{d.columns, d.indexes, d.foreignKeys, d.checks}
			}
			for _, part := range parts {
				if err := part(ctx); err != nil {
					return err
				}
			}
		}
		for i := range tables {
			if len(tables[i].Columns) == 0 {
				tables[i].Problem = "it shows no columns: it may be a view on something that is gone, or closed to this account"
			}
		}
		return nil
	})
}

// describer fills in tables of one database.
type describer struct {
	catalogConn
	schema string
	tables map[string]*sqlx.Table
}

// tableKey is the column by which a row of information_schema names its table.
type tableKey struct {
	TableName string `db:"table_name"`
}

func (k tableKey) getTableName() string { return k.TableName }

// forEachRow runs a query about the describer's tables. It puts a condition on the
// tables after where, which compares the schema to a placeholder.
func forEachRow[T interface{ getTableName() string }](ctx context.Context, d describer, where, order string, add func(*sqlx.Table, T)) error {
	const maxListed = 200 // beyond which it is quicker to read the whole database
	args := []any{d.schema}
	if len(d.tables) <= maxListed {
		where, args = where+" AND TABLE_NAME IN (?)", append(args, slices.Collect(maps.Keys(d.tables)))
	}
	rows, err := selectRows[T](ctx, d.catalogConn, "SELECT TABLE_NAME AS table_name, "+where+order+unlimited, args...)
	for _, row := range rows {
		if t := d.tables[row.getTableName()]; t != nil {
			add(t, row)
		}
	}
	return err
}

// ensureElement returns the element at a position from 1, growing the list to hold it.
// That is quicker than having the server sort.
func ensureElement[T any](list *[]T, position int) *T {
	for len(*list) < position {
		*list = append(*list, *new(T))
	}
	return &(*list)[position-1]
}

type columnRow struct {
	tableKey
	Name       string         `db:"name"`
	Comment    string         `db:"comment"`
	Position   int            `db:"position"`
	Type       string         `db:"type"`
	IsNullable string         `db:"is_nullable"`
	Default    sql.NullString `db:"default_value"`
	Extra      sql.NullString `db:"extra"`
	Generation sql.NullString `db:"generation"`
}

const (
	columnNameAndComment = `COLUMN_NAME AS name, COLUMN_COMMENT AS comment`
	fromColumns          = ` FROM information_schema.COLUMNS WHERE TABLE_SCHEMA = ?`
)

func (d describer) columnNames(ctx context.Context) error {
	return forEachRow(ctx, d, columnNameAndComment+fromColumns, "", func(t *sqlx.Table, row columnRow) {
		t.Columns = append(t.Columns, sqlx.Column{Name: row.Name, Comment: row.Comment})
	})
}

func (d describer) columns(ctx context.Context) error {
	const query = columnNameAndComment + `, ORDINAL_POSITION AS position, COLUMN_TYPE AS type, IS_NULLABLE AS is_nullable,
COLUMN_DEFAULT AS default_value, EXTRA AS extra, GENERATION_EXPRESSION AS generation` + fromColumns
	err := forEachRow(ctx, d, query, "", func(t *sqlx.Table, row columnRow) {
		c := ensureElement(&t.Columns, row.Position)
		*c = sqlx.Column{Name: row.Name, Type: row.Type, NotNull: row.IsNullable == "NO", Comment: row.Comment}
		extra, isExpression := strings.CutPrefix(row.Extra.String, "DEFAULT_GENERATED")
		if c.Generated = strings.TrimSpace(extra); row.Generation.String != "" {
			c.Generated = "as " + d.decodeExpression(row.Generation.String)
		}
		if strings.HasPrefix(c.Type, "enum(") || strings.HasPrefix(c.Type, "set(") {
			c.Enum = members(c.Type)
		}
		// MariaDB gives a default as SQL, and MySQL gives a constant's bare value.
		switch value := row.Default.String; {
		case !row.Default.Valid, d.mariaDB && value == "NULL":
		case isExpression:
			c.Default = d.decodeExpression(value)
		case d.mariaDB, unquotedType().MatchString(c.Type):
			c.Default = value
		default:
			c.Default = "'" + strings.ReplaceAll(value, "'", "''") + "'"
		}
	})
	for _, t := range d.tables {
		// Columns that the account may not see leave gaps.
		t.Columns = slices.DeleteFunc(t.Columns, func(c sqlx.Column) bool { return c.Name == "" })
	}
	return err
}

var (
	unquotedType = lazy.Regexp(`^(\w*int\b|decimal|float|double|bit|(var)?binary)`)
	member       = lazy.Regexp(`'((?:[^']|'')*)'`)
	unescape     = strings.NewReplacer(`''`, `'`, `\\`, `\`, `\n`, "\n", `\r`, "\r", `\0`, "\x00")
)

// members lists the values in a type such as enum('a','b').
func members(columnType string) (values []string) {
	for _, match := range member().FindAllStringSubmatch(columnType, -1) {
		values = append(values, unescape.Replace(match[1]))
	}
	return values
}

type indexRow struct {
	tableKey
	Name         string         `db:"name"`
	Position     int            `db:"position"`
	IsNonUnique  bool           `db:"is_non_unique"`
	Method       string         `db:"method"`
	PrefixLength sql.NullInt64  `db:"prefix_length"`
	Column       sql.NullString `db:"column_name"`
	Expression   sql.NullString `db:"expression"`
}

func (d describer) indexes(ctx context.Context) error {
	// Only MySQL 8.0.13 and later run what is in the comment.
	const query = `INDEX_NAME AS name, SEQ_IN_INDEX AS position, NON_UNIQUE AS is_non_unique, INDEX_TYPE AS method, SUB_PART AS prefix_length,
COLUMN_NAME AS column_name /*!80013 , EXPRESSION AS expression */ FROM information_schema.STATISTICS WHERE TABLE_SCHEMA = ?`
	return forEachRow(ctx, d, query, "", func(t *sqlx.Table, row indexRow) {
		column := row.Column.String
		if !row.Column.Valid {
			column = d.decodeExpression(row.Expression.String)
		}
		if row.Name == "PRIMARY" {
			*ensureElement(&t.PrimaryKey, row.Position) = column
			return
		}
		i, found := slices.BinarySearchFunc(t.Indexes, row.Name, func(x sqlx.Index, name string) int { return strings.Compare(x.Name, name) })
		if !found {
			method := strings.TrimPrefix(strings.ToLower(row.Method), "btree")
			t.Indexes = slices.Insert(t.Indexes, i, sqlx.Index{Name: row.Name, Unique: !row.IsNonUnique, Method: method})
		}
		if row.PrefixLength.Valid && t.Indexes[i].Method == "" {
			column = fmt.Sprintf("%s(%d)", column, row.PrefixLength.Int64)
		}
		*ensureElement(&t.Indexes[i].Columns, row.Position) = column
	})
}

type foreignKeyRow struct {
	tableKey
	Name             string `db:"name"`
	Position         int    `db:"position"`
	Column           string `db:"column_name"`
	ReferencedSchema string `db:"referenced_schema"`
	ReferencedTable  string `db:"referenced_table"`
	ReferencedColumn string `db:"referenced_column"`
	DeleteRule       string `db:"delete_rule"`
	UpdateRule       string `db:"update_rule"`
}

func (d describer) foreignKeys(ctx context.Context) error {
	type key struct {
		table *sqlx.Table
		name  string
	}
	keyIndexes := map[key]int{}
	const columns = `CONSTRAINT_NAME AS name, ORDINAL_POSITION AS position, COLUMN_NAME AS column_name,
REFERENCED_TABLE_SCHEMA AS referenced_schema, REFERENCED_TABLE_NAME AS referenced_table, REFERENCED_COLUMN_NAME AS referenced_column
FROM information_schema.KEY_COLUMN_USAGE WHERE REFERENCED_TABLE_NAME IS NOT NULL AND TABLE_SCHEMA = ?`
	err := forEachRow(ctx, d, columns, " ORDER BY CONSTRAINT_NAME", func(t *sqlx.Table, row foreignKeyRow) {
		i, seen := keyIndexes[key{t, row.Name}]
		if !seen {
			i = len(t.ForeignKeys)
			keyIndexes[key{t, row.Name}] = i
			t.ForeignKeys = append(t.ForeignKeys, sqlx.ForeignKey{References: d.tableName(row.ReferencedSchema, row.ReferencedTable)})
		}
		*ensureElement(&t.ForeignKeys[i].Columns, row.Position) = row.Column
		*ensureElement(&t.ForeignKeys[i].ReferencedColumns, row.Position) = row.ReferencedColumn
	})
	if err != nil || len(keyIndexes) == 0 {
		return err
	}
	const rules = `CONSTRAINT_NAME AS name, DELETE_RULE AS delete_rule, UPDATE_RULE AS update_rule
FROM information_schema.REFERENTIAL_CONSTRAINTS WHERE CONSTRAINT_SCHEMA = ?`
	return forEachRow(ctx, d, rules, "", func(t *sqlx.Table, row foreignKeyRow) {
		if i, ok := keyIndexes[key{t, row.Name}]; ok {
			t.ForeignKeys[i].OnDelete, t.ForeignKeys[i].OnUpdate = dbsql.Action(row.DeleteRule), dbsql.Action(row.UpdateRule)
		}
	})
}

type checkRow struct {
	tableKey
	Clause string `db:"clause"`
}

func (d describer) checks(ctx context.Context) error {
	query := `CHECK_CLAUSE AS clause FROM information_schema.CHECK_CONSTRAINTS`
	if !d.mariaDB {
		query += ` JOIN information_schema.TABLE_CONSTRAINTS USING (CONSTRAINT_SCHEMA, CONSTRAINT_NAME)`
	}
	err := forEachRow(ctx, d, query+` WHERE CONSTRAINT_SCHEMA = ?`, "", func(t *sqlx.Table, row checkRow) {
		t.Checks = append(t.Checks, d.decodeExpression(row.Clause))
	})
	if isNumber(err, 1109) || isNumber(err, 1146) || isNumber(err, 1105) {
		return nil // MySQL before 8.0.16, and compatible servers, have no such table
	}
	return err
}
