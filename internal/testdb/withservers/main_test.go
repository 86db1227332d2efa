//go:build unix

package main

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/testdb"
)

func TestRunGivesCommandStatus(t *testing.T) {
	for _, engine := range append(testdb.Engines(), testdb.PgBouncer) {
		t.Setenv(engine.Env(), "given")
	}
	t.Setenv(testdb.EnvRequire, "")
	for script, want := range map[string]int{
		`test "$SLUICE_TEST_REQUIRE $SLUICE_TEST_MYSQL" = "1 given"`: 0,
		`exit 7`:        7,
		`kill -TERM $$`: 143,
	} {
		assert.Equal(t, want, run([]string{"sh", "-c", script}), script)
	}
	assert.Equal(t, statusUsage, run(nil))
	assert.Equal(t, statusNotFound, run([]string{filepath.Join(t.TempDir(), "absent")}))
}

func script(t *testing.T, path, body string) string {
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(t, os.WriteFile(path, []byte("#!/bin/sh\n"+body+"\n"), 0o755))
	return path
}

func TestFindTellsMariaDBFromMySQL(t *testing.T) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	mariadb := script(t, filepath.Join(root, "usr/sbin/mariadbd"), "echo Ver 10.11-MariaDB")
	initializer := script(t, filepath.Join(root, "usr/bin/mariadb-install-db"), "")
	script(t, filepath.Join(root, "usr/sbin/mysqld"), "echo Ver 10.11-MariaDB")
	mysql := script(t, filepath.Join(root, "bin/mysqld"), "echo Ver 9.6")

	found, _ := findIn(t.Context(), testdb.MariaDB, programDirs(root), nil)
	assert.Equal(t, installation{daemon: mariadb, initializer: initializer}, found)
	found, _ = findIn(t.Context(), testdb.MySQL, programDirs(root), nil)
	assert.Equal(t, mysql, found.daemon)
	_, ok := findIn(t.Context(), testdb.Postgres, programDirs(root), nil)
	assert.False(t, ok)
}

func TestInstallNamesMissingProgram(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	assert.ErrorContains(t, install(t.Context(), testdb.MySQL, t.TempDir()), "micromamba")
	assert.ErrorContains(t, install(t.Context(), testdb.MariaDB, t.TempDir()), "apt-get")
}

func TestInstallLockExcludes(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lock")
	held, err := acquire(t.Context(), path)
	require.NoError(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = acquire(ctx, path)
	require.Error(t, err)

	require.NoError(t, held.Close())
	held, err = acquire(ctx, path)
	require.NoError(t, err)
	require.NoError(t, held.Close())
}

func TestFailedStartQuotesServerLog(t *testing.T) {
	dir := t.TempDir()
	s := server{engine: testdb.MySQL,
		initializer: script(t, filepath.Join(dir, "initialize"), ""),
		daemon:      script(t, filepath.Join(dir, "serve"), "echo disk is full; exit 1")}
	assert.ErrorContains(t, s.start(t.Context(), filepath.Join(dir, "mysql"), certificates{}), "disk is full")
}
