package catalog

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// prose draws from 8,000 English and 8,000 Chinese words, a few of them very common.
type prose struct {
	zipf   *rand.Zipf
	random *rand.Rand
}

func newProse() prose {
	random := rand.New(rand.NewPCG(1, 2))
	return prose{rand.NewZipf(random, 1.01, 1, 7999), random}
}

func (p prose) words(english, chinese int) string {
	var text strings.Builder
	for range english {
		n := p.zipf.Uint64()
		fmt.Fprintf(&text, "%ca%co%cu ", 'b'+n%20, 'b'+n/20%20, 'b'+n/400)
	}
	for range chinese {
		n := p.zipf.Uint64()
		fmt.Fprintf(&text, "%c%c", 0x4E00+n*7%3000, 0x4E00+n*13%2999)
	}
	return text.String()
}

func generated(b *testing.B, files, rows int) project {
	p, text := newProject(b, nil), newProse()
	for f := range files {
		var table strings.Builder
		table.WriteString("id,code,name,price,day,notes,描述\n")
		for i := f * rows; i < (f+1)*rows; i++ {
			fmt.Fprintf(&table, "%d,SKU%07[1]d,%s,%.2f,2024-03-%02d,%s,%s\n", i, text.words(2, 2), text.random.Float64()*1000, 1+i%28, text.words(6, 0), text.words(0, 9))
		}
		p.write(fmt.Sprintf("f%d.csv", f), table.String())
	}
	return p
}

func sizes(b *testing.B, f func(*testing.B, project)) {
	for _, size := range [][2]int{{1, 20_000}, {1, 200_000}, {100, 20}, {1000, 20}, {10_000, 20}} {
		b.Run(fmt.Sprintf("files=%d,rows=%d", size[0], size[1]), func(b *testing.B) { f(b, generated(b, size[0], size[1])) })
	}
}

func openAndClose(b *testing.B, p project) {
	c, err := Open(b.Context(), p.settings())
	require.NoError(b, err)
	require.NoError(b, c.Close())
}

func BenchmarkBuild(b *testing.B) {
	sizes(b, func(b *testing.B, p project) {
		for b.Loop() {
			openAndClose(b, p)
			require.NoError(b, os.Remove(p.path("c.db")))
		}
	})
}

func BenchmarkOpenUnchanged(b *testing.B) {
	sizes(b, func(b *testing.B, p project) {
		openAndClose(b, p)
		for b.Loop() {
			openAndClose(b, p)
		}
	})
}

func BenchmarkRefreshOneFile(b *testing.B) {
	sizes(b, func(b *testing.B, p project) {
		c := p.catalog()
		changes(b, c)
		for b.Loop() {
			p.write("small.csv", "a,b\n1,2")
			changes(b, c)
		}
	})
}

// BenchmarkSearch asks for seven words, drawn as the rows' are.
func BenchmarkSearch(b *testing.B) {
	sizes(b, func(b *testing.B, p project) {
		c, text := p.catalog(), newProse()
		found(b, c, "warm", 10)
		for name, search := range map[string]func(string){
			"rows":   func(query string) { require.NotEmpty(b, found(b, c, query, 10)) },
			"tables": func(query string) { _, _, err := c.FindTables(b.Context(), query, 0, 10); require.NoError(b, err) },
		} {
			b.Run(name, func(b *testing.B) {
				var times []time.Duration
				for b.Loop() {
					query, start := text.words(3, 4), time.Now()
					search(query)
					times = append(times, time.Since(start))
				}
				slices.Sort(times)
				b.ReportMetric(times[len(times)/2].Seconds()*1000, "median-ms")
			})
		}
	})
}
