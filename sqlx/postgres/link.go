package postgres

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/sluice/sluice/sqlx"
	"github.com/sluice/sluice/tool"
)

const (
	// drainTime is how long rows that nobody wants are read, in the hope of
	// keeping the connection, before the statement is canceled instead.
	drainTime = 10 * time.Millisecond
	// cancelTime limits the wait for a server to act on a cancel request.
	cancelTime = time.Second
)

// link is a connection taken from a pool. It speaks the wire protocol itself,
// because pgx has no way to put a row limit on a portal.
type link struct {
	pg       *pgconn.PgConn
	borrowed bool
	release  func()
	// isReused says that the connection is our own and has served an earlier call.
	isReused bool
	// hasResponded says that the server has begun a statement since it was taken.
	hasResponded bool
}

func newLink(conn *pgx.Conn, borrowed bool, release func()) *link {
	l := &link{pg: conn.PgConn(), borrowed: borrowed, release: release}
	if wire := l.pg.Frontend(); borrowed {
		l.release = func() {
			wire.SetMaxBodyLen(conn.Config().MaxProtocolMessageBodyLen)
			release()
		}
	}
	l.pg.Frontend().SetMaxBodyLen(sqlx.MaxValueBytes)
	return l
}

// step is one statement of an exchange.
type step struct {
	sql    string
	params []sqlx.Param
	// name is the prepared statement to use, or empty for the unnamed one. It is
	// parsed from sql unless the server is known to have it.
	name     string
	prepared bool
	// limit is the most rows for the server to produce, or 0 for all.
	limit uint32
	// columns is called if the statement returns rows. It may be nil.
	columns func([]pgproto3.FieldDescription)
	// row returns false to abandon the statement. Its cells are borrowed.
	row func(cells [][]byte) bool
	// tag receives the command tag. It may be nil.
	tag *pgconn.CommandTag
	// copyOut is called if the statement is COPY TO STDOUT, whose data is dropped. It may be nil.
	copyOut func()
	// isSync makes the step a Sync, after which the steps run even if one has failed.
	isSync bool
}

// exchange runs steps in one round trip, up to the first that fails. Each is
// parsed alone, so none can hold a second statement. If ctx ends, or a step is
// abandoned and slow to finish, it stops the server.
func (l *link) exchange(ctx context.Context, steps ...step) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	socket, interrupted := l.pg.Conn(), make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		_ = socket.SetDeadline(time.Now()) // fails only on a closed socket, where reads fail too
		close(interrupted)
	})
	r := reply{link: l, steps: steps}
	err := l.send(steps)
	if err == nil {
		err = r.read()
	}
	fired := !stop()
	if fired {
		<-interrupted
	}
	if err != nil {
		// A pooler may forward a cancel request late, to a later statement.
		s, isOwn := l.pg.CustomData()[stateKey].(*state)
		if hasStopped := l.cancelStatement(); !hasStopped || fired || !r.abandoned || !isOwn || s.isPooled {
			l.drop()
		}
	}
	if fired || r.abandoned {
		_ = socket.SetDeadline(time.Time{})
	}
	switch {
	case r.abandoned:
		return nil
	case r.refusal != nil:
		return r.refusal
	case err != nil && fired:
		return ctx.Err()
	case err != nil:
		return classify(err)
	}
	return nil
}

func (l *link) send(steps []step) error {
	wire := l.pg.Frontend()
	for i := range steps {
		s := &steps[i]
		if s.isSync {
			wire.SendSync(&pgproto3.Sync{})
			continue
		}
		values, types := make([][]byte, len(s.params)), make([]uint32, len(s.params))
		for i, p := range s.params {
			if types[i] = paramType(p); p.Kind != sqlx.NullParam && p.Kind != sqlx.Unused {
				values[i] = append([]byte{}, p.Text...)
			}
		}
		if !s.prepared {
			if s.name != "" {
				wire.SendClose(&pgproto3.Close{ObjectType: 'S', Name: s.name})
			}
			wire.SendParse(&pgproto3.Parse{Name: s.name, Query: s.sql, ParameterOIDs: types})
		}
		wire.SendBind(&pgproto3.Bind{PreparedStatement: s.name, Parameters: values})
		if s.columns != nil {
			wire.SendDescribe(&pgproto3.Describe{ObjectType: 'P'})
		}
		wire.SendExecute(&pgproto3.Execute{MaxRows: s.limit})
	}
	wire.SendSync(&pgproto3.Sync{})
	return wire.Flush()
}

// reply is the server's side of an exchange.
type reply struct {
	*link
	steps     []step // those not yet finished
	refusal   error
	abandoned bool
	skipping  bool // the rows of the current step
}

// read returns an error only if the connection is no longer in step.
func (r *reply) read() error {
	for {
		message, err := r.pg.ReceiveMessage(context.Background())
		if err != nil {
			return err
		}
		switch m := message.(type) {
		case *pgproto3.BindComplete:
			r.hasResponded = true
		case *pgproto3.DataRow:
			if row := r.steps[0].row; row != nil && !r.skipping && !row(m.Values) {
				r.abandoned, r.skipping = true, true
				_ = r.pg.Conn().SetReadDeadline(time.Now().Add(drainTime))
			}
		case *pgproto3.RowDescription:
			r.steps[0].columns(m.Fields)
		case *pgproto3.CommandComplete:
			if tag := r.steps[0].tag; tag != nil {
				*tag = pgconn.NewCommandTag(string(m.CommandTag))
			}
			r.steps, r.skipping = r.steps[1:], false
		case *pgproto3.PortalSuspended, *pgproto3.EmptyQueryResponse:
			r.steps, r.skipping = r.steps[1:], false
		case *pgproto3.CopyOutResponse:
			if copyOut := r.steps[0].copyOut; copyOut != nil {
				copyOut()
			}
		case *pgproto3.CopyInResponse:
			// The server ignored the Sync that came before it asked for data.
			wire := r.pg.Frontend()
			r.refusal = &sqlx.Error{Code: tool.InvalidArgument, Message: "COPY FROM STDIN has no input here; use INSERT"}
			wire.Send(&pgproto3.CopyFail{Message: "no input"})
			wire.SendSync(&pgproto3.Sync{})
			if err := wire.Flush(); err != nil {
				return err
			}
		case *pgproto3.ErrorResponse:
			if r.refusal == nil {
				r.refusal = classify(pgconn.ErrorResponseToPgError(m))
			}
		case *pgproto3.ReadyForQuery:
			syncIndex := slices.IndexFunc(r.steps, func(s step) bool { return s.isSync })
			if syncIndex < 0 {
				return nil
			}
			r.steps, r.skipping = r.steps[syncIndex+1:], false
		}
	}
}

// cancelStatement stops whatever the server is doing for this connection, and
// reports whether it is ready again. Closing alone is not noticed until it next writes.
func (l *link) cancelStatement() (hasStopped bool) {
	_ = l.pg.Conn().SetDeadline(time.Time{})
	ctx, cancel := context.WithTimeout(context.Background(), cancelTime)
	defer cancel()
	// A server forgets a request that arrives between two messages, so ask until
	// it stops. If it never does, statement_timeout is the fallback.
	for !hasStopped && ctx.Err() == nil && !l.pg.IsClosed() && l.pg.CancelRequest(ctx) == nil {
		hasStopped = l.stopsSoon()
	}
	return hasStopped
}

func (l *link) stopsSoon() bool {
	_ = l.pg.Conn().SetReadDeadline(time.Now().Add(cancelTime / 10))
	for {
		message, err := l.pg.ReceiveMessage(context.Background())
		if _, stopped := message.(*pgproto3.ReadyForQuery); stopped || err != nil {
			return stopped
		}
	}
}

// drop closes the connection, which keeps its pool from using it again.
func (l *link) drop() {
	ctx, cancel := context.WithTimeout(context.Background(), cancelTime)
	defer cancel()
	_ = l.pg.Close(ctx)
}
