// Package source reaches a layer's database through the guarded tools of
// package sqlx or package maxcompute, and through nothing else.
package source

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/sluice/sluice/bound"
	"github.com/sluice/sluice/internal/jsonx"
	"github.com/sluice/sluice/tool"
	"github.com/sluice/sluice/xiwen/semantic/internal/dialect"
)

// Source is one database. It is safe for concurrent use.
type Source struct {
	Dialect dialect.Dialect
	// Keep is how long what has been learned of the database is believed.
	Keep time.Duration

	tools      tool.Set
	connection string
	facts      sync.Map
}

// New uses sql_query on a connection if the set has that tool, and otherwise mc_run_sql.
func New(tools tool.Set, connection string) (*Source, error) {
	s := &Source{tools: tools, connection: connection, Dialect: dialect.MaxCompute}
	if query, ok := tools.Get("sql_query"); ok {
		args, _ := jsonx.Marshal(arguments{SQL: "SELECT 1", Connection: connection})
		call, err := tool.Prepare(query, args)
		if e := tool.AsError(err); e != nil {
			return nil, fmt.Errorf("connection: %s. %s", e.Message, e.Hint)
		}
		if s.Dialect = dialect.Dialect(call.Dialect); s.Dialect != dialect.Postgres && s.Dialect != dialect.MySQL && s.Dialect != dialect.SQLite {
			return nil, fmt.Errorf("connection: there is no compiler for the dialect %q", call.Dialect)
		}
		return s, nil
	}
	if _, ok := tools.Get("mc_run_sql"); !ok {
		return nil, errors.New("the tools have neither sql_query nor mc_run_sql")
	}
	s.connection = ""
	return s, nil
}

// Billed reports whether each query costs money.
func (s *Source) Billed() bool { return s.Dialect == dialect.MaxCompute }

// arguments is those of all the tools.
type arguments struct {
	Connection string `json:"connection,omitempty"`
	SQL        string `json:"sql,omitempty"`
	MaxRows    int    `json:"maxRows,omitempty"`
	Table      string `json:"table,omitempty"`
	Offset     int    `json:"offset,omitempty"`
	JobID      string `json:"jobId,omitempty"`
	Cursor     string `json:"cursor,omitempty"`
}

// call decodes a result's other fields into body. It runs only reads, even on
// a warehouse whose tools could ask for approval to write.
func call[Body any](ctx context.Context, s *Source, name string, args arguments, body *Body) (tool.Result, error) {
	t, ok := s.tools.Get(name)
	if !ok {
		return tool.Result{}, fmt.Errorf("the tools have no %s", name)
	}
	args.Connection = s.connection
	encoded, _ := jsonx.Marshal(args)
	prepared, err := tool.Prepare(t, encoded)
	if err != nil {
		return tool.Result{}, err
	}
	if prepared.Effect != tool.Read {
		return tool.Result{}, &tool.Error{Code: tool.Denied, Message: "the SQL is not a plain read"}
	}
	result, err := prepared.Run(ctx)
	if err == nil {
		err = json.Unmarshal(result.Body, body)
	}
	return result, err
}

// Rows is a result whose rows are JSON arrays.
type Rows struct {
	Columns    []string          `json:"columns"`
	Rows       []json.RawMessage `json:"-"`
	Truncated  bool              `json:"-"`
	JobID      string            `json:"jobId"`
	NextCursor string            `json:"nextCursor"`
}

// maxRows is the most that either tool can return.
const maxRows = 10_000

// Query runs one statement, within the context's budget and the tools' own.
func (s *Source) Query(ctx context.Context, sql string) (Rows, error) {
	name := "sql_query"
	if s.Billed() {
		name = "mc_run_sql"
	}
	return s.rows(ctx, name, arguments{SQL: sql})
}

func (s *Source) rows(ctx context.Context, name string, args arguments) (Rows, error) {
	var rows Rows
	args.MaxRows = min(bound.BudgetOf(ctx).Rows, maxRows)
	result, err := call(ctx, s, name, args, &rows)
	rows.Rows, rows.Truncated = result.Rows, result.Truncated
	return rows, err
}

// Cells returns the cells of one row.
func (r Rows) Cells(i int) [][]byte {
	_, cells, _ := jsonx.Split(r.Rows[i]) // the tools return only valid JSON
	return cells
}

// Try reports whether a statement can run, without being billed for it.
func (s *Source) Try(ctx context.Context, sql string) (err error) {
	if s.Billed() {
		_, err = call(ctx, s, "mc_explain_sql", arguments{SQL: sql}, &struct{}{})
	} else {
		_, err = s.Query(bound.Tighten(ctx, bound.Budget{Rows: 1}), sql)
	}
	return err
}

// Ping reports whether the database answers.
func (s *Source) Ping(ctx context.Context) error { return s.Try(ctx, "SELECT 1") }

// IsOutage reports whether an error says nothing about the statement that met it.
func IsOutage(err error) bool {
	e := tool.AsError(err)
	return e != nil && (e.Code == tool.Unavailable || e.Code == tool.Canceled || e.Code == tool.Timeout)
}
