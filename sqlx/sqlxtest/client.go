package sqlxtest

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/guard"
	"github.com/sluice/sluice/sqlx"
	"github.com/sluice/sluice/tool"
)

// client calls the tools of one database.
type client struct {
	*testing.T
	Database
	tools   tool.Set
	dialect tool.Dialect
}

func newClient(t *testing.T, db Database) *client {
	c := &client{T: t, Database: db, dialect: db.Provider.Info().Dialect}
	return c.with(sqlx.Options{})
}

// with returns a client with other limits. Its writes need no approval.
func (c *client) with(options sqlx.Options) *client {
	options.SkipApproval = true
	tools, err := sqlx.Tools(c.Provider, &options)
	require.NoError(c, err)
	return &client{c.T, c.Database, tools, c.dialect}
}

// args is the arguments of any of the tools.
type args struct {
	SQL     string          `json:"sql,omitempty"`
	Params  json.RawMessage `json:"params,omitempty"`
	MaxRows int             `json:"maxRows,omitempty"`
	Table   string          `json:"table,omitempty"`
	Schema  string          `json:"schema,omitempty"`
	Search  string          `json:"search,omitempty"`
	Detail  string          `json:"detail,omitempty"`
	Offset  int             `json:"offset,omitempty"`
}

func (c *client) invoke(ctx context.Context, name string, a args) (tool.Result, error) {
	data, err := json.Marshal(a)
	if err != nil {
		return tool.Result{}, err
	}
	return c.tools.Invoke(ctx, name, data)
}

// call requires success, and decodes the result.
func call[T any](c *client, name string, a args) (out T) {
	c.Helper()
	result, err := c.invoke(c.Context(), name, a)
	require.NoError(c, err, "%s %+v", name, a)
	require.NoError(c, json.Unmarshal([]byte(result.String()), &out))
	return out
}

// fail requires an error with code.
func (c *client) fail(code tool.Code, name string, a args) tool.Error {
	c.Helper()
	result, err := c.invoke(c.Context(), name, a)
	require.ErrorIs(c, err, code, "%s %+v gave %s", name, a, result)
	return *tool.AsError(err)
}

type table struct {
	Columns   []string
	Rows      json.RawMessage
	RowCount  int
	Truncated bool
}

func (c *client) query(sql string) table {
	c.Helper()
	return call[table](c, "sql_query", args{SQL: sql})
}

// rows returns the exact JSON of a query's rows.
func (c *client) rows(sql string) string { c.Helper(); return string(c.query(sql).Rows) }

type executed struct {
	Changes    int
	Statements []struct {
		Verb     string
		Changes  int
		Returned *table
	}
}

func (c *client) exec(sql string) executed {
	c.Helper()
	return call[executed](c, "sql_exec", args{SQL: sql})
}

// pick returns the text for the database's dialect.
func (c *client) pick(postgres, mysql, sqlite string) string {
	return map[tool.Dialect]string{guard.Postgres: postgres, guard.MySQL: mysql, guard.SQLite: sqlite}[c.dialect]
}

func (c *client) isMariaDB() bool {
	return c.dialect == guard.MySQL && strings.Contains(c.rows("SELECT VERSION()"), "MariaDB")
}

// bind turns each ? into the dialect's placeholder.
func (c *client) bind(sql string) string {
	for n := 1; c.dialect == guard.Postgres && strings.Contains(sql, "?"); n++ {
		sql = strings.Replace(sql, "?", fmt.Sprintf("$%d", n), 1)
	}
	return sql
}

func (c *client) quote(name string) string {
	mark := c.pick(`"`, "`", `"`)
	return mark + strings.ReplaceAll(name, mark, mark+mark) + mark
}

// numbers creates a table of that name, with 1 to count in its column n.
func (c *client) numbers(count int) {
	c.Helper()
	values := make([]string, count)
	for i := range values {
		values[i] = fmt.Sprintf("(%d)", i+1)
	}
	c.exec("CREATE TABLE numbers (n integer PRIMARY KEY); INSERT INTO numbers VALUES " + strings.Join(values, ","))
}

// endless joins a thousand numbers into more rows than any server can go through.
const endless = "numbers a, numbers b, numbers c, numbers d, numbers e"

// newMarker returns a name by which to find one statement on a server.
func newMarker() string { return "m" + strings.ToLower(rand.Text()) }

// awaitRunning waits until the server has that many statements with marker.
func (c *client) awaitRunning(marker string, want int) {
	c.Helper()
	if c.Running == nil {
		return
	}
	for deadline := time.Now().Add(30 * time.Second); c.Running(marker) != want; time.Sleep(10 * time.Millisecond) {
		require.True(c, time.Now().Before(deadline), "the server should be running %d such statements", want)
	}
}

// interrupt starts a call, cancels it once it runs, and returns its error.
func (c *client) interrupt(name, sql, marker string) error {
	c.Helper()
	ctx, cancel := context.WithCancel(c.Context())
	defer cancel()
	done := make(chan error, 1)
	go func() {
		_, err := c.invoke(ctx, name, args{SQL: sql})
		done <- err
	}()
	if c.awaitRunning(marker, 1); c.Running == nil {
		time.Sleep(50 * time.Millisecond)
	}
	cancel()
	return <-done
}
