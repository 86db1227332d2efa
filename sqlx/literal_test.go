package sqlx_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/guard"
	"github.com/sluice/sluice/internal/testdb"
	"github.com/sluice/sluice/sqlx"
	"github.com/sluice/sluice/tool"
)

// invokeWithParams calls a tool on sql, in which ? stands for the dialect's placeholder.
func (f *fixture) invokeWithParams(name, sql string, params ...json.RawMessage) (tool.Result, error) {
	for n := 1; f.dialect == guard.Postgres && strings.Contains(sql, "?"); n++ {
		sql = strings.Replace(sql, "?", "$"+strconv.Itoa(n), 1)
	}
	encodedParams, err := json.Marshal(append([]json.RawMessage{}, params...))
	require.NoError(f, err)
	return f.tools.Invoke(f.Context(), name, fmt.Appendf(nil, `{"sql":%q,"params":%s}`, sql, encodedParams))
}

func quoteJSON(text string) json.RawMessage { return json.RawMessage(strconv.Quote(text)) }

func (f *fixture) createItems() {
	f.exec(`CREATE TABLE items (id bigint, kind varchar(9), code varchar(9), price decimal(12,2), weight ` + f.pick("real", "float", "real") + `, active boolean);
		INSERT INTO items VALUES (1, 'a', '007', 10.10, 2.2, true), (2, 'a', '7', 0.10, 1234567, false), (3, 'b', '10', 900, 0.1, true),
		(9007199254740993, 'b', '9', NULL, 3, false), (9007199254740992, 'c', '1.0', 9.5, 4, true)`)
}

// In these statements # is a decimal, % an integer and $ a text.
var literalTemplates = []string{
	"SELECT id, round(price * #, 2) FROM items ORDER BY id",
	"SELECT weight, id FROM items WHERE price + # > 10.30 ORDER BY id",
	"SELECT id * #, id / %, price / % FROM items WHERE id < 9 ORDER BY id",
	"SELECT kind FROM items GROUP BY kind HAVING sum(price) < # OR count(*) > % ORDER BY kind",
	"SELECT kind FROM items GROUP BY kind HAVING max(price) BETWEEN # AND 1000 ORDER BY kind",
	"SELECT kind FROM (SELECT kind, sum(price) total FROM items GROUP BY kind) s WHERE total > # ORDER BY kind",
	"WITH s(k, n) AS (SELECT kind, count(*) FROM items GROUP BY kind) SELECT k FROM s WHERE n IN (%, %) ORDER BY k",
	"SELECT id FROM items ORDER BY coalesce(price, #), id LIMIT % OFFSET %",
	"SELECT id FROM items WHERE CASE WHEN kind = 'a' THEN price ELSE # END > # ORDER BY id",
	"SELECT id FROM items WHERE price >= # AND id <> % ORDER BY id",
	"SELECT id FROM items WHERE id > # AND id < # ORDER BY id",
	"SELECT kind, count(*) AS code, max(price) AS price FROM items WHERE code <> $ AND price > # GROUP BY kind ORDER BY kind",
	"SELECT id FROM items WHERE coalesce(id, #) + 1 > # ORDER BY id",
	"SELECT i.id FROM items i JOIN (SELECT % AS n) x ON i.id = x.n",
	"SELECT id FROM items WHERE code = $ OR substr(code, %, 2) = $ ORDER BY id",
	"SELECT id FROM items WHERE lower(code) < $ OR length(code) = % ORDER BY id",
	"SELECT max(code) FROM items GROUP BY kind HAVING max(code) > $ ORDER BY 1",
	"SELECT coalesce(nullif(code, $), $) FROM items ORDER BY id",
}

var (
	templateHole = regexp.MustCompile(`[#%$]`)
	// paddedDecimal matches the zeros that MySQL may add to a result.
	paddedDecimal = regexp.MustCompile(`(\.\d*?)0+"`)
)

func TestParameterMeansWhatItsLiteralWould(t *testing.T) {
	onEach(t, allEngines(), func(f *fixture) {
		f.createItems()
		random := rand.New(rand.NewPCG(1, 2))
		choices := map[string][]string{"#": {"1.05", "0.2", "9.5", "-3.25", "10", "100.005"}, "%": {"1", "2", "3"}, "$": {"007", "7", "10", "1.0", "1"}}
		for _, template := range literalTemplates {
			for range 8 {
				var asStrings, asLiterals []json.RawMessage
				withLiterals := templateHole.ReplaceAllStringFunc(template, func(hole string) string {
					value := choices[hole][random.IntN(len(choices[hole]))]
					if asStrings = append(asStrings, quoteJSON(value)); hole == "$" {
						asLiterals = append(asLiterals, quoteJSON(value))
						return "'" + value + "'"
					}
					asLiterals = append(asLiterals, json.RawMessage(value))
					return value
				})
				expected, err := f.run("sql_query", withLiterals)
				require.NoError(f, err, withLiterals)
				for _, params := range [][]json.RawMessage{asStrings, asLiterals} {
					actual, err := f.invokeWithParams("sql_query", templateHole.ReplaceAllString(template, "?"), params...)
					require.NoError(f, err, "%s with %s", template, params)
					assert.Equal(f, paddedDecimal.ReplaceAllString(fmt.Sprintf("%s", expected.Rows), `$1"`),
						paddedDecimal.ReplaceAllString(fmt.Sprintf("%s", actual.Rows), `$1"`), "%s with %s", template, params)
				}
			}
		}
	})
}

func TestStringParameterIsStoredAsItsColumnNeeds(t *testing.T) {
	onEach(t, allEngines(), func(f *fixture) {
		f.createItems()
		_, err := f.invokeWithParams("sql_exec", `UPDATE items SET price = round(price * ?, 2), code = ? WHERE id = ?;
			INSERT INTO items VALUES (?, ?, ?, ?, ?, ?)`, quoteJSON(f.pick("1.05", "1.05", "1.0505")), quoteJSON("0012"), quoteJSON("1"),
			quoteJSON("4"), quoteJSON("true"), quoteJSON("1.50"), quoteJSON("1.25"), quoteJSON("2"), quoteJSON("true"))
		require.NoError(f, err)
		assert.Equal(f, f.pick(`[["a","0012","10.61",true],["true","1.50","1.25",true]]`, `[["a","0012","10.61",1],["true","1.50","1.25",1]]`, `[["a","0012",10.61,1],["true","1.50",1.25,1]]`),
			f.rows("SELECT kind, code, price, active FROM items WHERE id IN (1, 4) ORDER BY id"))

		result, err := f.invokeWithParams("sql_query", "SELECT code FROM items WHERE active = ? AND id IN (?, ?)", quoteJSON("false"), quoteJSON("9007199254740993"), quoteJSON("1"))
		require.NoError(f, err)
		assert.Equal(f, `[["9"]]`, fmt.Sprintf("%s", result.Rows))
	})
}

func TestScriptComparesAFractionWithAnIntegerColumn(t *testing.T) {
	onEach(t, allEngines(), func(f *fixture) {
		f.createItems()
		result, err := f.invokeWithParams("sql_exec", "DELETE FROM items WHERE id = 3; DELETE FROM items WHERE id > ? AND id < ? AND code = ?",
			quoteJSON("1.5"), quoteJSON("2.5"), quoteJSON("7"))
		require.NoError(f, err)
		assert.Contains(f, result.String(), `"changes":2,`)
		assert.Equal(f, "[[1]]", f.rows("SELECT id FROM items WHERE id < 9"))
	})
}

func TestUndecidableParameterIsRefusedWithWorkingAdvice(t *testing.T) {
	onEach(t, allEngines(), func(f *fixture) {
		const sql = "SELECT CASE WHEN %s > %[1]s THEN 'yes' ELSE 'no' END"
		_, err := f.invokeWithParams("sql_query", fmt.Sprintf(sql, "?"), quoteJSON("10"), quoteJSON("9"))
		require.ErrorIs(f, err, tool.InvalidArgument)
		casts := regexp.MustCompile(`CAST\(placeholder (AS \w+(?:\(.*?\))?)\)`).FindAllStringSubmatch(tool.AsError(err).Hint, -1)
		require.Len(f, casts, 2)
		for i, expected := range []string{"yes", "no"} {
			result, err := f.invokeWithParams("sql_query", fmt.Sprintf(sql, "CAST(? "+casts[i][1]+")"), quoteJSON("10"), quoteJSON("9"))
			require.NoError(f, err)
			assert.Contains(f, string(result.Rows[0]), expected)
		}
		result, err := f.invokeWithParams("sql_query", fmt.Sprintf(sql, "?"), quoteJSON("010"), quoteJSON("09"))
		require.NoError(f, err)
		assert.Contains(f, string(result.Rows[0]), "no", "a leading zero makes text")
	})
}

func TestSQLiteColumnWithNoAffinityIsUndecidable(t *testing.T) {
	f := newFixture(t, sqliteEngine)
	f.exec("CREATE TABLE t (k text, v); INSERT INTO t VALUES ('5', 900); CREATE VIEW totals AS SELECT k, sum(v) AS total FROM t GROUP BY k")
	for _, sql := range []string{"SELECT * FROM t WHERE v < ?", "SELECT * FROM totals WHERE total < ?"} {
		_, err := f.invokeWithParams("sql_query", sql, quoteJSON("10"))
		assert.ErrorContains(t, err, "could be a number or text", sql)
	}
	result, err := f.invokeWithParams("sql_query", "SELECT total FROM totals WHERE k = ?", quoteJSON("5"))
	require.NoError(t, err)
	assert.Len(t, result.Rows, 1)

	saved, err := sqlx.SavedTools(f.provider, []sqlx.SavedQuery{{Name: "q", Description: "d", SQL: "SELECT typeof(?)", Params: []sqlx.SavedParam{{Name: "p"}}}}, nil)
	require.NoError(t, err)
	result, err = saved.Invoke(t.Context(), "q", []byte(`{"p":"10"}`))
	require.NoError(t, err)
	assert.Equal(t, `["text"]`, string(result.Rows[0]), "a declared string is text")
}

func TestFloatColumnDoesNotChangeADecimalParameter(t *testing.T) {
	onEach(t, []testdb.Engine{testdb.MySQL, testdb.MariaDB}, func(f *fixture) {
		f.createItems()
		for _, name := range []string{"sql_exec", "sql_query", "sql_query"} {
			result, err := f.invokeWithParams(name, "SELECT weight FROM items WHERE price + ? = 0.30", json.RawMessage("0.2"))
			require.NoError(f, err)
			assert.Contains(f, result.String(), "[[1234567]]")
		}
	})
}
