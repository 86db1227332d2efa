package postgres

import (
	"context"
	"strings"

	"github.com/sluice/sluice/sqlx"
)

// The queries that describe tables are index lookups for each table, whatever
// the planner believes about the catalog: OFFSET 0 keeps it from making a join
// of a subquery, and one plan serves for any number of tables.

// requestedTablesCTE numbers the tables that two arrays name, from 1.
const requestedTablesCTE = `WITH t AS MATERIALIZED (SELECT i, (SELECT c.oid FROM pg_catalog.pg_class c WHERE c.relname = w.name AND
    c.relnamespace = (SELECT oid FROM pg_catalog.pg_namespace WHERE nspname = w.schema)) AS oid
  FROM ROWS FROM (pg_catalog.unnest($1::name[]), pg_catalog.unnest($2::name[])) WITH ORDINALITY w(schema, name, i))
`

// anyPrivilege lets an account name a column. One that it cannot name is left
// out, with the keys, indexes and checks that have it.
const anyPrivilege = `'SELECT, INSERT, UPDATE'`

const (
	nameAndComment = `SELECT t.i, a.attname,
  (SELECT description FROM pg_catalog.pg_description WHERE objoid = t.oid AND classoid = 'pg_catalog.pg_class'::regclass AND objsubid = a.attnum)`
	fromColumns = `
FROM t, LATERAL (SELECT * FROM pg_catalog.pg_attribute WHERE attrelid = t.oid AND attnum > 0 AND NOT attisdropped
  AND pg_catalog.has_column_privilege(t.oid, attnum, ` + anyPrivilege + `) ORDER BY attnum OFFSET 0) a`
	columnNamesSQL = requestedTablesCTE + nameAndComment + fromColumns
)

// Types that users define have OIDs from 16384. u.types follows one through any
// domains and arrays, each of which may constrain its values.
const columnsSQL = requestedTablesCTE + nameAndComment + `, pg_catalog.format_type(a.atttypid, a.atttypmod), a.attnotnull OR u.typnotnull,
  CASE WHEN a.atthasdef THEN (SELECT pg_catalog.pg_get_expr(adbin, adrelid) FROM pg_catalog.pg_attrdef WHERE adrelid = t.oid AND adnum = a.attnum)
    ELSE u.typdefault END,
  a.attidentity, a.attgenerated,
  CASE WHEN a.atttypid >= 16384 THEN ARRAY(SELECT enumlabel FROM pg_catalog.pg_enum WHERE enumtypid = ANY (u.types) ORDER BY enumsortorder) END,
  CASE WHEN a.atttypid >= 16384 THEN ARRAY(SELECT pg_catalog.pg_get_constraintdef(oid, true) FROM pg_catalog.pg_constraint
    WHERE conrelid = 0 AND contypid = ANY (u.types) AND contype = 'c' ORDER BY conname) END,
  CASE WHEN a.atttypid >= 16384 THEN (SELECT pg_catalog.format_type(typbasetype, typtypmod) FROM pg_catalog.pg_type
    WHERE oid = ANY (u.types) AND typtype = 'd' ORDER BY pg_catalog.array_position(u.types, oid) DESC LIMIT 1) END,
  NOT pg_catalog.has_column_privilege(t.oid, a.attnum, 'SELECT')` + fromColumns + `
LEFT JOIN LATERAL (SELECT typnotnull, typdefault, ARRAY(WITH RECURSIVE chain(oid) AS (SELECT a.atttypid
      UNION ALL SELECT (SELECT greatest(typbasetype, typelem) FROM pg_catalog.pg_type WHERE oid = chain.oid) FROM chain WHERE oid >= 16384)
    SELECT oid FROM chain WHERE oid >= 16384) AS types
  FROM pg_catalog.pg_type WHERE oid = a.atttypid AND a.atttypid >= 16384 OFFSET 0) u ON true`

// The B-tree method has the OID 403.
const indexesSQL = requestedTablesCTE + `SELECT t.i, c.relname, x.indisprimary, x.indisunique,
  CASE WHEN c.relam <> 403 THEN (SELECT amname FROM pg_catalog.pg_am WHERE oid = c.relam) END,
  pg_catalog.pg_get_expr(x.indpred, x.indrelid, true),
  ARRAY(SELECT CASE x.indkey[k] WHEN 0 THEN pg_catalog.pg_get_indexdef(x.indexrelid, k + 1, true)
    ELSE (SELECT attname::text FROM pg_catalog.pg_attribute WHERE attrelid = t.oid AND attnum = x.indkey[k]) END
    FROM pg_catalog.generate_series(0, x.indnkeyatts - 1) k)
FROM t, LATERAL (SELECT * FROM pg_catalog.pg_index WHERE indrelid = t.oid AND indisvalid
    AND (pg_catalog.has_table_privilege(t.oid, ` + anyPrivilege + `) OR indexprs IS NULL AND indpred IS NULL
      AND true = ALL (SELECT pg_catalog.has_column_privilege(t.oid, u, ` + anyPrivilege + `) FROM pg_catalog.unnest(indkey) u)) OFFSET 0) x,
  LATERAL (SELECT relname, relam FROM pg_catalog.pg_class WHERE oid = x.indexrelid OFFSET 0) c
ORDER BY c.relname`

// A key that refers to a partitioned table is repeated for each partition.
const constraintsSQL = requestedTablesCTE + `SELECT t.i, CASE k.contype WHEN 'c' THEN pg_catalog.pg_get_constraintdef(k.oid, true) END,
  (SELECT nspname FROM pg_catalog.pg_namespace WHERE oid = c.relnamespace), c.relname, pg_catalog.pg_table_is_visible(c.oid),
  k.confdeltype, k.confupdtype,
  ARRAY(SELECT (SELECT attname FROM pg_catalog.pg_attribute WHERE attrelid = k.conrelid AND attnum = u) FROM pg_catalog.unnest(k.conkey) u),
  ARRAY(SELECT (SELECT attname FROM pg_catalog.pg_attribute WHERE attrelid = k.confrelid AND attnum = u) FROM pg_catalog.unnest(k.confkey) u)
FROM t CROSS JOIN LATERAL (SELECT oid, conname, contype, conparentid, conrelid, conkey, confrelid, confkey, confdeltype, confupdtype
  FROM pg_catalog.pg_constraint WHERE conrelid = t.oid AND contype IN ('c', 'f') OFFSET 0) k
LEFT JOIN LATERAL (SELECT oid, relname, relnamespace, relispartition FROM pg_catalog.pg_class WHERE oid = k.confrelid OFFSET 0) c ON true
WHERE (k.conparentid = 0 OR c.relispartition IS NOT TRUE)
  AND false <> ALL (SELECT pg_catalog.has_column_privilege(k.conrelid, u, ` + anyPrivilege + `) FROM pg_catalog.unnest(k.conkey) u WHERE u > 0)
  AND false <> ALL (SELECT pg_catalog.has_column_privilege(k.confrelid, u, 'SELECT') FROM pg_catalog.unnest(k.confkey) u)
ORDER BY k.conname`

var (
	identities = map[string]string{"a": "always as identity", "d": "by default as identity"}
	actions    = map[string]string{"c": "CASCADE", "n": "SET NULL", "d": "SET DEFAULT"}
)

// Describe reads the catalog for all of tables in one round trip.
func (p *Provider) Describe(ctx context.Context, tables []sqlx.Table, depth sqlx.Depth) error {
	schemas, names := make([]string, len(tables)), make([]string, len(tables))
	for i, t := range tables {
		schemas[i], names[i] = t.Name.Schema, t.Name.Name
	}
	params := []sqlx.Param{arrayParam(schemas), arrayParam(names)}
	into := func(sql string, add func(*sqlx.Table, [][]byte)) step {
		return each(sql, params, func(cells [][]byte) { add(&tables[number(cells[0])-1], cells[1:]) })
	}
	byIndex := step{sql: "SET LOCAL enable_seqscan = off"}
	if depth == sqlx.ColumnNames {
		return p.readCatalog(ctx, byIndex, into(columnNamesSQL, func(t *sqlx.Table, cells [][]byte) {
			t.Columns = append(t.Columns, sqlx.Column{Name: string(cells[0]), Comment: string(cells[1])})
		}))
	}
	return p.readCatalog(ctx, byIndex, into(columnsSQL, addColumn), into(indexesSQL, addIndex), into(constraintsSQL, addConstraint))
}

func addColumn(t *sqlx.Table, cells [][]byte) {
	c := sqlx.Column{
		Name: string(cells[0]), Comment: string(cells[1]), Type: string(cells[2]), NotNull: truth(cells[3]),
		Default: string(cells[4]), Generated: identities[string(cells[5])], Enum: texts(cells[7]),
		BaseType: string(cells[9]), WriteOnly: truth(cells[10]),
	}
	for _, check := range texts(cells[8]) {
		c.Checks = append(c.Checks, strings.TrimPrefix(check, "CHECK "))
	}
	if len(cells[6]) > 0 {
		c.Default, c.Generated = "", "as "+c.Default
	}
	t.Columns = append(t.Columns, c)
}

func addIndex(t *sqlx.Table, cells [][]byte) {
	if truth(cells[1]) {
		t.PrimaryKey = texts(cells[5])
		return
	}
	t.Indexes = append(t.Indexes, sqlx.Index{
		Name: string(cells[0]), Unique: truth(cells[2]), Method: string(cells[3]), Where: string(cells[4]), Columns: texts(cells[5]),
	})
}

func addConstraint(t *sqlx.Table, cells [][]byte) {
	if cells[0] != nil {
		t.Checks = append(t.Checks, strings.TrimPrefix(string(cells[0]), "CHECK "))
		return
	}
	t.ForeignKeys = append(t.ForeignKeys, sqlx.ForeignKey{
		References: tableName(cells[1:]), OnDelete: actions[string(cells[4])], OnUpdate: actions[string(cells[5])],
		Columns: texts(cells[6]), ReferencedColumns: texts(cells[7]),
	})
}
