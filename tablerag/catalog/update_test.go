package catalog

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gofrs/flock"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/sluice/sluice/tool"
)

// asBuilder names a folder for a child process to index, in place of running tests.
const asBuilder = "SLUICE_TEST_BUILD"

func buildAndExit(folder string) {
	limitFileSize()
	if _, err := Open(context.Background(), project{folder: folder}.settings()); err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
	os.Exit(0)
}

func builderProcess(p project, env ...string) *exec.Cmd {
	cmd := exec.Command(os.Args[0])
	cmd.Env = append(append(os.Environ(), asBuilder+"="+p.folder), env...)
	return cmd
}

func manyRows(n int) string {
	var text strings.Builder
	text.WriteString("id,name\n")
	for i := range n {
		fmt.Fprintf(&text, "%d,item%d\n", i, i)
	}
	return text.String()
}

func TestOnlyChangedFilesAreReread(t *testing.T) {
	p := newProject(t, map[string]string{"a.csv": "w,n\napple,1", "b.csv": "w,n\nberry,2", "c.csv": "w,n\ncherry,3"})
	assert.Equal(t, Changes{Read: 3}, changes(t, p.catalog()))
	c, before := p.catalog(), p.read("c.db")
	assert.Equal(t, Changes{Unchanged: 3}, changes(t, c))
	assert.Equal(t, before, p.read("c.db"))

	p.write("a.csv", "w,n\nmango,1")
	p.write("d.csv", "w,n\ndate,4")
	require.NoError(t, os.Remove(p.path("c.csv")))
	assert.Equal(t, Changes{Read: 2, Unchanged: 1, Removed: 1}, changes(t, c))
	assert.Equal(t, "a.csv!A2 b.csv!A2 d.csv!A2", found(t, c, "apple berry cherry date mango", 9))
	assert.False(t, bytes.Contains(p.read("c.db"), []byte("cherry")), "what was removed is erased")
}

func TestCallsNeverAnswerFromAChangedFile(t *testing.T) {
	p := newProject(t, nil)
	c := p.catalog()
	for i := range 10 {
		p.write("a.csv", fmt.Sprintf("w,n\nx,%d", i))
		assert.Equal(t, fmt.Sprintf("[[%d]]", i), rowsOf(t, c, "SELECT n FROM a"))
	}
}

func TestManyFiles(t *testing.T) {
	p := newProject(t, nil)
	for i := range 300 {
		p.write(fmt.Sprintf("f%d.csv", i), fmt.Sprintf("w,n\nx,%d\ny,0\nTotal,%[1]d", i))
	}
	c := p.catalog()
	assert.Equal(t, "[[299]]", rowsOf(t, c, "SELECT sum(n) FROM f299"))
	p.write("f7.csv", "w,n\nx,-1")
	assert.Equal(t, "[[-1]]", rowsOf(t, c, "SELECT sum(n) FROM f7"))
	assert.Equal(t, `[["ok"]]`, rowsOf(t, c, "PRAGMA integrity_check"))
	assert.Equal(t, "[[8]]", rowsOf(t, c, "SELECT n FROM f8_totals"))
}

// amongMany opens a project with many more files, whose names follow a format.
// It returns a way to change one while the last look at the sources is trusted.
func amongMany(t *testing.T, p project, others string) (*Catalog, func(name, text string)) {
	for i := range fewEntries {
		p.write(fmt.Sprintf(others, i), "")
	}
	c := p.catalog()
	changes(t, c)
	return c, func(name, text string) {
		changes(t, c)
		c.trusted = time.Now().Add(time.Hour)
		p.write(name, text)
	}
}

func TestAmongManyFilesTheCitedOnesAreChecked(t *testing.T) {
	p := newProject(t, map[string]string{"a.csv": "w,n\napple,1\nfig,2\nTotal,3"})
	c, write := amongMany(t, p, "other/%d.txt")
	// The watcher's news is thrown away, as if the folder were on a network share.
	change := func(name, text string) {
		write(name, text)
		c.watcher.changed()
	}
	change("a.csv", "w,n\napple,1\nfig,3\nTotal,4")
	assert.Equal(t, "[[4]]", rowsOf(t, c, "SELECT n FROM a_totals"))
	change("a.csv", "w,n\nfig,3\napple,1")
	assert.Equal(t, "a.csv!A3", found(t, c, "apple", 9))
	change("a.csv", "w,n\nmango,5")
	assert.Equal(t, "a.csv!A2", found(t, c, "mango", 9), "finding nothing leads to a new look")
	change("a.csv", "w,n\nmango,6")
	r, err := c.Record(t.Context(), "a", 2)
	require.NoError(t, err)
	assert.Equal(t, "6", string(r.Cells[1].Value))
	change("a.csv", "w,n\nmango,6\nfig,1")
	page, _, err := c.FindTables(t.Context(), "mango", 0, 9)
	require.NoError(t, err)
	assert.Equal(t, "A1:B3", page[0].Range)

	require.NoError(t, os.Chtimes(p.path("other"), time.Time{}, time.Now().Add(-time.Hour)))
	change("other/b.csv", "w,n\nmango,7")
	assert.Equal(t, "a.csv!A2 other/b.csv!A2", found(t, c, "mango", 9))
}

func TestRefreshedCatalogEqualsAFreshOne(t *testing.T) {
	word := rapid.SampledFrom([]string{"apple", "berry berry", "水壶", "AB-12", "apple pie"})
	p := newProject(t, nil)
	c := p.catalog()
	steps := rapid.SliceOfN(rapid.SliceOfN(word, 0, 4), 25, 25).Example(1)
	for i, words := range steps {
		name := fmt.Sprintf("f%d.csv", i*i%7)
		if p.write(name, "w,n\n"+strings.Join(words, ",1\n")+",1"); len(words) == 0 {
			require.NoError(t, os.Remove(p.path(name)))
		}
		fresh := newCatalog(t, Settings{Sources: p.settings().Sources, Path: p.path(fmt.Sprint(i, ".db"))})
		const query = "apple berry 壶 AB-12"
		require.Equal(t, found(t, fresh, query, 99), found(t, c, query, 99))
		require.Equal(t, tableNames(t, fresh, query), tableNames(t, c, query))
	}
	assert.Regexp(t, `^\[\[[1-4]\]\]$`, rowsOf(t, c, "SELECT count(*) FROM sluice_segments"), "segments do not pile up")
}

func TestLargeTableSurvivesItsNeighbours(t *testing.T) {
	p := newProject(t, map[string]string{"a.csv": "w,n\napple,1", "big.csv": manyRows(20_000), "z.csv": "w,n\nberry,1"})
	c := p.catalog()
	changes(t, c)
	p.write("a.csv", "w,n\nmango,1")
	p.write("z.csv", "w,n\nlemon,1")
	for _, i := range []int{0, 4095, 4096, 19_999} {
		assert.Equal(t, fmt.Sprintf("big.csv!B%d", i+2), found(t, c, fmt.Sprint("item", i), 1))
	}
	assert.Empty(t, found(t, c, "apple berry", 1))
}

func withVersion(catalog []byte, version uint32) string {
	binary.BigEndian.PutUint32(catalog[60:], version)
	return string(catalog)
}

func TestOlderCatalogIsRebuilt(t *testing.T) {
	p := newProject(t, map[string]string{"a.csv": "w,n\napple,1"})
	db, err := openDB(p.path("c.db"), "")
	require.NoError(t, err)
	_, err = db.Exec(fmt.Sprintf("PRAGMA application_id = %d; PRAGMA user_version = %d; CREATE TABLE sluice_files (other); CREATE TABLE a (stale)", applicationID, formatVersion-1))
	require.NoError(t, err)
	require.NoError(t, db.Close())

	c := p.catalog()
	assert.Equal(t, Changes{Read: 1}, changes(t, c))
	assert.Equal(t, `[["apple",1]]`, rowsOf(t, c, "SELECT * FROM a"))
	assert.Equal(t, fmt.Sprintf("[[%d]]", formatVersion), rowsOf(t, c, "PRAGMA user_version"))

	// The version alone decides, also where the tables look right.
	p.write("c.db", withVersion(p.read("c.db"), formatVersion-1))
	assert.Equal(t, Changes{Read: 1}, changes(t, p.catalog()))
}

func TestDamagedCatalogIsRebuilt(t *testing.T) {
	p := newProject(t, map[string]string{"a.csv": manyRows(2000)})
	changes(t, p.catalog())
	whole := p.read("c.db")
	const intact = 8 * 4096
	for _, damaged := range [][]byte{whole[:200], append(whole[:intact:intact], bytes.Repeat([]byte{0xFF}, len(whole)-intact)...)} {
		p.write("c.db", string(damaged))
		assert.Equal(t, "[[2000]]", rowsOf(t, p.catalog(), "SELECT count(name) FROM a"))
	}
}

func TestOtherFilesAreNeverOverwritten(t *testing.T) {
	p := newProject(t, map[string]string{"a.csv": "w,n\napple,1"})
	running := p.catalog()
	changes(t, running)
	db, err := openDB(p.path("theirs.db"), "")
	require.NoError(t, err)
	_, err = db.Exec("CREATE TABLE precious (n)")
	require.NoError(t, err)
	require.NoError(t, db.Close())

	for content, want := range map[string]string{
		"": "not a Sluice catalog", "my notes": "not a Sluice catalog", string(p.read("theirs.db")): "not a Sluice catalog",
		withVersion(p.read("c.db"), formatVersion+1): "later release",
	} {
		p.write("c.db", content)
		_, err := Open(t.Context(), p.settings())
		assert.ErrorContains(t, err, want)
		_, err = running.Project(t.Context())
		assert.ErrorContains(t, err, want)
		assert.Equal(t, content, string(p.read("c.db")))
	}
	_, err = New(Settings{Sources: p.settings().Sources, Path: p.folder})
	assert.ErrorContains(t, err, "not a Sluice catalog")
}

func TestKilledBuildLeavesTheCatalogWhole(t *testing.T) {
	p := newProject(t, map[string]string{"a.csv": "w,n\napple,1"})
	changes(t, p.catalog())
	before := p.read("c.db")
	p.write("big.csv", manyRows(300_000))
	child := builderProcess(p)
	require.NoError(t, child.Start())
	require.Eventually(t, func() bool { _, err := os.Stat(p.path("c.db.sluice-draft")); return err == nil }, time.Minute, time.Millisecond)
	require.NoError(t, child.Process.Kill())
	require.Error(t, child.Wait())
	assert.Equal(t, before, p.read("c.db"))

	p.write("big.csv", manyRows(3))
	assert.Equal(t, Changes{Read: 1, Unchanged: 1}, changes(t, p.catalog()))
	assert.NoFileExists(t, p.path("c.db.sluice-draft"))
}

func TestHostsShareACatalog(t *testing.T) {
	p := newProject(t, map[string]string{"a.csv": manyRows(3000), "b.csv": "w,n\nx,0"})
	child := builderProcess(p)
	require.NoError(t, child.Start())
	hosts := []*Catalog{p.catalog(), p.catalog(), p.catalog()}
	for round := range 5 {
		p.write("b.csv", fmt.Sprintf("w,n\nx,%d", round))
		var wg sync.WaitGroup
		for _, c := range append(hosts, hosts...) {
			wg.Go(func() {
				assert.Equal(t, fmt.Sprintf("[[%d,3000]]", round), rowsOf(t, c, "SELECT n, count(*) FROM a, b"))
				assert.Equal(t, "a.csv!B9", found(t, c, "item7", 1))
			})
		}
		wg.Wait()
	}
	require.NoError(t, child.Wait())
}

func TestBuildOutlivesTheCallThatStartedIt(t *testing.T) {
	p := newProject(t, map[string]string{"a.csv": "w,n\napple,1"})
	other := flock.New(p.path("c.db.sluice-lock"))
	require.NoError(t, other.Lock())
	c := p.catalog()
	ctx, cancel := context.WithCancel(t.Context())
	_, err := c.Project(tool.WithProgress(ctx, func(news tool.Progress) {
		assert.Contains(t, news.Message, "another process")
		cancel()
	}))
	assert.ErrorIs(t, err, tool.Canceled)
	assert.ErrorContains(t, err, "still being indexed")

	require.NoError(t, other.Close())
	require.Eventually(t, func() bool { _, err := os.Stat(c.Path()); return err == nil }, time.Minute, time.Millisecond)
	require.NoError(t, c.Close())
	_, err = c.Project(t.Context())
	assert.ErrorIs(t, err, tool.Unavailable)
}
