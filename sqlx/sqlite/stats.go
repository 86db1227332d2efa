package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/sluice/sluice/internal/dbsql"
	"github.com/sluice/sluice/sqlx"
)

// SQLite keeps no estimates, so rows are counted, within these times.
const (
	countOneTime = time.Second
	countAllTime = 3 * time.Second
)

// Stats counts the rows of each table, and gives the size of the file.
func (p *Provider) Stats(ctx context.Context) (stats sqlx.Stats, err error) {
	err = p.read(ctx, p.reads, func(c *sql.Conn) error {
		tables, err := listTables(ctx, c, sqlx.Filter{})
		if err != nil {
			return err
		}
		const size = "SELECT page_count * page_size AS total FROM pragma_page_count, pragma_page_size"
		if stats.Bytes, err = selectTotal(ctx, c, size); err != nil {
			stats.Problems = append(stats.Problems, "the database's size could not be read: "+err.Error())
		}
		counting, cancel := context.WithTimeout(ctx, countAllTime)
		defer cancel()
		for _, t := range tables {
			if t.Kind != "view" {
				stats.Tables = append(stats.Tables, count(counting, c, t.Name))
			}
		}
		return ctx.Err()
	})
	return stats, err
}

// selectTotal runs a query whose one value is called total.
func selectTotal(ctx context.Context, c *sql.Conn, query string) (*int64, error) {
	rows, err := dbsql.SelectRows[struct {
		Total int64 `db:"total"`
	}](ctx, c, query)
	if err != nil {
		return nil, err
	}
	return &rows[0].Total, nil
}

func count(ctx context.Context, c *sql.Conn, name sqlx.TableName) sqlx.TableStats {
	ctx, cancel := context.WithTimeout(ctx, countOneTime)
	defer cancel()
	rowCount, err := selectTotal(ctx, c, "SELECT count(*) AS total FROM main."+quote(name.Name))
	t := sqlx.TableStats{TableName: name, Exact: true, Rows: rowCount}
	if errors.Is(err, context.DeadlineExceeded) {
		t.Problem = "there was no time to count its rows"
	} else if err != nil {
		t.Problem = err.Error()
	}
	return t
}

// Probe reads the schema, which shows that the file is a database. SQLite has
// no accounts, so it reports no rights.
func (p *Provider) Probe(ctx context.Context) (probe sqlx.Probe, err error) {
	err = p.read(ctx, p.reads, func(c *sql.Conn) error {
		rows, err := selectRows[struct {
			Version    string `db:"version"`
			EntryCount int    `db:"entry_count"`
		}](ctx, c, "SELECT sqlite_version() AS version, count(*) AS entry_count FROM sqlite_schema")
		if err == nil {
			probe.Version = "SQLite " + rows[0].Version
		}
		return err
	})
	return probe, err
}
