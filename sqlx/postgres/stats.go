package postgres

import (
	"context"

	"github.com/sluice/sluice/sqlx"
)

// parts has a row p for each table c, and for each of its partitions.
const parts = ` FROM pg_catalog.pg_class p
CROSS JOIN LATERAL (SELECT oid, relname, relnamespace FROM pg_catalog.pg_class
  WHERE oid = CASE WHEN p.relispartition THEN pg_catalog.pg_partition_root(p.oid) ELSE p.oid END OFFSET 0) c
JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
WHERE p.relkind IN ('r', 'p', 'f') AND ` + userSchema + ` AND ` + readable + ` GROUP BY c.oid, c.relname, n.nspname`

// The planner has no estimate for a table until it is first analyzed. The running
// count of live rows stands in, but is zero after a crash and on a standby.
const estimatesSQL = `SELECT n.nspname, c.relname, pg_catalog.pg_table_is_visible(c.oid), c.oid,
  sum(CASE WHEN p.reltuples > 0 THEN p.reltuples::bigint
    WHEN p.reltuples = 0 OR pg_catalog.pg_stat_get_tuples_inserted(p.oid) > 0 THEN pg_catalog.pg_stat_get_live_tuples(p.oid) END) FILTER (WHERE p.relkind <> 'p')` + parts

// Measuring a table waits for whoever has it locked.
const sizesSQL = `WITH locked AS (SELECT relation FROM pg_catalog.pg_locks WHERE mode = 'AccessExclusiveLock' AND relation IS NOT NULL)
SELECT c.oid, bool_or(p.oid IN (TABLE locked)),
  sum(CASE WHEN p.oid NOT IN (TABLE locked) THEN pg_catalog.pg_total_relation_size(p.oid) END)` + parts

// Stats gives estimates from the statistics, and sizes on disk.
func (p *Provider) Stats(ctx context.Context) (stats sqlx.Stats, err error) {
	places := map[int64]int{}
	err = p.readCatalog(ctx, each(estimatesSQL, nil, func(cells [][]byte) {
		places[number(cells[3])] = len(stats.Tables)
		stats.Tables = append(stats.Tables, sqlx.TableStats{TableName: tableName(cells), Rows: figure(cells[4])})
	}))
	if err != nil {
		return stats, err
	}
	try := func(what string, s step) {
		if err := p.readCatalog(ctx, step{sql: "SET LOCAL lock_timeout = 1000"}, s); err != nil {
			stats.Problems = append(stats.Problems, what+" could not be read: "+err.Error())
		}
	}
	try("the tables' sizes", each(sizesSQL, nil, func(cells [][]byte) {
		if i, ok := places[number(cells[0])]; ok && truth(cells[1]) {
			stats.Tables[i].Problem = "its size is unknown while it is locked"
		} else if ok {
			stats.Tables[i].Bytes = figure(cells[2])
		}
	}))
	try("the database's size", each(`SELECT pg_catalog.pg_database_size(pg_catalog.current_database())`, nil, func(cells [][]byte) {
		stats.Bytes = figure(cells[0])
	}))
	return stats, nil
}

func figure(cell []byte) *int64 {
	if cell == nil {
		return nil
	}
	return new(number(cell))
}

const probeSQL = `SELECT 'PostgreSQL ' || pg_catalog.current_setting('server_version'), current_user,
  (SELECT ssl FROM pg_catalog.pg_stat_ssl WHERE pid = pg_catalog.pg_backend_pid()),
  CASE WHEN r.rolsuper THEN ARRAY['SUPERUSER'] ELSE pg_catalog.array_remove(ARRAY[
    CASE WHEN r.rolcreaterole THEN 'CREATEROLE' END, CASE WHEN r.rolcreatedb THEN 'CREATEDB' END,
    CASE WHEN r.rolreplication THEN 'REPLICATION' END, CASE WHEN r.rolbypassrls THEN 'BYPASSRLS' END,
    CASE WHEN pg_catalog.has_database_privilege(pg_catalog.current_database(), 'CREATE') THEN 'CREATE on the database' END,
    (SELECT 'CREATE in ' || count(*) || ' of the schemas' FROM pg_catalog.pg_namespace n
      WHERE ` + userSchema + ` AND pg_catalog.has_schema_privilege(n.oid, 'CREATE') HAVING count(*) > 0),
    (SELECT 'writing to ' || count(*) || ' of the tables' FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
      WHERE c.relkind IN ('r', 'p', 'v', 'f') AND ` + userSchema + ` AND (pg_catalog.has_table_privilege(c.oid, 'DELETE, TRUNCATE')
        OR pg_catalog.has_any_column_privilege(c.oid, 'INSERT, UPDATE')) HAVING count(*) > 0)
  ] || ARRAY(SELECT 'membership of ' || m.rolname FROM pg_catalog.pg_roles m WHERE pg_catalog.pg_has_role(m.oid, 'MEMBER') AND (m.rolsuper
    OR m.rolname IN ('pg_read_server_files', 'pg_write_server_files', 'pg_execute_server_program', 'pg_signal_backend', 'pg_write_all_data'))), NULL) END
FROM pg_catalog.pg_roles r WHERE r.rolname = current_user`

// Probe reports the server's version and the account's rights.
func (p *Provider) Probe(ctx context.Context) (probe sqlx.Probe, err error) {
	err = p.readCatalog(ctx, each(probeSQL, nil, func(cells [][]byte) {
		probe = sqlx.Probe{Version: string(cells[0]), User: string(cells[1]), Encrypted: truth(cells[2]), ExcessRights: texts(cells[3])}
	}))
	return probe, err
}
