// Package shop is the database and the calls that each bridge is tested with.
package shop

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/guard"
	"github.com/sluice/sluice/sqlx"
	"github.com/sluice/sluice/sqlx/sqlite"
	"github.com/sluice/sluice/tool"
)

// Tools returns the SQL tools on an empty database, for a user who approves
// anything without a warning.
func Tools(t *testing.T) tool.Set {
	db, err := sqlite.Open(sqlx.Settings{})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	tools, err := sqlx.Tools(db, nil)
	require.NoError(t, err)
	return tools.With(guard.Ask(func(_ context.Context, r *guard.Request) (bool, error) {
		return len(r.Statements[0].Warnings) == 0, nil
	}))
}

// Turn is a call that a model makes, and part of what it must read.
type Turn struct {
	Tool, Args, Want string
}

// Turns returns a conversation that goes on after each kind of refusal. A
// framework that rounds numbers must refuse a large one, and others keep it.
func Turns(rounds bool) []Turn {
	large := `"rows":[["9007199254740993"]]`
	if rounds {
		large = "Send that number as a string"
	}
	return []Turn{
		{"sql_exec", `{"sql":"CREATE TABLE t AS SELECT 9007199254740993 AS id"}`, `"verb":"CREATE TABLE"`},
		{"sql_query", `{"sql":"DELETE FROM t"}`, `"code":"denied"`},
		{"sql_exec", `{"sql":"DROP TABLE t"}`, "the user declined"},
		{"sql_query", `{"query":"SELECT 1"}`, `"code":"invalid_argument"`},
		{"sql_query", `{"sql":"SELECT ?","params":[9007199254740993]}`, large},
		{"sql_query", `{"sql":"SELECT id, ? FROM t","params":[0.1],"maxRows":5,"connection":null}`, `"rows":[["9007199254740993",0.1]]`},
		{"sql_list", `{}`, `"engine":"sqlite"`},
	}
}

type person struct {
	Name string `json:"name"`
}

// Greeter is a tool for examples.
var Greeter = tool.New(tool.Schema{Name: "greet", Description: "Greets someone.", Effect: tool.Read},
	func(_ context.Context, in person) (string, error) { return "Hello, " + in.Name, nil })
