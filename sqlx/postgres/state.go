package postgres

import (
	"context"
	"strconv"
	"time"
)

// state is what a connection was like before a call.
type state struct {
	// timeout is statement_timeout in milliseconds, which is never raised.
	timeout int64
	// fixes make the server's text exact for the length of a transaction.
	fixes []step
	// leftovers counts what a rollback does not undo, on a borrowed connection.
	leftovers string
	// plans names the catalog queries that the server has prepared. It is nil
	// unless the connection is our own and no pooler stands in between.
	plans map[string]string
	// version is server_version_num.
	version int64
	// isPooled says that a pooler stands between the connection and its backend.
	isPooled       bool
	poolerSettings map[string]string
}

const settingsSQL = `SELECT setting, pg_catalog.current_setting('bytea_output') = 'hex',
  pg_catalog.current_setting('extra_float_digits')::int, pg_catalog.pg_backend_pid(), pg_catalog.current_setting('server_version_num')
FROM pg_catalog.pg_settings WHERE name = 'statement_timeout'`

const leftoversSQL = `SELECT
  (SELECT count(*) FROM pg_catalog.pg_locks WHERE locktype = 'advisory' AND pid = pg_catalog.pg_backend_pid()) || ' ' ||
  (SELECT count(*) FROM pg_catalog.pg_prepared_statements WHERE from_sql)`

// stateKey is where a connection of our own keeps its state.
const stateKey = "sluice.state"

// state asks each time on a borrowed connection, which its host may change,
// and once on one of our own.
func (l *link) state(ctx context.Context, pooler poolerConfig) (*state, error) {
	if s, ok := l.pg.CustomData()[stateKey].(*state); ok {
		l.isReused = true
		return s, nil
	}
	s := &state{poolerSettings: pooler.settings}
	steps := []step{{sql: settingsSQL, row: func(cells [][]byte) bool {
		s.timeout, s.version = number(cells[0]), number(cells[4])
		s.isPooled = pooler.isDeclared || number(cells[3]) != int64(l.pg.PID()) // a pooler gives out ids of its own
		if !l.borrowed && !s.isPooled && s.version >= version12 {
			s.plans = map[string]string{}
		}
		if !truth(cells[1]) {
			s.fixes = append(s.fixes, step{sql: "SET LOCAL bytea_output = hex"})
		}
		// From version 12, any positive number gives the shortest exact text.
		if digits := number(cells[2]); digits < 1 || digits < 3 && s.version < version12 {
			s.fixes = append(s.fixes, step{sql: "SET LOCAL extra_float_digits = 3"})
		}
		return true
	}}}
	if l.pg.ParameterStatus("client_encoding") != "UTF8" {
		s.fixes = append(s.fixes, step{sql: "SET LOCAL client_encoding = UTF8"})
	}
	if l.borrowed {
		return s, l.exchange(ctx, append(steps, leftovers(&s.leftovers))...)
	}
	err := l.exchange(ctx, steps...)
	if err == nil {
		l.pg.CustomData()[stateKey] = s
	}
	return s, err
}

func leftovers(into *string) step {
	return step{sql: leftoversSQL, row: func(cells [][]byte) bool { *into = string(cells[0]); return true }}
}

// begin returns the steps that open a transaction. The server's own timeout is
// a little past the deadline: it is for when a cancel request never arrives.
func (s *state) begin(ctx context.Context, sql string) []step {
	steps := append(make([]step, 0, 8), step{sql: sql})
	if deadline, ok := ctx.Deadline(); ok {
		ms := min(max(time.Until(deadline).Milliseconds(), 0)+1000, 1<<31-1)
		if s.timeout == 0 || ms < s.timeout {
			steps = append(steps, step{sql: "SET LOCAL statement_timeout = " + strconv.FormatInt(ms, 10)})
		}
	}
	return append(steps, s.fixes...)
}

func truth(cell []byte) bool { return string(cell) == "t" }

func number(cell []byte) int64 {
	n, _ := strconv.ParseInt(string(cell), 10, 64) // NULL reads as 0
	return n
}
