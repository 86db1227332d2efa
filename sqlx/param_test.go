package sqlx_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSQLiteBindsDollarNumbersByNumber(t *testing.T) {
	f := newFixture(t, sqliteEngine)
	for _, name := range []string{"sql_query", "sql_exec"} {
		assert.Contains(t, f.text(name, `{"sql":"SELECT $2, $1, $2","params":["one","two"]}`), `[["two","one","two"]]`)
		assert.Contains(t, f.text(name, `{"sql":"SELECT $b, $a, '$1'","params":["one","two"]}`), `[["one","two","$1"]]`)
	}
}
