package testdb

import (
	"context"
	"crypto/rand"
	"database/sql"
	"net"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
)

// patience bounds each administrative statement, so that a lock left by a test
// fails that test instead of hanging the run.
const patience = 2 * time.Minute

// Database is one test's database and an account on it.
type Database struct {
	Engine Engine
	// URL is postgres://... or, for both MySQL and MariaDB, mysql://...
	URL      string
	Name     string
	Host     string
	Port     int
	User     string
	Password string
	// Admin is connected to this database with full rights, whoever User is.
	Admin *sql.DB

	url url.URL
}

// New creates an empty UTF-8 database with a unique name, and drops it when
// the test ends, whoever is still connected.
func New(tb testing.TB, engine Engine) *Database {
	tb.Helper()
	u := engine.server(tb)
	server := open(tb, engine, u)
	name := uniqueName()
	if engine == Postgres {
		exec(tb, server, "CREATE DATABASE "+name+" TEMPLATE template0 ENCODING 'UTF8'")
		tb.Cleanup(func() { exec(tb, server, "DROP DATABASE IF EXISTS "+name+" WITH (FORCE)") })
	} else {
		exec(tb, server, "CREATE DATABASE "+name+" CHARACTER SET utf8mb4")
		tb.Cleanup(func() { dropMySQL(tb, server, name) })
	}

	own := *u
	own.Path, own.RawPath = "/"+name, ""
	port, err := strconv.Atoi(u.Port())
	require.NoError(tb, err)
	d := Database{Engine: engine, Name: name, Host: u.Hostname(), Port: port, Admin: open(tb, engine, &own), url: own}
	return d.as(u.User)
}

// Addr is the server's host:port.
func (d *Database) Addr() string { return net.JoinHostPort(d.Host, strconv.Itoa(d.Port)) }

// Exec runs the statements in order on one Admin connection, and fails the
// test at the first error.
func (d *Database) Exec(tb testing.TB, statements ...string) {
	tb.Helper()
	exec(tb, d.Admin, statements...)
}

// Reader returns the same database under a new account that may only read its
// tables, including those that Admin creates later.
func (d *Database) Reader(tb testing.TB) *Database {
	tb.Helper()
	user, password := uniqueName(), rand.Text()
	if d.Engine == Postgres {
		d.createPostgresReader(tb, user, password)
	} else {
		d.Exec(tb, "CREATE USER "+user+" IDENTIFIED BY '"+password+"'")
		tb.Cleanup(func() { d.Exec(tb, "DROP USER IF EXISTS "+user) })
		d.Exec(tb, "GRANT SELECT, SHOW VIEW ON "+d.Name+".* TO "+user)
	}
	return d.as(url.UserPassword(user, password))
}

// Running counts the statements that the server is executing, in any database,
// whose text holds marker.
func (d *Database) Running(tb testing.TB, marker string) int {
	tb.Helper()
	probe := `SELECT info FROM information_schema.processlist
		WHERE info IS NOT NULL AND command <> 'Sleep' AND id <> CONNECTION_ID()`
	if d.Engine == Postgres {
		probe = `SELECT query FROM pg_stat_activity
			WHERE state = 'active' AND backend_type = 'client backend' AND pid <> pg_backend_pid()`
	}
	// The marker stays out of the probe, or concurrent probes would count each other.
	count := 0
	for _, text := range column(tb, d.Admin, probe) {
		if strings.Contains(text, marker) {
			count++
		}
	}
	return count
}

func (d *Database) as(account *url.Userinfo) *Database {
	c := *d
	c.url.User = account
	c.URL, c.User = c.url.String(), account.Username()
	c.Password, _ = account.Password()
	return &c
}

func (d *Database) createPostgresReader(tb testing.TB, user, password string) {
	tb.Helper()
	d.Exec(tb, "CREATE ROLE "+user+" LOGIN PASSWORD '"+password+"'")
	tb.Cleanup(func() { d.Exec(tb, "DROP OWNED BY "+user, "DROP ROLE "+user) })
	d.Exec(tb,
		"REVOKE TEMPORARY ON DATABASE "+d.Name+" FROM PUBLIC",
		"ALTER DEFAULT PRIVILEGES GRANT USAGE ON SCHEMAS TO "+user,
		"ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO "+user)
	const schemas = `SELECT nspname FROM pg_namespace WHERE nspname !~ '^pg_' AND nspname <> 'information_schema'`
	for _, name := range column(tb, d.Admin, schemas) {
		schema := pgx.Identifier{name}.Sanitize()
		d.Exec(tb,
			"REVOKE CREATE ON SCHEMA "+schema+" FROM PUBLIC",
			"GRANT USAGE ON SCHEMA "+schema+" TO "+user,
			"GRANT SELECT ON ALL TABLES IN SCHEMA "+schema+" TO "+user)
	}
}

// dropMySQL first ends the database's sessions, whose locks would block the drop.
func dropMySQL(tb testing.TB, server *sql.DB, name string) {
	tb.Helper()
	for _, id := range column(tb, server, "SELECT id FROM information_schema.processlist WHERE db = '"+name+"'") {
		// This fails when the session has just ended by itself.
		_, _ = server.ExecContext(context.Background(), "KILL "+id)
	}
	exec(tb, server, "DROP DATABASE IF EXISTS "+name)
}

// uniqueName needs no quoting, and has no underscore for GRANT to read as a wildcard.
func uniqueName() string { return "sluice" + strings.ToLower(rand.Text()[:14]) }

func open(tb testing.TB, engine Engine, u *url.URL) *sql.DB {
	tb.Helper()
	db, err := engine.Open(u)
	require.NoError(tb, err)
	tb.Cleanup(func() { _ = db.Close() })
	return db
}

func exec(tb testing.TB, db *sql.DB, statements ...string) {
	tb.Helper()
	// The test's own context has already ended when cleanups run.
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	conn, err := db.Conn(ctx)
	require.NoError(tb, err)
	defer conn.Close()
	for _, statement := range statements {
		_, err := conn.ExecContext(ctx, statement)
		require.NoErrorf(tb, err, "%.500s", statement)
	}
}

// column returns the values of a one-column query.
func column(tb testing.TB, db *sql.DB, query string) []string {
	tb.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	rows, err := db.QueryContext(ctx, query)
	require.NoError(tb, err, query)
	defer rows.Close()
	var values []string
	for rows.Next() {
		var value string
		require.NoError(tb, rows.Scan(&value))
		values = append(values, value)
	}
	require.NoError(tb, rows.Err(), query)
	return values
}
