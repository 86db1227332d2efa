package maxcompute_test

import (
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/sluice/sluice/maxcompute"
	"github.com/sluice/sluice/tool"
)

// pages is a provider with one finished job, whose rows it makes up.
type pages struct {
	maxcompute.Provider
	columns []maxcompute.Column
	row     func(i int) []maxcompute.Value
	total   int
	// most caps a page, and noCursor leaves Next empty.
	most     int
	noCursor bool
	// then may spoil each page.
	then func(maxcompute.ResultRequest, *maxcompute.Page) error
}

func (p *pages) Result(ctx context.Context, r maxcompute.ResultRequest) (maxcompute.Page, error) {
	start, _ := strconv.Atoi(r.Cursor)
	end := min(start+min(r.Limit, cmp.Or(p.most, r.Limit)), p.total)
	page := maxcompute.Page{Job: maxcompute.Job{State: maxcompute.Success}, Columns: p.columns, More: end < p.total}
	for i := start; i < end; i++ {
		page.Rows = append(page.Rows, p.row(i))
	}
	if page.More && !p.noCursor {
		page.Next = strconv.Itoa(end)
	}
	if p.then != nil && ctx.Err() == nil {
		err := p.then(r, &page)
		return page, err
	}
	return page, ctx.Err()
}

// numbered has rows of an index and as much text as width says.
func numbered(total int, width func(i int) int) *pages {
	return &pages{
		columns: []maxcompute.Column{{Name: "i", Type: "BIGINT"}, {Name: "text", Type: "STRING"}}, total: total,
		row: func(i int) []maxcompute.Value {
			return []maxcompute.Value{{Text: strconv.Itoa(i)}, {Text: strings.Repeat("x", width(i))}}
		},
	}
}

func narrow(int) int { return 1 }

func exportTo(name string) args { return args{"jobId": "j", "exportFile": name} }

func exported(t require.TestingT, p maxcompute.Provider, dir, name string) string {
	ask(t, toolsOn(t, p, maxcompute.Options{ExportDir: dir}), "mc_job_result", exportTo(name))
	data, err := os.ReadFile(filepath.Join(dir, name))
	require.NoError(t, err)
	return string(data)
}

func filesIn(t *testing.T, dir string) (names []string) {
	t.Helper()
	require.NoError(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, err error) error {
		names = append(names, name)
		return err
	}))
	return names[1:]
}

func TestCursorsAndExportsSkipNothing(t *testing.T) {
	providers := rapid.Custom(func(t *rapid.T) *pages {
		widths := rapid.SliceOfN(rapid.SampledFrom([]int{0, 5, 300, 2000}), 0, 40).Draw(t, "widths")
		p := numbered(len(widths), func(i int) int { return widths[i] })
		if p.noCursor = rapid.Bool().Draw(t, "noCursor"); !p.noCursor {
			p.most = rapid.IntRange(0, 9).Draw(t, "most")
		}
		return p
	})
	for seed := range 60 {
		p := providers.Example(seed)
		tools := toolsOn(t, p, maxcompute.Options{MaxResultChars: 1000})
		seen := 0
		for in := (args{"jobId": "j", "maxRows": 1 + seed%12}); in["cursor"] != ""; {
			r := ask(t, tools, "mc_job_result", in)
			for _, row := range r.Rows {
				require.True(t, strings.HasPrefix(string(row), fmt.Sprintf("[%d,", seen)), "seed %d", seed)
				seen++
			}
			require.True(t, r.Truncated || r.NextCursor == "")
			in["cursor"] = r.NextCursor
		}
		require.Equal(t, p.total, seen, "seed %d", seed)
		require.Equal(t, p.total, strings.Count(exported(t, p, t.TempDir(), "a.jsonl"), "\n"), "seed %d", seed)
	}
}

func TestExportAdaptsItsPages(t *testing.T) {
	noCursor, tooLarge := numbered(5000, narrow), numbered(5000, narrow)
	noCursor.noCursor = true
	tooLarge.then = func(r maxcompute.ResultRequest, _ *maxcompute.Page) error {
		if r.Limit > 300 {
			return tool.TooLarge
		}
		return nil
	}
	want := "i,text\n"
	for i := range 5000 {
		want += strconv.Itoa(i) + ",x\n"
	}
	assert.Equal(t, want, exported(t, noCursor, t.TempDir(), "a.csv"))
	assert.Equal(t, want, exported(t, tooLarge, t.TempDir(), "a.csv"))

	wide := numbered(2001, func(int) int { return 10_000 })
	wide.then = func(r maxcompute.ResultRequest, _ *maxcompute.Page) error {
		assert.LessOrEqual(t, r.Limit, 2000)
		return nil
	}
	exported(t, wide, t.TempDir(), "a.csv")
}

func TestExportFormats(t *testing.T) {
	w, dir := warehouse(t), filepath.Join(t.TempDir(), "new")
	tools := toolsOn(t, w, maxcompute.Options{ExportDir: dir})
	job := ask(t, tools, "mc_run_sql", args{"sql": "SELECT *, id FROM sluice_values WHERE id < 3"}).JobID
	for name, want := range map[string]string{
		"报表/a.CSV": "id,big,exact,ratio,note,ok,raw,born,ids,id\n" +
			"1,9223372036854775807,12345678901234567890.12,NaN,\"华东 \"\"NaN\"\" <&>\n\",true,0xff00,2026-08-20,\"[1,9007199254740993]\",1\n" +
			"2,-9223372036854775808,-0.10,\"'-Infinity\",\"\",false,0x616263,1970-01-01,[],2\n",
		"./a.jsonl": `{"id":1,"big":"9223372036854775807","exact":"12345678901234567890.12","ratio":"NaN","note":"华东 \"NaN\" <&>\n","ok":true,"raw":"0xff00","born":"2026-08-20","ids":[1,"9007199254740993"],"id_2":1}
{"id":2,"big":"-9223372036854775808","exact":"-0.10","ratio":"-Infinity","note":"","ok":false,"raw":"0x616263","born":"1970-01-01","ids":[],"id_2":2}
`,
	} {
		assert.Equal(t, 2, ask(t, tools, "mc_job_result", args{"jobId": job, "exportFile": name, "maxRows": 1}).ExportedRows)
		got, err := os.ReadFile(filepath.Join(dir, name))
		require.NoError(t, err)
		assert.Equal(t, want, string(got))
	}
}

func TestFormulasStayText(t *testing.T) {
	for _, c := range [][3]string{
		{"STRING", "=1+1", "'=1+1"}, {"STRING", "+1", "'+1"}, {"STRING", "-1-1", "'-1-1"}, {"STRING", "-1", "-1"}, {"STRING", "@a", "'@a"}, {"STRING", "\ta", "'\ta"},
		{"STRING", " \n\u200b=a", "' \n\u200b=a"}, {"STRING", "＝a", "'＝a"}, {"STRING", `a;=b,"`, `a;=b,"`}, {"STRING", "a-b", "a-b"},
		{"BIGINT", "-1", "-1"}, {"DECIMAL", "-1.0E-8", "-1.0E-8"}, {"BIGINT", "-1+a()", "'-1+a()"}, {"DOUBLE", "-Infinity", "'-Infinity"},
	} {
		p := &pages{columns: []maxcompute.Column{{Name: "=name", Type: c[0]}}, total: 1, row: func(int) []maxcompute.Value { return []maxcompute.Value{{Text: c[1]}} }}
		records, err := csv.NewReader(strings.NewReader(exported(t, p, t.TempDir(), "a.csv"))).ReadAll()
		require.NoError(t, err)
		assert.Equal(t, [][]string{{"'=name"}, {c[2]}}, records)
	}
}

func TestExportStaysInsideItsFolder(t *testing.T) {
	top := t.TempDir()
	dir, outside := filepath.Join(top, "exports"), filepath.Join(top, "outside")
	require.NoError(t, errors.Join(os.Mkdir(dir, 0o700), os.Mkdir(outside, 0o700), os.WriteFile(filepath.Join(dir, "old.csv"), []byte("mine"), 0o600),
		os.Symlink(outside, filepath.Join(dir, "out")), os.Symlink("../outside", filepath.Join(dir, "up")),
		os.Symlink("../outside/new.csv", filepath.Join(dir, "link.csv"))))
	before := filesIn(t, top)
	tools := toolsOn(t, numbered(1, narrow), maxcompute.Options{ExportDir: dir})
	for _, name := range []string{
		"../a.csv", "a/../b.csv", filepath.Join(outside, "a.csv"), "~/a.csv", `..\a.csv`, "C:a.csv", ".maxc/a.csv", ".csv", "a\n.csv", "a.sh", "a", "a.csv/",
		"out/a.csv", "up/new/a.csv", "link.csv", "old.csv", "old.csv/a.csv", strings.Repeat("a", 300) + ".csv",
	} {
		assert.Contains(t, call(tools, "mc_job_result", exportTo(name)), "invalid_argument", name)
	}
	assert.Equal(t, before, filesIn(t, top))
	old, err := os.ReadFile(filepath.Join(dir, "old.csv"))
	require.NoError(t, err)
	assert.Equal(t, "mine", string(old))
	assert.Contains(t, call(toolsOn(t, numbered(1, narrow), maxcompute.Options{}), "mc_job_result", exportTo("a.csv")), "set exportDir")
}

func TestOneOfConcurrentExportsGetsTheName(t *testing.T) {
	dir := t.TempDir()
	tools := toolsOn(t, numbered(3000, narrow), maxcompute.Options{ExportDir: dir})
	var won atomic.Int32
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() {
			if _, err := invoke(t.Context(), tools, "mc_job_result", exportTo("a.csv")); err == nil {
				won.Add(1)
			}
		})
	}
	wg.Wait()
	assert.EqualValues(t, 1, won.Load())
	assert.Equal(t, []string{"a.csv"}, filesIn(t, dir))
}

func TestFailedExportLeavesNothing(t *testing.T) {
	var cancel context.CancelFunc
	for want, spoil := range map[string]func(*maxcompute.Page) error{
		"down":           func(*maxcompute.Page) error { return errors.New("down") },
		"canceled":       func(*maxcompute.Page) error { cancel(); return nil },
		"same cursor":    func(page *maxcompute.Page) error { page.Next = "2"; return nil },
		"none of them":   func(page *maxcompute.Page) error { page.Rows, page.Next = nil, ""; return nil },
		"changed":        func(page *maxcompute.Page) error { page.Job.State = maxcompute.Running; return nil },
		"for 1 columns":  func(page *maxcompute.Page) error { page.Columns = page.Columns[:1]; return nil },
		"was cancelled,": func(page *maxcompute.Page) error { page.Job.State = maxcompute.Cancelled; return nil },
	} {
		dir, p := t.TempDir(), numbered(9, narrow)
		p.most, p.then = 2, func(r maxcompute.ResultRequest, page *maxcompute.Page) error {
			if r.Cursor == "" {
				return nil
			}
			return spoil(page)
		}
		var ctx context.Context
		ctx, cancel = context.WithCancel(t.Context())
		_, err := invoke(ctx, toolsOn(t, p, maxcompute.Options{ExportDir: dir}), "mc_job_result", exportTo("sub/a.csv"))
		cancel()
		assert.ErrorContains(t, err, want)
		assert.Empty(t, filesIn(t, dir), want)
	}
}

func TestCappedResultSaysSo(t *testing.T) {
	for name, then := range map[string]func(*maxcompute.Page){
		"flag":  func(page *maxcompute.Page) { page.Capped = true },
		"count": func(page *maxcompute.Page) { page.Total = 4 },
	} {
		p := numbered(3, narrow)
		p.then = func(_ maxcompute.ResultRequest, page *maxcompute.Page) error { then(page); return nil }
		tools := toolsOn(t, p, maxcompute.Options{ExportDir: t.TempDir()})
		for _, in := range []args{{"jobId": "j"}, exportTo("a.csv")} {
			r := ask(t, tools, "mc_job_result", in)
			assert.True(t, r.Capped && r.Truncated && r.NextCursor == "" && len(r.Notes) == 1, "%s: %v: %+v", name, in, r)
		}
	}
}

func TestResultThatEndsAtTheCapSaysSoWithoutATotal(t *testing.T) {
	for total, want := range map[int]bool{9_999: false, 10_000: true} {
		tools := toolsOn(t, numbered(total, narrow), maxcompute.Options{ExportDir: t.TempDir(), MaxRows: 10_000})
		for _, in := range []args{exportTo("a.csv"), {"jobId": "j", "maxRows": 10_000}} {
			assert.Equal(t, want, strings.Contains(call(tools, "mc_job_result", in), "may have capped"), in)
		}
	}
}

func TestPagesAreSizedByWhatMaxcPrints(t *testing.T) {
	for declared, c := range map[string]struct {
		text    string
		printed int
	}{
		"ARRAY<INT>": {"[1" + strings.Repeat(",1", 199) + "]", 200 * len("            1,\n")},
		"STRING":     {strings.Repeat("订", 400), 400 * len(`\u8ba2`)},
	} {
		p := &pages{columns: []maxcompute.Column{{Name: "a", Type: declared}}, total: 2001, row: func(int) []maxcompute.Value { return []maxcompute.Value{{Text: c.text}} }}
		p.then = func(r maxcompute.ResultRequest, _ *maxcompute.Page) error {
			assert.Less(t, r.Limit*c.printed, 16<<20, declared)
			return nil
		}
		assert.Equal(t, 2001, strings.Count(exported(t, p, t.TempDir(), "a.jsonl"), "\n"))
	}
}
