package mysql_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/testdb"
	"github.com/sluice/sluice/sqlx"
	"github.com/sluice/sluice/sqlx/internal/calls"
	"github.com/sluice/sluice/sqlx/mysql"
)

func onBothPools(t *testing.T, f func(*testing.T, sqlx.Provider)) {
	onBoth(t, func(t *testing.T, engine testdb.Engine) {
		db := testdb.New(t, engine)
		db.Exec(t, "CREATE TABLE t (id int, price decimal(30,10), f float, name varchar(20) CHARACTER SET utf8mb4 COLLATE utf8mb4_unicode_ci)",
			"INSERT INTO t VALUES (1, 12345678901234567890.5, 16777216, 'a'), (2, NULL, 0.1, '好'), (3, 10, 1, 'c'), (4, 100, 2, 'd'), (5, 7, 3, 'e')")
		f(t, open(t, sqlx.Settings{URL: db.URL}))
		f(t, mysql.FromDB(hostPool(t, db)))
	})
}

func TestADecimalParameterActsAsItsLiteral(t *testing.T) {
	onBothPools(t, func(t *testing.T, p sqlx.Provider) {
		for _, c := range []struct{ sql, params, want string }{
			{"SELECT f FROM t WHERE price > ? AND greatest(?, ?) > 10", "1000.5, 9.5, 10.5", `[[16777216]]`},
			{"SELECT greatest(?, ?) = 10.5, ? < ?", "9.5, 10.5, 9.5, 10.5", `[[1,1]]`},
			{"SELECT id FROM t ORDER BY coalesce(price, ?)", "9.5", `[[5],[2],[3]],"rowCount":3,"truncated":true`},
			{"SELECT price + ? FROM t WHERE id = ?", "0.1, 1", `[["12345678901234567890.6`},
			{"SELECT count(*) FROM t WHERE price IN (?, ?)", "12345678901234567890.4, 10.0", `[[1]]`},
			{"SELECT CAST(? - 1 AS CHAR)", "123456789012345678901234", `[["123456789012345678901233`},
			{"SELECT JSON_EXTRACT('[10.5]', '$[0]') > ?, CONCAT(JSON_ARRAY(?))", "9.5, 0.5", `[[1,"[0.5]"]]`},
			{"SELECT id FROM t WHERE name = ? AND id > ? AND ? AND ? IS NULL LIMIT ?", `"好", 1.5, true, null, 1`, `[[2]]`},
			{"SELECT CONCAT(?), CONCAT(?), ? > 0", `"'; \\ \" --", "", 1e-3`, `[["'; \\ \" --","",1]]`},
		} {
			got, err := calls.WithParams(t, p, "sql_query", c.sql, c.params)
			require.NoError(t, err, c.sql)
			assert.Contains(t, got, `"rows":`+c.want, c.sql)
		}
		got, err := calls.WithParams(t, p, "sql_exec", "UPDATE t SET price = price + ? WHERE id = 1; UPDATE t SET price = price - ? WHERE id = 1", "0.25, 0.25")
		require.NoError(t, err)
		assert.Contains(t, got, `"changes":2`)
		assert.Contains(t, calls.Must(t, p, "sql_query", "sql", "SELECT price FROM t WHERE id = 1"), `"12345678901234567890.5000000000"`)
	})
}

func TestANumberThatIsNoNumeralStaysText(t *testing.T) {
	onBothPools(t, func(t *testing.T, p sqlx.Provider) {
		w := sqlx.NewRowWriter(t.Context())
		require.NoError(t, p.Query(t.Context(), "SELECT CONCAT(?)", []sqlx.Param{{Kind: sqlx.NumberParam, Text: "1 + 1"}}, w))
		result, err := w.Result()
		require.NoError(t, err)
		assert.Contains(t, result.String(), `[["1 + 1"]]`)
	})
}

func TestCodeStaysTextBesideANumber(t *testing.T) {
	onBothPools(t, func(t *testing.T, p sqlx.Provider) {
		_, err := calls.WithParams(t, p, "sql_exec", "UPDATE t SET name = CASE WHEN id = 1 THEN ? ELSE id END", `"007"`)
		require.NoError(t, err)
		assert.Contains(t, calls.Must(t, p, "sql_query", "sql", "SELECT name FROM t ORDER BY id LIMIT 2"), `[["007"],["2"]]`)
	})
}
