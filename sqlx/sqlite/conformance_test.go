package sqlite_test

import (
	"database/sql"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/sqlx"
	"github.com/sluice/sluice/sqlx/sqlite"
	"github.com/sluice/sluice/sqlx/sqlxtest"
)

func open(t *testing.T, file string) *sqlite.Provider {
	t.Helper()
	p, err := sqlite.Open(sqlx.Settings{File: file})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, p.Close()) })
	return p
}

// emptyFile has a name that a URI must escape.
func emptyFile(t *testing.T) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "店 #1 100%?.db")
	require.NoError(t, os.WriteFile(file, nil, 0o600))
	return file
}

// hostPool has one connection, which holds the only copy of its database.
func hostPool(t *testing.T) *sql.DB {
	t.Helper()
	pool, err := sql.Open("sqlite3", ":memory:?_foreign_keys=1&_stmt_cache_size=8")
	require.NoError(t, err)
	pool.SetMaxOpenConns(1)
	t.Cleanup(func() { require.NoError(t, pool.Close()) })
	return pool
}

func TestConformance(t *testing.T) {
	for name, provide := range map[string]func(*testing.T) sqlx.Provider{
		"file":   func(t *testing.T) sqlx.Provider { return open(t, emptyFile(t)) },
		"FromDB": func(t *testing.T) sqlx.Provider { return sqlite.FromDB(hostPool(t)) },
	} {
		t.Run(name, func(t *testing.T) {
			sqlxtest.Run(t, func(t *testing.T) sqlxtest.Database { return sqlxtest.Database{Provider: provide(t)} })
		})
	}
}
