package mysql

import (
	"cmp"
	"context"
	"database/sql"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/sluice/sluice/internal/dbsql"
	"github.com/sluice/sluice/sqlx"
)

const (
	systemSchemas = `('mysql', 'sys', 'information_schema', 'performance_schema')`
	// unlimited overrides sql_select_limit. Doris takes no larger number.
	unlimited = " LIMIT 9223372036854775807"
)

// catalogConn is a connection for queries of our own, which leave it clean.
type catalogConn struct {
	conn *sql.Conn
	*link
}

func (p *Provider) catalog(ctx context.Context, f func(catalogConn) error) error {
	const usualRows = 1001 // which saves changing the limit between calls
	return p.read(ctx, usualRows, func(conn *sql.Conn, l *link) (bool, error) { return true, f(catalogConn{conn, l}) })
}

func selectRows[T any](ctx context.Context, c catalogConn, query string, args ...any) ([]T, error) {
	rows, err := dbsql.SelectRows[T](ctx, c.conn, query, args...)
	c.hasResponded = c.hasResponded || err == nil
	return rows, err
}

// matchSchema returns a condition on TABLE_SCHEMA, and its arguments. An empty
// schema is the connection's database or, if it has none, every user's database.
func (l *link) matchSchema(schema string) (condition string, args []any) {
	if schema = cmp.Or(schema, l.database); schema == "" {
		return "TABLE_SCHEMA NOT IN " + systemSchemas, nil
	}
	return "TABLE_SCHEMA = ?", []any{schema}
}

// Schemas lists the databases that the account can see.
func (p *Provider) Schemas(ctx context.Context) (schemas []string, err error) {
	err = p.catalog(ctx, func(c catalogConn) error {
		const query = `SELECT SCHEMA_NAME AS name FROM information_schema.SCHEMATA WHERE SCHEMA_NAME = ? OR SCHEMA_NAME NOT IN ` + systemSchemas + unlimited
		rows, err := selectRows[struct {
			Name string `db:"name"`
		}](ctx, c, query, c.database)
		for _, row := range rows {
			schemas = append(schemas, row.Name)
		}
		return err
	})
	return schemas, err
}

type tableRow struct {
	Schema  string `db:"table_schema"`
	Name    string `db:"table_name"`
	Type    string `db:"table_type"`
	Comment string `db:"table_comment"`
}

const selectTableNames = `SELECT TABLE_SCHEMA AS table_schema, TABLE_NAME AS table_name`

// Tables lists the tables and views of one database, by default the connection's.
// If the connection has none, it lists those of every user's database.
func (p *Provider) Tables(ctx context.Context, f sqlx.Filter) (tables []sqlx.Table, err error) {
	if !isLegal(f.Schema) || !isLegal(f.Name) {
		return nil, nil
	}
	if f.NoComments && f.Name == "" && !p.noExtensions.Load() {
		if tables, err = p.names(ctx, f.Schema); !answered(err) {
			return tables, err
		}
		p.noExtensions.Store(true) // servers that lack it give several errors
	}
	err = p.catalog(ctx, func(c catalogConn) error {
		query := selectTableNames + ", TABLE_TYPE AS table_type"
		if !f.NoComments {
			query += ", COALESCE(TABLE_COMMENT, '') AS table_comment" // for which MariaDB opens each table
		}
		condition, args := c.matchSchema(f.Schema)
		if f.Name != "" {
			condition, args = condition+" AND TABLE_NAME = ?", append(args, f.Name)
		}
		rows, err := selectRows[tableRow](ctx, c, query+" FROM information_schema.TABLES WHERE "+condition+unlimited, args...)
		for _, row := range rows {
			t := sqlx.Table{Name: c.tableName(row.Schema, row.Name), Comment: row.Comment}
			switch {
			case strings.HasSuffix(row.Type, "VIEW"):
				t.Kind, t.Comment = "view", "" // the comment is a marker, or an error
			case row.Type != "BASE TABLE":
				t.Kind = strings.ToLower(row.Type)
			}
			tables = append(tables, t)
		}
		return err
	})
	return tables, err
}

// names lists a database in two thirds of the time that TABLES takes, which
// looks up statistics for each row. It needs MySQL 8.0.21 or later.
func (p *Provider) names(ctx context.Context, schema string) ([]sqlx.Table, error) {
	list := func(from string, add func(sqlx.TableName)) func() error {
		return func() error {
			return p.catalog(ctx, func(c catalogConn) error {
				condition, args := c.matchSchema(schema)
				rows, err := selectRows[tableRow](ctx, c, selectTableNames+" FROM information_schema."+from+" "+condition+unlimited, args...)
				for _, row := range rows {
					add(c.tableName(row.Schema, row.Name))
				}
				return err
			})
		}
	}
	var tables []sqlx.Table
	kinds := map[sqlx.TableName]string{}
	var both errgroup.Group
	both.Go(list(`TABLES WHERE TABLE_TYPE IN ('VIEW', 'SYSTEM VIEW') AND`, func(n sqlx.TableName) { kinds[n] = "view" }))
	err := list(`TABLES_EXTENSIONS WHERE`, func(n sqlx.TableName) { tables = append(tables, sqlx.Table{Name: n}) })()
	if err := cmp.Or(err, both.Wait()); err != nil {
		return nil, err
	}
	for i := range tables {
		tables[i].Kind = kinds[tables[i].Name]
	}
	return tables, nil
}

// isLegal reports whether the catalog could hold name. Comparing any other is an error.
func isLegal(name string) bool {
	return !strings.ContainsFunc(name, func(r rune) bool { return r > 0xFFFF }) && len([]rune(name)) <= 64
}

func (l *link) tableName(schema, name string) sqlx.TableName {
	return sqlx.TableName{Schema: schema, Name: name, Bare: schema == l.database}
}
