// Package postgres is the [sqlx.Provider] for PostgreSQL 11 and later.
//
// A read is one round trip: BEGIN READ ONLY, the statement, ROLLBACK and
// DISCARD ALL. Values arrive as the server's own text.
package postgres

import (
	"context"
	"database/sql"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sluice/sluice/guard"
	"github.com/sluice/sluice/internal/dbsql"
	"github.com/sluice/sluice/sqlx"
)

// Provider reaches one PostgreSQL database.
type Provider struct {
	info sqlx.Info
	// own is the pool that Open made, or nil for one that the host lent.
	own     *pgxpool.Pool
	acquire func(context.Context) (*link, error)
	types   sync.Map // from OID to *valueType
	pooler  poolerConfig

	// padsFloats says that the server is older than version 12, and writes a real 0.1 as 0.100000001.
	padsFloats atomic.Bool

	statelessNames dbsql.StatelessNames
}

var _ sqlx.Provider = (*Provider)(nil)

// Open returns a provider with a pool of its own, which connects when first
// used. Parameters of the URL that [sqlx.Settings] has no field for go to pgx,
// such as application_name, search_path and pool_max_conns.
func Open(s sqlx.Settings) (*Provider, error) {
	s, err := s.Resolve(guard.Postgres)
	if err != nil {
		return nil, err
	}
	config, pooler, err := newPoolConfig(s)
	if err != nil {
		return nil, err
	}
	pool, err := pgxpool.NewWithConfig(context.Background(), config)
	if err != nil {
		return nil, err
	}
	p := FromPool(pool)
	p.own, p.pooler = pool, pooler
	return p, nil
}

// FromPool returns a provider on a pool that the host keeps and closes. Each
// connection goes back as it was, or is closed if that cannot be assured.
func FromPool(pool *pgxpool.Pool) *Provider {
	config := pool.Config().ConnConfig
	p := &Provider{info: sqlx.Info{Dialect: guard.Postgres, Host: config.Host, Port: int(config.Port), Database: config.Database}}
	p.acquire = func(ctx context.Context) (*link, error) {
		conn, err := pool.Acquire(ctx)
		if err != nil {
			return nil, err
		}
		return newLink(conn.Conn(), p.own == nil, conn.Release), nil
	}
	return p
}

// FromDB is [FromPool] for a database/sql pool on pgx's driver.
func FromDB(db *sql.DB) *Provider {
	return &Provider{info: sqlx.Info{Dialect: guard.Postgres}, acquire: func(ctx context.Context) (*link, error) {
		lease, err := dbsql.Borrow(ctx, db)
		if err != nil {
			return nil, err
		}
		holder, ok := lease.Conn.(interface{ Conn() *pgx.Conn })
		if !ok {
			lease.Return(true)
			return nil, errors.New("the pool's driver is not github.com/jackc/pgx/v5/stdlib")
		}
		conn := holder.Conn()
		return newLink(conn, true, func() { lease.Return(!conn.IsClosed()) }), nil
	}}
}

// Info describes the database.
func (p *Provider) Info() sqlx.Info { return p.info }

// Close closes a pool that Open made, and leaves any other alone.
func (p *Provider) Close() error {
	if p.own != nil {
		p.own.Close()
	}
	return nil
}
