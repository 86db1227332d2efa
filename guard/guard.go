// Package guard refuses calls: writes, SQL that is not a plain read, calls
// that nobody approved, and calls that would cost too much.
//
// Guards judge the [tool.Call] that will run, and they only refuse, so nothing
// wrapped around one can allow a call again. Reading SQL is one wall of two:
// the text cannot show what a view or stored function does, so the engine must
// also be in its read-only mode, as it is for the tools of package sqlx.
package guard

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/sluice/sluice/internal/sqltext"
	"github.com/sluice/sluice/tool"
)

// The dialects that guards can judge. SQL in any other is refused.
const (
	Postgres   tool.Dialect = "postgres"
	MySQL      tool.Dialect = "mysql" // MariaDB too
	SQLite     tool.Dialect = "sqlite"
	MaxCompute tool.Dialect = "maxcompute"
)

// CheckRead returns nil if sql is one statement that only reads. Otherwise it
// returns a [tool.Denied] error that names the construct and its position.
func CheckRead(dialect tool.Dialect, sql string) error {
	d, err := lookUp(dialect)
	if err != nil {
		return err
	}
	return denial(d.CheckRead(sql))
}

// ReadOnly refuses every call that writes, and every call whose SQL fails
// [CheckRead] or cannot be seen.
func ReadOnly() tool.Middleware {
	return judge(func(ctx context.Context, call tool.Call) (tool.Result, error) {
		if call.Effect != tool.Read && call.Effect != tool.BySQL {
			return tool.Result{}, &tool.Error{
				Code:    tool.Denied,
				Message: call.Tool + " can write, and only reads are allowed",
				Hint:    "Use a tool that reads, or tell the user that writing is switched off.",
			}
		}
		if call.Dialect != "" {
			if err := CheckRead(call.Dialect, call.SQL); err != nil {
				return tool.Result{}, err
			}
		}
		return call.Run(ctx)
	})
}

// judge is [tool.Intercept] for guards: f never gets a call with hidden SQL.
func judge(f func(context.Context, tool.Call) (tool.Result, error)) tool.Middleware {
	return func(t tool.Tool) tool.Tool {
		runsSQL := runsSQL(t.Schema())
		return tool.Intercept(func(ctx context.Context, call tool.Call) (tool.Result, error) {
			if call.Dialect == "" && (runsSQL || call.Effect == tool.BySQL || call.SQL != "") {
				return tool.Result{}, &tool.Error{
					Code:    tool.Denied,
					Message: call.Tool + " runs SQL that its guard cannot see",
					Hint:    "Tell the user that the host must mark the tool's SQL with guard.Declare.",
				}
			}
			return f(ctx, call)
		})(t)
	}
}

// runsSQL also takes an argument called "sql" at its word, so that forgetting
// to declare it fails closed.
func runsSQL(s tool.Schema) bool {
	if s.RunsSQL || s.Effect == tool.BySQL {
		return true
	}
	var input struct{ Properties map[string]json.RawMessage }
	_ = json.Unmarshal(s.Input, &input) // a schema that does not parse names no argument
	for name := range input.Properties {
		if strings.EqualFold(name, "sql") {
			return true
		}
	}
	return false
}

func lookUp(dialect tool.Dialect) (*sqltext.Dialect, error) {
	d, ok := sqltext.For(string(dialect))
	if !ok {
		return nil, &tool.Error{Code: tool.Denied, Message: fmt.Sprintf("SQL in the dialect %q cannot be checked", dialect)}
	}
	return d, nil
}

func denial(err error) error {
	if refusal, ok := errors.AsType[*sqltext.Refusal](err); ok {
		return &tool.Error{Code: tool.Denied, Message: refusal.Error(), Hint: refusal.Hint}
	}
	return err
}
