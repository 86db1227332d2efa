//go:build unix

package main

import (
	"bytes"
	"context"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/testdb"
)

// installation says where an engine's programs are.
type installation struct {
	daemon      string
	initializer string
	libraries   []string // folders of shared libraries that the system lacks
}

func (i installation) environ() []string {
	if len(i.libraries) == 0 {
		return os.Environ()
	}
	return append(os.Environ(), "LD_LIBRARY_PATH="+strings.Join(i.libraries, ":"))
}

// find looks for the engine on the system, then in its folder in the cache.
func find(ctx context.Context, engine testdb.Engine, cached string) (installation, bool) {
	system := append(filepath.SplitList(os.Getenv("PATH")), programDirs("/")...)
	if found, ok := findIn(ctx, engine, system, nil); ok {
		return found, true
	}
	libraries := slices.Concat(glob(cached, "usr/lib/*-linux-*"), glob(cached, "lib/*-linux-*"))
	return findIn(ctx, engine, programDirs(cached), libraries)
}

// programDirs lists where Debian and conda put servers under root, newest PostgreSQL first.
func programDirs(root string) []string {
	dirs := glob(root, "usr/lib/postgresql/[1-9][0-9]/bin")
	slices.Reverse(dirs)
	return append(dirs, filepath.Join(root, "usr/sbin"), filepath.Join(root, "bin"))
}

func findIn(ctx context.Context, engine testdb.Engine, dirs, libraries []string) (installation, bool) {
	daemon, initializer := "mysqld", "mysqld"
	switch engine {
	case testdb.Postgres:
		daemon, initializer = "postgres", "initdb"
	case testdb.MariaDB:
		daemon, initializer = "mariadbd", "mariadb-install-db"
	case testdb.PgBouncer:
		daemon, initializer = "pgbouncer", "pgbouncer"
	}
	for _, dir := range dirs {
		path, err := filepath.EvalSymlinks(filepath.Join(dir, daemon))
		if err != nil || !filepath.IsAbs(path) {
			continue
		}
		for _, sibling := range []string{"..", "../../bin"} {
			found := installation{daemon: path, initializer: filepath.Join(path, sibling, initializer), libraries: libraries}
			if found.is(ctx, engine) {
				return found, true
			}
		}
	}
	return installation{}, false
}

// is reports whether the programs run and belong to engine: MariaDB also
// installs itself as mysqld.
func (i installation) is(ctx context.Context, engine testdb.Engine) bool {
	if _, err := exec.LookPath(i.initializer); err != nil {
		return false
	}
	cmd := exec.CommandContext(ctx, i.daemon, "--version")
	cmd.Env = i.environ()
	version, err := cmd.Output()
	return err == nil && bytes.Contains(version, []byte("MariaDB")) == (engine == testdb.MariaDB)
}

func glob(root, pattern string) []string {
	matches, _ := fs.Glob(os.DirFS(root), pattern)
	for i, match := range matches {
		matches[i] = filepath.Join(root, match)
	}
	return matches
}
