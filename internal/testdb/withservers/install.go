//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/sluice/sluice/internal/testdb"
)

// provide finds the engine's programs, installing them if need be.
func provide(ctx context.Context, engine testdb.Engine) (installation, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return installation{}, err
	}
	cached := filepath.Join(cache, "sluice", string(engine))
	if found, ok := find(ctx, engine, cached); ok {
		return found, nil
	}

	lock, err := acquire(ctx, filepath.Join(cache, "sluice", "install.lock"))
	if err != nil {
		return installation{}, err
	}
	defer lock.Close()
	// Another run may have installed it while we waited.
	if found, ok := find(ctx, engine, cached); ok {
		return found, nil
	}
	if err := install(ctx, engine, cached); err != nil {
		return installation{}, errors.Join(fmt.Errorf("cannot install the server: %w", err), os.RemoveAll(cached))
	}
	if found, ok := find(ctx, engine, cached); ok {
		return found, nil
	}
	return installation{}, errors.New("the server was installed but does not run")
}

// acquire locks the file at path until it is closed.
func acquire(ctx context.Context, path string) (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return nil, err
	}
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	for {
		err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if err == nil {
			return file, nil
		}
		if !errors.Is(err, syscall.EWOULDBLOCK) || ctx.Err() != nil {
			return nil, errors.Join(fmt.Errorf("lock %s: %w", path, err), file.Close())
		}
		time.Sleep(200 * time.Millisecond)
	}
}

func install(ctx context.Context, engine testdb.Engine, cached string) error {
	if err := os.RemoveAll(cached); err != nil {
		return err
	}
	switch engine {
	case testdb.Postgres:
		return installDebian(ctx, cached, "postgresql")
	case testdb.MariaDB:
		// The core packages have no service. The initializer needs the client's.
		return installDebian(ctx, cached, "mariadb-server-core", "mariadb-client-core")
	case testdb.PgBouncer:
		// Installing the package would start its service.
		log.Printf("unpacking pgbouncer in %s", cached)
		return unpackDebian(ctx, cached, []string{"pgbouncer"})
	default:
		return installConda(ctx, cached, "mysql-server")
	}
}

func installConda(ctx context.Context, prefix, name string) error {
	if _, err := exec.LookPath("micromamba"); err != nil {
		return fmt.Errorf("conda-forge's %s needs micromamba, which is not on PATH", name)
	}
	log.Printf("installing conda-forge's %s in %s", name, prefix)
	return execute(exec.CommandContext(ctx, "micromamba", "create", "--quiet", "--yes",
		"--prefix", prefix, "--override-channels", "--channel", "conda-forge", name))
}

// installDebian installs the packages on the system if it may, and otherwise
// unpacks them under root.
func installDebian(ctx context.Context, root string, packages ...string) error {
	names := strings.Join(packages, " and ")
	if _, err := exec.LookPath("apt-get"); err != nil {
		return fmt.Errorf("apt-get, which installs %s, is not on PATH", names)
	}
	apt := []string{"env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-o", "DPkg::Lock::Timeout=300"}
	if os.Geteuid() != 0 {
		if exec.CommandContext(ctx, "sudo", "--non-interactive", "true").Run() != nil {
			log.Printf("unpacking %s in %s", names, root)
			return unpackDebian(ctx, root, packages)
		}
		apt = append([]string{"sudo", "--non-interactive"}, apt...)
	}
	log.Printf("installing %s with apt-get", names)
	return aptInstall(ctx, apt, packages)
}

func aptInstall(ctx context.Context, apt, args []string) error {
	run := func(args []string) error {
		return execute(exec.CommandContext(ctx, apt[0], slices.Concat(apt[1:], args)...))
	}
	// One broken source fails the update, yet the others may have the packages.
	updateErr := run([]string{"update"})
	if err := run(append([]string{"install", "--yes", "--no-install-recommends"}, args...)); err != nil {
		return errors.Join(updateErr, err)
	}
	return nil
}

// unpackDebian needs no privileges: it downloads the packages and the
// dependencies that the system lacks, with apt's state in a folder of its own.
func unpackDebian(ctx context.Context, root string, packages []string) error {
	work, err := os.MkdirTemp(filepath.Dir(root), "apt-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	for _, dir := range []string{"lists/partial", "archives/partial"} {
		if err := os.MkdirAll(filepath.Join(work, dir), 0o755); err != nil {
			return err
		}
	}
	apt := []string{
		"apt-get", "-o", "Debug::NoLocking=true",
		"-o", "Dir::Cache=" + work, "-o", "Dir::State::Lists=" + filepath.Join(work, "lists"),
	}
	if err := aptInstall(ctx, apt, append([]string{"--download-only", "--reinstall"}, packages...)); err != nil {
		return err
	}
	tree := filepath.Join(work, "tree")
	for _, archive := range glob(work, "archives/*.deb") {
		if err := execute(exec.CommandContext(ctx, "dpkg-deb", "--extract", archive, tree)); err != nil {
			return err
		}
	}
	return os.Rename(tree, root)
}
