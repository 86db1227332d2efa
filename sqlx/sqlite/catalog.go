package sqlite

import (
	"cmp"
	"context"
	"database/sql"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/dbsql"
	"github.com/sluice/sluice/sqlx"
)

// selectRows runs a query on the schema, which is too quick to need interrupting.
// It does not hand ctx on, for which database/sql would start a goroutine.
func selectRows[T any](ctx context.Context, c *sql.Conn, query string, args ...any) ([]T, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return dbsql.SelectRows[T](context.WithoutCancel(ctx), c, query, args...)
}

// Schemas lists main, and any database that a host has attached.
func (p *Provider) Schemas(ctx context.Context) (schemas []string, err error) {
	err = p.read(ctx, p.reads, func(c *sql.Conn) error {
		schemas, err = listSchemas(ctx, c)
		return err
	})
	return slices.DeleteFunc(schemas, func(name string) bool { return name == "temp" }), err
}

func listSchemas(ctx context.Context, c *sql.Conn) (schemas []string, err error) {
	rows, err := selectRows[struct {
		Position int    `db:"seq"`
		Name     string `db:"name"`
		File     string `db:"file"`
	}](ctx, c, "PRAGMA database_list")
	for _, row := range rows {
		schemas = append(schemas, row.Name)
	}
	return schemas, err
}

// Tables lists the tables and views of one schema, by default main. With no
// name, it leaves out SQLite's own and those that store a virtual table.
func (p *Provider) Tables(ctx context.Context, f sqlx.Filter) (tables []sqlx.Table, err error) {
	err = p.read(ctx, p.reads, func(c *sql.Conn) error {
		tables, err = listTables(ctx, c, f)
		return err
	})
	return tables, err
}

// schemaRow is a row of sqlite_schema.
type schemaRow struct {
	Name string `db:"name"`
	Kind string `db:"kind"`
	SQL  string `db:"sql"`
}

const virtualTable = "virtual table"

func listTables(ctx context.Context, c *sql.Conn, f sqlx.Filter) ([]sqlx.Table, error) {
	schema := cmp.Or(f.Schema, "main")
	if schema != "main" {
		if schemas, err := listSchemas(ctx, c); err != nil || !slices.Contains(schemas, schema) {
			return nil, err
		}
	}
	query := `SELECT name, CASE WHEN type = 'view' THEN type WHEN rootpage = 0 THEN '` + virtualTable + `' ELSE '' END AS kind
FROM ` + quote(schema) + `.sqlite_schema WHERE `
	const isTable = "type IN ('table', 'view')"
	where, args := isTable+` AND name NOT LIKE 'sqlite\_%' ESCAPE '\'`, []any(nil)
	if f.Name != "" {
		where, args = "name = ? AND "+isTable+" LIMIT 1", []any{f.Name}
	}
	rows, err := selectRows[schemaRow](ctx, c, query+where, args...)
	var shadows map[string]bool
	if err == nil && f.Name == "" && slices.ContainsFunc(rows, func(row schemaRow) bool { return row.Kind == virtualTable }) {
		shadows, err = findShadowTables(ctx, c, schema)
	}
	tables := make([]sqlx.Table, 0, len(rows))
	for _, row := range rows {
		if !shadows[row.Name] {
			tables = append(tables, sqlx.Table{Name: tableName(schema, row.Name), Kind: row.Kind})
		}
	}
	return tables, err
}

// findShadowTables names the tables that store virtual ones. SQLite knows them only
// for the modules that it has, and the driver has FTS5 only under a build tag.
func findShadowTables(ctx context.Context, c *sql.Conn, schema string) (map[string]bool, error) {
	rows, err := selectRows[schemaRow](ctx, c, `SELECT name FROM pragma_table_list WHERE schema = ? AND type = 'shadow'
UNION SELECT name || column1 FROM `+quote(schema)+`.sqlite_schema, (VALUES ('_config'), ('_content'), ('_data'), ('_docsize'), ('_idx'))
WHERE type = 'table' AND rootpage = 0 AND sql LIKE '%USING%fts5%(%'`, schema)
	shadows := map[string]bool{}
	for _, row := range rows {
		shadows[row.Name] = true
	}
	return shadows, err
}

func tableName(schema, name string) sqlx.TableName {
	return sqlx.TableName{Schema: schema, Name: name, Bare: schema == "main"}
}

// quote is for names from the catalog, where SQL has no place for a parameter.
func quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }
