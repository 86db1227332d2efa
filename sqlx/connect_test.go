package sqlx_test

import (
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/guard"
	"github.com/sluice/sluice/internal/testdb"
	"github.com/sluice/sluice/sqlx"
	"github.com/sluice/sluice/tool"
)

type status struct {
	Name, Error, Hint string
	OK, Encrypted     bool
	ExcessRights      []string
}

func (f *fixture) health() status {
	var got struct{ Connections [1]status }
	require.NoError(f, json.Unmarshal([]byte(f.text("sql_health", "{}")), &got))
	return got.Connections[0]
}

func TestTLSModes(t *testing.T) {
	stranger := httptest.NewTLSServer(nil)
	strangerCA := filepath.Join(t.TempDir(), "ca.pem")
	require.NoError(t, os.WriteFile(strangerCA, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: stranger.Certificate().Raw}), 0o600))
	stranger.Close()
	onEach(t, testdb.Engines(), func(f *fixture) {
		ca := testdb.CA(f)
		health := func(mode, ca string) status {
			return f.reopen(sqlx.Settings{URL: f.server.URL, TLS: mode, CA: ca}, sqlx.Options{}).health()
		}
		for _, s := range []status{health("", ""), health("require", ""), health("verify", ca), health("", ca)} {
			assert.True(f, s.OK && s.Encrypted, s)
		}
		plain := health("disable", "")
		assert.True(f, plain.OK && !plain.Encrypted, plain)
		for _, s := range []status{health("verify", ""), health("verify", strangerCA), health("require", strangerCA), health("verify-ca", strangerCA), health("verify-ca", "")} {
			assert.False(f, s.OK)
			assert.Contains(f, s.Error, "certificate")
			assert.Contains(f, s.Hint, "set ca")
		}
	})
}

func TestVerifyCAIgnoresTheHostName(t *testing.T) {
	onEach(t, testdb.Engines(), func(f *fixture) {
		const otherHost = "127.0.0.2" // which the certificate does not name
		url := strings.Replace(f.server.URL, f.server.Addr(), testdb.NewProxyOn(f, otherHost, f.server.Addr()).Addr, 1)
		assert.True(f, f.reopen(sqlx.Settings{URL: url, TLS: "verify-ca", CA: testdb.CA(f)}, sqlx.Options{}).health().OK)
		refused := f.reopen(sqlx.Settings{URL: url, CA: testdb.CA(f)}, sqlx.Options{}).health()
		assert.Contains(f, refused.Error, otherHost)
		assert.Contains(f, refused.Hint, "verify-ca")
	})
}

func TestClientCertificate(t *testing.T) {
	onEach(t, testdb.Engines(), func(f *fixture) {
		reader, pem := f.server.Reader(f), testdb.ClientCert(f)
		withCertificate := f.reopen(sqlx.Settings{URL: reader.URL, Cert: pem, Key: pem}, sqlx.Options{})
		if f.dialect == guard.Postgres {
			assert.Contains(f, withCertificate.rows("SELECT client_dn FROM pg_stat_ssl WHERE pid = pg_backend_pid()"), "CN=localhost")
			return
		}
		f.server.Exec(f, "ALTER USER "+reader.User+" REQUIRE X509")
		assert.True(f, withCertificate.health().OK)
		assert.Contains(f, f.reopen(sqlx.Settings{URL: reader.URL}, sqlx.Options{}).health().Hint, "cert and key")
	})
}

func TestReaderHasNoExcessRights(t *testing.T) {
	onEach(t, testdb.Engines(), func(f *fixture) {
		f.createLog()
		reader := f.reopen(sqlx.Settings{URL: f.server.Reader(f).URL}, sqlx.Options{})
		assert.Equal(f, []string{}, reader.health().ExcessRights)
		assert.Contains(f, reader.text("sql_schema", `{"table":"log"}`), `"name":"n"`)
		assert.Contains(f, reader.text("sql_stats", "{}"), `"name":"log"`)
		_, err := reader.run("sql_exec", "INSERT INTO log VALUES (1)")
		assert.ErrorIs(f, err, tool.Denied)
	})
}

func TestPasswordFromEnvironment(t *testing.T) {
	for _, engine := range testdb.Engines() {
		t.Run(string(engine), func(t *testing.T) {
			f := newFixture(t, engine)
			s := sqlx.Settings{Name: "my-prod", Host: f.server.Host, Port: f.server.Port, User: f.server.User, Database: f.server.Name}
			t.Setenv("DSH_SQL_PASSWORD_MY_PROD", f.server.Password)
			assert.True(t, f.reopen(s, sqlx.Options{}).health().OK)

			const secret = "wrong-s3cret"
			t.Setenv("DSH_SQL_PASSWORD_MY_PROD", secret)
			wrong := f.reopen(s, sqlx.Options{})
			assert.Contains(t, wrong.health().Hint, "DSH_SQL_PASSWORD_")
			for _, name := range []string{"sql_query", "sql_exec"} {
				_, err := wrong.run(name, "SELECT 1")
				require.ErrorIs(t, err, tool.Unavailable)
				text, _ := tool.Render(tool.Result{}, err)
				assert.NotContains(t, text+fmt.Sprintf("%+v %v", err, tool.AsError(err).Err)+wrong.text("sql_list", "{}"), secret)
			}

			s.Password, s.Database = f.server.Password, "absent"
			assert.Contains(t, f.reopen(s, sqlx.Options{}).health().Hint, "database setting")
		})
	}
}
