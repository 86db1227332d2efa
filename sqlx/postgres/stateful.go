package postgres

import (
	"context"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/dbsql"
	"github.com/sluice/sluice/sqlx"
)

// statefulLookup finds among the words of a statement a volatile function that is
// not built in, or a view that calls one. It may keep state in the backend's memory,
// as hypopg and dblink do, which DISCARD ALL does not reach.
type statefulLookup struct {
	hasFunction bool
	viewOIDs    []string
}

// Objects that are not built in have OIDs from 16384.
const (
	functionsAndViewsSQL = `SELECT NULL::oid FROM pg_catalog.pg_proc WHERE proname = ANY ($1::name[]) AND provolatile = 'v' AND oid::int8 >= 16384
UNION ALL SELECT oid FROM pg_catalog.pg_class WHERE relname = ANY ($1::name[]) AND relkind = 'v' AND oid::int8 >= 16384`
	viewFunctionsSQL = `WITH RECURSIVE used(oid) AS (SELECT pg_catalog.unnest($1::oid[])
  UNION SELECT pg_catalog.unnest(ARRAY(SELECT refobjid FROM pg_catalog.pg_depend WHERE classid = 'pg_catalog.pg_rewrite'::regclass
    AND objid = (SELECT oid FROM pg_catalog.pg_rewrite WHERE ev_class = used.oid AND rulename = '_RETURN'))) FROM used)
SELECT FROM used WHERE oid >= 16384 AND (SELECT provolatile FROM pg_catalog.pg_proc WHERE oid = used.oid) = 'v' LIMIT 1`
)

// listSteps returns what to send after the statement, in the same round trip.
func (s *statefulLookup) listSteps(words []string) []step {
	if s.hasFunction = len(words) > dbsql.MaxLookupWords; s.hasFunction || len(words) == 0 {
		return nil
	}
	names := slices.Clone(words)
	for _, word := range words {
		names = append(names, strings.ToLower(word)) // as the server folds one with no quotes
	}
	return []step{each(functionsAndViewsSQL, []sqlx.Param{arrayParam(names)}, func(cells [][]byte) {
		if cells[0] == nil {
			s.hasFunction = true
		} else {
			s.viewOIDs = append(s.viewOIDs, string(cells[0]))
		}
	})}
}

// foundStateful follows any views that the steps found, and may leave a transaction open.
func (s *statefulLookup) foundStateful(ctx context.Context, l *link) bool {
	if s.hasFunction || len(s.viewOIDs) == 0 {
		return s.hasFunction
	}
	steps := []step{{sql: "SET LOCAL jit = off"}, each(viewFunctionsSQL, []sqlx.Param{arrayParam(s.viewOIDs)}, func([][]byte) { s.hasFunction = true })}
	if l.pg.TxStatus() == 'I' {
		steps = slices.Insert(steps, 0, step{sql: "BEGIN READ ONLY"})
	}
	return l.exchange(ctx, steps...) != nil || s.hasFunction
}
