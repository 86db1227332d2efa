package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gofrs/flock"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// sheetsFolder holds a workbook and a file that cannot be read, and keeps the
// default catalog out of the real cache.
func sheetsFolder(t *testing.T) string {
	cache := t.TempDir()
	for _, variable := range []string{"XDG_CACHE_HOME", "HOME", "LocalAppData"} {
		t.Setenv(variable, cache)
	}
	folder := t.TempDir()
	require.NoError(t, writeWorkbook(filepath.Join(folder, "quotes.xlsx"), supplierRows))
	writeFile(t, folder, "legacy.csv", "a,b\n1,\xBA\xF8\n")
	return folder
}

func TestSheetsFlagNeedsNothingElse(t *testing.T) {
	folder := sheetsFolder(t)
	got := sluice(t, "call", "tablerag_query", sqlArgs("SELECT sum(Units) FROM quotes"), "--sheets", folder)
	assert.Contains(t, got.out, `"rows":[[800]]`, got.err)

	listed := sluice(t, "tools", "--sheets", folder).out
	assert.Contains(t, listed, "tablerag_find_tables")
	assert.NotContains(t, listed, "sql_query")
	assert.Contains(t, sluice(t, "tools", "--sheets", folder, "--db", shopFile(t)).out, "sql_query")
}

func TestIndexAndDoctorSayWhatWasSkipped(t *testing.T) {
	folder := sheetsFolder(t)
	got := sluice(t, "index", "--sheets", folder)
	assert.Zero(t, got.status)
	assert.Regexp(t, `^Skipped legacy.csv: .*encoding.*\nIndexed 1 table with 3 rows, from 1 sheet of 1 file.\nFiles: 2 read, 0 unchanged`, got.out)
	assert.Contains(t, sluice(t, "index", "--sheets", folder).out, "0 read, 2 unchanged")

	got = sluice(t, "doctor", "--sheets", folder)
	assert.Zero(t, got.status)
	assert.Regexp(t, `ok +tablerag: 1 table.*\nwarn +tablerag: skipped legacy.csv\n.*encoding`, got.out)

	for _, command := range []string{"index", "doctor"} {
		got = sluice(t, command, "--sheets", t.TempDir())
		assert.Equal(t, 1, got.status)
		assert.Contains(t, got.out+got.err, "no table was found")
	}
	assert.Contains(t, sluice(t, "index").err, "--sheets")
}

func TestIndexDrawsABarOnATerminal(t *testing.T) {
	folder := sheetsFolder(t)
	other := flock.New(filepath.Join(folder, "c.db.sluice-lock"))
	require.NoError(t, other.Lock())
	defer other.Close()
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	config := writeFile(t, folder, "sluice.yaml", "tablerag: {sources: [{path: .}], catalog: c.db}")
	assert.Regexp(t, `Waiting for another process.* 0% \|`, runWith(ctx, console{interactive: true}, "index", "--config", config).err)
}

func TestTableRAGSection(t *testing.T) {
	folder := sheetsFolder(t)
	config := writeFile(t, folder, "sluice.yaml", "tablerag: {sources: [{path: ., encoding: gb18030}], catalog: c.db, prefix: x_, name: Buying}")
	assert.Contains(t, sluice(t, "call", "x_get_project", "--config", config).out, `{"name":"Buying","statistics":{"files":2,`)
	assert.FileExists(t, filepath.Join(folder, "c.db"))

	t.Setenv("TABLERAG_PROJECT", "")
	for section, want := range map[string]string{
		"{}":                                  "set sources",
		"{catalog: c.db}":                     "sources must not be empty",
		"{sources: [{path: gone}]}":           "sources[0]: the path",
		"{sources: [{path: ., encoding: x}]}": "sources[0]: encoding",
		"{sources: [{path: .}], catalog: sluice.yaml}": "not a Sluice catalog",
		"{sources: [{path: .}], maxRows: 99999}":       "maxRows",
		"{servers: [{project: gone.yaml}]}":            "servers[0]: project",
		"{project: sluice.yaml, executable: ./gone}":   "executable cannot be run",
	} {
		got := sluice(t, "tools", "--config", writeFile(t, folder, "sluice.yaml", "tablerag: "+section))
		assert.Equal(t, 1, got.status, section)
		assert.Contains(t, got.err, want)
	}

	t.Setenv("TABLERAG_PROJECT", filepath.Join(folder, "from-env.yaml"))
	assert.Contains(t, sluice(t, "tools").err, "from-env.yaml does not exist")
}

func TestBridgeToOurOwnServe(t *testing.T) {
	folder := sheetsFolder(t)
	t.Setenv(asHost, "1")
	writeFile(t, folder, "child.yaml", "tablerag: {sources: [{path: .}], catalog: c.db}")
	server := fmt.Sprintf(`project: child.yaml, executable: %q, args: [serve, --config, "{project}"], passEnv: [%s]`, os.Args[0], asHost)
	config := writeFile(t, folder, "sluice.yaml", fmt.Sprintf("tablerag: {%s, servers: [{name: second, %[1]s}]}", server))

	got := sluice(t, "call", "mcp__second__tablerag_get_record", `{"table":"quotes","row":4}`, "--config", config)
	assert.Contains(t, got.out, `{"cell":"A4","column":"Code","value":"K-0107"}`, got.err)
	got = sluice(t, "call", "mcp__tablerag__tablerag_query", sqlArgs("DROP TABLE quotes"), "--config", config)
	assert.Contains(t, got.out, `"code":"denied"`, got.err)

	writeFile(t, folder, "child.yaml", "tablerag: {sources: [{path: gone}]}")
	got = sluice(t, "doctor", "--config", config)
	assert.Equal(t, 1, got.status)
	assert.Regexp(t, `did not start.*exit status 1(.|\n)*gone does not exist`, got.err)
}

func TestDemoShowsCellEvidence(t *testing.T) {
	var out strings.Builder
	require.NoError(t, demoTableRAG(t.Context(), &stage{out: &out}))
	for _, want := range []string{`"file": "quotes.xlsx"`, `"matched": ["B4"]`, `"kind": "note"`, `[[4129.2]]`} {
		assert.Contains(t, out.String(), want)
	}
}
