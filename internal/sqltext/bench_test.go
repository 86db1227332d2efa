package sqltext

import (
	"fmt"
	"strings"
	"testing"
)

const (
	shortQuery  = "SELECT id, name, total FROM orders WHERE customer_id = 42 ORDER BY id LIMIT 10"
	reportQuery = `WITH paid AS (SELECT customer_id, sum(total) AS spent, count(*) AS n FROM orders WHERE status = 'paid' GROUP BY 1)
		SELECT c.name, p.spent, round(p.spent / p.n, 2), rank() OVER (ORDER BY p.spent DESC) -- best first
		FROM customers c JOIN paid p ON p.customer_id = c.id WHERE lower(c.email) LIKE '%@example.com' ORDER BY 2 DESC LIMIT 20`
)

func BenchmarkCheckRead(b *testing.B) {
	for _, d := range dialects {
		for _, c := range [][2]string{{"short", shortQuery}, {"report", reportQuery}} {
			b.Run(d.name+"/"+c[0], func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					if err := d.CheckRead(c[1]); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

func BenchmarkNames(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		for name := range MySQL.Names(shortQuery) {
			if name == "" {
				b.Fatal("empty name")
			}
		}
	}
}

func BenchmarkSplit(b *testing.B) {
	script := strings.Repeat("UPDATE orders SET status = 'paid' WHERE id = 7;\n", 100)
	for _, d := range dialects {
		b.Run(d.name, func(b *testing.B) {
			b.ReportAllocs()
			b.SetBytes(int64(len(script)))
			for b.Loop() {
				if _, err := d.Split(script); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// BenchmarkHostile shows that time is linear: each shape keeps its rate as the
// text grows.
func BenchmarkHostile(b *testing.B) {
	for _, c := range []struct {
		name        string
		d           *Dialect
		start, unit string
	}{
		{"list", Postgres, "SELECT 1", ", 1"},
		{"with", Postgres, "WITH a AS (SELECT 1)", ", a AS (DELETE FROM t)"},
		{"fields", Postgres, "SELECT a", ".nextval"},
		{"dollars", Postgres, "SELECT $aaaaaaab$", "$aaaaaaa"},
		{"continued", Postgres, `SELECT '\'`, "\n''"},
		{"deep", Postgres, "SELECT 1", "," + strings.Repeat("ts_rewrite(1,2,", 999) + "3" + strings.Repeat(")", 999)},
		{"hints", MySQL, "SELECT 1", "/*+ SET_VAR(time_zone=1) */"},
		{"versions", MySQL, "SELECT 1", "/*!80000 +1 */"},
		{"readings", MySQL, `SELECT '\\' /*!99997*/ /*!100000 */ /*!60000*/ /*!70000*/ /*!80000*/ /*!90000*/ /*M!110000*/ /*M!120000*/`, "+1"},
		{"blocks", MySQL, "", "IF 1 THEN "},
		{"statements", SQLite, "", "SELECT 1;"},
	} {
		for _, size := range []int{64 << 10, 1 << 20} {
			sql := c.start + strings.Repeat(c.unit, size/len(c.unit))
			run := func(name string, f func()) {
				b.Run(fmt.Sprintf("%s/%s/%dKiB", c.name, name, size>>10), func(b *testing.B) {
					b.SetBytes(int64(len(sql)))
					for b.Loop() {
						f()
					}
				})
			}
			run("CheckRead", func() { _ = c.d.CheckRead(sql) })
			run("Split", func() { _, _ = c.d.Split(sql) })
		}
	}
}
