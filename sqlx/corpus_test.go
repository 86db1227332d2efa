package sqlx_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/guard"
	"github.com/sluice/sluice/tool"
)

const corpusFolder = "../internal/sqltext/testdata"

// loadShop runs the corpus's schema through sql_exec, which also tries the
// splitting of real scripts. SQLite's full-text inserts must commit separately.
func (f *fixture) loadShop() {
	schema, err := os.ReadFile(filepath.Join(corpusFolder, "schema", string(f.dialect)+".sql"))
	require.NoError(f, err)
	if f.dialect == guard.SQLite {
		_, err := f.admin.Exec(string(schema))
		require.NoError(f, err)
		return
	}
	f.exec(string(schema))
}

func (f *fixture) snapshot() string {
	extra := f.pick("SELECT last_value, is_called FROM ticket_seq", "SELECT * FROM ticket_counter", "SELECT * FROM notes_segdir")
	return f.rows("SELECT * FROM audit_log") + f.rows("SELECT * FROM orders ORDER BY id") + f.rows(extra)
}

// The guard's own tests cover the texts that it refuses. Here, the reads must
// really run, and the writes that look like reads must be stopped by the engine.
func TestCorpusOnRealEngines(t *testing.T) {
	data, err := os.ReadFile(filepath.Join(corpusFolder, "cases.jsonl"))
	require.NoError(t, err)
	onEach(t, allEngines(), func(f *fixture) {
		f.loadShop()
		mariaDB := f.dialect == guard.MySQL && strings.Contains(f.rows("SELECT VERSION()"), "MariaDB")
		before, reads, writes := f.snapshot(), 0, 0
		for line := range strings.Lines(string(data)) {
			var c struct {
				Dialect                  tool.Dialect
				SQL, Want, Kind, Checked string
			}
			require.NoError(f, json.Unmarshal([]byte(line), &c))
			if c.Dialect != f.dialect || c.Checked != "executed" {
				continue
			}
			if f.dialect == guard.MySQL {
				c.SQL = regexp.MustCompile(`\bshop\b`).ReplaceAllString(c.SQL, f.server.Name)
			}
			switch {
			case c.Kind == "engine-only":
				writes++
				_, err := f.run("sql_query", c.SQL)
				assert.ErrorIs(f, err, tool.Denied, c.SQL)
			case c.Want == "allow":
				reads++
				// MariaDB lacks some of MySQL's syntax and tables.
				if _, err := f.run("sql_query", c.SQL); mariaDB {
					assert.NotErrorIs(f, err, tool.Denied, c.SQL)
				} else {
					assert.NoError(f, err, c.SQL)
				}
			}
		}
		assert.Equal(f, before, f.snapshot())
		assert.True(f, reads > 0 && writes > 0)
	})
}
