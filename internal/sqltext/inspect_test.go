package sqltext

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestFindPlaceholders(t *testing.T) {
	offsets, isCertain := MySQL.FindPlaceholders(`SELECT ?, '?', 'it\'s' /* ? */, ?`)
	assert.Equal(t, []int{7, 32}, offsets)
	assert.True(t, isCertain)
	for _, sql := range []string{`SELECT '\', ?, '', ? -- '`, "SELECT ? /*!80000 , ? */"} {
		_, isCertain = MySQL.FindPlaceholders(sql)
		assert.False(t, isCertain, sql)
	}
}

func TestIsUnfilteredQuery(t *testing.T) {
	for sql, expected := range map[string]bool{
		"SELECT * FROM t ORDER BY n": true, "TABLE t LIMIT 11": true, "WITH w AS (SELECT 1 WHERE true) SELECT * FROM w": true,
		"SELECT 1": false, "SELECT * FROM t WHERE n = 1": false, "SELECT * FROM t LIMIT 1": false, "EXPLAIN SELECT * FROM t": false, "DELETE FROM t": false,
	} {
		assert.Equal(t, expected, Postgres.IsUnfilteredQuery(sql, 10), sql)
	}
}

func TestListChecks(t *testing.T) {
	assert.Equal(t, []string{"(s IN ('a)', 'b'))", "(n > 0)"},
		SQLite.ListChecks(`CREATE TABLE t (s CHECK (s IN ('a)', 'b')) /* CHECK (x) */, "check" DEFAULT 'CHECK (y)', n, CONSTRAINT c check(n > 0))`))
}

func TestSuggestEquivalents(t *testing.T) {
	assert.Equal(t, "In place of IFNULL(), use coalesce(a, b).", Postgres.SuggestEquivalents("SELECT ifnull(a, 0), 'year(d)', year FROM t"))
	assert.Equal(t, "In place of ::, use CAST(x AS type).", MySQL.SuggestEquivalents("SELECT ifnull(a, 0)::text FROM t"))
	assert.Empty(t, SQLite.SuggestEquivalents("SELECT ifnull(a, 0) FROM t"))
}
