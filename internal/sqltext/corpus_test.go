package sqltext

import (
	"bytes"
	"encoding/json"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// databases are the dialects that have a server to compare with.
var databases = []*Dialect{Postgres, MySQL, SQLite}

type corpusCase struct {
	Dialect, SQL, Want, Kind, Why string
}

func readCorpus(tb testing.TB, path string) []corpusCase {
	tb.Helper()
	data, err := os.ReadFile(path)
	require.NoError(tb, err)
	var cases []corpusCase
	for line := range bytes.Lines(data) {
		var c corpusCase
		require.NoError(tb, json.Unmarshal(line, &c))
		cases = append(cases, c)
	}
	require.NotEmpty(tb, cases)
	return cases
}

func corpus(tb testing.TB) []corpusCase { return readCorpus(tb, "testdata/cases.jsonl") }

func dialectOf(tb testing.TB, name string) *Dialect {
	tb.Helper()
	d, ok := For(name)
	require.True(tb, ok, name)
	return d
}

func TestCorpus(t *testing.T) {
	for _, c := range corpus(t) {
		d := dialectOf(t, c.Dialect)
		switch {
		case c.Kind == "engine-only":
		case c.Want == "allow":
			assert.NoError(t, d.CheckRead(c.SQL), "%s: %q: %s", c.Dialect, c.SQL, c.Why)
		default:
			assert.Error(t, d.CheckRead(c.SQL), "%s: %q: %s", c.Dialect, c.SQL, c.Why)
		}
	}
}

func TestSplitSchemas(t *testing.T) {
	for _, d := range databases {
		script, err := os.ReadFile("testdata/schema/" + d.name + ".sql")
		require.NoError(t, err)
		statements, err := d.Split(string(script))
		require.NoError(t, err)
		require.Greater(t, len(statements), 10)
		for _, s := range statements {
			assert.Regexp(t, `^(CREATE|INSERT|SELECT|COMMENT)`, s.Verb, "%s: %s", d.name, s.Text)
			assert.Empty(t, s.Warnings, s.Text)
		}
	}
}
