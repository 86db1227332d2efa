package semantic_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sluice/sluice/xiwen/semantic"
)

// detail matches what a message says beyond the reading itself.
var detail = regexp.MustCompile(`^Read as | \([^)]*\)| of \w+\.\w+(, \w+\.\w+)*|\.( .*)?$`)

func TestWordings(t *testing.T) {
	second, _ := clinic(t, semantic.Options{})
	third := engineOn(t, database(t, file(t, "hotel.sql")), file(t, "hotel.yaml"), semantic.Options{})
	for name, e := range map[string]*semantic.Engine{"questions.txt": shop(t), "clinic.txt": second, "hotel.txt": third} {
		var want string
		for line := range strings.Lines(file(t, name)) {
			line = strings.TrimSpace(line)
			if heading, ok := strings.CutPrefix(line, "= "); ok {
				want = heading
			} else if line != "" && line[0] != '#' {
				answer, got := ask(t, e, line), "declined"
				if answer.SQL != "" {
					got = detail.ReplaceAllString(answer.Message, "")
				}
				assert.Equal(t, want, got, "%s: %.170s", line, answer.Message)
			}
		}
	}
}

func TestPercentNeedsAFraction(t *testing.T) {
	tools := database(t, "CREATE TABLE t (shop TEXT, won INT, tried INT); INSERT INTO t VALUES ('a', 1, 20), ('b', 3, 20)")
	for expr, want := range map[string]string{
		"SUM(t.won) / SUM(t.tried)":       `[{"shop":"b","rate":0.15}]`,
		"100 * SUM(t.won) / SUM(t.tried)": "null",
		"SUM(t.won * 100) / SUM(t.tried)": "null",
		"SUM(t.won) / COUNT(t.tried)":     "null",
		"AVG(t.won)":                      "null",
	} {
		e := engineOn(t, tools, "{tables: [{name: t, columns: [{name: shop}, {name: won}, {name: tried}]}], metrics: [{name: rate, expr: "+expr+"}]}", semantic.Options{})
		assert.Equal(t, want, rows(ask(t, e, "shops with a rate over 10%")), expr)
	}
}

// As text, '9' is more than '60'.
func TestOnlyNumbersAreCompared(t *testing.T) {
	for kind, want := range map[string]string{"INT": `[{"n":1}]`, "TEXT": "null"} {
		e := engineOn(t, database(t, "CREATE TABLE t (x "+kind+"); INSERT INTO t VALUES (9), (61)"), counted, semantic.Options{})
		assert.Equal(t, want, rows(ask(t, e, "n where x > 60")), kind)
	}
}

// A calendar's month column would put both Januaries in one row.
func TestAMonthIsNotTheCalendarsColumn(t *testing.T) {
	const script = `CREATE TABLE days (dk INT, month INT); CREATE TABLE t (dk INT);
		INSERT INTO days VALUES (20240105, 1), (20250105, 1); INSERT INTO t VALUES (20240105), (20250105)`
	const layer = `{tables: [{name: t, time: dk, columns: [{name: dk}]}, {name: days, columns: [{name: dk}, {name: month}]}],
		joins: [{from: t.dk, to: days.dk}], metrics: [{name: n, expr: COUNT(t.dk)}]}`
	e := engineOn(t, database(t, script), layer, semantic.Options{})
	assert.Equal(t, `[{"period":"2024-01","n":1},{"period":"2025-01","n":1}]`, rows(ask(t, e, "n by month")))
}

// A word that the layer lacks must stop an answer wherever it stands.
func TestUnknownWordAnywhereDeclines(t *testing.T) {
	e := shop(t)
	for _, question := range []string{"2025年华东各品类销售额同比", "销售额最高的3个商品", "top 2 brands by units sold in Q3 2024"} {
		for i := range question + " " {
			for _, word := range []string{"平均", "不", " net ", "%"} {
				if spoiled := question[:i] + word + question[i:]; !strings.Contains(spoiled, "net sales") {
					assert.Empty(t, ask(t, e, spoiled).SQL, spoiled)
				}
			}
		}
	}
}

func FuzzAsk(f *testing.F) {
	for line := range strings.Lines(file(f, "questions.txt")) {
		f.Add(line[:min(len(line), 60)])
	}
	e := shop(f)
	f.Fuzz(func(t *testing.T, question string) {
		if answer, err := e.Ask(t.Context(), question, nil); len(question) < 4000 {
			assert.NoError(t, err)
			assert.NotEmpty(t, answer.Message)
		}
	})
}
