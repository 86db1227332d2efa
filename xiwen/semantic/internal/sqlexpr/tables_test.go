package sqlexpr

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

var reads = map[string]string{
	"SELECT * FROM a x, s.b JOIN `c` ON x.k = c.k, d WHERE 1 ORDER BY p, q":              "[[a] [s b] [c] [d]]",
	"SELECT EXTRACT(YEAR FROM t), p IS DISTINCT FROM q, 'FROM z', (SELECT 1 FROM a)":     "[[a]]",
	"SELECT 1 FROM (a, (b JOIN c USING (k, l))), LATERAL (SELECT 1, 2 FROM d) e":         "[[a] [b] [c] [d]]",
	"WITH a AS (SELECT * FROM a), b (k) AS (SELECT * FROM a, c) SELECT * FROM b, main.a": "[[a] [c] [main a]]",
	"SELECT * FROM (WITH a AS (SELECT 1) SELECT * FROM a) x, a":                          "[[a]]",
	"WITH RECURSIVE n AS (SELECT 1 UNION SELECT k FROM n) SELECT * FROM n":               "[]",
	"SELECT 1 WHERE 1 IN a UNION TABLE b":                                                "[[a] [b]]",
	"SELECT 1 FROM a USE INDEX FOR ORDER BY (k), b":                                      "[[a] [b]]",
	"SELECT 1. FROM a":                                "[[a]]",
	"SELECT 1FROM a":                                  "[[a]]",
	"SELECT k IN (TABLE a)":                           "[[a]]",
	"SELECT * FROM 'a'":                               "refused",
	"SELECT * FROM [a]":                               "refused",
	"SELECT * FROM f('a')":                            "refused",
	"SELECT * FROM ONLY a":                            "refused",
	"SELECT table_to_xml('a', true, true, '')":        "refused",
	"SELECT $$'$$ FROM a WHERE $$'$$":                 "refused",
	`SELECT '\'' FROM a WHERE '\''`:                   "refused",
	"SELECT 1 /*! FROM a */":                          "refused",
	"SELECT 1\fFROM\va":                               "refused",
	"SELECT t.is DISTINCT FROM a, (SELECT 1 AS is) t": "[[a]]",
	"SELECT 1 WHERE 1 IN (FROM a SELECT k)":           "[[a]]",
	"SELECT * FROM a LIMIT 5, 10":                     "[[a]]",
	"SHOW TABLES":                                     "refused",
}

func TestTables(t *testing.T) {
	for sql, want := range reads {
		got := "refused"
		if tables, err := Tables(sql, false); err == nil {
			got = fmt.Sprint(tables)
		}
		assert.Equal(t, want, got, sql)
	}
}

func TestBareNamesAreFolded(t *testing.T) {
	tables, err := Tables(`SELECT * FROM Orders, (SELECT 1 FROM Sales."Orders") x`, true)
	assert.NoError(t, err)
	assert.Equal(t, [][]string{{"orders"}, {"sales", "Orders"}}, tables)
}

func FuzzTables(f *testing.F) {
	for sql := range reads {
		f.Add(sql)
	}
	f.Fuzz(func(t *testing.T, sql string) {
		tables, _ := Tables(sql, true)
		assert.NotContains(t, tables, []string(nil))
	})
}
