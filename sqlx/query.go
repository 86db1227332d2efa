package sqlx

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/sluice/sluice/bound"
	"github.com/sluice/sluice/internal/sqltext"
	"github.com/sluice/sluice/tool"
)

type queryArgs struct {
	SQL string `json:"sql" jsonschema:"One statement that only reads."`
	target
	Params  []rawParam `json:"params,omitempty" jsonschema:"Values for the placeholders: $1, $2 on postgres, and ? on mysql and sqlite. A string such as \"10.5\" is a number wherever the statement needs one."`
	MaxRows *int       `json:"maxRows,omitempty" jsonschema:"Return at most this many rows."`
}

// table is the shape of a rendered result of sql_query.
type table struct {
	Connection string              `json:"connection"`
	Columns    []string            `json:"columns"`
	Notes      []string            `json:"notes,omitempty"`
	Rows       [][]json.RawMessage `json:"rows"`
	RowCount   int                 `json:"rowCount"`
	Truncated  bool                `json:"truncated"`
}

func (a *adapter) queryTool() tool.Tool {
	return tool.Define(tool.Schema{
		Name: "sql_query",
		Description: fmt.Sprintf("Run one read-only SQL statement (such as SELECT, WITH or EXPLAIN) and get its columns and rows. "+
			"A result is cut at %d rows or %d characters and then says truncated: true, so filter and aggregate in SQL. "+
			"Decimals and very large integers come as exact strings. Connections: %s.", a.MaxRows, a.MaxResultChars, listed(a.databases)),
		Output:  tool.OutputOf[table](),
		Effect:  tool.Read,
		RunsSQL: true,
	}, func(in queryArgs) (tool.Call, error) {
		db, err := a.find(in.Connection)
		if err != nil {
			return tool.Call{}, err
		}
		params, err := decodeParams(in.Params)
		if err != nil {
			return tool.Call{}, err
		}
		if in.MaxRows != nil && *in.MaxRows < 1 {
			return tool.Call{}, &tool.Error{Code: tool.InvalidArgument, Message: `argument "maxRows" must be 1 or more`}
		}
		run := func(ctx context.Context) (tool.Result, error) {
			var notes []string
			if in.MaxRows != nil {
				if limit := bound.BudgetOf(ctx).Rows; *in.MaxRows > limit {
					notes = []string{fmt.Sprintf("maxRows %d is above the limit, so %d applies.", *in.MaxRows, limit)}
				}
				ctx = bound.Tighten(ctx, bound.Budget{Rows: *in.MaxRows})
			}
			w, err := db.query(ctx, in.SQL, params)
			if err != nil {
				return tool.Result{}, err
			}
			return w.resultWithNotes(append(notes, w.ExplainTruncation()...))
		}
		return tool.Call{Target: db.Name, SQL: in.SQL, Dialect: db.info.Dialect, Interruptible: true, Run: run}, nil
	})
}

func (db *database) query(ctx context.Context, sql string, params []Param) (*RowWriter, error) {
	// To SQLite, $2 is only a name, which takes the first slot if it comes first.
	if db.text == sqltext.SQLite && len(params) > 1 && strings.Contains(sql, "$") {
		if statements, err := db.text.Split(sql); err == nil && checkParamCount(statements, len(params)) == nil {
			params = slots(statements[0], params)
		}
	}
	// PostgreSQL would ignore values that have no placeholder, and MySQL not say what is wrong.
	if len(params) > 0 && db.text != sqltext.SQLite {
		if statements, err := db.text.Split(sql); err == nil {
			if err := checkParamCount(statements, len(params)); err != nil {
				return nil, err
			}
		}
	}
	w := NewRowWriter(ctx)
	w.connection = db.Name
	if err := db.Provider.Query(ctx, sql, params, w); err != nil {
		return nil, db.explain(ctx, err, sql)
	}
	return w, nil
}
