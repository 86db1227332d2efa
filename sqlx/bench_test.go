package sqlx_test

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/guard"
	"github.com/sluice/sluice/sqlx"
	"github.com/sluice/sluice/tool"
)

// fillSales makes a table of nine mixed columns and 10^digits rows.
func (f *fixture) fillSales(digits int) {
	join := func(a, b string) string {
		return f.pick(a+" || "+b, "CONCAT("+a+", "+b+")", a+" || "+b)
	}
	f.exec(`CREATE TABLE sales (id bigint PRIMARY KEY, sku varchar(30), buyer varchar(80), units integer, amount decimal(14,2),
		weight double precision, paid boolean, sold ` + f.pick("timestamp", "datetime", "datetime") + `, remark text);
		INSERT INTO sales SELECT n, ` + join("'SKU-'", "n * 13") + `, ` + join("'客户 no. '", "n % 977") + `, n % 50, n % 99991 / 100.0, n / 7.0, n % 4 = 0,
		'2026-05-17 09:30:00', CASE WHEN n % 3 > 0 THEN 'Leave with the "front desk" before noon' END FROM ` + series(digits) + `;
		ANALYZE ` + f.pick("sales", "TABLE sales", ""))
}

// bare returns the quickest way to drain a query through the driver's own API:
// one round trip, a pool, a deadline, and each value decoded but not encoded.
func (f *fixture) bare() func(ctx context.Context, sql string) (count int, err error) {
	if f.dialect == guard.Postgres {
		pool, err := pgxpool.New(f.Context(), f.settings.URL+"?sslmode=disable")
		require.NoError(f, err)
		f.Cleanup(pool.Close)
		return func(ctx context.Context, sql string) (count int, err error) {
			rows, _ := pool.Query(ctx, sql, pgx.QueryExecModeExec)
			defer rows.Close()
			for ; rows.Next() && err == nil; count++ {
				_, err = rows.Values()
			}
			return count, rows.Err()
		}
	}
	db := f.admin
	if f.dialect == guard.MySQL {
		var err error
		db, err = sql.Open("mysql", fmt.Sprintf("%s:%s@tcp(%s)/%s", f.server.User, f.server.Password, f.server.Addr(), f.server.Name))
		require.NoError(f, err)
		f.Cleanup(func() { require.NoError(f, db.Close()) })
	}
	values, targets := make([]any, 9), make([]any, 9)
	for i := range targets {
		targets[i] = &values[i]
	}
	return func(ctx context.Context, sql string) (count int, err error) {
		rows, err := db.QueryContext(ctx, sql)
		if err != nil {
			return 0, err
		}
		defer rows.Close()
		for ; rows.Next() && err == nil; count++ {
			err = rows.Scan(targets...)
		}
		return count, rows.Err()
	}
}

type timings []time.Duration

func (t *timings) since(start time.Time) { *t = append(*t, time.Since(start)) }

// median is in microseconds.
func (t *timings) median() float64 {
	slices.Sort(*t)
	return float64((*t)[len(*t)/2]) / float64(time.Microsecond)
}

// BenchmarkQuery alternates a guarded, rendered sql_query with the bare driver
// draining the same rows, so that both meet the same noise.
func BenchmarkQuery(b *testing.B) {
	for _, engine := range allEngines() {
		b.Run(string(engine), func(b *testing.B) {
			f := newFixture(b, engine)
			f.fillSales(5)
			if f.server != nil {
				f.settings.TLS = "disable"
			}
			f = f.reopen(f.settings, sqlx.Options{MaxResultChars: 1_000_000})
			bare := f.bare()
			query, _ := f.tools.Get("sql_query")
			for _, rows := range []int{1, 100, 1000} {
				b.Run(fmt.Sprint(rows), func(b *testing.B) {
					var ours, theirs timings
					for i := 0; b.Loop(); i++ {
						first := 1 + i*7919%99_000
						sql := fmt.Sprintf("SELECT * FROM sales WHERE id BETWEEN %d AND %d", first, first+rows-1)
						args := sqlArgs(sql)
						runs := [2]func(){func() {
							defer ours.since(time.Now())
							result, err := query.Invoke(context.Background(), args)
							if text, failed := tool.Render(result, err); failed || len(result.Rows) != rows {
								b.Fatal(text)
							}
						}, func() {
							defer theirs.since(time.Now())
							ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
							defer cancel()
							if count, err := bare(ctx, sql); err != nil || count != rows {
								b.Fatal(count, err)
							}
						}}
						runs[i%2]()
						runs[1-i%2]()
					}
					b.ReportMetric(0, "ns/op")
					b.ReportMetric(ours.median(), "sluice-µs")
					b.ReportMetric(theirs.median(), "bare-µs")
					b.ReportMetric(ours.median()/theirs.median(), "ratio")
				})
			}
		})
	}
}

// BenchmarkVariedQuery times what makes a one-row query cost more than in BenchmarkQuery.
func BenchmarkVariedQuery(b *testing.B) {
	for _, engine := range allEngines() {
		b.Run(string(engine), func(b *testing.B) {
			f := newFixture(b, engine)
			f.fillSales(3)
			b.Run("new word", func(b *testing.B) {
				for i := 0; b.Loop(); i++ {
					_, err := f.run("sql_query", fmt.Sprintf("SELECT id AS alias%d FROM sales WHERE id = 7", i))
					require.NoError(b, err)
				}
			})
			b.Run("string parameter", func(b *testing.B) {
				for b.Loop() {
					_, err := f.invokeWithParams("sql_query", "SELECT id FROM sales WHERE id = ?", quoteJSON("7"))
					require.NoError(b, err)
				}
			})
		})
	}
}

// BenchmarkMillionRows times the cut result of SELECT * under the default limits.
func BenchmarkMillionRows(b *testing.B) {
	for _, engine := range allEngines() {
		b.Run(string(engine), func(b *testing.B) {
			f := newFixture(b, engine)
			f.fillSales(6)
			for _, c := range [][2]string{{"all", ""}, {"limit", " LIMIT 900000"}, {"filter", " WHERE id > 0"}} {
				name, sql := c[0], "SELECT * FROM sales"+c[1]
				b.Run(name, func(b *testing.B) {
					for b.Loop() {
						result, err := f.run("sql_query", sql)
						require.NoError(b, err)
						require.True(b, result.Truncated)
					}
				})
			}
		})
	}
}

// BenchmarkSchema runs sql_schema and sql_stats on small and large catalogs.
func BenchmarkSchema(b *testing.B) {
	for _, engine := range allEngines() {
		for _, tables := range []int{500, 5000} {
			b.Run(fmt.Sprintf("%s/%d", engine, tables), func(b *testing.B) {
				f := newFixture(b, engine)
				f.createTables(tables)
				for _, call := range [][3]string{
					{"list", "sql_schema", `{}`}, {"table", "sql_schema", `{"table":"ledger_77"}`}, {"full", "sql_schema", `{"detail":"full"}`},
					{"search", "sql_schema", `{"search":"ledger 77 owner"}`}, {"stats", "sql_stats", `{}`}, {"health", "sql_health", `{}`},
				} {
					b.Run(call[0], func(b *testing.B) {
						for b.Loop() {
							f.text(call[1], call[2])
						}
					})
				}
			})
		}
	}
}

func (f *fixture) createTables(count int) {
	const batch = 100
	for start := 0; start < count; start += batch {
		var script strings.Builder
		for i := start; i < start+batch; i++ {
			fmt.Fprintf(&script, `CREATE TABLE ledger_%d (id bigint PRIMARY KEY, owner_id bigint NOT NULL, label varchar(40) UNIQUE,
				balance decimal(14,2) DEFAULT 0, opened date, closed boolean);`, i)
		}
		f.exec(script.String())
	}
}
