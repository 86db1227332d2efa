package postgres

import (
	"context"
	"errors"
	"time"

	"github.com/sluice/sluice/internal/dbsql"
)

// connect takes a connection and learns its settings, passing over any that it
// finds dead. With verify, it makes a round trip even if the settings are known.
func (p *Provider) connect(ctx context.Context, verify bool) (*link, *state, error) {
	for attempt := 1; ; attempt++ {
		l, err := p.acquire(ctx)
		if err != nil {
			if ctx.Err() != nil {
				return nil, nil, ctx.Err()
			}
			return nil, nil, unreachable(err)
		}
		if l.pg.TxStatus() != 'I' {
			l.release()
			return nil, nil, errors.New("the pool gave out a connection that is inside a transaction")
		}
		s, err := l.state(ctx, p.pooler)
		if err == nil && verify && l.isReused {
			err = l.exchange(ctx, step{sql: "SELECT"})
		}
		if err == nil {
			p.padsFloats.Store(s.version < version12)
			return l, s, nil
		}
		l.release()
		if !dbsql.IsConnectionLost(err) || !l.isReused && !l.borrowed || attempt == dbsql.MaxDeadConnections {
			return nil, nil, explainUnsupported(err)
		}
	}
}

// withReadLink calls read on a connection, and once more if that one was already dead.
func (p *Provider) withReadLink(ctx context.Context, read func(*link, *state) error) error {
	try := func(verify bool) (wasDead bool, err error) {
		l, s, err := p.connect(ctx, verify)
		if err != nil {
			return false, err
		}
		defer l.release()
		start := time.Now()
		err = read(l, s)
		return l.isReused && !l.hasResponded && dbsql.IsConnectionLost(err) && time.Since(start) < dbsql.DeadConnectionLatency, err
	}
	wasDead, err := try(false)
	if wasDead {
		_, err = try(true)
	}
	return err
}
