package mysql

import (
	"context"
	"database/sql/driver"
	"errors"
	"slices"
	"strings"

	gomysql "github.com/go-sql-driver/mysql"

	"github.com/sluice/sluice/internal/dbsql"
	"github.com/sluice/sluice/internal/sqltext"
	"github.com/sluice/sluice/sqlx"
)

// Session reserves a connection for a script.
func (p *Provider) Session(ctx context.Context, stateful bool) (sqlx.Session, error) {
	for attempt := 1; ; attempt++ {
		lease, err := dbsql.Borrow(ctx, p.others)
		if err != nil && ctx.Err() == nil {
			return nil, unreachable(err)
		} else if err != nil {
			return nil, ctx.Err()
		}
		l, err := p.newLink(ctx, lease.Conn)
		if err == nil {
			err = l.configure(ctx, 0)
		}
		if err == nil {
			return &session{provider: p, link: l, lease: lease, keep: p.borrowed && !stateful}, nil
		}
		lease.Return(false)
		// Only the host's pool has idle connections, which may have died.
		if err = classify(ctx, err); !p.borrowed || !dbsql.IsConnectionLost(err) || attempt == dbsql.MaxDeadConnections {
			return nil, err
		}
	}
}

type session struct {
	provider *Provider
	link     *link
	lease    *dbsql.Lease // nil once it is returned
	keep     bool
	open     bool // a transaction is
	// pending is the statements since Begin, and failure the error of the last.
	pending []sqlx.Statement
	failure error
}

// marker is a savepoint that is gone if anything has ended the transaction.
const marker = "SAVEPOINT sluice_script"

// Begin turns autocommit off, since START TRANSACTION would undo LOCK TABLES,
// and would leave what follows a procedure's commit outside any transaction.
func (s *session) Begin(ctx context.Context) error {
	s.pending, s.open = nil, true
	err := s.link.set(ctx, map[string]string{"autocommit": "OFF"})
	if err == nil {
		err = dbsql.Exec(ctx, s.link, marker)
	}
	return classify(ctx, err)
}

func (s *session) Exec(ctx context.Context, statement sqlx.Statement, w *sqlx.RowWriter) (changes int64, err error) {
	if !s.open {
		if err := s.link.set(ctx, map[string]string{"autocommit": "ON"}); err != nil {
			return 0, classify(ctx, err)
		}
	}
	sql, params, err := s.link.resolveParams(ctx, statement.SQL, statement.Params)
	if err != nil {
		return 0, classify(ctx, err)
	}
	s.pending = append(s.pending, statement)
	// A write is never sent twice, so one that may return a FLOAT is prepared from the start.
	prepare := statement.Verb == "SELECT" || mentions(statement.SQL, "RETURNING")
	returned := int64(-1)
	err = s.provider.run(ctx, s.link, request{sql, params, prepare}, func(rows driver.Rows, _ bool) (err error) {
		if returned < 0 {
			returned, err = copyRows(rows, w, func() {})
		} else {
			w.Truncate() // only a procedure returns more than one table
			_, err = skip(rows)
		}
		return err
	})
	if err == nil {
		changes, err = s.outcome(ctx, statement.Verb, returned)
	}
	if s.failure = err; err != nil && !answered(err) && !s.link.alive() {
		s.release(false)
		if !errors.Is(err, errLost) {
			s.provider.kill(s.link.identity)
		}
	}
	return changes, classify(ctx, err)
}

// outcome counts the changes of a statement that returned so many rows, or -1
// for no columns. It fails one that lost data, while that can be rolled back.
func (s *session) outcome(ctx context.Context, verb string, returned int64) (changes int64, err error) {
	if slices.Contains([]string{"INSERT", "REPLACE", "UPDATE", "DELETE"}, verb) {
		changes = returned // MariaDB's RETURNING
	}
	// MariaDB keeps warnings past this. MySQL does not, but its strict mode fails such a write.
	if returned < 0 {
		err = dbsql.Each(ctx, s.link, "SELECT ROW_COUNT() LIMIT 1", nil, func(r dbsql.Row) { changes = max(r.Int(0), 0) })
	}
	if first, _, _ := strings.Cut(verb, " "); slices.Contains([]string{"ALTER", "CREATE", "DROP"}, first) && verb != "CREATE TABLE" {
		changes = 0 // the server counts rows that it only copied, or a database's tables
	}
	if err == nil && s.open {
		err = s.link.lossError(ctx)
	}
	return changes, err
}

func (s *session) Commit(ctx context.Context) error {
	err := dbsql.Exec(ctx, s.link, "COMMIT AND NO CHAIN NO RELEASE")
	s.keep, s.open = s.keep && err == nil, false
	return classify(ctx, err)
}

func (s *session) Rollback(ctx context.Context) error {
	if s.lease == nil || !s.link.alive() {
		s.release(false)
		return s.checkLostRollback(ctx)
	}
	// A deadlock, or a lock timeout where the server is so set, rolls everything back itself.
	ended := dbsql.Exec(ctx, s.link, "RELEASE "+marker)
	partly := isNumber(ended, 1305) && !isNumber(s.failure, 1213) && !isNumber(s.failure, 1205)
	err := dbsql.Exec(ctx, s.link, "ROLLBACK AND NO CHAIN NO RELEASE")
	if err == nil {
		const incompleteRollback = 1196
		err = dbsql.Each(ctx, s.link, "SHOW WARNINGS", nil, func(r dbsql.Row) { partly = partly || r.Int(1) == incompleteRollback })
	}
	if s.keep = s.keep && err == nil; partly {
		return sqlx.ErrPartlyApplied
	}
	return classify(ctx, err)
}

// checkLostRollback decides whether the server's own rollback of a closed
// session undoes everything. It does unless a procedure may have committed, or
// the script may have written to a table of an engine with no transactions.
func (s *session) checkLostRollback(ctx context.Context) error {
	schemas := []string{s.link.database}
	for _, statement := range s.pending {
		if statement.Verb == "CALL" || statement.Verb == "EXECUTE" {
			return errors.New("a procedure may have committed")
		}
		for word := range sqltext.MySQL.Names(statement.SQL) {
			schemas = append(schemas, word)
		}
	}
	return s.provider.catalog(ctx, func(c catalogConn) error {
		rows, err := selectRows[tableRow](ctx, c, `SELECT DISTINCT t.TABLE_SCHEMA AS table_schema
FROM information_schema.TABLES t JOIN information_schema.ENGINES e USING (ENGINE)
WHERE e.TRANSACTIONS <> 'YES' AND t.TABLE_SCHEMA NOT IN `+systemSchemas+unlimited)
		if slices.ContainsFunc(rows, func(row tableRow) bool { return slices.Contains(schemas, row.Schema) }) {
			return &sqlx.Error{Message: "the database has tables that cannot roll back"}
		}
		return err
	})
}

func (s *session) Close() {
	s.provider.statelessNames.ClearWords()
	s.release(s.keep && s.lease != nil && s.link.restore())
}

func (s *session) release(keep bool) {
	if s.lease != nil {
		s.lease.Return(keep)
		s.lease = nil
	}
}

func isNumber(err error, number uint16) bool {
	return errors.Is(err, &gomysql.MySQLError{Number: number})
}
