package postgres

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

// read runs steps in a read-only transaction that is always rolled back. It
// discards the backend if any of unknownWords names a stateful function.
func (p *Provider) read(ctx context.Context, unknownWords []string, steps ...step) error {
	return p.withReadLink(ctx, func(l *link, before *state) error {
		var rollbackTag, lastTag pgconn.CommandTag
		var after string
		cleanup := []step{{sql: "ROLLBACK", tag: &rollbackTag}}
		// A function can take a session lock or prepare a statement, and both
		// outlive a rollback. On a borrowed connection the host may have its own.
		if !l.borrowed {
			cleanup = append(cleanup, step{sql: "DISCARD ALL"})
		}
		// Only inside a transaction can we still have a pooler discard the backend.
		if before.isPooled && (l.borrowed || len(unknownWords) > 0) {
			cleanup = append(cleanup, step{sql: "BEGIN READ ONLY"})
		}
		if l.borrowed {
			cleanup = append(cleanup, leftovers(&after))
		}
		var lookup statefulLookup
		cleanup = append(cleanup, lookup.listSteps(unknownWords)...)
		cleanup[len(cleanup)-1].tag = &lastTag
		clear(before.plans)

		err := l.exchange(ctx, slices.Concat(l.listBeginReadSteps(ctx, before), steps, cleanup)...)
		if rollbackTag.String() != "" {
			err = nil // any error came after the last row
		}
		if lastTag.String() == "" && !l.pg.IsClosed() {
			_ = l.exchange(ctx, cleanup...) // lastTag shows whether it succeeded
		}
		if lastTag.String() == "" || after != before.leftovers || lookup.foundStateful(ctx, l) {
			l.drop()
			return err
		}
		p.statelessNames.AddWords(unknownWords)
		l.endTransaction(ctx)
		return err
	})
}

// listBeginReadSteps returns the steps that open a read-only transaction and apply its settings.
func (l *link) listBeginReadSteps(ctx context.Context, s *state) []step {
	return append(s.begin(ctx, "BEGIN READ ONLY"), l.listSettingSteps(s, true)...)
}

// endTransaction rolls back any open transaction, or else closes the connection.
func (l *link) endTransaction(ctx context.Context) {
	if l.pg.TxStatus() != 'I' && !l.pg.IsClosed() && l.exchange(ctx, step{sql: "ROLLBACK"}) != nil {
		l.drop()
	}
}

// readCatalog is read for queries of our own, which leave nothing behind. They
// take longer to plan than to run, so their plans are kept where that is safe.
func (p *Provider) readCatalog(ctx context.Context, queries ...step) error {
	return explainUnsupported(p.withReadLink(ctx, func(l *link, s *state) error {
		steps := l.listBeginReadSteps(ctx, s)
		// The planner overrates these queries, and would compile them.
		steps = append(steps, step{sql: "SET LOCAL jit = off"})
		if s.plans != nil {
			steps = append(steps, step{sql: "SET LOCAL plan_cache_mode = force_generic_plan"})
		}
		for _, q := range queries {
			if s.version < version12 {
				q.sql = version11Syntax.Replace(q.sql)
			}
			if q.name, q.prepared = s.plans[q.sql]; !q.prepared && s.plans != nil {
				q.name = "sluice_" + strconv.Itoa(len(s.plans))
				s.plans[q.sql] = q.name
			}
			steps = append(steps, q)
		}
		err := l.exchange(ctx, append(steps, step{sql: "ROLLBACK"})...)
		if err != nil {
			clear(s.plans)
			l.endTransaction(ctx)
		}
		return err
	}))
}

// version12 is the server_version_num of PostgreSQL 12.
const version12 = 120000

// version11Syntax replaces what the catalog queries use from PostgreSQL 12.
var version11Syntax = strings.NewReplacer(
	"AS MATERIALIZED", "AS",
	"a.attgenerated", "''",
	"pg_catalog.pg_partition_root(p.oid)", `(WITH RECURSIVE ancestor(oid, depth) AS (SELECT p.oid, 0
  UNION ALL SELECT inhparent, depth + 1 FROM pg_catalog.pg_inherits JOIN ancestor ON inhrelid = ancestor.oid)
  SELECT oid FROM ancestor ORDER BY depth DESC LIMIT 1)`,
)
