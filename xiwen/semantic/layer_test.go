package semantic_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/xiwen/semantic"
)

const twoTables = "tables:\n  - {name: a, columns: [{name: x}]}\n  - {name: b, columns: [{name: y}]}\n"

var faults = map[string]string{
	"  - {name: A}":                                          `line 4: the table "A" is already on line 2`,
	"  - {role: fact}":                                       "line 4: a table has no name",
	"  - {name: c, role: cube}":                              "line 4: role must be dim or fact",
	"  - {name: c, time: a.x}":                               "line 4: no join leads from c",
	"  - {name: c, columns: [{name: z, sync: often}]}":       "line 4: expected true or false",
	"  - {name: c, columns: [{name: z}, {name: z}]}":         "line 4: the column c.z is already",
	"joins: [{from: a.x, to: b.z}]":                          `line 4: "b.z" is not a table.column`,
	"metrics: [{name: m, expr: SUM(a.x), filter: x > 1}]":    "write x with its table",
	"joins: [{from: a.x}]":                                   "line 4: a join needs from and to",
	"metrics: [{name: m, expr: SUM(a.x), filtre: x}]":        `line 4: unknown key "filtre"`,
	"metrics: [{name: m}]":                                   "line 4: the metric \"m\" needs an expr",
	"metrics: [{name: m, expr: a.x}]":                        "must be inside an aggregate",
	"metrics: [{name: m, expr: COUNT(*)}]":                   "which table it is over",
	"metrics: [{name: m, expr: SUM(a.x * b.y)}]":             "no joins lead from one",
	"metrics: [{name: m, expr: SUM(a.x), filter: b.y}]":      "no join leads from a to b.y",
	"metrics: [{name: m, expr: SUM(a.x) -- all}]":            "comments and semicolons",
	"metrics: [{name: m, expr: SUM(a.x) / }]":                "nothing follows a /",
	"metrics: [{name: m, expr: n}, {name: n, expr: m}]":      "in terms of itself",
	"metrics: [{name: m, expr: SUM(a.x), filter: 1) OR (1}]": "closes nothing",
	"verified: [{question: q}]":                              "line 4: a verified query needs",
	"version: 2\nlater: true":                                "has version 2",
	"---\nmetrics: []":                                       "one YAML document",
}

func TestLayerFaults(t *testing.T) {
	for addition, want := range faults {
		_, err := semantic.ParseLayer([]byte(twoTables + addition))
		assert.ErrorContains(t, err, want)
	}
}

func TestFormulas(t *testing.T) {
	tools := database(t, "CREATE TABLE a (x); CREATE TABLE b (y); INSERT INTO a VALUES (1), (2), (2); INSERT INTO b VALUES (2)")
	for definition, want := range map[string]string{
		`expr: "SUM(a.x) / COUNT(*) / 5 * 3"`:                                                      "1",
		`expr: "ROUND(sum (a.x / 4), 1)"`:                                                          "1.3",
		`expr: "SUM(a.x) / CASE WHEN MAX(b.y) > 1 THEN 2 ELSE 0 END"`:                              "2.5",
		`expr: "SUM(a.x) / -(SUM(b.y) - 2)"`:                                                       "null",
		`expr: "COUNT(a.x) FILTER (WHERE a.x = 2) / COUNT(a.x) * 3"`:                               "2",
		`expr: COUNT(a.x), filter: "a.x = 1 OR a.x IN (SELECT MAX(y) + 1 FROM b WHERE b.y = a.x)"`: "1",
	} {
		e := engineOn(t, tools, twoTables+"metrics: [{name: m, "+definition+"}]", semantic.Options{})
		assert.Equal(t, `[{"m":`+want+`}]`, rows(ask(t, e, "m")), definition)
	}
}

func FuzzParseLayer(f *testing.F) {
	for addition := range faults {
		f.Add(twoTables + addition)
	}
	f.Add(file(f, "clinic.yaml"))
	f.Fuzz(func(t *testing.T, text string) {
		layer, err := semantic.ParseLayer([]byte(text))
		assert.NotEqual(t, layer == nil, err == nil)
	})
}

// Xiwen's files have every key, and no joins, times or formulas.
func TestXiwensOwnFormat(t *testing.T) {
	const config = `tables:
- name: dim_shop
  role: dim
  description: 门店
  columns:
  - {name: shop_id, role: primary_key, description: 编号, alias: [], sync: false}
  - {name: shop_name, role: dimension, description: '', alias: [门店名称], sync: true}
- name: fact_till
  role: fact
  description:
  columns:
  - {name: shop_id, role: foreign_key, description: 编号, alias: [], sync: false}
  - {name: taken, role: measure, description: 金额, alias: [流水], sync: false}
metrics:
- name: 流水
  description: 收银金额
  relevant_columns: [fact_till.taken]
  alias: [流水]
`
	tools := database(t, "CREATE TABLE dim_shop (shop_id, shop_name); CREATE TABLE fact_till (shop_id, taken); INSERT INTO dim_shop VALUES (1, '甲'); INSERT INTO fact_till VALUES (1, 2), (1, 3)")
	assert.Contains(t, ask(t, engineOn(t, tools, config, semantic.Options{}), "各门店的流水").Message, "has no expr")
	assert.Equal(t, `[{"shop_name":"甲","流水":5}]`, rows(ask(t, engineOn(t, tools, config+"  expr: SUM(fact_till.taken)", semantic.Options{}), "各门店的流水")))
}

func TestCheck(t *testing.T) {
	layer := strings.NewReplacer("{name: n, role: measure}", "{name: n}\n      - {name: gone}", "COUNT(visits.id)", "COUNT(nosuch(visits.id))").Replace(file(t, "clinic.yaml"))
	problems, err := engineOn(t, database(t, file(t, "clinic.sql")), layer+"verified: [{question: q, sql: SELECT nope}]", semantic.Options{}).Check(t.Context())
	require.NoError(t, err)
	wants := []string{"no column beds.gone", "tags.patient_id is not many-to-one", "metric visit_count: no such function", "names both fees and billed", "has no expr", `verified question "q"`}
	require.Len(t, problems, len(wants), problems)
	for i, want := range wants {
		assert.Contains(t, problems[i].Message, want)
		assert.Equal(t, i == 3 || i == 4, problems[i].Warning)
	}
}

func TestDraftWorksAsItIs(t *testing.T) {
	tools := database(t, `CREATE TABLE "the.teams" (org INT, no INT, "team name" TEXT, password TEXT, PRIMARY KEY (org, no));
		CREATE TABLE pitches (id INTEGER PRIMARY KEY, city TEXT);
		CREATE TABLE games (org INT, team_no INT, pitch_id INT, played DATE, "goals for" INT, FOREIGN KEY (org, team_no) REFERENCES "the.teams");
		INSERT INTO "the.teams" VALUES (1, 1, 'Owls', 'hunter2'), (2, 1, 'Bats', 'hunter2'); INSERT INTO pitches VALUES (1, 'Oslo');
		INSERT INTO games VALUES (1, 1, 1, '2025-01-01', 2), (2, 1, 1, '2025-01-01', 5), (2, 1, 1, '2024-01-01', 1)`)
	draft, err := semantic.Draft(t.Context(), tools, nil)
	require.NoError(t, err)
	assert.Contains(t, string(draft), "{name: password, role: dimension}")
	e := engineOn(t, tools, string(draft), semantic.Options{})
	problems, err := e.Check(t.Context())
	require.NoError(t, err)
	assert.Empty(t, problems)
	assert.Equal(t, `[{"team name":"Bats","goals for":5},{"team name":"Owls","goals for":2}]`, rows(ask(t, e, "goals for by team in Oslo in 2025")), string(draft))
}

func TestDraftOnServers(t *testing.T) {
	_, tables := randomData(1)
	for _, engine := range []string{"postgres", "mysql", "maxcompute stand-in"} {
		t.Run(engine, func(t *testing.T) {
			tools := load(t, engine, tables)
			draft, err := semantic.Draft(t.Context(), tools, nil)
			require.NoError(t, err)
			e := engineOn(t, tools, string(draft), semantic.Options{})
			problems, err := e.Check(t.Context())
			require.NoError(t, err)
			for _, p := range problems {
				assert.Equal(t, "maxcompute stand-in", engine, "only there does a date in text need a timeFormat")
				assert.Contains(t, p.Message, "backs has no time")
			}
			assert.Equal(t, fmt.Sprintf(`[{"cart_count":%d}]`, len(tables["carts"])), rows(ask(t, e, "how many carts since 2020")))
			assert.Contains(t, ask(t, e, `fee for o'n\e`).Message, `shops.zone is o'n\e`)
		})
	}
}

func BenchmarkDraft(b *testing.B) {
	var script strings.Builder
	for i := range 500 {
		fmt.Fprintf(&script, "CREATE TABLE cart%d (id INTEGER PRIMARY KEY, made DATE, fee INT); CREATE TABLE item%[1]d (cart%[1]d_id INT, price%[1]d INT, qty INT);", i)
	}
	tools := database(b, script.String())
	for b.Loop() {
		draft, err := semantic.Draft(b.Context(), tools, nil)
		require.NoError(b, err)
		require.Contains(b, string(draft), "time: cart499.made")
	}
}
