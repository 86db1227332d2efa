package testdb

import (
	"crypto/tls"
	"crypto/x509"
	"database/sql"
	"net"
	"net/url"
	"os"
	"testing"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func eachEngine(t *testing.T, test func(*testing.T, *Database)) {
	for _, engine := range Engines() {
		t.Run(string(engine), func(t *testing.T) {
			t.Parallel()
			test(t, New(t, engine))
		})
	}
}

func connect(t *testing.T, d *Database) *sql.DB {
	u, err := url.Parse(d.URL)
	require.NoError(t, err)
	return open(t, d.Engine, u)
}

func TestNewHoldsAnyText(t *testing.T) {
	eachEngine(t, func(t *testing.T, d *Database) {
		d.Exec(t, "CREATE TABLE notes (body TEXT)", "INSERT INTO notes VALUES ('订单 🚚')")
		assert.Equal(t, []string{"订单 🚚"}, column(t, connect(t, d), "SELECT body FROM notes"))
	})
}

func TestCleanupDropsDatabaseDespiteOpenTransaction(t *testing.T) {
	eachEngine(t, func(t *testing.T, observer *Database) {
		var d *Database
		t.Run("owner", func(owner *testing.T) {
			d = New(owner, observer.Engine)
			d.Exec(owner, "CREATE TABLE notes (id INT)")
			exec(owner, connect(t, d), "BEGIN", "INSERT INTO notes VALUES (1)")
		})
		list := "SHOW DATABASES"
		if d.Engine == Postgres {
			list = "SELECT datname FROM pg_database"
		}
		names := column(t, observer.Admin, list)
		assert.Contains(t, names, observer.Name)
		assert.NotContains(t, names, d.Name)
	})
}

func TestReaderOnlyReads(t *testing.T) {
	eachEngine(t, func(t *testing.T, d *Database) {
		d.Exec(t, "CREATE TABLE earlier (id INT)")
		reader := connect(t, d.Reader(t))
		d.Exec(t, "CREATE TABLE later (id INT)")

		for _, table := range []string{"earlier", "later"} {
			assert.Equal(t, []string{"0"}, column(t, reader, "SELECT count(*) FROM "+table))
		}
		for _, write := range []string{
			"INSERT INTO earlier VALUES (1)", "DROP TABLE later",
			"CREATE TABLE mine (id INT)", "CREATE TEMPORARY TABLE mine (id INT)",
		} {
			_, err := reader.Exec(write)
			assert.Error(t, err, write)
		}
	})
}

func TestWrongPasswordIsRefused(t *testing.T) {
	eachEngine(t, func(t *testing.T, d *Database) {
		reader := d.Reader(t)
		assert.Error(t, connect(t, reader.as(url.UserPassword(reader.User, "wrong"))).Ping())
	})
}

func TestRunning(t *testing.T) {
	eachEngine(t, func(t *testing.T, d *Database) {
		d.Exec(t, "CREATE TABLE notes (id INT)", "INSERT INTO notes VALUES (1)")
		holder, err := d.Admin.Begin()
		require.NoError(t, err)
		_, err = holder.Exec("UPDATE notes SET id = 2")
		require.NoError(t, err)
		marker := uniqueName()
		assert.Zero(t, d.Running(t, marker))

		done := make(chan error, 1)
		go func() {
			_, err := d.Admin.Exec("UPDATE notes SET id = 3 WHERE '" + marker + "' <> ''")
			done <- err
		}()
		require.Eventually(t, func() bool { return d.Running(t, marker) == 1 }, time.Minute, 10*time.Millisecond)
		require.NoError(t, holder.Commit())
		require.NoError(t, <-done)
		require.Eventually(t, func() bool { return d.Running(t, marker) == 0 }, time.Minute, 10*time.Millisecond)
	})
}

func TestCAVerifiesServers(t *testing.T) {
	eachEngine(t, func(t *testing.T, d *Database) {
		ca := CA(t)
		pem, err := os.ReadFile(ca)
		require.NoError(t, err)
		roots := x509.NewCertPool()
		require.True(t, roots.AppendCertsFromPEM(pem))

		for _, host := range []string{"localhost", "127.0.0.1"} {
			if d.Engine == Postgres {
				u := d.url
				u.Host = net.JoinHostPort(host, u.Port())
				u.RawQuery = url.Values{"sslmode": {"verify-full"}, "sslrootcert": {ca}}.Encode()
				assert.NoError(t, open(t, Postgres, &u).Ping(), host)
				continue
			}
			config := mysql.NewConfig()
			config.Net, config.Addr, config.User, config.Passwd = "tcp", d.Addr(), d.User, d.Password
			config.TLS = &tls.Config{RootCAs: roots, ServerName: host}
			connector, err := mysql.NewConnector(config)
			require.NoError(t, err)
			conn, err := connector.Connect(t.Context())
			require.NoError(t, err, host)
			require.NoError(t, conn.Close())
		}
	})
}
