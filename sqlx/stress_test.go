package sqlx_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/guard"
	"github.com/sluice/sluice/internal/testdb"
	"github.com/sluice/sluice/sqlx"
	"github.com/sluice/sluice/tool"
)

var (
	stressCalls = flag.Int("calls", 1280, "calls for TestStress to make on each engine")
	alone       = flag.Bool("alone", false, "also run the tests that would break others on the same servers")
)

const callers = 64

// ledger records what each write was reported to have done.
type ledger struct {
	sync.Mutex
	applied, undone []int
}

// mixedCall makes one call that only the right answer satisfies. One in five
// is canceled at a random moment.
func (f *fixture) mixedCall(random *rand.Rand, id int, book *ledger) {
	ctx, cancel := context.WithCancel(f.Context())
	defer cancel()
	kind, n := random.IntN(100), 1+random.IntN(900)
	canceled := kind == 0 || random.IntN(5) == 0
	if canceled {
		defer time.AfterFunc(time.Duration(random.ExpFloat64()*float64(5*time.Millisecond)), cancel).Stop()
	}
	name := "sql_query"
	var args, want string
	switch {
	case kind == 0:
		args = `{"sql":"SELECT sum(a.n + b.n + c.n + d.n) AS ` + f.marker() + ` FROM numbers a, numbers b, numbers c, numbers d"}`
	case kind < 3:
		name, args, want = "sql_exec", fmt.Sprintf(`{"sql":"INSERT INTO log VALUES (%d); INSERT INTO log VALUES (-%[1]d)"}`, id), `"changes":2`
	case kind < 6:
		name, args, want = "sql_schema", `{"table":"numbers"}`, `"primaryKey":["n"]`
	case kind < 9:
		args, want = fmt.Sprintf(`{"sql":"SELECT absent_%d FROM numbers"}`, id), fmt.Sprintf("absent_%d", id)
	case kind < 30:
		args = fmt.Sprintf(`{"sql":"SELECT n, %d FROM numbers WHERE n >= %d ORDER BY n","maxRows":2}`, id, n)
		want = fmt.Sprintf(`"rows":[[%d,%d],[%d,%[2]d]],"rowCount":2,"truncated":true`, n, id, n+1)
	default:
		args = fmt.Sprintf(`{"sql":"SELECT n, %d FROM numbers WHERE n = %s","params":[%d]}`, id, f.pick("$1", "?", "?"), n)
		want = fmt.Sprintf(`"rows":[[%d,%d]],"rowCount":1,"truncated":false`, n, id)
	}
	result, err := f.tools.Invoke(ctx, name, []byte(args))
	if name == "sql_exec" {
		book.Lock()
		defer book.Unlock()
		if err == nil {
			book.applied = append(book.applied, id)
		} else if assert.NotErrorIs(f, err, sqlx.ErrUnknownOutcome) {
			book.undone = append(book.undone, id)
		}
	}
	// SQLite's readers and its writer wait for each other, and may give up.
	if canceled && errors.Is(err, tool.Canceled) || f.dialect == guard.SQLite && errors.Is(err, tool.Unavailable) {
		return
	}
	text, _ := tool.Render(result, err)
	assert.True(f, want != "" && strings.Contains(text, want), "%s gave %s", args, text)
}

// marker is a name that only this test's statements have.
func (f *fixture) marker() string {
	if f.server == nil {
		return "marker"
	}
	return f.server.Name
}

// sessions counts the connections to the database, other than the asking one.
func (f *fixture) sessions() (n int) {
	require.NoError(f, f.admin.QueryRow(f.pick(
		"SELECT count(*) - 1 FROM pg_stat_activity WHERE datname = current_database() AND backend_type = 'client backend'",
		"SELECT count(*) - 1 FROM information_schema.processlist WHERE db = DATABASE()", "SELECT 0")).Scan(&n))
	return n
}

func liveHeap() uint64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // the second empties the pools
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc
}

// TestMain also checks that no goroutine is left.
func TestStress(t *testing.T) {
	for _, engine := range allEngines() {
		t.Run(string(engine), func(t *testing.T) {
			f := newFixture(t, engine)
			f.admin.SetMaxOpenConns(1)
			f.createLog()
			f.exec("CREATE TABLE numbers (n integer PRIMARY KEY); INSERT INTO numbers SELECT n FROM " + series(3))
			var book ledger
			var heap [2]uint64
			for half := range heap {
				var all sync.WaitGroup
				each := *stressCalls / callers / len(heap)
				for caller := range callers {
					all.Go(func() {
						random := rand.New(rand.NewPCG(uint64(half), uint64(caller)))
						for i := 0; i < each && !t.Failed(); i++ {
							f.mixedCall(random, 1+(half*callers+caller)*each+i, &book)
						}
					})
				}
				all.Wait()
				heap[half] = liveHeap()
			}
			assert.Less(t, heap[1], heap[0]+4<<20, "memory should be flat")

			assert.NotEmpty(t, book.applied)
			assert.Equal(t, 2*len(book.applied), f.logged(), "every write that succeeded is whole, and no other is there")
			for _, id := range book.undone {
				assert.Equal(t, "[]", f.rows("SELECT n FROM log WHERE abs(n) = "+strconv.Itoa(id)))
			}
			require.NoError(t, f.provider.(io.Closer).Close())
			assert.Eventually(t, func() bool { return f.sessions() == 0 }, 30*time.Second, 20*time.Millisecond, "no connection or statement is left")
		})
	}
}

func TestExhaustedPool(t *testing.T) {
	onEach(t, testdb.Engines(), func(f *fixture) {
		const poolSize = 10
		hold, release := context.WithCancel(f.Context())
		var holders sync.WaitGroup
		sleep := "SELECT " + f.pick("pg_sleep", "SLEEP", "") + "(600) AS " + f.marker()
		for range poolSize {
			holders.Go(func() {
				assert.ErrorIs(f, f.provider.Query(hold, sleep, nil, sqlx.NewRowWriter(hold)), context.Canceled)
			})
		}
		require.Eventually(f, func() bool { return f.server.Running(f, sleep) == poolSize }, time.Minute, 10*time.Millisecond)

		ctx, cancel := context.WithTimeout(f.Context(), 50*time.Millisecond)
		defer cancel()
		_, err := f.tools.Invoke(ctx, "sql_query", sqlArgs("SELECT 1"))
		assert.ErrorIs(f, err, tool.Timeout)

		release()
		holders.Wait()
		assert.Equal(f, "[[1]]", f.rows("SELECT 1"))
		assert.Eventually(f, func() bool { return f.server.Running(f, sleep) == 0 }, 30*time.Second, 10*time.Millisecond)
	})
}

func TestConnectionCutMidResult(t *testing.T) {
	onEach(t, testdb.Engines(), func(f *fixture) {
		f.createLog()
		f.exec("INSERT INTO log SELECT n FROM " + series(3))
		cut, proxy := f.proxied()
		// Enough rows to fill the server's buffer come before the one that waits.
		pause := f.pick("pg_sleep(CASE n WHEN 900 THEN 20 ELSE 0 END)", "SLEEP(IF(n = 900, 20, 0))", "")
		sql := "SELECT repeat('x', 100), " + pause + " AS " + f.marker() + " FROM log"
		done := make(chan error)
		go func() { done <- cut.provider.Query(f.Context(), sql, nil, sqlx.NewRowWriter(f.Context())) }()
		require.Eventually(f, func() bool { return f.server.Running(f, sql) == 1 }, time.Minute, 10*time.Millisecond)
		time.Sleep(100 * time.Millisecond)
		proxy.Cut()
		assert.ErrorContains(f, <-done, "the connection was lost")
		assert.Equal(f, "[[1]]", cut.rows("SELECT 1"))
	})
}

func TestWidestResult(t *testing.T) {
	onEach(t, allEngines(), func(f *fixture) {
		columns := make([]string, 2000)
		for i := range columns {
			columns[i] = fmt.Sprintf("'%s' AS c%d", strings.Repeat("v", 100), i)
		}
		result, err := f.run("sql_query", "SELECT "+strings.Join(columns, ","))
		if f.dialect == guard.Postgres { // whose limit is 1,664
			require.ErrorIs(f, err, tool.TooLarge)
			return
		}
		require.NoError(f, err)
		assert.True(f, result.Truncated)
		assert.Equal(f, 2000, strings.Count(result.String(), "…[clipped]"))
	})
}

func TestGigabyteCell(t *testing.T) {
	if !*alone || testing.Short() {
		t.Skip("make stress runs this, which takes gigabytes on the server")
	}
	for _, engine := range allEngines() {
		f := newFixture(t, engine)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := f.run("sql_query", "SELECT "+f.pick("repeat('x', 1000000000)", "repeat('x', 1000000000)", "zeroblob(1000000000)"))
		runtime.ReadMemStats(&after)
		assert.ErrorIs(t, err, tool.TooLarge, engine)
		assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(16<<20), engine)
		assert.Equal(t, "[[1]]", f.rows("SELECT 1"))
	}
}

func TestServerRestart(t *testing.T) {
	supervisor := os.Getenv(testdb.EnvSupervisor)
	if !*alone || supervisor == "" {
		t.Skip("make stress runs this, on servers that it started")
	}
	var fixtures []*fixture
	var calls sync.WaitGroup
	for _, engine := range testdb.Engines() {
		f := newFixture(t, engine)
		f.createLog()
		f.exec("CREATE TABLE numbers AS SELECT n FROM " + series(3))
		slow := "SELECT sum(a.n + b.n + c.n + d.n) AS " + f.marker() + " FROM numbers a, numbers b, numbers c, numbers d"
		calls.Go(func() {
			_, err := f.run("sql_query", slow)
			assert.ErrorIs(t, err, tool.Unavailable, engine)
		})
		calls.Go(func() {
			_, err := f.run("sql_exec", "INSERT INTO log VALUES (1); "+slow)
			assert.Regexp(t, "Nothing was changed|outcome is unknown", fmt.Sprint(err), engine)
		})
		require.Eventually(t, func() bool { return f.server.Running(t, slow) == 2 }, time.Minute, 10*time.Millisecond)
		assert.Equal(t, "[[1]]", f.rows("SELECT 1")) // which leaves an idle connection to go stale
		fixtures = append(fixtures, f)
	}
	time.Sleep(2 * time.Second) // the test servers write their logs lazily
	require.NoError(t, exec.CommandContext(t.Context(), "sh", "-c", `kill -USR1 "$0"`, supervisor).Run())
	calls.Wait()
	for _, f := range fixtures {
		require.Eventually(t, func() bool { return f.admin.PingContext(t.Context()) == nil }, 2*time.Minute, 100*time.Millisecond)
		assert.Equal(t, "[[0]]", f.rows("SELECT count(*) FROM log"), "the very next call works")
		f.exec("INSERT INTO log VALUES (2)")
	}
}
