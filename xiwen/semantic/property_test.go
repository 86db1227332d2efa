package semantic_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/sluice/sluice/internal/testdb"
	"github.com/sluice/sluice/maxcompute"
	"github.com/sluice/sluice/maxcompute/maxcomputetest"
	"github.com/sluice/sluice/sqlx"
	"github.com/sluice/sluice/sqlx/mysql"
	"github.com/sluice/sluice/sqlx/postgres"
	"github.com/sluice/sluice/tool"
	"github.com/sluice/sluice/xiwen"
	"github.com/sluice/sluice/xiwen/semantic"
)

const randomLayer = `
tables:
  - {name: shops, columns: [{name: id}, {name: zone}]}
  - {name: carts, time: made, columns: [{name: id}, {name: shop_id}, {name: made}, {name: way}, {name: fee}]}
  - {name: items, time: carts.made, columns: [{name: cart_id}, {name: price}]}
  - {name: backs, time: dt, columns: [{name: cart_id}, {name: dt, timeFormat: yyyyMMdd}, {name: price}]}
joins: [{from: carts.shop_id, to: shops.id}, {from: items.cart_id, to: carts.id}, {from: backs.cart_id, to: carts.id}]
metrics:
  - {name: sold, expr: SUM(items.price), filter: "carts.fee > 0"}
  - {name: carts, expr: COUNT(carts.id)}
  - {name: shops, expr: COUNT(DISTINCT carts.shop_id)}
  - {name: back, expr: SUM(backs.price)}
  - {name: net, expr: sold - back}
  - {name: ratio, expr: net / carts}
`

var (
	zones = []string{"east", `o'n\e`, "华南"}
	ways  = []string{"app", "a%; --"}
	null  = math.NaN()
)

// fact is a row of any fact table, already joined. An empty text is a null.
type fact struct {
	table, zone, way string
	day              time.Time
	shop, fee, price int
}

// randomData has null and dangling keys, and crowds its dates at the ends of months.
func randomData(seed uint64) (facts []fact, tables map[string][][]any) {
	r, tables := rand.New(rand.NewPCG(seed, 1)), map[string][][]any{}
	orNull := func(s string) any {
		if s == "" {
			return nil
		}
		return s
	}
	day := func() time.Time {
		return time.Date(2023+r.IntN(3), time.Month(1+r.IntN(5)), r.IntN(6)-3, 0, 0, 0, 0, time.UTC)
	}
	zoneOf := map[int]string{}
	for id := range 5 {
		zoneOf[id] = append(zones, "", zones[0])[id]
		tables["shops"] = append(tables["shops"], []any{id, orNull(zoneOf[id])})
	}
	for id := range 120 {
		cart := fact{table: "carts", shop: r.IntN(6), way: append(ways, "")[r.IntN(3)], day: day(), fee: r.IntN(4)}
		cart.zone = zoneOf[cart.shop]
		made := cart.day.Add(time.Duration(r.IntN(2)) * (24*time.Hour - time.Second)).Format(time.DateTime)
		facts, tables["carts"] = append(facts, cart), append(tables["carts"], []any{id, cart.shop, made, orNull(cart.way), cart.fee})
		for range r.IntN(4) {
			row := cart
			row.table, row.price = "items", r.IntN(100)
			values := []any{id, row.price}
			if r.IntN(4) == 0 {
				row.table, row.day = "backs", day()
				values = []any{id, row.day.Format("20060102"), row.price}
			}
			facts, tables[row.table] = append(facts, row), append(tables[row.table], values)
		}
	}
	return facts, tables
}

func label(day time.Time, grain xiwen.Grain) string {
	switch grain {
	case xiwen.Year:
		return day.Format("2006")
	case xiwen.Quarter:
		return fmt.Sprintf("%d-Q%d", day.Year(), (day.Month()+2)/3)
	case xiwen.Month:
		return day.Format("2006-01")
	case xiwen.Week:
		for day.Weekday() != time.Monday {
			day = day.AddDate(0, 0, -1)
		}
	}
	return day.Format(time.DateOnly)
}

// counterpart returns the day that a row of an earlier period is set beside.
func counterpart(day time.Time, q xiwen.MetricQuery, months int) (time.Time, bool) {
	if q.Comparison == xiwen.YearOnYear {
		months = 12
	} else if days := map[xiwen.Grain]int{xiwen.Day: 1, xiwen.Week: 7}[q.Grain]; days > 0 {
		return day.AddDate(0, 0, days), true
	} else if q.Grain != "" {
		months = map[xiwen.Grain]int{xiwen.Month: 1, xiwen.Quarter: 3, xiwen.Year: 12}[q.Grain]
	}
	if q.Grain == xiwen.Day {
		return day.AddDate(1, 0, 0), day.Month() != 2 || day.Day() != 29
	}
	return day.AddDate(0, 0, 1-day.Day()).AddDate(0, months, 0), true
}

var tablesOf = map[string]string{"sold": "items", "carts": "carts", "shops": "carts", "back": "backs", "net": "items backs", "ratio": "items backs carts"}

// compute works out a metric from the rows of one group. Null is NaN.
func compute(metric string, rows []fact, zeroed bool) float64 {
	switch metric {
	case "net":
		return compute("sold", rows, true) - compute("back", rows, true)
	case "ratio":
		return divide(compute("net", rows, true), compute("carts", rows, true))
	}
	sum, count, shops := 0.0, 0, map[int]bool{}
	for _, f := range rows {
		if f.table == tablesOf[metric] {
			sum, count, shops[f.shop] = sum+float64(f.price), count+1, true
		}
	}
	if count == 0 && !zeroed {
		sum = null
	}
	return map[string]float64{"sold": sum, "back": sum, "carts": float64(count), "shops": float64(len(shops))}[metric]
}

func divide(a, b float64) float64 {
	if b == 0 {
		return null
	}
	return a / b
}

// expected answers a query, whose time range is whole months, with loops and no SQL.
func expected(facts []fact, q xiwen.MetricQuery, months int) map[string][]float64 {
	used := map[string]bool{}
	for _, m := range q.Metrics {
		for table := range strings.FieldsSeq(tablesOf[m]) {
			used[table] = true
		}
	}
	groups, latest := map[string][2][]fact{}, ""
	if q.Grain == "" && len(q.Dimensions) == 0 {
		groups[""] = [2][]fact{}
	}
	for _, f := range facts {
		cells := map[string]string{"zone": f.zone, "way": f.way}
		fails := func(c xiwen.Filter) bool {
			return slices.Contains(c.Values, xiwen.Value(cells[c.Field])) != (c.Operator == xiwen.In)
		}
		if !used[f.table] || f.table == "items" && f.fee == 0 || slices.ContainsFunc(q.Filters, fails) {
			continue
		}
		later, exists := counterpart(f.day, q, months)
		for side, day := range []time.Time{f.day, later} {
			if month := day.Format("2006-01"); side == 1 && (!exists || q.Comparison == "") || month < q.TimeRange.From || month > cmp.Or(q.TimeRange.To, "9") {
				continue
			}
			var key string
			if q.Grain != "" {
				if key = label(day, q.Grain) + "|"; side == 0 {
					latest = max(latest, key)
				}
			}
			for _, d := range q.Dimensions {
				key += cells[d] + "|"
			}
			g := groups[key]
			g[side] = append(g[side], f)
			groups[key] = g
		}
	}
	want := map[string][]float64{}
	for key, g := range groups {
		if q.Grain != "" && q.TimeRange.To == "" && key[:min(len(key), len(latest))] > latest {
			continue
		}
		for _, m := range q.Metrics {
			if want[key] = append(want[key], compute(m, g[0], key != "" && len(used) > 1 && q.Comparison == "")); q.Comparison != "" {
				before := compute(m, g[1], false)
				change := compute(m, g[0], true) - before
				want[key] = append(want[key], before, change, divide(change, math.Abs(before)))
			}
		}
	}
	return want
}

func drawQuery(t *rapid.T) (q xiwen.MetricQuery, months int) {
	subset := func(least int, from ...string) []string {
		return rapid.SliceOfNDistinct(rapid.SampledFrom(from), least, len(from), rapid.ID).Draw(t, "subset")
	}
	q.Metrics, q.Dimensions = subset(1, slices.Sorted(maps.Keys(tablesOf))...), subset(0, "zone", "way")
	for _, field := range subset(0, "zone", "way") {
		f := xiwen.Filter{Field: field, Operator: rapid.SampledFrom([]xiwen.Operator{xiwen.In, xiwen.NotIn}).Draw(t, "operator")}
		for _, v := range subset(1, map[string][]string{"zone": zones, "way": ways}[field]...) {
			f.Values = append(f.Values, xiwen.Value(v))
		}
		q.Filters = append(q.Filters, f)
	}
	q.Grain = rapid.SampledFrom([]xiwen.Grain{"", xiwen.Day, xiwen.Week, xiwen.Month, xiwen.Quarter, xiwen.Year}).Draw(t, "grain")
	if rapid.Bool().Draw(t, "ranged") {
		from := time.Date(rapid.IntRange(2023, 2025).Draw(t, "year"), time.Month(rapid.IntRange(1, 4).Draw(t, "month")), 1, 0, 0, 0, 0, time.UTC)
		months = rapid.IntRange(1, 14).Draw(t, "months")
		q.TimeRange = xiwen.TimeRange{From: from.Format("2006-01"), To: from.AddDate(0, months-1, 0).Format("2006-01")}
	}
	if q.Grain != "" || months > 0 {
		q.Comparison = rapid.SampledFrom([]xiwen.Comparison{"", xiwen.YearOnYear, xiwen.PeriodOnPeriod}).Draw(t, "comparison")
	}
	if q.Grain == xiwen.Week && q.Comparison != "" {
		q.Comparison = xiwen.PeriodOnPeriod
	}
	if q.Limit = rapid.SampledFrom([]int{0, 0, 1, 3}).Draw(t, "limit"); q.Limit > 0 {
		q.Order = []xiwen.OrderTerm{{Field: q.Metrics[0], Descending: rapid.Bool().Draw(t, "descending")}}
	}
	return q, months
}

func figure(cell any) float64 {
	n, err := strconv.ParseFloat(fmt.Sprint(cell), 64)
	if err != nil {
		return null
	}
	return n
}

func agree(t *rapid.T, q xiwen.MetricQuery, want map[string][]float64, answer xiwen.Answer) {
	var leading []float64
	for _, figures := range want {
		leading = append(leading, figures[0])
	}
	if q.Limit > 0 && q.Order[0].Descending {
		slices.SortFunc(leading, func(a, b float64) int { return cmp.Compare(b, a) })
	} else {
		slices.SortFunc(leading, func(a, b float64) int { return cmp.Compare(-b, -a) }) // NaN sorts last this way
	}
	require.Len(t, answer.Rows, min(len(want), cmp.Or(q.Limit, len(want))), answer.SQL)
	for i, encoded := range answer.Rows {
		var row map[string]any
		require.NoError(t, json.Unmarshal(encoded, &row))
		var key string
		for _, name := range append([]string{"period"}, q.Dimensions...) {
			if cell, ok := row[name]; ok {
				text, _ := cell.(string)
				key += text + "|"
			}
		}
		var got []float64
		for _, m := range q.Metrics {
			for _, suffix := range []string{"", "_previous", "_change", "_change_rate"} {
				if cell, ok := row[m+suffix]; ok {
					got = append(got, figure(cell))
				}
			}
		}
		require.InDeltaSlice(t, want[key], got, 1e-6, "%s\n%s", answer.SQL, encoded)
		require.Len(t, got, len(want[key]))
		if delete(want, key); q.Limit > 0 {
			require.InDelta(t, leading[i], got[0], 1e-6, answer.SQL)
		}
	}
}

func TestCompiledQueriesEqualALoop(t *testing.T) {
	for _, engine := range []string{"sqlite", "postgres", "mysql", "mariadb", "maxcompute stand-in"} {
		t.Run(engine, func(t *testing.T) {
			var facts [2][]fact
			var engines [2]*semantic.Engine
			for i := range engines {
				var tables map[string][][]any
				facts[i], tables = randomData(uint64(len(engine)*10 + i))
				engines[i] = engineOn(t, load(t, engine, tables), randomLayer, semantic.Options{})
			}
			rapid.Check(t, func(t *rapid.T) {
				i := rapid.IntRange(0, 1).Draw(t, "data")
				q, months := drawQuery(t)
				answer, err := engines[i].Metrics(t.Context(), q)
				require.NoError(t, err)
				agree(t, q, expected(facts[i], q, months), answer)
			})
		})
	}
}

var randomColumns = map[string]string{
	"shops": "id INT, zone VARCHAR(20)", "carts": "id INT, shop_id INT, made DATETIME, way VARCHAR(20), fee INT",
	"items": "cart_id INT, price INT", "backs": "cart_id INT, dt VARCHAR(8), price INT",
}

func load(t *testing.T, engine string, tables map[string][][]any) tool.Set {
	if engine == "maxcompute stand-in" {
		return warehouse(t, tables, &maxcompute.Options{MaxResultChars: 1_000_000})
	}
	var script string
	for name, columns := range randomColumns {
		var rows []string
		for _, row := range tables[name] {
			cells := make([]string, len(row))
			for i, cell := range row {
				if cells[i] = "'" + strings.ReplaceAll(fmt.Sprint(cell), "'", "''") + "'"; cell == nil {
					cells[i] = "NULL"
				}
			}
			rows = append(rows, "("+strings.Join(cells, ",")+")")
		}
		script += fmt.Sprintf("CREATE TABLE %s (%s); INSERT INTO %[1]s VALUES %[3]s;", name, columns, strings.Join(rows, ","))
	}
	return serverWith(t, engine, script)
}

// serverWith returns tools on a new database of that engine, after a script in SQLite's spelling.
func serverWith(t *testing.T, engine, script string) tool.Set {
	if engine == "sqlite" {
		return database(t, script)
	}
	db := testdb.New(t, testdb.Engine(engine))
	var p interface {
		sqlx.Provider
		Close() error
	}
	var err error
	if engine == "postgres" {
		db.Exec(t, strings.ReplaceAll(script, "DATETIME", "TIMESTAMP"))
		p, err = postgres.Open(sqlx.Settings{URL: db.URL})
	} else {
		db.Exec(t, strings.ReplaceAll(script, `\`, `\\`))
		p, err = mysql.Open(sqlx.Settings{URL: db.URL})
	}
	require.NoError(t, err)
	t.Cleanup(func() { _ = p.Close() })
	tools, err := sqlx.Tools(p, &sqlx.Options{SkipApproval: true, MaxResultChars: 1_000_000})
	require.NoError(t, err)
	return tools
}

func warehouse(t *testing.T, rows map[string][][]any, options *maxcompute.Options) tool.Set {
	var tables []maxcomputetest.Table
	for name, columns := range randomColumns {
		table := maxcomputetest.Table{Name: name, Rows: rows[name], Bytes: 1 << 20}
		for column := range strings.SplitSeq(columns, ", ") {
			name, kind, _ := strings.Cut(column, " ")
			table.Columns = append(table.Columns, maxcompute.Column{Name: name, Type: cmp.Or(map[string]string{"INT": "BIGINT", "DATETIME": kind}[kind], "STRING")})
		}
		tables = append(tables, table)
	}
	w, err := maxcomputetest.New(nil, tables...)
	require.NoError(t, err)
	t.Cleanup(func() { _ = w.Close() })
	tools, err := maxcompute.Tools(w, options)
	require.NoError(t, err)
	return tools
}
