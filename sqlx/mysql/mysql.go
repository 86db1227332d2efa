// Package mysql is the [sqlx.Provider] for MySQL and MariaDB.
//
// Reads run in a session that is read-only as a whole, since a read-only
// transaction alone does not stop DDL. The server caps rows with
// sql_select_limit, and a statement that is no longer wanted is killed from a
// second connection.
package mysql

import (
	"database/sql"
	"errors"
	"sync/atomic"
	"time"

	gomysql "github.com/go-sql-driver/mysql"

	"github.com/sluice/sluice/guard"
	"github.com/sluice/sluice/internal/dbsql"
	"github.com/sluice/sluice/sqlx"
)

// Provider reaches one MySQL or MariaDB database, or all of a server's if it is given none.
type Provider struct {
	info sqlx.Info
	// reads serves queries. Scripts and KILL go through others, so that they
	// never wait behind queries. Both are the host's pool if it lent one.
	reads, others *sql.DB
	borrowed      bool
	// usesServerCollation is false if the URL or the host has chosen one.
	usesServerCollation bool

	statelessNames dbsql.StatelessNames
	floats         atomic.Bool // a result has had a FLOAT
	noExtensions   atomic.Bool // the server has no TABLES_EXTENSIONS
}

var _ sqlx.Provider = (*Provider)(nil)

const poolSize = 10

// Open returns a provider with a pool of its own, which connects when first used.
func Open(s sqlx.Settings) (*Provider, error) {
	s, err := s.Resolve(guard.MySQL)
	if err != nil {
		return nil, err
	}
	config, err := newDriverConfig(s)
	if err != nil {
		return nil, err
	}
	connector, err := gomysql.NewConnector(config)
	if err != nil {
		return nil, err
	}
	p := &Provider{
		info:   sqlx.Info{Dialect: guard.MySQL, Host: s.Host, Port: s.Port, Database: s.Database},
		reads:  sql.OpenDB(remembering{connector}),
		others: sql.OpenDB(connector),

		usesServerCollation: config.Collation == "",
	}
	p.reads.SetMaxOpenConns(poolSize)
	p.reads.SetMaxIdleConns(poolSize)
	p.reads.SetConnMaxIdleTime(3 * time.Minute)
	p.reads.SetConnMaxLifetime(time.Hour)
	p.others.SetMaxIdleConns(0)
	return p, nil
}

// FromDB returns a provider on a pool that the host keeps and closes, and that
// uses github.com/go-sql-driver/mysql. Each connection goes back as it was, or
// is closed if that cannot be assured.
func FromDB(db *sql.DB) *Provider {
	return &Provider{info: sqlx.Info{Dialect: guard.MySQL}, reads: db, others: db, borrowed: true}
}

// Info describes the database.
func (p *Provider) Info() sqlx.Info { return p.info }

// Close closes a pool that Open made, and leaves any other alone.
func (p *Provider) Close() error {
	if p.borrowed {
		return nil
	}
	return errors.Join(p.reads.Close(), p.others.Close())
}
