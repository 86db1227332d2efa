package postgres

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/sluice/sluice/internal/dbsql"
	"github.com/sluice/sluice/sqlx"
	"github.com/sluice/sluice/tool"
)

// Session reserves a connection for a script.
func (p *Provider) Session(ctx context.Context, stateful bool) (sqlx.Session, error) {
	l, before, err := p.connect(ctx, true)
	if err != nil {
		return nil, err
	}
	s := &session{provider: p, link: l, before: before, stateful: stateful}
	if before.isPooled {
		if err := l.exchange(ctx, append([]step{{sql: "BEGIN"}}, l.listSettingSteps(before, false)...)...); err != nil {
			s.Close()
			return nil, err
		}
	}
	return s, nil
}

// session keeps a transaction open at all times behind a pooler, so that the
// whole script runs on one backend, which no other client gets before Close.
type session struct {
	provider *Provider
	link     *link
	before   *state
	stateful bool
	// inTransaction is true from Begin to Commit.
	inTransaction bool
}

func (s *session) Begin(ctx context.Context) error {
	steps := s.before.begin(ctx, "BEGIN")
	if s.inTransaction = true; s.before.isPooled {
		steps = steps[1:]
	}
	return s.link.exchange(ctx, steps...)
}

// runAndCommit runs a statement that leaves no transaction open. Behind a pooler
// it starts the next one in the same round trip.
func (s *session) runAndCommit(ctx context.Context, statement step) error {
	if !s.before.isPooled {
		return s.link.exchange(ctx, statement)
	}
	steps := []step{statement}
	if !s.inTransaction {
		steps = []step{{sql: "COMMIT"}, statement}
	}
	err := s.link.exchange(ctx, appendPinSteps(steps...)...)
	if err != nil && statement.tag.String() != "" {
		return dbsql.Lost(err) // it is not the statement's error, which may have taken effect
	}
	return err
}

func (s *session) Exec(ctx context.Context, statement sqlx.Statement, w *sqlx.RowWriter) (int64, error) {
	var tag pgconn.CommandTag
	r := receiver{provider: s.provider, w: w}
	row := func(cells [][]byte) bool { r.row(cells); return true }
	copied := false
	run := step{sql: statement.SQL, columns: r.columns, row: row, tag: &tag, copyOut: func() { copied = true }}
	// A rejected parameter would abort the transaction before it could be sent as a number.
	isDML := slices.Contains([]string{"SELECT", "INSERT", "UPDATE", "DELETE", "MERGE"}, statement.Verb)
	mayRetype := isDML && slices.ContainsFunc(statement.Params, isUntypedNumeral)
	savepoint := step{sql: "SAVEPOINT sluice_params"}
	var lastErr error
	err := runWithParams(statement.SQL, statement.Params, func(params []sqlx.Param) error {
		switch run.params = params; {
		case mayRetype:
			lastErr = s.link.exchange(ctx, savepoint, run, step{sql: "RELEASE sluice_params"})
			savepoint.sql = "ROLLBACK TO sluice_params"
		case lastErr != nil:
		case s.inTransaction:
			lastErr = s.link.exchange(ctx, run)
		default:
			lastErr = s.runAndCommit(ctx, run)
		}
		return lastErr
	})
	if err != nil {
		return 0, err
	}
	if copied {
		return 0, &sqlx.Error{Code: tool.InvalidArgument, Message: "COPY TO STDOUT has no output here; use SELECT"}
	}
	if err := r.finish(ctx, s.link.exchange); err != nil {
		return 0, err
	}
	// The tag also counts rows that were only read.
	if r.oids != nil && tag.Select() || statement.Verb == "FETCH" || statement.Verb == "MOVE" {
		return 0, nil
	}
	return tag.RowsAffected(), nil
}

func (s *session) Commit(ctx context.Context) error {
	err := s.runAndCommit(ctx, step{sql: "COMMIT", tag: new(pgconn.CommandTag)})
	s.inTransaction = false
	return err
}

// Rollback cannot fail, since the server also rolls back when a connection ends.
func (s *session) Rollback(ctx context.Context) error {
	steps := []step{{sql: "ROLLBACK"}}
	if s.before.isPooled {
		steps = append(steps, step{sql: "BEGIN"})
	}
	if !s.link.pg.IsClosed() && s.link.exchange(ctx, steps...) != nil {
		s.link.drop()
	}
	return nil
}

// Close keeps only a borrowed connection that is as it was. A trigger can
// leave state too, so one of our own is always replaced.
func (s *session) Close() {
	defer s.link.release()
	s.provider.statelessNames.ClearWords()
	ctx, cancel := context.WithTimeout(context.Background(), cancelTime)
	defer cancel()
	switch {
	case s.link.pg.IsClosed():
	case s.before.isPooled:
		// PgBouncer closes the backend. The reset is for a pooler that only rolls it back.
		_ = s.link.exchange(ctx, step{sql: "ROLLBACK"}, step{sql: "DISCARD ALL"}, step{sql: "BEGIN"})
	case s.link.borrowed && !s.stateful && s.link.pg.TxStatus() == 'I':
		var after string
		if s.link.exchange(ctx, leftovers(&after)) == nil && after == s.before.leftovers {
			return
		}
	}
	s.link.drop()
}
