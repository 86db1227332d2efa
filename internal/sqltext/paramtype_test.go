package sqltext

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

var testColumns = map[string][]Column{
	"t":         {{"n", 1, NumberType}, {"s", 2, TextType}, {"v", 3, UnknownType}},
	"u":         {{"n", 1, TextType}, {"s", 2, NumberType}, {"at", 3, MixedType}},
	"json_each": {{"s", 1, UnknownType}},
}

// inferTypes returns one letter for each slot: n for a number, t for text, and ? for unknown.
func inferTypes(d *Dialect, sql string, slotCount int) string {
	types := d.InferParamTypes(sql, InferenceOptions{
		Slots:             slices.Repeat([]bool{true}, slotCount),
		TextSlots:         make([]bool, slotCount),
		ListColumns:       func(table TableName) []Column { return testColumns[table.Name] },
		ServerInfersTypes: d == Postgres,
	})
	var letters strings.Builder
	for _, valueType := range types {
		letters.WriteByte("?nt"[valueType])
	}
	return letters.String()
}

var inferenceCases = []struct {
	dialect       *Dialect
	sql, expected string
}{
	{SQLite, "SELECT s FROM t GROUP BY s HAVING sum(v) < ? AND ? <= count(*) LIMIT ? OFFSET ?", "nnnn"},
	{SQLite, "SELECT * FROM t WHERE n = ? AND t.s = ? AND v = ? AND rowid = ?", "nt?t"},
	{SQLite, "SELECT * FROM t WHERE strftime('%Y', s) = ? AND substr(s, ?, ?) IN (?, ?) AND s LIKE ? || '%'", "tnnttt"},
	{SQLite, "SELECT sum(v) AS total, max(s) last FROM t HAVING total BETWEEN ? AND ? AND last > ?", "nnt"},
	{SQLite, "WITH a(x, y) AS (SELECT count(*), s FROM t) SELECT * FROM a WHERE x > ? AND y > ?", "nt"},
	{SQLite, "WITH p AS (SELECT ? AS lim) SELECT s FROM t, p GROUP BY s HAVING sum(v) < lim", "n"},
	{SQLite, "SELECT coalesce(n, ?), coalesce(s, ?), iif(?, ?, 0), max(?, ?) FROM t", "ntnn??"},
	{SQLite, "SELECT * FROM t WHERE (SELECT avg(n) FROM t) > ? AND ? IN (SELECT length(s) FROM t)", "nn"},
	{SQLite, "SELECT * FROM t WHERE (n + 0, lower(s)) > (?, ?) AND n*-?>=-?", "ntnn"},
	{SQLite, "SELECT CASE count(*) WHEN ? THEN ? ELSE 'x' END, sum(CASE WHEN s = ? THEN ? END) FROM t", "nttn"},
	{SQLite, "SELECT * FROM t WHERE json_extract(s, '$.a') > ? OR s ->> 'a' = ? OR s -> ? IS NULL OR mine(n) = ?", "????"},
	{SQLite, "SELECT * FROM t WHERE v > CAST(? AS NUMERIC) AND s ->> 'a' = CAST(? AS TEXT)", "nt"},
	{SQLite, "SELECT * FROM t WHERE v <> '' AND v > ?", "?"},
	{SQLite, "SELECT * FROM t WHERE v > 0 AND v < ?", "n"},
	{SQLite, "SELECT * FROM t WHERE ?1 IS NULL OR n + 1 > ?1 OR n = ?2 OR s = ?2 OR ?3 = '' OR n + ?4 > 0 OR lower(s) = ?4", "ntt?"},
	{SQLite, "SELECT ?, ? AS label, ? < ?, json_array(?)", "tt???"},
	{SQLite, "SELECT n FROM t UNION ALL SELECT ? ORDER BY 1", "n"},
	{SQLite, "SELECT sum(n) FILTER (WHERE s = ?) OVER (ORDER BY n ROWS ? PRECEDING) > ? FROM t", "tnn"},
	{SQLite, "INSERT INTO t VALUES (?, ?, ?)", "nt?"},
	{SQLite, "INSERT OR REPLACE INTO main.t (s, n) VALUES (?, ?), (?, ?) ON CONFLICT (s) DO UPDATE SET n = n + ?", "tntnn"},
	{SQLite, "INSERT INTO t (s, n) SELECT ?, ? FROM t WHERE ?", "tnn"},
	{SQLite, "UPDATE t SET s = ?, n = ? > length(s), v = ? WHERE NOT ?", "tn?n"},
	{SQLite, "SELECT count(*) AS s, u.n AS v FROM t LEFT JOIN u ON t.n = u.s WHERE t.s = ? AND coalesce(u.s, ?) AND coalesce(t.s, '') = ?", "tnt"},
	{SQLite, "SELECT count(*) AS s FROM t WHERE s = ? AND ? IN (SELECT s FROM u) ORDER BY s > ?", "tnn"},
	{SQLite, "SELECT * FROM t, json_each(t.s) j WHERE j.s > ?", "?"},
	{SQLite, "SELECT at FROM u WHERE at > ? GROUP BY at HAVING max(at) < ?", "t?"},
	{SQLite, `SELECT * FROM (SELECT count(*) FROM t) WHERE "count(*)" < ?`, "?"},
	{SQLite, "SELECT * FROM (SELECT *, n + 1 AS m FROM (t JOIN u x USING (n))) y WHERE max(y.s, ?) = '' AND m > ?", "tn"},
	{SQLite, "INSERT INTO u (s, n) SELECT * FROM (SELECT ?, ?) WHERE NOT EXISTS (SELECT 1 FROM t)", "nt"},
	{SQLite, "WITH RECURSIVE r(i) AS (SELECT ? UNION ALL SELECT i + 1 FROM r WHERE i < ?) SELECT * FROM r", "nn"},
	{SQLite, "INSERT INTO t (n) SELECT s FROM u WHERE true ON CONFLICT DO UPDATE SET s = ? WHERE max(excluded.n, ?)", "tn"},
	{SQLite, "UPDATE OR IGNORE t AS a SET s = ? FROM u WHERE u.s = ? AND a.n = ?", "tnn"},
	{SQLite, "DELETE FROM u WHERE s = ? AND n = ?", "nt"},
	{MySQL, "INSERT t VALUE (?, ?)", "nt"},
	{MySQL, "SELECT ? = ?, hex(?)", "???"},
	{MySQL, "SELECT format(?, 2) FROM t WHERE s ->> '$.a' = ? AND json_value(s, '$.a') > ?", "nt?"},
	{Postgres, "SELECT max(n) AS n, count(*) AS s FROM t WHERE n > $1 AND s = $2 HAVING sum(n) > $3", "ttt"},
	{MySQL, "UPDATE t SET n = round(n * ?, 2) WHERE s = ? AND s > now() - INTERVAL ? DAY", "ntn"},
	{MySQL, "INSERT t (n) VALUES (?) ON DUPLICATE KEY UPDATE n = VALUES(n) * ?, s = ?", "nnt"},
	{MySQL, "SELECT greatest(n, ?), concat(s, ?), CONVERT(?, CHAR), CAST(? AS DECIMAL(9, 2)) FROM t LIMIT ?, ?", "nttnnn"},
	{Postgres, "SELECT n * $1, round($2), substring(s FROM $3 FOR $4) FROM t WHERE n = $5 AND mine(n) > $6", "nnnntt"},
	{Postgres, "SELECT $1 > $2, greatest($3, $4), $5::int > $6, s -> $7, s ->> 'a' = $8, coalesce(n, $9) FROM t", "????tt?tt"},
	{Postgres, "SELECT * FROM t WHERE $1::text IS NULL OR n + $1 > 0 OR (n > 0) = $2", "tt"},
	{Postgres, "SELECT * FROM (VALUES ($1), ($2)) AS x(a) WHERE a > 5", "nn"},
}

func TestInferParamTypes(t *testing.T) {
	for _, c := range inferenceCases {
		assert.Equal(t, c.expected, inferTypes(c.dialect, c.sql, len(c.expected)), c.sql)
	}
}

func TestInferParamTypesKeepsCodesAsText(t *testing.T) {
	all := []bool{true, true, true, true}
	types := SQLite.InferParamTypes("SELECT CASE WHEN n * ? > 0 THEN ? ELSE n END FROM t WHERE v = ? HAVING sum(n) < ?",
		InferenceOptions{Slots: all, TextSlots: all, ListColumns: func(table TableName) []Column { return testColumns[table.Name] }})
	assert.Equal(t, []ValueType{NumberType, TextType, TextType, NumberType}, types)
}

func TestInferParamTypesListsColumnsOnlyIfNeeded(t *testing.T) {
	options := InferenceOptions{Slots: []bool{true, true, true}, TextSlots: make([]bool, 3), ServerComparesAsNumber: true} // a call of ListColumns panics
	assert.Equal(t, []ValueType{TextType, NumberType, NumberType}, MySQL.InferParamTypes("SELECT * FROM t WHERE id = ? AND n * ? > 1 LIMIT ?", options))
}

// The parser terminates on any text, and visits no placeholder twice.
func FuzzInferParamTypes(f *testing.F) {
	for _, c := range inferenceCases {
		f.Add(c.sql)
	}
	f.Add("SELECT " + strings.Repeat("CASE WHEN ", 5000) + "?")
	f.Fuzz(func(t *testing.T, sql string) {
		for _, d := range []*Dialect{Postgres, MySQL, SQLite} {
			assert.Len(t, inferTypes(d, sql, 3), 3)
			text := d.scanDefault(sql)
			parser := newExpressionParser(text, d == Postgres)
			parser.parseList(0, len(text.tokens))
			assert.LessOrEqual(t, len(parser.uses), len(text.listPlaceholderOffsets()))
			text.release()
		}
	})
}
