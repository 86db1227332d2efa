package sqlx

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/sluice/sluice/tool"
)

type execArgs struct {
	SQL string `json:"sql" jsonschema:"One or more statements, separated by semicolons."`
	target
	Params []rawParam `json:"params,omitempty" jsonschema:"Values for the placeholders, counted through the whole script: $1, $2 on postgres, and ? on mysql and sqlite. A string such as \"10.5\" is a number wherever the statement needs one."`
}

type execResult struct {
	Connection string `json:"connection"`
	// Changes is the sum over the statements.
	Changes    int64             `json:"changes"`
	Statements []statementResult `json:"statements"`
	Notes      []string          `json:"notes,omitempty"`
}

type statementResult struct {
	Verb    string `json:"verb"`
	Changes int64  `json:"changes"`
	// Uncounted keeps a count of 0 from being read as "nothing changed".
	Uncounted bool `json:"mayHaveChangedMore,omitempty"`
	// Returned is the table from a clause such as RETURNING.
	Returned json.RawMessage `json:"returned,omitempty"`
}

func (a *adapter) execTool() tool.Tool {
	description := "Run SQL that changes data or schema, and get the number of rows that each statement changed. " +
		"A script is one transaction where the engine allows, and nothing carries over to the next call. "
	if !a.SkipApproval {
		description += "The user must approve each call. "
	}
	return tool.Define(tool.Schema{
		Name:        "sql_exec",
		Description: description + "Use sql_query to read. Connections: " + listed(a.writable()) + ".",
		Output:      tool.OutputOf[execResult](),
		Effect:      tool.Write,
		RunsSQL:     true,
	}, func(in execArgs) (tool.Call, error) {
		db, err := a.find(in.Connection)
		if err != nil {
			return tool.Call{}, err
		}
		if db.ReadOnly {
			return tool.Call{}, &tool.Error{
				Code:    tool.Denied,
				Message: fmt.Sprintf("connection %q is read-only", db.Name),
				Hint:    "Tell the user. The connections that allow writes are: " + listed(a.writable()) + ".",
			}
		}
		params, err := decodeParams(in.Params)
		if err != nil {
			return tool.Call{}, err
		}
		s, err := plan(db.text, in.SQL, params)
		if err != nil {
			return tool.Call{}, err
		}
		run := func(ctx context.Context) (tool.Result, error) { return db.apply(ctx, s, a.MaxRows) }
		return tool.Call{Target: db.Name, SQL: in.SQL, Dialect: db.info.Dialect, Notes: s.notes(), Interruptible: true, Run: run}, nil
	})
}
