package main

import (
	"context"
	"encoding/json"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/guard"
)

var deleteOrders = sqlArgs("DELETE FROM orders")

func countOrders(t *testing.T, db string) int {
	t.Helper()
	got := sluice(t, "call", "sql_query", sqlArgs("SELECT count(*) FROM orders"), "--db", db)
	var result struct{ Rows [1][1]int }
	require.Zero(t, got.status, got.out)
	require.NoError(t, json.Unmarshal([]byte(got.out), &result))
	return result.Rows[0][0]
}

func terminal(typed string) console { return console{in: strings.NewReader(typed), interactive: true} }

func TestCallPrintsWhatAModelReads(t *testing.T) {
	want := outcome{out: `{"connection":"default","columns":["n"],"rows":[["<表>"]],"rowCount":1,"truncated":false}` + "\n"}
	args := sqlArgs("SELECT '<表>' AS n")
	assert.Equal(t, want, sluice(t, "call", "sql_query", args))
	assert.Equal(t, want, runWith(t.Context(), console{in: strings.NewReader(args)}, "call", "sql_query", "-"))
	assert.Zero(t, sluice(t, "call", "sql_schema").status)
}

func TestCallExitsWithOneOnAToolError(t *testing.T) {
	for code, args := range map[string][]string{
		"not_found":        {"call", "sql_absent"},
		"invalid_argument": {"call", "sql_query", "SELECT 1"},
		"denied":           {"call", "--yes", "sql_query", deleteOrders},
		"too_large":        {"call", "sql_query", "-"},
	} {
		got := runWith(t.Context(), console{in: strings.NewReader(strings.Repeat(" ", 3<<20))}, args...)
		assert.Equal(t, 1, got.status)
		assert.Contains(t, got.out, `{"error":{"code":"`+code+`"`)
		assert.Empty(t, got.err)
	}
}

func TestCallWritesOnlyWhenApproved(t *testing.T) {
	db := shopFile(t)
	write := []string{"call", "sql_exec", deleteOrders, "--db", db}

	piped := runWith(t.Context(), console{in: strings.NewReader("y\n")}, write...)
	assert.Equal(t, 1, piped.status)
	assert.Contains(t, piped.out, `"code":"needs_approval"`)
	assert.Contains(t, piped.err, "--yes")
	for _, typed := range []string{"n\n", "\n", "", "y", "yellow\n"} {
		got := runWith(t.Context(), terminal(typed), write...)
		assert.Equal(t, 1, got.status)
		assert.Contains(t, got.out, `"code":"denied"`)
	}
	assert.Equal(t, 1, sluice(t, append(write, "--yes", "--read-only")...).status)
	assert.Equal(t, 5000, countOrders(t, db))

	got := runWith(t.Context(), terminal(" Yes\r\n"), write...)
	assert.Regexp(t, `(?s)on "default".*\| DELETE FROM orders\nWARNING: .*Run it\? \[y/N\] $`, got.err)
	assert.Contains(t, got.out, `"changes":5000`)
	assert.Zero(t, countOrders(t, db))

	db = shopFile(t)
	assert.Zero(t, sluice(t, "call", "sql_exec", deleteOrders, "--db", db, "--yes").status)
	assert.Zero(t, countOrders(t, db))
}

func TestInterruptEndsTheQuestion(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		keyboard, keys := io.Pipe()
		defer keys.Close()
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(time.Hour, cancel)
		approved, err := (&app{in: keyboard, err: io.Discard}).confirm(ctx, &guard.Request{})
		require.ErrorIs(t, err, context.Canceled)
		assert.False(t, approved)
	})
}

func TestNoControlSequenceReachesTheTerminal(t *testing.T) {
	const text = "\x1b[2J\u009b\u202e\x7f"
	read := sluice(t, "call", "sql_query", sqlArgs("SELECT '"+text+"'"))
	var result struct{ Rows [1][1]string }
	require.NoError(t, json.Unmarshal([]byte(read.out), &result))
	assert.Equal(t, text, result.Rows[0][0])

	for _, got := range []outcome{
		read,
		runWith(t.Context(), terminal("y\n"), "call", "sql_exec", sqlArgs(`DROP TABLE "`+text+`"`)),
		sluice(t, "doctor", "--db", t.TempDir()+"/"+text),
		sluice(t, "tools", "--config", t.TempDir()+"/"+text),
	} {
		assert.Contains(t, got.out+got.err, `\u009b`)
		assert.False(t, strings.ContainsAny(got.out+got.err, "\x1b\u009b\u202e\x7f"), "%q", got)
	}
}
