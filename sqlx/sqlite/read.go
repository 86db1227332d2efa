package sqlite

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"io"
	"strings"

	"github.com/mattn/go-sqlite3"

	"github.com/sluice/sluice/internal/dbsql"
	"github.com/sluice/sluice/internal/sqltext"
	"github.com/sluice/sluice/sqlx"
	"github.com/sluice/sluice/sqlx/sqlite/internal/native"
	"github.com/sluice/sluice/tool"
)

// Constants of SQLite's C interface, which the driver has only with cgo.
const (
	limitLength, limitAttached = 0, 7
	actionPragma               = 19
	allow, deny                = 0, 1
)

// conn is a connection of the driver.
type conn interface {
	dbsql.Conn
	SetLimit(id, value int) (previous int)
	AutoCommit() bool
	GetFilename(schema string) string
}

var errDriver = errors.New("the pool's driver is not github.com/mattn/go-sqlite3")

// restrict makes a read-only connection harmless. ATTACH and VACUUM INTO create
// files even from one, and fts3_tokenizer takes a raw address.
func restrict(c *sqlite3.SQLiteConn) error {
	if c, ok := any(c).(conn); ok { // it is not, without cgo
		c.SetLimit(limitAttached, 0)
		c.SetLimit(limitLength, sqlx.MaxValueBytes)
	}
	return c.RegisterFunc("fts3_tokenizer", func(string, string) (string, error) { return "", errors.New("fts3_tokenizer is not allowed") }, false)
}

// restrictPragmas adds an authorizer, since a pragma acts while it is compiled.
// It is called for each column that a statement reads, which is why only
// statements that mention a pragma pay for it.
func restrictPragmas(c *sqlite3.SQLiteConn) error {
	c.RegisterAuthorizer(func(action int, name, argument, _ string) int {
		if action == actionPragma && !sqltext.PragmaReads(name, argument != "") {
			return deny
		}
		return allow
	})
	return restrict(c)
}

// Query runs one statement on a read-only connection.
func (p *Provider) Query(ctx context.Context, query string, params []sqlx.Param, w *sqlx.RowWriter) error {
	pool := p.reads
	if mentionsPragma(query) {
		// An authorizer would replace the host's own.
		if pool = p.singleReads; p.borrowed {
			if err := sqltext.SQLite.CheckRead(query); err != nil {
				return &sqlx.Error{Code: tool.Denied, Message: err.Error()}
			}
		}
	}
	_, err := p.runOrAbandon(ctx, w, func(out *output) error {
		return p.read(ctx, pool, func(c *sql.Conn) error {
			return withDriverConn(c, func(c conn) error { return run(ctx, c, query, params, out, false) })
		})
	})
	return err
}

func mentionsPragma(sql string) bool {
	for i := 0; i+len("pragma") <= len(sql); i++ {
		if sql[i]|0x20 == 'p' && strings.EqualFold(sql[i:i+len("pragma")], "pragma") {
			return true
		}
	}
	return false
}

// read calls f, within the limits, on a connection that cannot write.
func (p *Provider) read(ctx context.Context, pool *sql.DB, f func(*sql.Conn) error) error {
	pooled, err := pool.Conn(ctx)
	// A full pool gives up after three connections to a file that has changed. Each is closed, so this ends.
	for !p.borrowed && errors.Is(err, driver.ErrBadConn) {
		pooled, err = pool.Conn(ctx)
	}
	if err != nil {
		return p.explainWait(ctx, err)
	}
	defer pooled.Close()
	var limits native.Limits
	restore := func() {}
	err = withDriverConn(pooled, func(c conn) (err error) {
		if limits = getLimits(c, false); p.borrowed {
			restore, err = restrictForNow(ctx, c)
		}
		return err
	})
	if err != nil {
		return classify(ctx, err)
	}
	err = runLimited(ctx, limits, func() error { return f(pooled) })
	_ = dbsql.WithRaw(pooled, func(c dbsql.Conn) (keep bool, _ error) { // it fails only if the pool has closed the connection
		defer restore()
		return c.(conn).AutoCommit() || dbsql.Exec(context.Background(), c, "ROLLBACK") == nil, nil
	})
	return classify(ctx, err)
}

func withDriverConn(pooled *sql.Conn, f func(conn) error) error {
	return dbsql.WithRaw(pooled, func(raw dbsql.Conn) (keep bool, err error) {
		c, ok := raw.(conn)
		if !ok {
			return true, errDriver
		}
		return true, f(c)
	})
}

// restrictForNow makes a host's connection read-only until restore is called.
func restrictForNow(ctx context.Context, c conn) (restore func(), err error) {
	if !c.AutoCommit() {
		return nil, errInTransaction
	}
	var was string
	if err := dbsql.Each(ctx, c, "PRAGMA query_only", nil, func(r dbsql.Row) { was = r.Text(0) }); err != nil {
		return nil, err
	}
	if err := dbsql.Exec(context.Background(), c, "PRAGMA query_only = 1"); err != nil {
		return nil, err
	}
	attached, length := c.SetLimit(limitAttached, 0), c.SetLimit(limitLength, -1)
	c.SetLimit(limitLength, min(length, sqlx.MaxValueBytes))
	return func() {
		c.SetLimit(limitAttached, attached)
		c.SetLimit(limitLength, length)
		_ = dbsql.Exec(context.Background(), c, "PRAGMA query_only = "+was) // it sets a flag, and cannot fail
	}, nil
}

var errInTransaction = errors.New("the pool gave out a connection that is inside a transaction")

// run steps through a statement for as long as out wants rows, or to its end.
func run(ctx context.Context, c conn, sql string, params []sqlx.Param, out *output, toEnd bool) error {
	if err := checkQuotedNames(ctx, c, sql); err != nil {
		return err
	}
	params, err := resolveParams(c, sql, params)
	if err != nil {
		return err
	}
	statement, rows, err := dbsql.Start(ctx, c, sql, params)
	if err != nil {
		return err
	}
	defer statement.Close()
	defer rows.Close()
	names := rows.Columns()
	if len(names) > 0 {
		if err := out.write(ctx, func(w *sqlx.RowWriter) { w.Columns(names) }); err != nil {
			return err
		}
	}
	// The driver converts by declared type, with loss. It reads the types from
	// this slice, so clearing it gives the values as they are stored.
	declared := rows.(interface{ DeclTypes() []string }).DeclTypes()
	kinds, cells := make([]sqlx.Kind, len(names)), make([]driver.Value, len(names))
	for i, name := range declared {
		if name == "json" || name == "jsonb" {
			kinds[i] = sqlx.JSON
		}
	}
	clear(declared)
	for more := true; more || toEnd; {
		if err := rows.Next(cells); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if !more || len(cells) == 0 {
			continue
		}
		if err := out.write(ctx, func(w *sqlx.RowWriter) { more = writeRow(w, kinds, cells) }); err != nil {
			return err
		}
	}
	return nil
}

func writeRow(w *sqlx.RowWriter, kinds []sqlx.Kind, cells []driver.Value) (more bool) {
	for i, cell := range cells {
		if _, isBlob := cell.([]byte); isBlob {
			w.Value(sqlx.Binary, cell)
		} else {
			w.Value(kinds[i], cell)
		}
	}
	return w.EndRow()
}

// checkQuotedNames fails for a name in double quotes that names nothing. SQLite
// would take it for text, so that SUM("amuont") is 0. The driver cannot switch
// that off, so a copy with backticks is compiled, and never run.
func checkQuotedNames(ctx context.Context, c conn, sql string) error {
	if !strings.Contains(sql, `"`) {
		return nil
	}
	statement, err := c.PrepareContext(ctx, sqltext.Backticked(sql))
	if err == nil {
		return statement.Close()
	}
	e, ok := errors.AsType[*sqlx.Error](classify(ctx, err))
	if !ok || e.MissingColumn == "" {
		return nil // the statement itself will give any other error, in its own words
	}
	return e
}
