package sqlite

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/dbsql"
	"github.com/sluice/sluice/internal/jsonx"
	"github.com/sluice/sluice/internal/lazy"
	"github.com/sluice/sluice/internal/sqltext"
	"github.com/sluice/sluice/sqlx"
)

// Describe asks SQLite's pragmas about each table.
func (p *Provider) Describe(ctx context.Context, tables []sqlx.Table, depth sqlx.Depth) error {
	return p.read(ctx, p.reads, func(c *sql.Conn) error {
		// One transaction gives one view of the schema, and takes the file's lock once.
		if _, err := c.ExecContext(context.Background(), "BEGIN"); err != nil {
			return err
		}
		d := describer{conn: c, definitions: map[sqlx.TableName]string{}}
		if len(tables) > 1 {
			if err := d.readDefinitions(ctx, tables); err != nil {
				return err
			}
		}
		if depth == sqlx.ColumnNames {
			if err := d.readColumnNames(ctx, tables); err != nil {
				return err
			}
		}
		for i := range tables {
			if err := ctx.Err(); err != nil {
				return err
			}
			t := &tables[i]
			t.Definition = d.definition(t.Name.Schema, t.Name.Name)
			var err error
			if depth == sqlx.Everything || len(t.Columns) == 0 {
				err = d.columns(t)
			}
			if err == nil && depth == sqlx.Everything && t.Kind == "" {
				t.Checks = sqltext.SQLite.ListChecks(t.Definition)
				err = cmp.Or(d.indexes(t), d.foreignKeys(t))
			}
			if e, ok := errors.AsType[*sqlx.Error](classify(context.Background(), err)); ok {
				t.Problem = strings.TrimSuffix(e.Message+". "+e.Hint, ". ")
			}
			addComments(t)
		}
		return nil
	})
}

type describer struct {
	conn *sql.Conn
	// definitions holds the CREATE statements of tables and indexes.
	definitions map[sqlx.TableName]string
}

// readDefinitions reads them all at once, since the schema's table has no index.
func (d describer) readDefinitions(ctx context.Context, tables []sqlx.Table) error {
	done := map[string]bool{}
	for _, t := range tables {
		if schema := t.Name.Schema; !done[schema] {
			done[schema] = true
			if err := d.scanDefinitions(ctx, schema, ""); err != nil {
				return err
			}
		}
	}
	return nil
}

func (d describer) scanDefinitions(ctx context.Context, schema, name string) error {
	where, args := "sql IS NOT NULL AND type <> 'trigger'", []any(nil)
	if name != "" {
		where, args = "name = ? AND "+where+" LIMIT 1", []any{name}
	}
	rows, err := selectRows[schemaRow](ctx, d.conn, "SELECT name, sql FROM "+quote(schema)+".sqlite_schema WHERE "+where, args...)
	for _, row := range rows {
		d.definitions[tableName(schema, row.Name)] = row.SQL
	}
	return err
}

// definition returns a CREATE statement, or nothing if there is none to be read.
func (d describer) definition(schema, name string) string {
	if _, read := d.definitions[tableName(schema, name)]; !read {
		_ = d.scanDefinitions(context.Background(), schema, name) // the pragmas report a schema that cannot be read
	}
	return d.definitions[tableName(schema, name)]
}

// selectPragma runs a pragma about one table or index. T has a field for each of its columns.
func selectPragma[T any](d describer, pragma, schema, name string) ([]T, error) {
	return selectRows[T](context.Background(), d.conn, "PRAGMA "+quote(schema)+"."+pragma+"("+quote(name)+")")
}

// readColumnNames fills in the ordinary tables of main with one query. A view or a
// virtual table can fail alone, so it is left to a query of its own.
func (d describer) readColumnNames(ctx context.Context, tables []sqlx.Table) error {
	names := make([]*string, len(tables))
	for i, t := range tables {
		if t.Kind == "" && t.Name.Bare {
			names[i] = &tables[i].Name.Name
		}
	}
	encodedNames, err := jsonx.Marshal(names)
	if err != nil {
		return err
	}
	rows, err := selectRows[struct {
		TableIndex int    `db:"key"`
		Name       string `db:"name"`
	}](ctx, d.conn, "SELECT t.key, c.name FROM json_each(?) t CROSS JOIN pragma_table_xinfo(t.value, 'main') c WHERE t.value IS NOT NULL", string(encodedNames))
	for _, row := range rows {
		tables[row.TableIndex].Columns = append(tables[row.TableIndex].Columns, sqlx.Column{Name: row.Name})
	}
	return err
}

type columnRow struct {
	ID          int            `db:"cid"`
	Name        string         `db:"name"`
	Type        string         `db:"type"`
	NotNull     bool           `db:"notnull"`
	Default     sql.NullString `db:"dflt_value"`
	KeyPosition int            `db:"pk"`
	Hidden      int            `db:"hidden"`
}

func (d describer) columns(t *sqlx.Table) error {
	rows, err := selectPragma[columnRow](d, "table_xinfo", t.Name.Schema, t.Name.Name)
	for _, row := range rows {
		c := sqlx.Column{Name: row.Name, Type: row.Type, NotNull: row.NotNull, Default: row.Default.String}
		switch row.Hidden {
		case 1: // a virtual table's hidden column
			continue
		case 2:
			c.Generated = "virtual"
		case 3:
			c.Generated = "stored"
		}
		if row.KeyPosition > 0 {
			t.PrimaryKey = append(t.PrimaryKey, make([]string, max(row.KeyPosition-len(t.PrimaryKey), 0))...)
			t.PrimaryKey[row.KeyPosition-1] = c.Name
		}
		t.Columns = append(t.Columns, c)
	}
	return err
}

type indexRow struct {
	Position  int    `db:"seq"`
	Name      string `db:"name"`
	IsUnique  bool   `db:"unique"`
	Origin    string `db:"origin"`
	IsPartial bool   `db:"partial"`
}

type indexColumnRow struct {
	Position int            `db:"seqno"`
	ColumnID int            `db:"cid"`
	Name     sql.NullString `db:"name"`
}

var indexCondition = lazy.Regexp(`(?is)\)\s*WHERE\s*(.+)$`)

func (d describer) indexes(t *sqlx.Table) error {
	t.Indexes = nil
	rows, err := selectPragma[indexRow](d, "index_list", t.Name.Schema, t.Name.Name)
	for _, row := range rows {
		if row.Origin == "pk" {
			continue
		}
		index := sqlx.Index{Name: row.Name, Unique: row.IsUnique}
		if row.IsPartial {
			if match := indexCondition().FindStringSubmatch(d.definition(t.Name.Schema, index.Name)); match != nil {
				index.Where = match[1]
			}
		}
		columns, columnsErr := selectPragma[indexColumnRow](d, "index_info", t.Name.Schema, index.Name)
		for _, column := range columns {
			if !column.Name.Valid {
				column.Name.String = indexTerm(d.definition(t.Name.Schema, index.Name), column.Position)
			}
			index.Columns = append(index.Columns, column.Name.String)
		}
		t.Indexes, err = append(t.Indexes, index), cmp.Or(err, columnsErr)
	}
	slices.SortFunc(t.Indexes, func(a, b sqlx.Index) int { return strings.Compare(a.Name, b.Name) })
	return err
}

type foreignKeyRow struct {
	ID               int            `db:"id"`
	Position         int            `db:"seq"`
	ReferencedTable  string         `db:"table"`
	Column           string         `db:"from"`
	ReferencedColumn sql.NullString `db:"to"`
	OnUpdate         string         `db:"on_update"`
	OnDelete         string         `db:"on_delete"`
	Match            string         `db:"match"`
}

func (d describer) foreignKeys(t *sqlx.Table) error {
	rows, err := selectPragma[foreignKeyRow](d, "foreign_key_list", t.Name.Schema, t.Name.Name)
	for _, row := range rows {
		if row.Position == 0 {
			t.ForeignKeys = append(t.ForeignKeys, sqlx.ForeignKey{
				References: tableName(t.Name.Schema, row.ReferencedTable), OnUpdate: dbsql.Action(row.OnUpdate), OnDelete: dbsql.Action(row.OnDelete),
			})
		}
		key := &t.ForeignKeys[len(t.ForeignKeys)-1]
		if key.Columns = append(key.Columns, row.Column); row.ReferencedColumn.Valid {
			key.ReferencedColumns = append(key.ReferencedColumns, row.ReferencedColumn.String)
		}
	}
	slices.Reverse(t.ForeignKeys) // into the order of the definition
	for i := range t.ForeignKeys {
		// A key that names no columns refers to the primary key.
		if key := &t.ForeignKeys[i]; key.ReferencedColumns == nil {
			parent := sqlx.Table{Name: key.References}
			err = cmp.Or(err, d.columns(&parent))
			key.ReferencedColumns = parent.PrimaryKey
		}
	}
	return err
}
