package main

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/sluice/sluice/internal/jsonx"
	"github.com/sluice/sluice/sqlx"
	"github.com/sluice/sluice/sqlx/sqlite"
)

// asHost is set in a child process that should be the host and not its tests.
const asHost = "SLUICE_TEST_AS_HOST"

func TestMain(m *testing.M) {
	if os.Getenv(asHost) != "" {
		main()
	}
	goleak.VerifyTestMain(m)
}

// outcome is how a command ended.
type outcome struct {
	status   int
	out, err string
}

// sluice runs a command line with no terminal and no input.
func sluice(t *testing.T, args ...string) outcome {
	return runWith(t.Context(), console{in: strings.NewReader("")}, args...)
}

func runWith(ctx context.Context, c console, args ...string) outcome {
	var out, err bytes.Buffer
	c.out, c.err = &out, &err
	status := run(ctx, args, c)
	return outcome{status, out.String(), err.String()}
}

func writeFile(t *testing.T, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func configFile(t *testing.T, text string) string {
	t.Helper()
	return writeFile(t, t.TempDir(), "sluice.yaml", text)
}

// shopFile returns the path of a new copy of the demo's database, called shop.db.
func shopFile(t *testing.T) string {
	t.Helper()
	path := writeFile(t, t.TempDir(), "shop.db", "")
	p, err := sqlite.Open(sqlx.Settings{File: path})
	require.NoError(t, err)
	defer p.Close()
	require.NoError(t, runScript(t.Context(), p, shopScript))
	return path
}

func sqlArgs(sql string) string { return string(jsonx.AppendString([]byte(`{"sql":`), sql)) + "}" }

func TestDemo(t *testing.T) {
	t.Chdir(t.TempDir())
	got := sluice(t, "demo")
	require.Zero(t, got.status, got.err)
	rest := got.out
	for _, want := range []string{
		`["customers","orders","products"]`, `"primaryKey"`, `["Kettle",`, `"truncated": true`,
		`"code": "denied"`, `sql_exec wants to run on "shop"`, `"changes":1`, `[["paid",5000]]`,
	} {
		var found bool
		_, rest, found = strings.Cut(rest, want)
		require.True(t, found, "no %s in its place in:\n%s", want, got.out)
	}
	left, err := os.ReadDir(".")
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestDemoStopsAtASurprise(t *testing.T) {
	s := &stage{out: new(bytes.Buffer)}
	assert.ErrorContains(t, s.play(t.Context(), nil, scene{tool: "absent"}), "step 1")
}

func TestTools(t *testing.T) {
	assert.Regexp(t, `^sql_list +read .+\nsql_query +read .+\nsql_exec +write .+\nsql_schema .+\nsql_stats .+\nsql_health .+\n$`, sluice(t, "tools").out)
	assert.Contains(t, sluice(t, "tools", "--json").out, `"effect":"write","inputSchema":{`)
	for _, args := range [][]string{
		{"--read-only"},
		{"--read-only", "--config", configFile(t, "sql: {readOnly: false}")},
		{"--config", configFile(t, "sql: {readOnly: true}")},
		{"--config", configFile(t, "sql: {connections: [{engine: sqlite, readOnly: true}]}")},
	} {
		got := sluice(t, append([]string{"tools"}, args...)...)
		assert.Contains(t, got.out, "sql_query")
		assert.NotContains(t, got.out, "sql_exec")
	}
}

func TestHelp(t *testing.T) {
	assert.Contains(t, sluice(t).out, "Available Commands")
	assert.Contains(t, sluice(t, "--version").out, "sluice version ")
}

func TestBuildWithoutCgoSaysWhatItLacks(t *testing.T) {
	defer func(was func() bool) { lacksCgo = was }(lacksCgo)
	lacksCgo = func() bool { return true }
	for _, args := range [][]string{{"demo"}, {"tools"}, {"doctor", "--db", "shop.db"}, {"doctor", "--sheets", t.TempDir()}} {
		got := sluice(t, args...)
		assert.Contains(t, got.err, "CGO_ENABLED=1", args)
		assert.Empty(t, got.out)
	}
	assert.Contains(t, sluice(t, "--version").out, "without cgo")
	assert.Zero(t, sluice(t, "tools", "--db", "postgres://agent@127.0.0.1/app").status)
}

func TestMistakesOnTheCommandLineQuoteNoURL(t *testing.T) {
	const url = "postgres://agent:s3cret@127.0.0.1/app"
	for want, args := range map[string][]string{
		"unknown command":              {url},
		"usage: sluice serve":          {"serve", url},
		"usage: sluice call TOOL":      {"call"},
		"unknown shorthand flag":       {"serve", "-db=" + url},
		"unknown flag: --url":          {"serve", "--url=" + url},
		"use --db":                     {"serve", "--config", url},
		"--config cannot be used":      {"serve", "--config", "sluice.yaml", "--db", url},
		"--db: it is empty":            {"serve", "--db", ""},
		"--db: it is given twice":      {"serve", "--db", "shop.db", "--db", url},
		"flags go with a command":      {"--db", url},
		"doctor, index, layer":         {"serv"},
		"url must start with":          {"serve", "--db", "oracle://agent:s3cret@127.0.0.1/app"},
		"url must have the form":       {"serve", "--db", "postgres://agent:s3cret/app"},
		"open absent.yaml":             {"serve", "--config", "absent.yaml"},
		"sluice: mysql takes one host": {"serve", "--db", "mysql://agent:s3cret@127.0.0.1,127.0.0.2"},
	} {
		got := sluice(t, args...)
		assert.Equal(t, 1, got.status, want)
		assert.Contains(t, got.err, want)
		assert.NotContains(t, got.err, "s3cret")
		assert.Empty(t, got.out)
	}
}
