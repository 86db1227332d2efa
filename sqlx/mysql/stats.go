package mysql

import (
	"context"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/dbsql"
	"github.com/sluice/sluice/internal/lazy"
	"github.com/sluice/sluice/sqlx"
)

type statsRow struct {
	tableRow
	RowCount  *int64 `db:"row_count"`
	ByteCount *int64 `db:"byte_count"`
}

// Stats gives the storage engines' estimates.
func (p *Provider) Stats(ctx context.Context) (stats sqlx.Stats, err error) {
	const query = selectTableNames + `, TABLE_ROWS AS row_count, COALESCE(DATA_LENGTH + INDEX_LENGTH, 0) AS byte_count,
COALESCE(TABLE_COMMENT, '') AS table_comment FROM information_schema.TABLES WHERE TABLE_TYPE NOT LIKE '%VIEW' AND `
	err = p.catalog(ctx, func(c catalogConn) error {
		condition, args := c.matchSchema("")
		rows, err := selectRows[statsRow](ctx, c, query+condition+unlimited, args...)
		stats.Bytes = new(int64)
		for _, row := range rows {
			t := sqlx.TableStats{TableName: c.tableName(row.Schema, row.Name)}
			if row.RowCount == nil {
				// The comment of a table that does not open is the error.
				t.Problem = strings.TrimSpace("the engine gave no figures. " + row.Comment)
			} else {
				t.Rows, t.Bytes = row.RowCount, row.ByteCount
				*stats.Bytes += *t.Bytes
			}
			stats.Tables = append(stats.Tables, t)
		}
		return err
	})
	return stats, err
}

// Probe reports the server's version and the account's rights.
func (p *Provider) Probe(ctx context.Context) (probe sqlx.Probe, err error) {
	err = p.catalog(ctx, func(c catalogConn) error {
		probe = sqlx.Probe{Version: "MySQL " + c.version}
		if version, _, isMariaDB := strings.Cut(c.version, "-MariaDB"); isMariaDB {
			probe.Version = "MariaDB " + version
		}
		// The columns of SHOW have no fixed names to scan by.
		return dbsql.WithRaw(c.conn, func(dbsql.Conn) (bool, error) {
			if err := dbsql.Each(ctx, c.link, "SELECT CURRENT_USER()", nil, func(r dbsql.Row) { probe.User = r.Text(0) }); err != nil {
				return true, err
			}
			if err := dbsql.Each(ctx, c.link, "SHOW SESSION STATUS LIKE 'Ssl_cipher'", nil, func(r dbsql.Row) { probe.Encrypted = r.Text(1) != "" }); err != nil {
				return true, err
			}
			return true, dbsql.Each(ctx, c.link, "SHOW GRANTS", nil, func(r dbsql.Row) {
				if excess := excessOf(r.Text(0)); excess != "" {
					probe.ExcessRights = append(probe.ExcessRights, excess)
				}
			})
		})
	})
	return probe, err
}

var (
	// grant stops before the account, after which MariaDB puts its password's hash.
	grant      = lazy.Regexp(`^GRANT (.+?) ON (.+?) TO `)
	columnList = lazy.Regexp(` \([^)]*\)`)
	readRights = []string{"USAGE", "SELECT", "SHOW VIEW", "SHOW DATABASES", "SHOW_ROUTINE"}
)

// excessOf returns the part of a line of SHOW GRANTS that goes beyond reading.
func excessOf(line string) string {
	const maxNamed = 6
	match := grant().FindStringSubmatch(line)
	if match == nil {
		return ""
	}
	var rights []string
	for right := range strings.SplitSeq(columnList().ReplaceAllString(match[1], ""), ",") {
		if right = strings.TrimSpace(right); !slices.Contains(readRights, right) {
			rights = append(rights, right)
		}
	}
	if strings.Contains(line, " WITH GRANT OPTION") {
		rights = append(rights, "GRANT OPTION")
	}
	if len(rights) == 0 {
		return ""
	}
	if len(rights) > maxNamed {
		rights = append(rights[:maxNamed], "and more")
	}
	return strings.Join(rights, ", ") + " on " + match[2]
}
