package semantic_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/bound"
	"github.com/sluice/sluice/tool"
	"github.com/sluice/sluice/xiwen"
	"github.com/sluice/sluice/xiwen/semantic"
	"github.com/sluice/sluice/xiwen/semantic/internal/layer"
	"github.com/sluice/sluice/xiwen/semantic/internal/source"
)

var engines = []string{"sqlite", "postgres", "mysql", "mariadb"}

// computes checks what xiwen_metrics says to each set of arguments, which are given without their braces.
func computes(t *testing.T, engine, script, layer string, wants map[string]string) {
	t.Run(engine, func(t *testing.T) {
		tools, err := xiwen.Tools(engineOn(t, serverWith(t, engine, script), layer, semantic.Options{}), nil)
		require.NoError(t, err)
		for args, want := range wants {
			text, _ := tool.Render(tools.Invoke(t.Context(), "xiwen_metrics", []byte("{"+args+"}")))
			assert.Contains(t, text, want, args)
		}
	})
}

// where is the arguments for the metric n under one filter.
func where(field, operator, value string) string {
	return `"metrics":["n"],"filters":[{"field":"` + field + `","operator":"` + operator + `","values":["` + value + `"]}]`
}

func TestFiltersOnDates(t *testing.T) {
	const script = `CREATE TABLE t (made DATETIME, sent VARCHAR(30), dk INT);
		INSERT INTO t VALUES ('2025-01-31 09:00:00', '2025-01-31T09:00:00', 20250131), ('2025-01-31 15:00:00', '2025-01-31T15:00:00', 20250131),
			('2025-03-01 00:00:00', '2025-03-01T00:00:00', 20250301)`
	const layer = `{tables: [{name: t, time: dk, columns: [{name: made}, {name: sent}, {name: dk}]}],
		metrics: [{name: n, expr: COUNT(t.dk), time: t.sent}]}`
	wants := map[string]string{where("dk", "gt", "2025-01-31 12:00"): "is not a period"}
	for _, field := range []string{"made", "sent", "dk"} {
		for _, day := range []string{"2025-01-31", "2025/1/31", "20250131"} {
			wants[where(field, "lte", day)], wants[where(field, "gt", day)] = `{"n":2}`, `{"n":1}`
		}
		wants[where(field, "gt", "last week")] = "is not a period"
		if field != "dk" {
			wants[where(field, "lt", "2025-01-31 12:00")], wants[where(field, "lte", "2025-01-31T15:00")] = `{"n":1}`, `{"n":2}`
		}
	}
	for _, engine := range engines {
		computes(t, engine, script, layer, wants)
	}
}

const counted = "{tables: [{name: t, columns: [{name: x}]}], metrics: [{name: n, expr: COUNT(t.x)}]}"

func TestNumbersAreOrderedOnlyAgainstNumbers(t *testing.T) {
	computes(t, "sqlite", "CREATE TABLE t (x INT); INSERT INTO t VALUES (5), (5000)", counted, map[string]string{
		where("x", "lt", "1000"): `{"n":1}`, where("x", "lt", "1,000"): "is not a value of the type of t.x",
	})
}

func TestComparisonsKeepTheEarlierPeriod(t *testing.T) {
	const script = `CREATE TABLE days (dk INT, year INT, month INT); CREATE TABLE t (dk INT);
		INSERT INTO days VALUES (20240105, 2024, 1), (20250105, 2025, 1); INSERT INTO t VALUES (20240105), (20250105), (20250105)`
	const layer = `{tables: [{name: t, time: dk, columns: [{name: dk}]}, {name: days, columns: [{name: dk}, {name: year}, {name: month}]}],
		joins: [{from: t.dk, to: days.dk}], metrics: [{name: n, expr: COUNT(t.dk)}]}`
	const yearly, refused = `,"grain":"year","comparison":"year_on_year"`, "use timeRange and grain"
	computes(t, "sqlite", script, layer, map[string]string{
		where("t.dk", "in", "2025") + yearly:                                           refused,
		where("year", "in", "2025") + yearly:                                           refused,
		`"metrics":["n"],"dimensions":["days.dk"]` + yearly:                            refused,
		where("month", "in", "1") + `,"grain":"month","comparison":"period_on_period"`: refused,
		where("month", "in", "1") + yearly:                                             `{"period":"2025","n":2,"n_previous":1,`,
	})
}

func TestJoinToAnInheritedTable(t *testing.T) {
	const script = `CREATE TABLE t (x INT); CREATE TABLE p (id INT PRIMARY KEY); CREATE TABLE child () INHERITS (p);
		INSERT INTO t VALUES (1); INSERT INTO p VALUES (1); INSERT INTO child VALUES (1)`
	const layer = `{tables: [{name: t, columns: [{name: x}]}, {name: p, columns: [{name: id}]}],
		joins: [{from: t.x, to: p.id}], metrics: [{name: n, expr: COUNT(t.x)}]}`
	computes(t, "postgres", script, layer, map[string]string{`"metrics":["n"],"dimensions":["p.id"]`: "is not many-to-one"})
}

func TestJoinFromANumberToText(t *testing.T) {
	const script = `CREATE TABLE t (x INT); CREATE TABLE padded (k VARCHAR(5) PRIMARY KEY); CREATE TABLE plain (k VARCHAR(5) PRIMARY KEY);
		INSERT INTO t VALUES (1); INSERT INTO padded VALUES ('1'), ('01'); INSERT INTO plain VALUES ('1'), ('2')`
	const layer = `{tables: [{name: t, columns: [{name: x}]}, {name: padded, columns: [{name: k}]}, {name: plain, columns: [{name: k}]}],
		joins: [{from: t.x, to: padded.k}, {from: t.x, to: plain.k}], metrics: [{name: n, expr: COUNT(t.x)}]}`
	for _, engine := range []string{"sqlite", "mysql", "mariadb"} {
		computes(t, engine, script, layer, map[string]string{
			`"metrics":["n"],"dimensions":["padded.k"]`: "is not many-to-one",
			`"metrics":["n"],"dimensions":["plain.k"]`:  `[{"k":"1","n":1}]`,
		})
	}
}

func TestAKeyThatIsRepeatedLaterIsNoticed(t *testing.T) {
	const script = `CREATE TABLE t (x INT); CREATE TABLE a (id INT); CREATE TABLE b (id INT);
		INSERT INTO t VALUES (1); INSERT INTO a VALUES (1); INSERT INTO b VALUES (1)`
	const layer = `{tables: [{name: t, columns: [{name: x}]}, {name: a, columns: [{name: id, alias: [ay]}]}, {name: b, columns: [{name: id, alias: [bee]}]}],
		joins: [{from: t.x, to: a.id}, {from: t.x, to: b.id}], metrics: [{name: n, expr: COUNT(t.x)}]}`
	for _, engine := range engines {
		t.Run(engine, func(t *testing.T) {
			tools := serverWith(t, engine, script)
			e := engineOn(t, tools, layer, semantic.Options{})
			assert.Equal(t, `[{"a_id":1,"b_id":1,"n":1}]`, rows(ask(t, e, "n by ay and bee")))
			exec(t, tools, "INSERT INTO b VALUES (1)")
			assert.Contains(t, ask(t, e, "n by ay and bee").Message, "Not answered: the join t.x -> b.id (line 2) is not many-to-one")
			assert.Equal(t, `[{"id":1,"n":1}]`, rows(ask(t, e, "n by ay")))
		})
	}
}

// Values of uneven length make pages of uneven size.
func TestValuesAreReadAcrossPages(t *testing.T) {
	values := make([]string, 4500)
	for i := range values {
		values[i] = fmt.Sprintf("v%04d%s", i, strings.Repeat("x", i/1500%2*150))
	}
	script := "CREATE TABLE t (x VARCHAR(200)); INSERT INTO t VALUES ('" + strings.Join(values, "'), ('") + "')"
	for _, engine := range engines {
		t.Run(engine, func(t *testing.T) {
			l, err := layer.Parse([]byte(counted))
			require.NoError(t, err)
			s, err := source.New(serverWith(t, engine, script).With(bound.Chars(50_000)), "")
			require.NoError(t, err)
			got, more, err := s.Values(t.Context(), l.Column("t.x"))
			require.NoError(t, err)
			assert.False(t, more)
			assert.Equal(t, values, got)
		})
	}
}

func TestFactsOfAnyTypeAreUnited(t *testing.T) {
	const script = `CREATE TABLE a (x INT); CREATE TABLE b (d DATE); CREATE TABLE c (d DATE, wait INTERVAL);
		INSERT INTO a VALUES (1); INSERT INTO b VALUES ('2025-01-02'); INSERT INTO c VALUES ('2025-03-04', '2 hours')`
	const layer = `{tables: [{name: a, columns: [{name: x}]}, {name: b, columns: [{name: d}]}, {name: c, columns: [{name: d}, {name: wait}]}],
		metrics: [{name: n, expr: COUNT(a.x)}, {name: first, expr: MIN(b.d)}, {name: last, expr: MAX(c.d)}, {name: wait, expr: AVG(c.wait)}]}`
	computes(t, "postgres", script, layer, map[string]string{
		`"metrics":["n","first","last","wait"]`: `[{"n":1,"first":"2025-01-02","last":"2025-03-04","wait":"02:00:00"}]`,
		`"metrics":["last","first","n"]`:        `[{"last":"2025-03-04","first":"2025-01-02","n":1}]`,
	})
}

func TestFiltersOnSingleFloats(t *testing.T) {
	for _, engine := range engines {
		computes(t, engine, "CREATE TABLE t (x FLOAT(24)); INSERT INTO t VALUES (4.1), (0.1), (5)", counted, map[string]string{
			where("x", "gte", "4.1"): `{"n":2}`, where("x", "gt", "0.1"): `{"n":2}`, where("x", "in", "4.1"): `{"n":1}`,
		})
	}
}

func TestDivisionByACast(t *testing.T) {
	const layer = `{tables: [{name: t, columns: [{name: x}]}], metrics: [{name: mean, expr: "SUM(t.x) / COUNT(t.x)::int::double precision"}]}`
	computes(t, "postgres", "CREATE TABLE t (x INT); INSERT INTO t VALUES (1), (2)", layer, map[string]string{`"metrics":["mean"]`: `{"mean":1.5}`})
}

func TestLongNamesStayWhole(t *testing.T) {
	const name = "不含税且已扣除退款与平台补贴的线上销售总额"
	const layer = `{tables: [{name: t, time: d, columns: [{name: d}]}], metrics: [{name: ` + name + `, expr: COUNT(t.d)}]}`
	computes(t, "postgres", "CREATE TABLE t (d DATE); INSERT INTO t VALUES ('2025-01-01')", layer, map[string]string{
		`"metrics":["` + name + `"],"grain":"year","comparison":"year_on_year","order":[{"field":"` + name + `_change"}]`: `"` + name + `_change":1,`,
	})
}

func TestALayersFaultIsNotBlamedOnTheCaller(t *testing.T) {
	for _, engine := range engines {
		computes(t, engine, "CREATE TABLE t (y INT)", counted, map[string]string{`"metrics":["n"]`: "check the layer against its database"})
	}
}
