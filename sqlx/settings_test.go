package sqlx

import (
	"bytes"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/guard"
	"github.com/sluice/sluice/tool"
)

func TestResolve(t *testing.T) {
	server := func(host string, port int, user, password, tls string) Settings {
		return Settings{Name: "default", Host: host, Port: port, User: user, Password: password, Database: "app", TLS: tls}
	}
	for text, want := range map[string]Settings{
		"postgres:///app":                                                   server("localhost", 5432, "", "", "prefer"),
		"MariaDB://u@db/app?ssl-mode=REQUIRED":                              server("db", 3306, "u", "", "require"),
		"postgresql://u:p%40ss@[::1]:6432/app":                              server("::1", 6432, "u", "p@ss", "prefer"),
		"postgres://u:a@b/c:d#e?f@db/app":                                   server("db", 5432, "u", "a@b/c:d#e?f", "verify"),
		"postgres://u@corp:pw@db/app?sslmode=verify-ca":                     server("db", 5432, "u@corp", "pw", "verify-ca"),
		"postgres:///app?host=/run/pg&user=u&password=p":                    server("/run/pg", 5432, "u", "p", "prefer"),
		"jdbc:postgresql://db:6432/app?user=u&password=p@ss&ssl=true":       server("db", 6432, "u", "p@ss", "verify"),
		"jdbc:postgresql:app":                                               server("localhost", 5432, "", "", "prefer"),
		"jdbc:mysql://db/app?useSSL=false&user=u":                           server("db", 3306, "u", "", "disable"),
		"jdbc:mariadb://db/app?useSSL=true&verifyServerCertificate=true":    server("db", 3306, "", "", "verify-ca"),
		"postgresql+psycopg2://u:p@db/app?ssl=true":                         server("db", 5432, "u", "p", "require"),
		"mysql+pymysql://u:p@localhost/app?unix_socket=/run/my.sock":        server("/run/my.sock", 3306, "u", "p", "prefer"),
		"mysql://u@(/run/my.sock)/app":                                      server("/run/my.sock", 3306, "u", "", "prefer"),
		"mysql://u:p@tcp(127.0.0.2:3307)/app":                               server("127.0.0.2", 3307, "u", "p", "prefer"),
		"u:100%?@a@tcp(db:3307)/app?tls=skip-verify":                        server("db", 3307, "u", "100%?@a", "require"),
		"postgres://%2Frun%2Fpg/app":                                        server("/run/pg", 5432, "", "", "prefer"),
		"postgres://app@localhost,db":                                       server("localhost,db", 5432, "app", "", "verify"),
		"postgres://[::1]/app?sslrootcert=system":                           server("::1", 5432, "", "", "verify"),
		`host=db port = 6432 dbname=app password='a \'b' user=u`:            server("db", 6432, "u", "a 'b", "verify"),
		"postgres://db/app?password=a+b&sslmode=disable&sslrootcert=ca.pem": server("db", 5432, "", "a+b", "disable"),
		"sslmode=require host=db dbname=app":                                server("db", 5432, "", "", "require"),
		"jdbc:sqlite:app.db":                                                {Name: "default", File: "app.db"},
		"sqlite+aiosqlite:///app.db":                                        {Name: "default", File: "app.db"},
		"sqlite:////var/app.db":                                             {Name: "default", File: "/var/app.db"},
		"data/shop 100%.db":                                                 {Name: "default", File: "data/shop 100%.db"},
		`C:\data\app.db`:                                                    {Name: "default", File: `C:\data\app.db`},
		"sqlite:///var/my%20app.db":                                         {Name: "default", File: "/var/my app.db"},
		"sqlite://app.db":                                                   {Name: "default", File: "app.db"},
		"file:app.db":                                                       {Name: "default", File: "app.db"},
		"sqlite:///:memory:":                                                {Name: "default", File: ":memory:"},
		":memory:":                                                          {Name: "default", File: ":memory:"},
	} {
		dialect, err := DialectOf(text)
		require.NoError(t, err, text)
		got, err := Settings{URL: text}.Resolve(dialect)
		require.NoError(t, err, text)
		assert.True(t, assert.ObjectsAreEqual(want, got), "%s gave %s, tls %s, password %s", text, got, got.TLS, got.Password)
	}
}

func TestFieldsOverrideURL(t *testing.T) {
	t.Setenv("DSH_SQL_PASSWORD_DEFAULT", "last")
	got, err := Settings{URL: "postgres://u:second@h:1/d?search_path=a", Host: "other", Password: "first"}.Resolve(guard.Postgres)
	require.NoError(t, err)
	assert.Equal(t, []string{"other", "u", "first", "a"}, []string{got.Host, got.User, got.Password, got.Params["search_path"]})
	for text, want := range map[string]string{"postgres://u:second@h/d": "second", "postgres://u@h/d": "last"} {
		got, err := Settings{URL: text}.Resolve(guard.Postgres)
		require.NoError(t, err)
		assert.Equal(t, want, got.Password)
	}
}

func TestResolveReadsLibpqDefaults(t *testing.T) {
	serviceFile := filepath.Join(t.TempDir(), "service.conf")
	require.NoError(t, os.WriteFile(serviceFile, []byte("[prod]\nhost=service\nsslmode=require\npassword=s3cret\n"), 0o600))
	for variable, value := range map[string]string{
		"PGHOST": "127.0.0.1", "PGPORT": "6432", "PGUSER": "env", "PGDATABASE": "d", "PGSSLMODE": "verify-full", "PGSERVICEFILE": serviceFile,
	} {
		t.Setenv(variable, value)
	}
	for text, expected := range map[string]string{
		"postgres://":                        "127.0.0.1 6432 env d verify ",
		"postgres://u@h:1/e?sslmode=disable": "h 1 u e disable ",
		"service=prod user=u":                "service 6432 u d require s3cret",
		"mysql://localhost":                  "localhost 3306   prefer ",
	} {
		dialect, err := DialectOf(text)
		require.NoError(t, err)
		s, err := Settings{URL: text}.Resolve(dialect)
		require.NoError(t, err)
		assert.Equal(t, expected, fmt.Sprintf("%s %d %s %s %s %s", s.Host, s.Port, s.User, s.Database, s.TLS, s.Password), text)
		again, err := s.Resolve(dialect)
		require.NoError(t, err)
		assert.True(t, assert.ObjectsAreEqual(s, again), "Resolve must be idempotent: %s", text)
	}
	_, err := Settings{URL: "service=absent"}.Resolve(guard.Postgres)
	assert.ErrorContains(t, err, `no service "absent"`)
}

func TestInvalidSettings(t *testing.T) {
	for _, c := range []struct {
		dialect  tool.Dialect
		settings Settings
		want     string
	}{
		{guard.Postgres, Settings{Cert: "c.pem"}, "cert and key must be set together"},
		{guard.Postgres, Settings{Database: "d", Port: 70000}, "port must be"},
		{guard.Postgres, Settings{Database: "d", TLS: "yes"}, "tls must be"},
		{guard.Postgres, Settings{Database: "d", TLS: "disable", CA: "ca.pem"}, "ca does not apply"},
		{guard.MySQL, Settings{Database: "d", File: "f"}, "file does not apply"},
		{guard.SQLite, Settings{Database: "app.db"}, "database does not apply"},
		{guard.SQLite, Settings{URL: "file:a.db?mode=rwc"}, "no parameters"},
		{guard.MySQL, Settings{URL: "postgres://u:s3cret@h/d"}, "url is for postgres"},
		{guard.Postgres, Settings{URL: "postgres://u:s3cret%@h/d"}, "%25"},
		{guard.Postgres, Settings{URL: "postgres://u:s3cret/d"}, "must have the form"},
		{guard.MySQL, Settings{URL: "mysql://u:s3cret@h1,h2/d"}, "one host"},
		{guard.Postgres, Settings{URL: "postgres://u:s3cret@h:0/d"}, "port"},
		{guard.Postgres, Settings{URL: "postgres://u:s3cret@h/d?application_name=a@b"}, "%40"},
		{guard.Postgres, Settings{URL: "postgres://h/d?sslmode=s3cret"}, "sslmode"},
		{guard.SQLite, Settings{File: "postgres://u:s3cret@h/d"}, "file must be a path"},
		{guard.MySQL, Settings{Host: "u:s3cret@h", Database: "d"}, "host must be"},
		{guard.MySQL, Settings{Host: "db.invalid:3306", Database: "d"}, "put the port in port"},
		{guard.SQLite, Settings{URL: "db.invalid:5432/app"}, "must start with"},
		{guard.SQLite, Settings{URL: "oracle://u:s3cret@h/d"}, "must start with"},
		{guard.SQLite, Settings{URL: "u:s3cret@tcp(h:3306)/d"}, "url is for mysql"},
		{guard.SQLite, Settings{URL: "jdbc:oracle:thin:u/s3cret@h"}, "must start with"},
		{guard.SQLite, Settings{URL: "dbname=d;password=s3cret"}, "must start with"},
		{guard.Postgres, Settings{URL: "host=h password='s3cret"}, "key=value"},
		{guard.SQLite, Settings{URL: "postgres:/u:s3cret@h/d"}, "must start with"},
		{guard.SQLite, Settings{URL: "host=h password = s3cret"}, "url is for postgres"},
	} {
		_, err := c.settings.Resolve(c.dialect)
		require.ErrorContains(t, err, c.want)
		assert.NotContains(t, err.Error(), "s3cret")
	}
}

func TestSettingsHidePassword(t *testing.T) {
	s := Settings{URL: "mysql://u:s3cret@h/d", Password: "s3cret", User: "shown"}
	var log bytes.Buffer
	slog.New(slog.NewJSONHandler(&log, nil)).Info("", "settings", s)
	for _, text := range []string{fmt.Sprintf("%v %+v %#v", s, &s, s), log.String()} {
		assert.Contains(t, text, "shown")
		assert.NotContains(t, text, "s3cret")
	}
}

// Any password, escaped or as typed, is read whole or refused without being shown.
func FuzzURLPassword(f *testing.F) {
	for _, seed := range []string{"", "a@b", "/?x=", "%zz", "#:[", "\x00"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, password string) {
		password = "s3cret" + password + "s3cret"
		escaped := url.URL{Scheme: "mysql", User: url.UserPassword("u", password), Host: "h", Path: "d"}
		s, err := Settings{URL: escaped.String()}.Resolve(guard.MySQL)
		require.NoError(t, err)
		assert.Equal(t, password, s.Password)

		if s, err = (Settings{URL: "mysql://u:" + password + "@h/d"}).Resolve(guard.MySQL); err != nil {
			assert.NotContains(t, err.Error(), "s3cret")
		} else if assert.NotContains(t, s.String(), "s3cret"); !strings.Contains(password, "%") {
			assert.Equal(t, password, s.Password)
		}
	})
}

// No text panics the parser, and what it accepts can be resolved again with no change.
func FuzzResolve(f *testing.F) {
	for _, seed := range []string{"host=a,b port=1,2 password='x'", "jdbc:mysql://h/d?useSSL=true", "u:p@unix(/s)/d", "postgres://[::1]:1,h/d", "sqlite+a:///x"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		dialect, err := DialectOf(text)
		if err != nil || strings.Contains(text, "service") { // which would read a file
			return
		}
		if s, err := (Settings{URL: text}).Resolve(dialect); err == nil {
			again, err := s.Resolve(dialect)
			require.NoError(t, err)
			assert.True(t, assert.ObjectsAreEqual(s, again))
		}
	})
}
