package main

import (
	"fmt"
	"net"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// deadPort returns a port of this test's own that drops every connection.
func deadPort(t *testing.T) int {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			conn.Close()
		}
	}()
	return listener.Addr().(*net.TCPAddr).Port
}

func connections(list ...string) string {
	return "sql: {connections: [{" + strings.Join(list, "}, {") + "}]}"
}

func TestInvalidConfigurationNamesTheKeyAndNoSecret(t *testing.T) {
	const server = "name: a, engine: postgres, database: app, "
	for _, c := range [][2]string{
		{"sqll: {}", "line 1: unknown key sqll; the keys here are "},
		{"sql:\n  maxrows: 5", "line 2: unknown key sql.maxrows; the keys here are connections, maxRows,"},
		{"sql:\n  readOnly: true\n  readOnly: false", "line 3: sql.readOnly is repeated"},
		{"sql: {maxRows: 0}", "sql.maxRows must be"},
		{"sql: {maxRows: -1}", "sql.maxRows must be"},
		{"sql: {maxRows: 1.5}", "sql.maxRows must be"},
		{"sql: {maxRows: 10001}", "maxRows must be from 1 to 10000"},
		{"sql: {maxResultChars: 0}", "sql.maxResultChars must be"},
		{"sql: {maxResultChars: 999}", "maxResultChars must be from 1000"},
		{"sql: {queryTimeoutMs: 4999}", "queryTimeoutMs must be from 5000"},
		{"sql: {execTimeoutMs: 18446744133710}", "sql.execTimeoutMs must be"},
		{"sql: {readOnly: s3cret}", "sql.readOnly must be true or false"},
		{"sql:\n  readOnly:", "sql.readOnly must be true or false"},
		{"sql: {writeApproval: 0}", "sql.writeApproval must be true or false"},
		{"sql: postgres://a:s3cret@db/app", "sql must be keys with values"},
		{"postgres://a:s3cret@db/app", "the file must be keys with values"},
		{"sql: {connections: {name: a}}", "sql.connections must be a list"},
		{"sql: {connections: [~]}", "engine must be"},
		{"sql: {}\n---\nsql: {readOnly: true}", "more than one YAML document"},
		{"sql: &a {<<: *a}", "merge key"},
		{"sql: {", "line 1"},
		{"sql:\n\tmaxRows: 5", "spaces and not tabs"},
		{"sql:\n  maxRows: 5\n\treadOnly: true", "spaces and not tabs"},
		{"sql:\n  connections:\n  - name: a\n   file: a.db", "check the indentation"},
		{"sql:\n  connections:\n    - name: a\n    file: a.db", "check the indentation"},
		{"sql：\n  maxRows: 5", "end each key with"},
		{connections(`file: "C:\Users\a.db"`), "single quotes"},
		{connections(`file: "C:\data\a.db"`), "single quotes"},
		{"sql: {maxRows: 0100}", "leading zero"},
		{"sql: {queryTimeoutMs: 30s}", "sql.queryTimeoutMs must be a whole number, with no quotes, unit"},
		{"sql: {connections: ['postgres://a:s3cret@db/app']}", "sql.connections[0] must be keys with values; the keys here are name, engine, url"},
		{"sql: {onlySaved: true, readOnly: true, queries: [{name: q, description: d, sql: VACUUM, write: true}]}", "every query writes"},
		{connections(server + "password: '${s3cret}'"), "sql.connections[0].password names a variable"},
		{connections(server + "port: '${PORT:-5432}'"), "port names a variable"},
		{connections("url: $DATABASE_URL"), "url names a variable"},
		{connections("url: 'postgres://s3cret:${PASSWORD}@db/app'"), "url names a variable"},
		{connections(server + "port: 0"), "sql.connections[0].port must be"},
		{connections(server + "port: 65536"), "sql.connections[0]: port must be from 1 to 65535"},
		{connections(server + "port: s3cret"), "sql.connections[0].port must be"},
		{connections(server + "passwd: s3cret"), "unknown key sql.connections[0].passwd"},
		{connections(server + "password:s3cret"), "unknown key at column"},
		{connections(server + "password: a,s3cret"), "unknown key at column"},
		{connections(server + "password: *s3cret"), "in quotes"},
		{connections(server + "password: !s3cret x"), "password must be text"},
		{connections(server + "password: [s3cret]"), "password must be text"},
		{connections(server + "tls: s3cret"), "tls must be disable"},
		{connections(server + "host: 'a:s3cret@db'"), "host must be a name"},
		{connections(server + "ca: absent.pem"), "ca"},
		{connections("name: a, engine: s3cret"), "engine must be"},
		{connections("name: a, host: db, database: app"), "engine must be"},
		{connections("name: a, engine: mysql, cert: c.pem"), "cert and key must be set together"},
		{connections("name: a, engine: sqlite, file: ''"), "sql.connections[0].file must be text that is not empty"},
		{connections("name: a, engine: sqlite, password: s3cret"), "password does not apply"},
		{connections("name: a, engine: sqlite, file: 'postgres://a:s3cret@db/app'"), "file must be a path"},
		{connections("name: a, engine: mysql, url: 'postgres://a:s3cret@db/app'"), "url is for postgres"},
		{connections("name: a, url: 'oracle://a:s3cret@db/app'"), "url must start with"},
		{connections("name: a, engine: sqlite", "name: A, engine: sqlite"), "two connections have the name"},
	} {
		got := sluice(t, "tools", "--config", configFile(t, c[0]))
		assert.Equal(t, 1, got.status, c[0])
		assert.Contains(t, got.err, c[1], c[0])
		assert.NotContains(t, got.err, "s3cret", c[0])
	}
}

func TestNoSourceMeansMemory(t *testing.T) {
	want := sluice(t, "call", "sql_list")
	assert.Contains(t, want.out, `"name":"default","engine":"sqlite","file":":memory:"`)
	for _, text := range []string{"", "# nothing\n", "---\n", "{}", "sql:", "\ufeffsql:\r\n  connections: []\r\n"} {
		assert.Equal(t, want, sluice(t, "call", "sql_list", "--config", configFile(t, text)), text)
	}
}

func TestSettingsReachTheTools(t *testing.T) {
	config := configFile(t, `{"sql": {"maxRows": 7, "maxResultChars": 2000, "queryTimeoutMs": 5000, "execTimeoutMs": 6000, "writeApproval": false}}`)
	assert.Contains(t, sluice(t, "call", "sql_health", "--config", config).out,
		`{"readOnly":false,"writeApproval":false,"maxRows":7,"maxResultChars":2000,"queryTimeoutMs":5000,"execTimeoutMs":6000}`)
	assert.Zero(t, sluice(t, "call", "sql_exec", sqlArgs("CREATE TABLE t (a)"), "--config", config).status)
}

func TestRelativePathsStartAtTheFile(t *testing.T) {
	dir := filepath.Dir(shopFile(t))
	for _, where := range []string{"file: shop.db", "url: ./shop.db", "url: 'sqlite://shop.db'"} {
		config := writeFile(t, dir, "sluice.yaml", connections(where))
		assert.Contains(t, sluice(t, "call", "sql_schema", "--config", config).out, "orders", where)
	}
	t.Chdir(dir)
	assert.Equal(t, 5000, countOrders(t, "shop.db"))
}

func TestPathsMayStartAtHome(t *testing.T) {
	home := filepath.Dir(shopFile(t))
	t.Setenv("HOME", home)
	writeFile(t, home, "relative.yaml", connections("file: shop.db"))
	for _, source := range []string{"--db=~/shop.db", "--config=~/relative.yaml", "--config=" + configFile(t, connections("file: ~/shop.db"))} {
		assert.Contains(t, sluice(t, "call", "sql_schema", source).out, "orders", source)
		assert.Contains(t, sluice(t, "layer", "init", source).out, "orders", source)
	}
}

func TestDollarsThatAreNoVariableAreKept(t *testing.T) {
	got := sluice(t, "tools", "--config", configFile(t, `
sql:
  connections: [{url: 'postgres://a:$x${y}@db/app'}, {name: b, url: 'mysql://db/app', password: $ECRET}]
  queries: [{name: q, description: d, sql: 'SELECT $${AB}$$'}]`))
	assert.Zero(t, got.status, got.err)
}

func TestDatabasesThatAreDownDoNotStopTheStart(t *testing.T) {
	port := deadPort(t)
	config := configFile(t, fmt.Sprintf(`
sql:
  connections:
    - &server {name: a, engine: postgresql, host: 127.0.0.1, port: %[1]d, user: u, password: s3cret, database: app}
    - {<<: *server, name: b, engine: MariaDB}
    - {name: c, url: "mysql://u:s3cret@127.0.0.1:%[1]d/app"}
    - {name: d, file: absent.db}
    - {name: e, engine: sqlite}`, port))
	assert.Contains(t, sluice(t, "tools", "--json", "--config", config).out, "a (postgres), b (mysql), c (mysql), d (sqlite), e (sqlite)")

	got := sluice(t, "doctor", "--config", config)
	assert.Equal(t, 1, got.status)
	assert.Regexp(t, `^(FAIL  sql [a-d]: .+\n {6}\S.+\n){4}ok    sql e: SQLite`, got.out)
	assert.NotContains(t, got.out, "s3cret")
	assert.NotContains(t, got.out, "ell the user")
	assert.NoFileExists(t, filepath.Join(filepath.Dir(config), "absent.db"))
}

func TestConnectionsCannotShareAPasswordVariable(t *testing.T) {
	const first, second = "name: eu-1, engine: postgres, database: a", "name: eu_1, engine: mysql, database: b"
	start := func(list ...string) outcome {
		return sluice(t, "tools", "--config", configFile(t, connections(list...)))
	}
	assert.Zero(t, start(first, second).status, "the variable is not set")

	t.Setenv("DSH_SQL_PASSWORD_EU_1", "s3cret")
	assert.Equal(t, outcome{status: 1, err: `sluice: sql.connections[1]: "eu-1" and "eu_1" would both take their password ` +
		"from DSH_SQL_PASSWORD_EU_1; change the name of one\n"}, start(first, second))
	assert.Zero(t, start(first, second+", password: own").status)
	assert.Zero(t, start(first, "name: eu_1, engine: sqlite").status)
}

func FuzzConfig(f *testing.F) {
	f.Add("sql: {maxRows: 5, connections: [&a {name: a, port: 1}, {<<: [*a], name: b}]}")
	f.Add("sql: &a {<<: *a, connections: [*a]}")
	f.Fuzz(func(t *testing.T, text string) {
		var c config
		if decodeYAML([]byte(text), &c) == nil && c.SQL != nil {
			require.GreaterOrEqual(t, c.SQL.MaxRows, positive(0))
		}
	})
}
