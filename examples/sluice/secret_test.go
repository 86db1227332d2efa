package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/jsonx"
	"github.com/sluice/sluice/internal/testdb"
)

const marker = "m4rker-s3cret-0123456789"

// exercise runs each command on a configuration, with an audit log, and checks
// that nothing shows the marker. It returns all that was shown.
func exercise(t *testing.T, dir, config string, commands ...[]string) string {
	t.Helper()
	flag := "--config=" + writeFile(t, dir, "sluice.yaml", config+"\naudit: {file: audit.log}")
	var shown strings.Builder
	for _, command := range append(commands, []string{"doctor"}, []string{"tools", "--json"}) {
		got := sluice(t, append(command, flag)...)
		shown.WriteString(got.out + got.err)
	}
	log, err := os.ReadFile(filepath.Join(dir, "audit.log"))
	require.NoError(t, err, shown.String())
	assert.NotContains(t, shown.String()+string(log), marker)
	return shown.String()
}

func databaseCommands() [][]string {
	return [][]string{
		{"call", "sql_query", sqlArgs("SELECT 1")}, {"call", "sql_exec", sqlArgs("DELETE FROM t"), "--yes"},
		{"call", "sql_schema"}, {"call", "sql_stats"}, {"call", "sql_list"}, {"call", "sql_health"}, {"layer", "init"},
	}
}

// withPassword gives the marker as the password in each way that there is.
func withPassword(t *testing.T, scheme, addr string) []string {
	t.Setenv("DSH_SQL_PASSWORD_DEFAULT", marker)
	var configs []string
	for _, connection := range []string{
		`url: "%s://u:` + marker + `@%s/d"`, `url: "%s://u@%s/d?password=` + marker + `"`, `url: "%s://u@%s/d", password: ` + marker, `url: "%s://u@%s/d"`,
	} {
		configs = append(configs, "sql: {connections: [{"+fmt.Sprintf(connection, scheme, addr)+"}]}")
	}
	return configs
}

func TestRefusedLoginShowsNoSecret(t *testing.T) {
	for _, engine := range testdb.Engines() {
		t.Run(string(engine), func(t *testing.T) {
			for _, config := range withPassword(t, string(engine), testdb.New(t, engine).Addr()) {
				assert.Contains(t, exercise(t, t.TempDir(), config, databaseCommands()...), "cannot connect")
			}
		})
	}
}

func TestWrongKindOfServerShowsNoSecret(t *testing.T) {
	server := httptest.NewUnstartedServer(nil)
	server.Config.ReadHeaderTimeout = 1 // so that it hangs up at once
	server.Start()
	defer server.Close()
	for _, scheme := range []string{"postgres", "mysql"} {
		for _, config := range withPassword(t, scheme, server.Listener.Addr().String()) {
			assert.Contains(t, exercise(t, t.TempDir(), config, databaseCommands()...), "cannot connect")
		}
	}
}

// Each of these services fails in its own way, and repeats the token as it does.
func TestEchoingServiceShowsNoSecret(t *testing.T) {
	t.Setenv("MODEL_KEY", marker)
	for name, reply := range map[string]struct {
		status      int
		kind, shape string
	}{
		"unauthorized": {401, "application/json", `{"detail":%s,"error":{"message":%[1]s}}`},
		"bad request":  {400, "text/plain", "%s"},
		"not a stream": {200, "text/html", "<p>%s"},
		"error event":  {200, "text/event-stream", `data: {"type":"error","message":%s}` + "\n\n"},
		"bad event":    {200, "text/event-stream", "data: {%s\n\n"},
		"bad reply":    {200, "application/json", `{"choices":%s,"data":%[1]s,"status":%[1]s}`},
		"redirect":     {307, "text/plain", "%s"},
	} {
		t.Run(name, func(t *testing.T) {
			calls := make(chan struct{}, 100)
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				assert.Equal(t, "Bearer "+marker, r.Header.Get("Authorization"))
				select {
				case calls <- struct{}{}:
				default:
				}
				w.Header().Set("Content-Type", reply.kind)
				w.Header().Set("Location", "/again?token="+marker)
				w.WriteHeader(reply.status)
				fmt.Fprintf(w, reply.shape, jsonx.AppendString(nil, "bad token "+r.Header.Get("Authorization")))
			}))
			defer server.Close()
			const question = "why do people like kettles"
			commands := [][]string{{"ask", question}, {"call", "xiwen_query", `{"query":"` + question + `"}`}, {"call", "xiwen_context", `{"query":"orders"}`}}

			dir := filepath.Dir(shopFile(t))
			exercise(t, dir, fmt.Sprintf("xiwen: {baseUrl: %q, apiToken: %s}", server.URL, marker), commands...)
			remote := len(calls)
			assert.Positive(t, remote)

			writeFile(t, dir, "layer.yaml", sluice(t, "layer", "init", "--db", filepath.Join(dir, "shop.db")).out)
			model := fmt.Sprintf("{baseUrl: %q, model: m, apiKeyEnv: MODEL_KEY}", server.URL)
			exercise(t, dir, "sql: {connections: [{file: shop.db}]}\nxiwen: {layer: layer.yaml, llm: "+model+", embeddings: "+model+"}", commands...)
			assert.Greater(t, len(calls), remote)
		})
	}
}
