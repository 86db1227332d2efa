package postgres

import (
	"context"

	"github.com/sluice/sluice/sqlx"
)

// userSchema holds for a schema n that has users' tables and may be used.
const userSchema = `n.nspname !~ '^pg_' AND n.nspname <> 'information_schema' AND pg_catalog.has_schema_privilege(n.oid, 'USAGE')`

// readable holds for a table c of which the account may read some column.
const readable = `pg_catalog.has_any_column_privilege(c.oid, 'SELECT')`

// visible is pg_table_is_visible for a table c in n. The function loads each
// table's catalog entry, which is needless when one schema is on the path.
const visible = `CASE WHEN n.nspname <> ALL ((SELECT pg_catalog.current_schemas(true))::name[]) THEN false
  WHEN (SELECT pg_catalog.cardinality(pg_catalog.current_schemas(true)) <= 2) AND c.relname !~ '^pg_' THEN true
  ELSE pg_catalog.pg_table_is_visible(c.oid) END`

// each is a step that hands every row to f.
func each(sql string, params []sqlx.Param, f func(cells [][]byte)) step {
	return step{sql: sql, params: params, row: func(cells [][]byte) bool { f(cells); return true }}
}

// Schemas lists the schemas that the account may use.
func (p *Provider) Schemas(ctx context.Context) (schemas []string, err error) {
	err = p.readCatalog(ctx, each(`SELECT nspname FROM pg_catalog.pg_namespace n WHERE `+userSchema, nil, func(cells [][]byte) {
		schemas = append(schemas, string(cells[0]))
	}))
	return schemas, err
}

var kinds = map[string]string{"v": "view", "m": "materialized view", "f": "foreign table", "p": "partitioned table", "+": "parent table"}

// Tables lists tables and views. With no name, it leaves out partitions and
// those that the account cannot read. With one, those that it cannot use at all.
func (p *Provider) Tables(ctx context.Context, f sqlx.Filter) (tables []sqlx.Table, err error) {
	var where string
	var params []sqlx.Param
	switch {
	case f.Schema != "" && f.Name != "":
		where, params = `n.nspname = $1::text AND c.relname = $2::text`, []sqlx.Param{{Text: f.Schema}, {Text: f.Name}}
	case f.Schema != "":
		where, params = `n.nspname = $1::text AND NOT c.relispartition`, []sqlx.Param{{Text: f.Schema}}
	case f.Name != "":
		where, params = `c.relname = $1::text AND (n.nspname = 'pg_catalog' OR `+userSchema+`)`, []sqlx.Param{{Text: f.Name}}
	default:
		where = userSchema + ` AND NOT c.relispartition`
	}
	if f.Schema != "" {
		where += ` AND pg_catalog.has_schema_privilege(n.oid, 'USAGE')`
	}
	if f.Name == "" {
		where += ` AND ` + readable
	} else {
		where += ` AND pg_catalog.has_any_column_privilege(c.oid, ` + anyPrivilege + `)`
	}
	comment := `(SELECT description FROM pg_catalog.pg_description WHERE objoid = c.oid AND classoid = c.tableoid AND objsubid = 0)`
	if f.NoComments {
		comment = "NULL"
	}
	sql := `SELECT n.nspname, c.relname, ` + visible + `, CASE WHEN c.relkind = 'r' AND c.relhassubclass THEN '+' ELSE c.relkind END, ` + comment + `
FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND ` + where
	err = p.readCatalog(ctx, each(sql, params, func(cells [][]byte) {
		tables = append(tables, sqlx.Table{Name: tableName(cells), Kind: kinds[string(cells[3])], Comment: string(cells[4])})
	}))
	return tables, err
}

func tableName(cells [][]byte) sqlx.TableName {
	return sqlx.TableName{Schema: string(cells[0]), Name: string(cells[1]), Bare: truth(cells[2])}
}
