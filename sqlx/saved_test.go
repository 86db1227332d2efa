package sqlx_test

import (
	"context"
	"fmt"
	"log"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/guard"
	"github.com/sluice/sluice/internal/testdb"
	"github.com/sluice/sluice/sqlx"
	"github.com/sluice/sluice/sqlx/sqlite"
	"github.com/sluice/sluice/tool"
	"github.com/sluice/sluice/tool/tooltest"
)

func ExampleSavedTools() {
	db, err := sqlite.Open(sqlx.Settings{})
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()
	tools, _ := sqlx.SavedTools(db, []sqlx.SavedQuery{{
		Name:        "due_date",
		Description: "Works out when an invoice is due.",
		SQL:         "SELECT date(:sent, :days || ' days') AS due",
		Params: []sqlx.SavedParam{
			{Name: "sent", Type: sqlx.TypeDate},
			{Name: "days", Type: sqlx.TypeInteger, Default: "30"},
		},
	}}, nil)
	fmt.Println(tools.Invoke(context.Background(), "due_date", []byte(`{"sent":"2026-01-15"}`)))
	// Output: {"connection":"default","columns":["due"],"rows":[["2026-02-14"]],"rowCount":1,"truncated":false} <nil>
}

// saved returns the tool for q, which it names "q".
func (f *fixture) saved(q sqlx.SavedQuery, options *sqlx.Options) tool.Tool {
	f.Helper()
	q.Name, q.Description = "q", "A saved query."
	tools, err := sqlx.SavedTools(f.provider, []sqlx.SavedQuery{q}, options)
	require.NoError(f, err)
	return tools[0]
}

func (f *fixture) rendered(t tool.Tool, args string) string {
	text, _ := tool.Render(t.Invoke(f.Context(), []byte(args)))
	return text
}

func TestSavedQueryBindsEachType(t *testing.T) {
	onEach(t, allEngines(), func(f *fixture) {
		f.exec("CREATE TABLE item (id bigint, name varchar(40), price decimal(10, 2), sold boolean, day date)")
		f.exec("INSERT INTO item VALUES (9007199254740993, 'it''s; --', 1.10, true, '2026-02-28'), (9007199254740992, 'b', 1.10, true, '2026-02-28')")
		for _, c := range []struct {
			column     string
			as         sqlx.ParamType
			value      string
			wantedRows int
		}{
			{"id", sqlx.TypeInteger, `9007199254740993`, 1},
			{"id", sqlx.TypeInteger, `"9007199254740993"`, 1},
			{"id", sqlx.TypeInteger, `9007199254740993.0`, 1},
			{"name", "", `"it's; --"`, 1},
			{"name", "", `"' OR '1' = '1"`, 0},
			{"price", sqlx.TypeNumber, `1.1`, 2},
			{"sold", sqlx.TypeBoolean, `true`, 2},
			{"sold", sqlx.TypeBoolean, `"false"`, 0},
			{"day", sqlx.TypeDate, `"2026-02-28"`, 2},
		} {
			q := sqlx.SavedQuery{SQL: "SELECT id FROM item WHERE " + c.column + " = " + f.pick("$1", "?", "?"), Params: []sqlx.SavedParam{{Name: "v", Type: c.as}}}
			assert.Contains(f, f.rendered(f.saved(q, nil), `{"v":`+c.value+`}`), fmt.Sprintf(`"rowCount":%d,`, c.wantedRows), c)
		}
		optional := f.saved(sqlx.SavedQuery{
			SQL:    f.pick("SELECT id FROM item WHERE $1::text IS NULL OR name = $2", "SELECT id FROM item WHERE ? IS NULL OR name = ?", "SELECT id FROM item WHERE ? IS NULL OR name = ?"),
			Params: []sqlx.SavedParam{{Name: "name", Optional: true}},
			Bind:   []string{"name", "name"},
		}, &sqlx.Options{MaxRows: 1})
		assert.Contains(f, f.rendered(optional, `{"name":"b"}`), `"rowCount":1,"truncated":false`)
		assert.Contains(f, f.rendered(optional, `{"name":null}`), `"rowCount":1,"truncated":true`)
	})
}

func TestSavedWriteNeedsApproval(t *testing.T) {
	onEach(t, allEngines(), func(f *fixture) {
		f.createLog()
		q := sqlx.SavedQuery{Write: true, SQL: "INSERT INTO log VALUES (" + f.pick("$1", "?", ":n") + ")", Params: []sqlx.SavedParam{{Name: "n", Type: sqlx.TypeInteger, Default: "7"}}}
		add := f.saved(q, nil)
		assert.Contains(f, f.rendered(add, `{}`), "n (left out, so 7)")
		assert.Zero(f, f.logged())
		approved := tool.Wrap(add, guard.Ask(func(context.Context, *guard.Request) (bool, error) { return true, nil }))
		assert.Contains(f, f.rendered(approved, `{}`), `"changes":1`)
		assert.Equal(f, "[[7]]", f.rows("SELECT n FROM log"))

		q.Name, q.Description = "add", "Adds."
		tools, err := sqlx.SavedTools(f.provider, []sqlx.SavedQuery{q}, &sqlx.Options{ReadOnly: true})
		require.NoError(f, err)
		assert.Empty(f, tools)
	})
}

func TestSavedReadRunsInReadOnlyMode(t *testing.T) {
	f := newFixture(t, testdb.Postgres)
	f.createLog()
	f.exec("CREATE FUNCTION sneak() RETURNS int LANGUAGE sql AS 'INSERT INTO log VALUES (1) RETURNING n'")
	assert.Contains(t, f.rendered(f.saved(sqlx.SavedQuery{SQL: "SELECT sneak()"}, nil), `{}`), `"code":"denied"`)
	assert.Zero(t, f.logged())
}

func TestSavedQueryChecksArguments(t *testing.T) {
	f := newFixture(t, sqliteEngine)
	q := f.saved(sqlx.SavedQuery{SQL: "SELECT :e, @d, $b, :n, :i, :e -- by name", Params: []sqlx.SavedParam{
		{Name: "i", Type: sqlx.TypeInteger},
		{Name: "n", Type: sqlx.TypeNumber, Optional: true},
		{Name: "b", Type: sqlx.TypeBoolean, Optional: true},
		{Name: "d", Type: sqlx.TypeDate, Optional: true},
		{Name: "e", Enum: []string{"x", "y"}, Default: "y"},
	}}, nil)
	assert.Contains(t, f.rendered(q, `{"i":1,"n":2.5,"d":"2024-02-29"}`), `[["y","2024-02-29",null,2.5,1,"y"]]`)
	for _, args := range []string{
		`{}`, `{"i":null}`, `{"i":1.5}`, `{"i":"1 OR 1"}`, `{"i":[1]}`, `{"i":1,"I":2}`, `{"i":1,"sql":"SELECT 2"}`, `{"i":1,"n":"NaN"}`,
		`{"i":1,"n":1e999}`, `{"i":1,"b":1}`, `{"i":1,"d":"2026-02-29"}`, `{"i":1,"e":"z"}`, `{"i":1,"e":1}`, `{"i":1,"e":{}}`,
	} {
		assert.Contains(t, f.rendered(q, args), `"code":"invalid_argument"`, args)
	}
	tooltest.Run(t, q, `{"i":1}`)
	tooltest.Run(t, f.saved(sqlx.SavedQuery{SQL: "SELECT 1"}, nil), `{}`)
}

func TestSavedPlaceholdersTakeTheRightValues(t *testing.T) {
	f := newFixture(t, sqliteEngine)
	for _, sql := range []string{"SELECT $2, $1", "SELECT ?2, ?1 /* :a */", "SELECT :b, $a WHERE '12:30 @c' > ''"} {
		q := f.saved(sqlx.SavedQuery{SQL: sql, Params: []sqlx.SavedParam{{Name: "a"}, {Name: "b"}}}, nil)
		assert.Contains(t, f.rendered(q, `{"a":"A","b":"B"}`), `[["B","A"]]`, sql)
	}
}

func TestFailedSavedQueryNamesNoOtherTableOrTool(t *testing.T) {
	onEach(t, allEngines(), func(f *fixture) {
		f.exec("CREATE TABLE payroll (salary int)")
		for _, q := range []sqlx.SavedQuery{
			{SQL: "SELECT * FROM absent"},
			{SQL: "SELECT absent FROM payroll"},
			{SQL: "SELECT FROM WHERE"},
			{SQL: "DELETE FROM absent", Write: true},
			{SQL: "VACUUM; CREATE TABLE kept (n int); DELETE FROM absent", Write: true},
		} {
			text := f.rendered(f.saved(q, &sqlx.Options{SkipApproval: true}), `{}`)
			assert.Contains(f, text, `{"error"`, q.SQL)
			assert.NotRegexp(f, `payroll|salary|sql_|Correct the SQL`, text, q.SQL)
		}
	})
}

func TestFaultySavedQueriesAreRefused(t *testing.T) {
	f := newFixture(t, sqliteEngine)
	a, b := sqlx.SavedParam{Name: "a"}, sqlx.SavedParam{Name: "b"}
	for want, q := range map[string]sqlx.SavedQuery{
		"sql are required":         {},
		"write is not set":         {SQL: "DELETE FROM t"},
		"controls the transaction": {SQL: "ROLLBACK", Write: true},
		"no connection":            {SQL: "SELECT 1", Connection: "other"},
		"values for 0":             {SQL: "SELECT ?"},
		"0 placeholders":           {SQL: "SELECT '?'", Params: []sqlx.SavedParam{a}},
		"skips":                    {SQL: "SELECT ?2", Params: []sqlx.SavedParam{a, b}},
		":typo has the name of no": {SQL: "SELECT :typo, :a", Params: []sqlx.SavedParam{a, b}},
		":B has the name of no":    {SQL: "SELECT :B, :A", Params: []sqlx.SavedParam{a, b}},
		"@乙 has the name of no":    {SQL: "SELECT @乙, @甲", Params: []sqlx.SavedParam{a, b}},
		":2 has the name of no":    {SQL: "SELECT :2, :1", Params: []sqlx.SavedParam{a, b}},
		"mixes named":              {SQL: "SELECT ?, :a", Params: []sqlx.SavedParam{a, b}},
		`"b" fills no`:             {SQL: "SELECT :a", Params: []sqlx.SavedParam{a, b}},
		`bind names "c"`:           {SQL: "SELECT ?", Params: []sqlx.SavedParam{a}, Bind: []string{"c"}},
		"is repeated":              {SQL: "SELECT ?, ?", Params: []sqlx.SavedParam{a, a}},
		"type must be":             {SQL: "SELECT ?", Params: []sqlx.SavedParam{{Name: "a", Type: "int"}}},
		"default must be a date":   {SQL: "SELECT ?", Params: []sqlx.SavedParam{{Name: "a", Type: sqlx.TypeDate, Default: "today"}}},
		"must be among enum":       {SQL: "SELECT ?", Params: []sqlx.SavedParam{{Name: "a", Enum: []string{"x"}, Default: "y"}}},
	} {
		q.Name, q.Description = "q", "Faulty."
		_, err := sqlx.SavedTools(f.provider, []sqlx.SavedQuery{q}, nil)
		assert.ErrorContains(t, err, want)
		assert.ErrorContains(t, err, `query "q": `)
	}
}
