package tablerag

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/sluice/sluice/guard"
	"github.com/sluice/sluice/internal/jsonx"
	"github.com/sluice/sluice/internal/sqltext"
	"github.com/sluice/sluice/sqlx"
	"github.com/sluice/sluice/tool"
)

type queryArgs struct {
	SQL string `json:"sql" jsonschema:"One SQLite statement that only reads. Put column names in double quotes and text in single quotes."`
}

func (a *adapter) queryTool() tool.Tool {
	schema := a.schema("query", fmt.Sprintf(
		"Run one read-only SQLite statement across the spreadsheet tables, to filter, join, count or add up. "+
			"Total rows are kept out of each table, so a SUM counts nothing twice. rowid is a row's number on its sheet. "+
			"Dates are ISO text, and booleans are 1 and 0. Heed any notes in the result. "+
			"A result is cut at %d rows or %d characters and then says truncated: true.", a.MaxRows, a.MaxResultChars))
	schema.RunsSQL = true
	schema.Output = tool.OutputOf[struct {
		Columns []string `json:"columns"`
		Notes   []string `json:"notes"`
		tableShape[[]json.RawMessage]
	}]()
	return tool.Define(schema, func(in queryArgs) (tool.Call, error) {
		run := func(ctx context.Context) (tool.Result, error) { return a.query(ctx, in.SQL) }
		return tool.Call{SQL: in.SQL, Dialect: guard.SQLite, Interruptible: true, Run: run}, nil
	})
}

func (a *adapter) query(ctx context.Context, sql string) (tool.Result, error) {
	w := sqlx.NewRowWriter(ctx)
	notes, err := a.provider.Query(ctx, sql, w)
	if err != nil {
		return tool.Result{}, a.explainSQL(ctx, err, sql)
	}
	notes = append(notes, w.ExplainTruncation()...)
	result, err := w.Result()
	if err != nil || len(notes) == 0 {
		return result, err
	}
	// The notes may take a quarter of the budget.
	var encoded [][]byte
	for room := w.Budget().Chars / 4; len(encoded) < len(notes) && room >= jsonx.MinClipped; {
		note := jsonx.AppendClipped(nil, notes[len(encoded)], room)
		encoded, room = append(encoded, note), room-jsonx.Chars(note)
	}
	result.Body = fmt.Appendf(nil, `%s,"notes":%s}`, result.Body[:len(result.Body)-1], jsonx.Join('[', nil, encoded))
	if len(encoded) < len(notes) {
		result.Truncated = true
	}
	return result, nil
}

func (a *adapter) explainSQL(ctx context.Context, err error, sql string) error {
	e, ok := errors.AsType[*sqlx.Error](err)
	if !ok {
		return err
	}
	out := &tool.Error{Code: e.Code, Message: e.Error(), Hint: e.Hint, Err: err}
	switch {
	case e.MissingTable != "":
		out.Hint = a.suggestTables(ctx, e.MissingTable)
	case e.MissingColumn != "":
		out.Hint = strings.TrimSpace(fmt.Sprintf("%s Put names in double quotes and text in single quotes. %sdescribe_table shows a table's columns.", e.Hint, a.Prefix))
	case e.Code == tool.InvalidArgument:
		out.Hint = "Correct the SQL, in SQLite's dialect. A name with a space or mark in it needs double quotes."
	}
	if e.Code == tool.InvalidArgument || e.Code == tool.NotFound {
		out.Hint = strings.TrimSpace(sqltext.SQLite.SuggestEquivalents(sql) + " " + out.Hint)
	}
	return out
}

// explain adds to the error for a table that does not exist what the model may have meant.
func (a *adapter) explain(ctx context.Context, err error, table string) error {
	if e := tool.AsError(err); errors.Is(err, ErrNoTable) {
		e.Hint = a.suggestTables(ctx, table)
		return e
	}
	return err
}

// ErrNoTable is in the chain of a provider's error for a table that does not exist.
var ErrNoTable = errors.New("there is no such table")

func (a *adapter) suggestTables(ctx context.Context, missing string) string {
	const most = 8
	general := a.Prefix + "find_tables lists and searches the tables."
	start := "The nearest tables are "
	// With no tables, the hint is the general one.
	tables, _, _ := a.provider.FindTables(ctx, missing, 0, most)
	if len(tables) == 0 {
		start = "The tables include "
		tables, _, _ = a.provider.FindTables(ctx, "", 0, most)
	}
	if len(tables) == 0 {
		return general
	}
	names := make([]string, len(tables))
	for i, t := range tables {
		names[i] = t.Table
	}
	return start + strings.Join(names, ", ") + ". " + general
}
