package sqlx_test

import (
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/guard"
	"github.com/sluice/sluice/sqlx"
	"github.com/sluice/sluice/tool"
)

func (f *fixture) getHint(name, sql string) string {
	f.Helper()
	_, err := f.run(name, sql)
	require.Error(f, err, sql)
	return tool.AsError(err).Hint
}

func TestHintsGiveTheNextStep(t *testing.T) {
	onEach(t, allEngines(), func(f *fixture) {
		f.exec(f.pick("CREATE TYPE rating AS ENUM ('G', 'PG'); CREATE TABLE film (name text, rated rating, day date, n int CHECK (n > 5))",
			"CREATE TABLE film (name text, rated enum('G', 'PG'), day date, n int CHECK (n > 5))",
			"CREATE TABLE film (name text, rated text CHECK (rated IN ('G', 'PG')), day date, n int CHECK (n > 5))"))
		commands := []string{`\d film`, ".tables"}
		if f.dialect != guard.MySQL {
			commands = append(commands, "describe film", "show tables", "SHOW COLUMNS FROM film")
			assert.Contains(f, f.getHint("sql_query", `SELECT * FROM film WHERE name = "Action"`), "single quotes, as in 'Action'")
		}
		for _, sql := range commands {
			assert.Contains(f, f.getHint("sql_query", sql), "Call sql_schema", sql)
		}
		assert.Contains(f, f.getHint("sql_exec", "INSERT INTO film (rated) VALUES ('X')"), "'G', 'PG'")
		assert.Contains(f, f.getHint("sql_exec", "INSERT INTO film (n) VALUES (1)"), "> 5")
		assert.Contains(f, f.getHint("sql_query", "SELECT "+f.pick("date_format(day, '%Y')", "strftime('%Y', day)", "to_char(day, 'YYYY')")+" FROM film"),
			f.pick("use to_char(", "use date_format(", "use strftime("))
	})
}

func TestCutResultSaysHowToGetTheRest(t *testing.T) {
	f := newFixture(t, sqliteEngine)
	f = f.reopen(f.settings, sqlx.Options{MaxRows: 5, MaxResultChars: 1000})
	for args, expected := range map[string]string{
		`{"sql":"SELECT n FROM ` + series(1) + `"}`:                  `"notes":\["Cut at 5 rows\..*OFFSET`,
		`{"sql":"SELECT n FROM ` + series(1) + `","maxRows":50}`:     `"notes":\["maxRows 50 is above the limit, so 5 applies\.","Cut at 5 rows`,
		`{"sql":"SELECT 1","maxRows":50}`:                            `"notes":\["maxRows 50 [^"]*"\].*"truncated":false`,
		`{"sql":"SELECT hex(zeroblob(150)) FROM ` + series(1) + `"}`: `"notes":\["Cut at 1000 characters\..*OFFSET.*"rowCount":2,`,
		`{"sql":"SELECT hex(zeroblob(5000))"}`:                       `"notes":\["Cut at 1000 characters\..*substr.*0…\[clipped\]"\]\]`,
		`{"sql":"SELECT 1 AS n"}`:                                    `"columns":\["n"\],"rows"`,
	} {
		text := f.text("sql_query", args)
		assert.Regexp(t, expected, text)
		assert.LessOrEqual(t, utf8.RuneCountInString(text), 1000)
	}
}
