package main

import (
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/sqlx"
	"github.com/sluice/sluice/sqlx/sqlite"
)

// salesConfig returns a configuration with the demo's sales and their layer.
func salesConfig(t *testing.T, more string) string {
	dir := t.TempDir()
	p, err := sqlite.Open(sqlx.Settings{File: writeFile(t, dir, "sales.db", "")})
	require.NoError(t, err)
	defer p.Close()
	require.NoError(t, runScript(t.Context(), p, salesScript))
	writeFile(t, dir, "layer.yaml", salesLayer)
	return writeFile(t, dir, "sluice.yaml", "sql: {connections: [{name: s, file: sales.db}]}\nxiwen: {layer: layer.yaml, connection: s"+more+"}")
}

func TestDemoAnswersTheBusinessQuestion(t *testing.T) {
	totals := map[string]int{}
	for i := 1; i <= 3000; i++ {
		if in2025 := i*37%731 >= 366; in2025 && i%11 != 0 {
			totals[[]string{"华东", "华东", "华南", "华北", "西南"}[i%5]] += 40 + i*13%(300-i%5*55)
		}
	}
	assert.Equal(t, map[string]int{"华东": 95278, "华北": 29708, "华南": 36012, "西南": 21821}, totals)
	t.Chdir(t.TempDir())
	assert.Contains(t, sluice(t, "demo").out, `
   region  销售总额
   ------  --------
   华东       95278  ██████████████████████████████
   华北       29708  █████████
   华南       36012  ███████████
   西南       21821  ███████
`)
}

func TestAskThroughTheServedEngine(t *testing.T) {
	h, err := sourceFlags{config: flagText(salesConfig(t, ", apiToken: t0ken"))}.open(t.Context())
	require.NoError(t, err)
	defer h.close()
	service := httptest.NewServer(h.routes["/api/"])
	defer service.Close()
	client := configFile(t, "xiwen: {apiToken: t0ken, baseUrl: "+service.URL+"}")

	got := sluice(t, "ask", "--config", client, "华南", "2025", "revenue")
	assert.Zero(t, got.status, got.err)
	assert.Contains(t, got.out, "   36012\n")
	got = sluice(t, "ask", "--config", client, "利润")
	assert.Equal(t, 1, got.status)
	assert.Contains(t, got.out, `nothing called "利润"`)
	assert.Contains(t, sluice(t, "doctor", "--config", client).out, "is healthy")
	assert.Contains(t, sluice(t, "ask", "revenue", "--config", configFile(t, "xiwen: {baseUrl: "+service.URL+"}")).err, "authentication failed")
}

func TestServedQuestionsAreAudited(t *testing.T) {
	dir := filepath.Dir(salesConfig(t, ""))
	config := writeFile(t, dir, "audited.yaml", "{sql: {connections: [{file: sales.db}]}, xiwen: {layer: layer.yaml}, audit: {file: audit.log, values: true}}")
	h, err := sourceFlags{config: flagText(config)}.open(t.Context())
	require.NoError(t, err)
	defer h.close()
	reply := httptest.NewRecorder()
	h.routes["/api/"].ServeHTTP(reply, httptest.NewRequestWithContext(t.Context(), "POST", "/api/query", strings.NewReader(`{"query":"revenue by region"}`)))
	assert.Contains(t, reply.Body.String(), `"rowCount":4`)
	log, err := os.ReadFile(filepath.Join(dir, "audit.log"))
	require.NoError(t, err)
	assert.Regexp(t, `"tool":"xiwen_api_query".*"rows":4`, string(log))
	assert.Contains(t, string(log), "revenue by region")
	assert.Regexp(t, `"tool":"sql_query".*GROUP BY.*"rows":4`, string(log))
}

func TestLayerCommands(t *testing.T) {
	config := salesConfig(t, "")
	dir := filepath.Dir(config)
	writeFile(t, dir, "layer.yaml", "") // as a shell leaves it for init's output
	draft := sluice(t, "layer", "init", "--config", config)
	require.Zero(t, draft.status, draft.err)
	layer := writeFile(t, dir, "layer.yaml", draft.out)
	assert.Equal(t, outcome{out: "ok    the layer agrees with its database\n"}, sluice(t, "layer", "check", "--db", filepath.Join(dir, "sales.db"), "--layer", layer))

	writeFile(t, dir, "layer.yaml", draft.out+"verified: [{question: q, sql: SELECT nope}]")
	for _, command := range [][]string{{"layer", "check"}, {"doctor"}} {
		got := sluice(t, append(command, "--config", config)...)
		assert.Equal(t, 1, got.status)
		assert.Regexp(t, `FAIL .*line \d+: verified question "q"`, got.out)
	}
}

func TestLayerInitReadsTheLayersConnectionUnderOnlySaved(t *testing.T) {
	dir := filepath.Dir(salesConfig(t, ""))
	config := writeFile(t, dir, "saved.yaml", `sql:
  connections: [{name: empty, engine: sqlite}, {name: s, file: sales.db}]
  onlySaved: true
  queries: [{name: one, description: One., sql: SELECT 1}]
xiwen: {layer: missing.yaml, connection: s}`)
	draft := sluice(t, "layer", "init", "--config", config)
	require.Zero(t, draft.status, draft.err)
	assert.Contains(t, draft.out, "name: region")
	assert.Contains(t, sluice(t, "layer", "init", "--config", config, "--connection", "empty").err, "has no tables")
	assert.Contains(t, sluice(t, "layer", "init").err, "pass --db")
}

func TestXiwenSettings(t *testing.T) {
	for more, want := range map[string]string{
		", baseUrl: 'http://h'": "not both",
		"x":                     `there is no connection "sx"`,
		", maxRows: 10001":      "xiwen: maxRows",
		", timezone: Mars":      "timezone must be",
		", llm: {model: m}":     "llm: baseUrl",
		", embeddings: {baseUrl: 'http://h', model: m, apiKeyEnv: sk-secret}": "apiKeyEnv names is not set",
	} {
		got := sluice(t, "tools", "--config", salesConfig(t, more))
		assert.Contains(t, got.err, want)
		assert.NotContains(t, got.err, "secret")
	}
}
