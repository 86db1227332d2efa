package catalog

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/sluice/sluice/sqlx"
	"github.com/sluice/sluice/tablerag"
	"github.com/sluice/sluice/tablerag/tableragtest"
)

func TestMain(m *testing.M) {
	if folder := os.Getenv(asBuilder); folder != "" {
		buildAndExit(folder)
	}
	goleak.VerifyTestMain(m)
}

// project is a folder of spreadsheets, with its catalog beside them.
type project struct {
	t      testing.TB
	folder string
}

func newProject(t testing.TB, files map[string]string) project {
	p := project{t, t.TempDir()}
	for name, text := range files {
		p.write(name, text)
	}
	return p
}

func (p project) path(name string) string { return filepath.Join(p.folder, name) }

func (p project) write(name, text string) {
	require.NoError(p.t, os.MkdirAll(filepath.Dir(p.path(name)), 0o700))
	require.NoError(p.t, os.WriteFile(p.path(name), []byte(text), 0o600))
}

func (p project) read(name string) []byte {
	data, err := os.ReadFile(p.path(name))
	require.NoError(p.t, err)
	return data
}

func (p project) settings() Settings {
	return Settings{Sources: []Source{{Path: p.folder}}, Path: p.path("c.db")}
}

func (p project) catalog() *Catalog { return newCatalog(p.t, p.settings()) }

func newCatalog(t testing.TB, s Settings) *Catalog {
	c, err := New(s)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, c.Close()) })
	return c
}

func changes(t testing.TB, c *Catalog) Changes {
	changes, err := c.Refresh(t.Context())
	require.NoError(t, err)
	return changes
}

func rowsOf(t testing.TB, c *Catalog, sql string) string {
	w := sqlx.NewRowWriter(t.Context())
	_, err := c.Query(t.Context(), sql, w)
	require.NoError(t, err)
	result, err := w.Result()
	require.NoError(t, err)
	return fmt.Sprintf("%s", result.Rows)
}

// found gives the file and best cell of each hit.
func found(t testing.TB, c *Catalog, query string, limit int) string {
	hits, err := c.Search(t.Context(), query, "", limit)
	require.NoError(t, err)
	var places []string
	for _, h := range hits {
		places = append(places, h.File+"!"+h.Matched[0])
	}
	return strings.Join(places, " ")
}

func tableNames(t testing.TB, c *Catalog, query string) (names []string) {
	tables, _, err := c.FindTables(t.Context(), query, 0, 1000)
	require.NoError(t, err)
	for _, table := range tables {
		names = append(names, table.Table)
	}
	return names
}

func TestConformance(t *testing.T) {
	tableragtest.Run(t, func(folder string) (tablerag.Provider, error) { return project{t, folder}.catalog(), nil })
}

func TestSearch(t *testing.T) {
	c := newProject(t, map[string]string{
		"goods.csv": "code,name,n\nAB-12,金币袋,1\nAB-0012,金币,12\nCD-12,USB充电器,7\nAB-13,Running shoes,ＸＬ\nEF-9,Café crème,0.00000012\n",
		"north.csv": "Northern depots\ncity,n\nSalem,1\n",
		"south.csv": "Southern depots\ncity,n\nSalem,2\n",
	}).catalog()
	for query, want := range map[string]string{
		"AB-0012": "goods.csv!A3", "ab-12": "goods.csv!A2", "ＡＢ－００１２": "goods.csv!A3", "查一下CD-12的库存": "goods.csv!A4",
		"金币": "goods.csv!B3", "袋": "goods.csv!B2", "usb 充电": "goods.csv!B4", "shoe for a run": "goods.csv!B5", "xl": "goods.csv!C5",
		"cafe": "goods.csv!B6", "1.2e-07": "goods.csv!C6", "depots southern": "south.csv!A1", "salem in the south": "south.csv!A3", "absent": "",
	} {
		assert.Equal(t, want, found(t, c, query, 1), query)
	}
}

func TestFindTablesWeighsFields(t *testing.T) {
	c := newProject(t, map[string]string{
		"a.csv": "x,y\nfreight,1\n", "b.csv": "x,freight\nother,1\n", "c.csv": "Freight\nx,y\nother,1\n", "d.csv": "Aeroflot fleet\nx,y\nother,1\n",
	}).catalog()
	assert.Equal(t, []string{"c", "b", "a"}, tableNames(t, c, "freight"))
	assert.Equal(t, []string{"d"}, tableNames(t, c, "Aerflot"))
	assert.Equal(t, "a", tableNames(t, c, "a")[0])
}

func TestNamesNeedNoQuotes(t *testing.T) {
	const text = "\"a\"\"; DROP TABLE x --\",b\n1,2\n"
	files := map[string]string{}
	for _, name := range []string{"2024 Sales (v2).csv", "order.csv", "sluice_files.csv", "sqlite_master.csv", "x/data.csv", "y/Data.csv", "y/data.tsv", "销售 表.csv", "—.csv"} {
		files[name] = text
	}
	c := newProject(t, files).catalog()
	names := tableNames(t, c, "")
	assert.Equal(t, []string{"t_2024_sales_v2", "t_order", "t_sluice_files", "t_sqlite_master", "data", "y_data", "y_data_2", "t_table", "销售_表"}, names)
	for _, name := range names {
		assert.Equal(t, "[[1,2]]", rowsOf(t, c, "SELECT * FROM "+name))
	}
}

func TestWidestTableWithStraysEverywhere(t *testing.T) {
	c := newProject(t, map[string]string{"w.csv": strings.Repeat("c,", 1200) + "\n" + strings.Repeat("1,", 1200) + "\n" + strings.Repeat("n/a,", 1200)}).catalog()
	assert.Equal(t, `[[1,null] [null,"n/a"]]`, rowsOf(t, c, "SELECT c_1000, c_1000_text FROM w"))
}

func TestBadFilesAreSkippedAndTheRestRead(t *testing.T) {
	p := newProject(t, map[string]string{
		"good.csv": "a,b\n1,2", "gbk.csv": "a,b\n1,\xBA\xF8", "legacy/gbk.csv": "a,b\n1,\xBA\xF8", "old.xls": "x", "torn.xlsx": "PK\x03\x04",
		"~$good.xlsx": "lock", ".git/x.csv": "a,b\n1,2", "notes.txt": "x",
	})
	outside := newProject(t, map[string]string{"secret.csv": "a,b\n1,2"})
	require.NoError(t, os.Symlink(outside.path("secret.csv"), p.path("link.csv")))
	require.NoError(t, os.Symlink(p.folder, p.path("loop")))
	s := p.settings()
	s.Sources = append(s.Sources, Source{Path: p.path("legacy"), Encoding: "gb18030"})
	c := newCatalog(t, s)

	got, err := c.Project(t.Context())
	require.NoError(t, err)
	assert.Equal(t, tablerag.Statistics{Files: 2, Sheets: 2, Tables: 2, Rows: 2}, got.Statistics)
	require.Len(t, got.Skipped, 4)
	for i, want := range []string{"gbk.csv.*encoding", "link.csv.*out of the folder", "old.xls.*format is not read", "torn.xlsx.*damaged"} {
		assert.Regexp(t, want, got.Skipped[i].File+got.Skipped[i].Reason)
	}
	assert.Equal(t, "legacy/gbk.csv!B2", found(t, c, "壶", 5))
	assert.Equal(t, Changes{Unchanged: 6}, changes(t, c))
}

func TestInvalidSettingsNameTheirKey(t *testing.T) {
	p := newProject(t, map[string]string{"notes.txt": "x"})
	for want, s := range map[string]Settings{
		"sources must not be empty":  {},
		"sources[0]: path must":      {Sources: []Source{{}}},
		"does not exist":             {Sources: []Source{{Path: p.path("gone")}}},
		"is not a folder or an xlsx": {Sources: []Source{{Path: p.path("notes.txt")}}},
		"sources[1]: encoding":       {Sources: []Source{{Path: p.folder}, {Path: p.folder, Encoding: "x"}}},
		"catalog must not have":      {Sources: []Source{{Path: p.folder}}, Path: p.path("c.csv")},
	} {
		_, err := New(s)
		assert.ErrorContains(t, err, want)
	}
}

func TestDefaultPlaceIsTheCache(t *testing.T) {
	cache := t.TempDir()
	for _, variable := range []string{"XDG_CACHE_HOME", "HOME", "LocalAppData"} {
		t.Setenv(variable, cache)
	}
	p := newProject(t, map[string]string{"a.csv": "a,b\n1,2"})
	c := newCatalog(t, Settings{Sources: []Source{{Path: p.folder}}})
	changes(t, c)
	assert.True(t, isWithin(cache, c.Path()))
	assert.NotEqual(t, c.Path(), newCatalog(t, Settings{Sources: []Source{{Path: t.TempDir()}}}).Path())
	left, err := os.ReadDir(p.folder)
	require.NoError(t, err)
	assert.Len(t, left, 1)
}

func TestSumOfTextIsTold(t *testing.T) {
	c := newProject(t, map[string]string{"a.csv": "k;n;Sum (net)\nx;1;1,200 CR\ny;2;300 DR"}).catalog()
	for sql, want := range map[string]int{
		`SELECT sum("Sum (net)") FROM a`:     1,
		`SELECT AVG( a.k ), sum(n) FROM a`:   1,
		`SELECT sum(k = 'x'), max(k) FROM a`: 0,
	} {
		notes, err := c.Query(t.Context(), sql, sqlx.NewRowWriter(t.Context()))
		require.NoError(t, err)
		assert.Equal(t, want, strings.Count(strings.Join(notes, ""), "the result may be wrong"), sql)
	}
}

func TestNumbersAreFoundAsTheSheetShowsThem(t *testing.T) {
	c := newProject(t, map[string]string{"a.csv": "k,n,m\nx,99,1\ny,\"99,001\",7\nz,5,6"}).catalog()
	for _, query := range []string{"99,001", "99.001", "who paid 99 001?", "99001"} {
		assert.Equal(t, "a.csv!B3", found(t, c, query, 1), query)
	}
}

func TestWordsCountForMoreInTheQuestionsOrder(t *testing.T) {
	c := newProject(t, map[string]string{
		"a.csv": "Sales of the north and returns of the south\nk,n\nred pepper green,1\nwine,2",
		"b.csv": "Sales of the south and returns of the north\nk,n\nwine,2\nfig,3",
		"c.csv": "k,l,n\ngreen,pepper red,1\nred,green pepper,2",
	}).catalog()
	assert.Equal(t, []string{"b", "a"}, tableNames(t, c, "What were the sales in the south?"))
	assert.Equal(t, "c.csv!B3", found(t, c, "price of a green pepper", 1))
}

func TestOtherSpellingsAreFoundAfterTheExactOne(t *testing.T) {
	c := newProject(t, map[string]string{"a.csv": "Centres\nk,n\nx,1", "b.csv": "Centers\nk,n\nx,1", "c.csv": "Freight\nk,n\nx,1"}).catalog()
	assert.Equal(t, []string{"b", "a"}, tableNames(t, c, "center"))
	assert.Equal(t, []string{"c"}, tableNames(t, c, "frieght"))
}
