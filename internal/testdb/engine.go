// Package testdb gives tests fresh databases on real servers, and a proxy that
// breaks connections to them.
//
// The servers are named by SLUICE_TEST_POSTGRES, SLUICE_TEST_MYSQL and
// SLUICE_TEST_MARIADB, each the URL of an account that may create databases and
// accounts. A test whose server is not named is skipped, or fails if
// SLUICE_TEST_REQUIRE is 1. The withservers command starts servers and sets
// these variables.
package testdb

import (
	"database/sql"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/go-sql-driver/mysql"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
)

// Engine is a kind of database server.
type Engine string

// The engines that need a server.
const (
	Postgres Engine = "postgres"
	MySQL    Engine = "mysql"
	MariaDB  Engine = "mariadb"
)

// PgBouncer is not among [Engines]. Its variable holds the program's path, and each test starts its own.
const PgBouncer Engine = "pgbouncer"

const (
	// EnvPgBouncerLibraries is the variable that holds any LD_LIBRARY_PATH that PgBouncer needs.
	EnvPgBouncerLibraries = "SLUICE_TEST_PGBOUNCER_LIBRARIES"
	// EnvClientCert is the variable that holds the path that ClientCert returns.
	EnvClientCert = "SLUICE_TEST_CLIENT_CERT"
	// EnvRequire is the variable that, set to 1, makes a missing server a failure.
	EnvRequire = "SLUICE_TEST_REQUIRE"
	// EnvCA is the variable that holds the path that CA returns.
	EnvCA = "SLUICE_TEST_CA"
	// EnvSupervisor is the variable that holds the process id of a withservers
	// that started every server itself. SIGUSR1 makes it restart them.
	EnvSupervisor = "SLUICE_TEST_SUPERVISOR"
)

// Engines lists every Engine.
func Engines() []Engine { return []Engine{Postgres, MySQL, MariaDB} }

// Env is the variable that holds the URL of the engine's server.
func (e Engine) Env() string { return "SLUICE_TEST_" + strings.ToUpper(string(e)) }

// CA returns the path of the PEM file that signed the servers' certificates,
// which are valid for localhost and 127.0.0.1. It skips the test if none is known.
func CA(tb testing.TB) string {
	tb.Helper()
	return getPathOrSkip(tb, EnvCA, "the servers' certificate authority is unknown")
}

// ClientCert returns the path of a PEM file with a client certificate that the
// servers accept, and its key. It skips the test if none is known.
func ClientCert(tb testing.TB) string {
	tb.Helper()
	return getPathOrSkip(tb, EnvClientCert, "no client certificate")
}

// getPathOrSkip returns the value of an environment variable, and skips the test if it is empty.
func getPathOrSkip(tb testing.TB, variable, reason string) string {
	tb.Helper()
	path := os.Getenv(variable)
	if path == "" {
		tb.Skipf("%s: set %s", reason, variable)
	}
	return path
}

// Open returns a pool for a postgres:// or mysql:// URL. One Exec on it may
// hold several statements.
func (e Engine) Open(u *url.URL) (*sql.DB, error) {
	if e == Postgres {
		config, err := pgx.ParseConfig(u.String())
		if err != nil {
			return nil, err
		}
		// Tests alter tables, which would invalidate cached statements.
		config.DefaultQueryExecMode = pgx.QueryExecModeDescribeExec
		return stdlib.OpenDB(*config), nil
	}
	config := mysql.NewConfig()
	config.Net, config.Addr = "tcp", u.Host
	config.User = u.User.Username()
	config.Passwd, _ = u.User.Password()
	config.DBName = strings.TrimPrefix(u.Path, "/")
	config.TLSConfig = "preferred"
	config.MultiStatements = true
	config.Logger = &mysql.NopLogger{}
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, err
	}
	return sql.OpenDB(connector), nil
}

// server returns the URL of the engine's server, or skips or fails the test.
func (e Engine) server(tb testing.TB) *url.URL {
	tb.Helper()
	raw := os.Getenv(e.Env())
	if raw == "" {
		if os.Getenv(EnvRequire) == "1" {
			tb.Fatalf("no %s server: %s is empty and %s is 1", e, e.Env(), EnvRequire)
		}
		tb.Skipf("no %s server: run `make test`, or set %s", e, e.Env())
	}
	u, err := e.parseURL(raw)
	if err != nil {
		tb.Fatalf("%s: %v", e.Env(), err)
	}
	return u
}

// parseURL fills in the default port. Its errors never quote the password.
func (e Engine) parseURL(raw string) (*url.URL, error) {
	scheme, alias, port := "mysql", "mariadb", "3306"
	if e == Postgres {
		scheme, alias, port = "postgres", "postgresql", "5432"
	}
	u, err := url.Parse(raw)
	if err != nil {
		return nil, errors.New("not a valid URL")
	}
	if (u.Scheme != scheme && u.Scheme != alias) || u.Hostname() == "" {
		return nil, fmt.Errorf("want %s://user:password@host:port/database", scheme)
	}
	u.Scheme = scheme
	if u.Port() == "" {
		u.Host = net.JoinHostPort(u.Hostname(), port)
	}
	return u, nil
}
